//! What the kernels' tests share: seeded inputs, and a check on every instruction set.

use std::fmt::Debug;
use std::sync::{LazyLock, Mutex};

use super::{Element, Epilogue, OutputTile, Strided};
use hlo_cpu::{Cpu, Isa, SimdLevel, Target};

/// For each supported instruction set, a CPU with one thread, one with three, and that one shrunk.
pub(super) static CPUS: LazyLock<Vec<[Cpu; 3]>> = LazyLock::new(|| {
    let cpus = |isa| {
        [Target::new(isa, 1), Target::new(isa, 3), Target::new(isa, 3).shrunk()]
            .map(|target| Cpu::for_target(SimdLevel::Native, target).unwrap())
    };
    Isa::available().map(cpus).collect()
});

pub(super) const TYPES: [(Element, Element); 8] = {
    use Element::*;
    [(F32, F32), (F64, F64), (Bf16, Bf16), (Bf16, F32), (F16, F16), (F16, F32), (I8, I8), (I8, I32)]
};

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
                Element::I8 => bytes.push(bits as u8),
                Element::I32 => unreachable!("no kernel reads i32"),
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
}

impl Sum {
    pub(super) fn add(&mut self, product: f64) {
        self.value += product;
        self.magnitude += product.abs();
    }

    fn admits(self, element: Element, actual: f64) -> bool {
        let (rounding, summing) = match element {
            Element::I8 => return actual == f64::from(self.value as i64 as i8),
            Element::I32 => return actual == self.value,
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
    for cpus in &*CPUS {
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
        assert!(serial == threaded, "threads change the bits of {problem:?}");
        assert!(serial == shrunk, "caches change the bits of {problem:?}");
        for (index, (actual, sum)) in decode(element, &serial).into_iter().zip(expected).enumerate()
        {
            let (isa, value) = (cpus[0].isa(), sum.value);
            assert!(
                sum.admits(element, actual),
                "{isa:?}: [{index}] is {actual}, not {value}, in {problem:?}"
            );
        }
    }
}

/// Scratch memory that reads as NaN.
pub(super) fn dirty(bytes: usize) -> Vec<u8> {
    vec![0xff; bytes]
}
