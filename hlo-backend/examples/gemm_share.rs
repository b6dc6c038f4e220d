//! Prints the share of the CPU's peak of multiply-adds that products of `f32` matrices reach.
//!
//! `cargo run --release -p hlo-backend --example gemm_share`

use std::error::Error;
use std::thread;
use std::time::Instant;

use hlo_backend::{Executable, Options, SimdLevel, TensorView};

const SIZE: usize = 1024;
const ROUNDS: usize = 15;

/// A loop of multiply-adds on registers alone, which returns the operations that it did.
type Peak = fn() -> f64;

#[cfg(target_arch = "x86_64")]
fn levels() -> Vec<(&'static str, SimdLevel, Peak)> {
    const TRIPS: usize = 1_000_000;
    macro_rules! level {
        ($feature:tt, $level:ident, $register:literal, $lanes:literal) => {{
            let peak: Peak = || {
                // SAFETY: the level is listed only if the CPU has it, and the ABI's clobbers cover
                // every vector register.
                unsafe {
                    std::arch::asm!(
                        "vzeroall",
                        "2:",
                        ".irp sum, 0,1,2,3,4,5,6,7,8,9,10,11",
                        concat!("vfmadd231ps ", $register, "\\sum, ", $register, "15, ", $register, "15"),
                        ".endr",
                        "dec rcx",
                        "jnz 2b",
                        "vzeroupper",
                        inout("rcx") TRIPS => _,
                        clobber_abi("sysv64"),
                    );
                }
                (TRIPS * 12 * 2 * $lanes) as f64
            };
            is_x86_feature_detected!($feature).then_some(($register, SimdLevel::$level, peak))
        }};
    }
    let levels = [level!("avx512f", Native, "zmm", 16), level!("fma", Avx2, "ymm", 8)];
    levels.into_iter().flatten().collect()
}

#[cfg(not(target_arch = "x86_64"))]
fn levels() -> Vec<(&'static str, SimdLevel, Peak)> {
    eprintln!("The peak is measured on x86-64 only.");
    Vec::new()
}

/// The GFLOP/s of `work`, which returns its operations.
fn rate(work: impl FnOnce() -> f64) -> f64 {
    let start = Instant::now();
    work() / start.elapsed().as_secs_f64() / 1e9
}

fn main() -> Result<(), Box<dyn Error>> {
    let elements: Vec<f32> = (0..2 * SIZE * SIZE).map(|index| (index as f32).sin()).collect();
    let (a, b) = elements.split_at(SIZE * SIZE);
    let arguments = [TensorView::new(&[SIZE; 2], a)?, TensorView::new(&[SIZE; 2], b)?];
    let matrix = format!("tensor<{SIZE}x{SIZE}xf32>");
    println!("| Vectors | Threads | Product | GFLOP/s | Peak | Share, fastest | Share, median |");
    println!("|---|---|---|---|---|---|---|");
    for (name, level, peak) in levels() {
        for threads in [1, thread::available_parallelism()?.get()] {
            for (product, [left, right]) in [("A B", [1, 0]), ("Aᵀ B", [0, 0]), ("A Bᵀ", [1, 1])]
            {
                let text = format!(
                    "func.func @main(%a: {matrix}, %b: {matrix}) -> {matrix} {{
                       %c = stablehlo.dot_general %a, %b, contracting_dims = [{left}] x [{right}]
                         : ({matrix}, {matrix}) -> {matrix}
                       return %c : {matrix}
                     }}"
                );
                let module = hlo_ops::text::parse("gemm.mlir", &text)?;
                let program =
                    Executable::compile(&module, &Options::new().simd(level).threads(threads))?;
                let mut results = program.call(&arguments)?;
                // The two take turns, so that both meet the same clock and the same neighbours.
                let (mut peaks, mut rates) = (Vec::new(), Vec::new());
                for _ in 0..ROUNDS {
                    peaks.push(thread::scope(|scope| {
                        let others: Vec<_> =
                            (1..threads).map(|_| scope.spawn(|| rate(peak))).collect();
                        rate(peak) + others.into_iter().flat_map(|it| it.join()).sum::<f64>()
                    }));
                    let mut outcome = Ok(());
                    rates.push(rate(|| {
                        outcome = program.call_into(&arguments, &mut results);
                        2.0 * (SIZE as f64).powi(3)
                    }));
                    outcome?;
                }
                [&mut peaks, &mut rates].into_iter().for_each(|it| it.sort_by(f64::total_cmp));
                let [best, median] =
                    [ROUNDS - 1, ROUNDS / 2].map(|at| 100.0 * rates[at] / peaks[at]);
                let (rate, peak) = (rates[ROUNDS - 1], peaks[ROUNDS - 1]);
                println!(
                    "| `{name}` | {threads} | {product} | {rate:.0} | {peak:.0} | {best:.0}% | {median:.0}% |"
                );
            }
        }
    }
    Ok(())
}
