//! What the kernels' tests share: seeded inputs, and a check on every instruction set.

use std::fmt::Debug;
use std::sync::{LazyLock, Mutex};

use super::{Element, Epilogue, Operands, OutputTile, Strided};
use hlo_cpu::{Caches, Cpu, Isa, SimdLevel, Target};

/// A CPU with one thread, one with three and the large caches of Apple's cores, and that one shrunk.
fn cpus(serial: Target) -> [Cpu; 3] {
    let caches = Caches { line: 128, l1: 128 << 10, l2: 4 << 20 };
    let threaded = Target { threads: 3, caches, ..serial };
    [serial, threaded, threaded.shrunk()].map(|it| Cpu::for_target(SimdLevel::Native, it).unwrap())
}

/// The [`cpus`] of each supported instruction set, without and with its optional instructions.
pub(super) static CPUS: LazyLock<Vec<[Cpu; 3]>> = LazyLock::new(|| {
    let mut targets: Vec<Target> = Isa::available()
        .flat_map(|isa| {
            let all = Target::new(isa, 1);
            let vectors = all.features.without(hlo_cpu::Features::AMX);
            [isa.features(), vectors, all.features].map(|features| Target { features, ..all })
        })
        .collect();
    targets.dedup();
    targets.into_iter().map(cpus).collect()
});

/// Those of the operands and of the result.
pub(super) type Types = (Operands, Element);

pub(super) const fn types(lhs: Element, rhs: Element, result: Element) -> Types {
    (Operands { types: [lhs, rhs], may_flush: true }, result)
}

pub(super) const TYPES: [Types; 20] = {
    use Element::*;
    [
        types(F32, F32, F32),
        types(F64, F64, F64),
        types(Bf16, Bf16, Bf16),
        types(Bf16, Bf16, F32),
        types(I8, I8, I32),
        types(U8, I8, I32),
        types(I8, U8, I32),
        types(U8, U8, I32),
        types(I8, I8, I8),
        types(I16, I16, I16),
        types(I16, I8, I32),
        types(U8, I16, I32),
        types(I32, I32, I32),
        types(I32, U8, I32),
        types(F16, F16, F16),
        types(F16, F16, F32),
        types(F32, I8, F32),
        types(U8, Bf16, Bf16),
        types(F32, Bf16, F32),
        types(F32, F32, Bf16),
    ]
};

/// The types that have microkernels of their own.
pub(super) fn narrow_types() -> &'static [Types] {
    &TYPES[2..12]
}

pub(super) struct Random(pub u64);

impl Random {
    pub(super) fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.0 ^ self.0 >> 32
    }

    pub(super) fn below(&mut self, bound: usize) -> usize {
        (self.bits() >> 32) as usize % bound
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub(super) fn permutation(&mut self, length: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..length).collect();
        order.sort_by_cached_key(|_| self.bits());
        order
    }

    /// An array of `sizes` whose dimensions lie in memory in any order, sometimes with gaps.
    pub(super) fn layout(&mut self, sizes: &[usize]) -> Strided {
        let (mut strides, mut stride) = (vec![0; sizes.len()], self.pick(&[1, 1, 1, 1, 2]));
        for dim in self.permutation(sizes.len()) {
            strides[dim] = stride;
            stride *= sizes[dim] + self.pick(&[0, 0, 0, 1]);
        }
        Strided { sizes: sizes.to_vec(), strides }
    }

    /// Values for every address that `array` reaches.
    pub(super) fn values(&mut self, element: Element, array: &Strided) -> Values {
        let last: Vec<_> = array.sizes.iter().map(|size| size.saturating_sub(1)).collect();
        let count = if array.count() == 0 { 0 } else { position(array, &last) + 1 };
        // One byte in front makes the data unaligned.
        let mut bytes = vec![0];
        for _ in 0..count {
            let (bits, value) = (self.bits() as u16, self.bits() as i64 as f64 / i64::MAX as f64);
            match element {
                Element::F64 => bytes.extend(value.to_le_bytes()),
                Element::F32 => bytes.extend((value as f32).to_le_bytes()),
                Element::Bf16 => bytes.extend((bits & 0x81ff | 0x3e00).to_le_bytes()),
                Element::F16 => bytes.extend((bits & 0x8fff | 0x3000).to_le_bytes()),
                Element::I8 | Element::U8 => bytes.push(bits as u8),
                Element::I16 => bytes.extend(bits.to_le_bytes()),
                // The products wrap, and are still exact in an `f64`.
                Element::I32 => bytes.extend(((value * 1e7) as i32).to_le_bytes()),
            }
        }
        Values { numbers: decode(element, &bytes[1..]), bytes }
    }
}

pub(super) struct Values {
    pub numbers: Vec<f64>,
    bytes: Vec<u8>,
}

impl Values {
    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes[1..]
    }
}

