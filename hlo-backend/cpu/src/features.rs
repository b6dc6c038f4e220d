//! The instructions that a processor has, and the groups of them that code is written for.

use std::sync::LazyLock;

/// A set of extensions to the instructions that the compilation target always has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Features(u32);

impl Features {
    pub const NONE: Self = Self(0);
    pub const AVX2: Self = Self(1 << 0);
    pub const FMA: Self = Self(1 << 1);
    pub const F16C: Self = Self(1 << 2);
    pub const BMI1: Self = Self(1 << 3);
    pub const BMI2: Self = Self(1 << 4);
    pub const AVX512F: Self = Self(1 << 5);
    pub const AVX512BW: Self = Self(1 << 6);
    pub const AVX512DQ: Self = Self(1 << 7);
    pub const AVX512VL: Self = Self(1 << 8);

    /// The features of this machine.
    pub fn detect() -> Self {
        static DETECTED: LazyLock<Features> = LazyLock::new(Features::ask_processor);
        *DETECTED
    }

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    fn union(sets: impl IntoIterator<Item = Self>) -> Self {
        Self(sets.into_iter().fold(0, |bits, set| bits | set.0))
    }

    #[cfg(target_arch = "x86_64")]
    fn ask_processor() -> Self {
        use std::arch::is_x86_feature_detected as has;
        let features = [
            (Self::AVX2, has!("avx2")),
            (Self::FMA, has!("fma")),
            (Self::F16C, has!("f16c")),
            (Self::BMI1, has!("bmi1")),
            (Self::BMI2, has!("bmi2")),
            (Self::AVX512F, has!("avx512f")),
            (Self::AVX512BW, has!("avx512bw")),
            (Self::AVX512DQ, has!("avx512dq")),
            (Self::AVX512VL, has!("avx512vl")),
        ];
        Self::union(features.into_iter().filter_map(|(feature, has)| has.then_some(feature)))
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn ask_processor() -> Self {
        Self::NONE
    }
}

/// A set of [`Features`] that kernels or an emitter are written for.
///
/// The order is that of preference. Only [`features`](Self::features) says what one needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Isa {
    /// What the compilation target always has, such as SSE2 or NEON.
    Baseline,
    /// AVX2 with FMA, F16C, BMI1 and BMI2.
    Avx2,
    /// All of `Avx2`, and AVX-512 F, BW, DQ and VL.
    Avx512,
}

impl Isa {
    pub fn features(self) -> Features {
        use Features as F;
        match self {
            Self::Baseline => F::NONE,
            Self::Avx2 => F::union([F::AVX2, F::FMA, F::F16C, F::BMI1, F::BMI2]),
            Self::Avx512 => {
                F::union([Self::Avx2.features(), F::AVX512F, F::AVX512BW, F::AVX512DQ, F::AVX512VL])
            }
        }
    }

    /// The instruction sets that need no more than `features`, the best last.
    fn within(features: Features) -> impl Iterator<Item = Self> {
        [Self::Baseline, Self::Avx2, Self::Avx512]
            .into_iter()
            .filter(move |isa| features.contains(isa.features()))
    }

    /// The instruction sets of this machine, the best last.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::within(Features::detect())
    }

    /// The best instruction set of this machine.
    pub fn detect() -> Self {
        Self::available().last().unwrap_or(Self::Baseline)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instruction_set_needs_each_of_its_features() {
        let without = |lost: Features| Isa::within(Features(!lost.0)).last();
        assert_eq!(without(Features::NONE), Some(Isa::Avx512));
        assert_eq!(without(Features::AVX512VL), Some(Isa::Avx2));
        assert_eq!(without(Features::BMI2), Some(Isa::Baseline));
    }
}