pub(super) fn decode(element: Element, bytes: &[u8]) -> Vec<f64> {
    let decode = |bytes: &[u8]| match element {
        Element::F64 => bytemuck::pod_read_unaligned(bytes),
        Element::F32 => bytemuck::pod_read_unaligned::<f32>(bytes).into(),
        Element::I32 => bytemuck::pod_read_unaligned::<i32>(bytes).into(),
        Element::I8 => (bytes[0] as i8).into(),
        Element::U8 => bytes[0].into(),
        Element::I16 => bytemuck::pod_read_unaligned::<i16>(bytes).into(),
        Element::Bf16 => f32::from_le_bytes([0, 0, bytes[0], bytes[1]]).into(),
        Element::F16 => {
            let bits = u32::from(u16::from_le_bytes([bytes[0], bytes[1]]));
            f64::from(f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7fff) << 13))
                * 2_f64.powi(112)
        }
    };
    bytes.chunks(element.bytes()).map(decode).collect()
}

/// Every index of an array of `sizes`, in row-major order.
pub(super) fn indices(sizes: &[usize]) -> Vec<Vec<usize>> {
    let array = Strided::row_major(sizes);
    let index = |flat| (0..sizes.len()).map(|dim| flat / array.strides[dim] % sizes[dim]).collect();
    (0..array.count()).map(index).collect()
}

pub(super) fn position(array: &Strided, index: &[usize]) -> usize {
    index.iter().zip(&array.strides).map(|(index, stride)| index * stride).sum()
}

/// A sum of products, and the sum of their magnitudes, which scales its rounding error.
#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    value: f64,
    magnitude: f64,
    /// The low bits of a sum of integers.
    wrapped: i64,
}

impl Sum {
    pub(super) fn add(&mut self, product: f64) {
        self.value += product;
        self.wrapped = self.wrapped.wrapping_add(product as i64);
        self.magnitude += product.abs();
    }

    fn admits(self, element: Element, actual: f64) -> bool {
        let (rounding, summing) = match element {
            Element::I8 | Element::U8 | Element::I16 | Element::I32 => {
                return (actual as i64).wrapping_sub(self.wrapped) << (64 - 8 * element.bytes())
                    == 0;
            }
            Element::F64 => (0.0, 1e-14),
            Element::F32 => (0.0, 2e-6),
            Element::F16 => (5e-4, 2e-6),
            Element::Bf16 => (4e-3, 2e-6),
        };
        (actual - self.value).abs() <= rounding * self.value.abs() + summing * self.magnitude
    }
}

/// Checks that `run(cpu, out, epilogue)` gives `expected` on every instruction set, with the same
/// bits for any threads and caches, and shows each finished result to the epilogue once.
#[allow(unsafe_code)]
pub(super) fn assert_sums(
    problem: &(dyn Debug + Sync),
    (element, columns): (Element, usize),
    expected: &[Sum],
    run: impl Fn(&Cpu, &mut [u8], &Epilogue<'_>),
) {
    let width = element.bytes();
    let modelled = CPUS.last().filter(|it| it[0].isa() == Isa::Avx512 && width < 8);
    for (cpus, models_amx) in CPUS.iter().map(|it| (it, false)).chain(modelled.map(|it| (it, true)))
    {
        #[cfg(target_arch = "x86_64")]
        crate::simd::MODELS_AMX.set(models_amx);
        let [serial, threaded, shrunk] = cpus.each_ref().map(|cpu| {
            let mut out = vec![0xff; 1 + expected.len() * width + 64];
            let seen = Mutex::new(vec![None; expected.len() * width]);
            run(cpu, &mut out[1..][..expected.len() * width], &|tile: OutputTile| {
                assert!(tile.worker < cpu.threads() && tile.columns.end <= columns);
                let mut seen = seen.lock().unwrap();
                for row in tile.rows.map(|row| row * columns) {
                    for byte in (row + tile.columns.start) * width..(row + tile.columns.end) * width
                    {
                        assert!(seen[byte].is_none(), "a result was shown twice in {problem:?}");
                        // SAFETY: the byte is within the output, in a tile that is ours.
                        seen[byte] = Some(unsafe { *tile.output.add(byte) });
                    }
                }
            });
            let seen: Option<Vec<u8>> = seen.into_inner().unwrap().into_iter().collect();
            let seen = seen.unwrap_or_else(|| panic!("a result was not shown in {problem:?}"));
            assert!(
                out == [&[0xff][..], &seen, &[0xff; 64]].concat(),
                "a stray write in {problem:?}"
            );
            seen
        });
        assert!(serial == threaded, "threads or large caches change the bits of {problem:?}");
        assert!(serial == shrunk, "caches change the bits of {problem:?}");
        for (index, (actual, sum)) in decode(element, &serial).into_iter().zip(expected).enumerate()
        {
            let (isa, value) = ((cpus[0].target().features, models_amx), sum.value);
            assert!(
                sum.admits(element, actual),
                "{isa:?}: [{index}] is {actual}, not {value}, in {problem:?}"
            );
        }
    }
    #[cfg(target_arch = "x86_64")]
    crate::simd::MODELS_AMX.set(false);
}

/// Scratch memory that reads as NaN.
pub(super) fn dirty(bytes: usize) -> Vec<u8> {
    vec![0xff; bytes]
}
