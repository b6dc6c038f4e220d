//! The GEMM microkernel: a few rows by a few vectors of the result, held in registers.

use std::marker::PhantomData;

use super::prefetch::{PREFETCH_BYTES, prefetch_lines};
use super::vector::Vector;

/// Every tile's height divides this.
pub(crate) const ROW_MULTIPLE: usize = 24;

/// How far ahead a streamed panel is fetched into the L1 cache.
const STREAM_BYTES: usize = 1024;

/// The most pairs of lines that are fetched at once. A core has about ten misses in flight.
const MAX_BURST: usize = 4;

/// The fewest steps of depth between two prefetches. A burst of them would wait for each other.
const MIN_INTERVAL: usize = 3;

// The ways in which a tile reads the right operand.
const STRIDED: u8 = 0;
/// Its rows lie side by side, so that steps of depth can be unrolled.
const PACKED: u8 = 1;
/// As `PACKED`, from the L2 cache.
const STREAMED: u8 = 2;
/// Two rows at a time. A tile of one vector would wait for its loads of the left operand, and this
/// halves them.
const PAIRED: u8 = 3;

/// The product of some rows of the left operand with one panel of the right.
///
/// The left operand is read in place through two tables of byte offsets, so that any strides, and
/// the windows of a convolution, cost nothing extra.
#[derive(Clone, Copy)]
pub(crate) struct Panel<'a> {
    pub lhs: *const u8,
    pub lhs_rows: &'a [isize],
    pub lhs_depth: &'a [isize],
    /// Whether the even steps of depth may be summed apart from the odd ones. Each odd step of the
    /// left operand then lies right after the one before.
    pub pairs_steps: bool,
    /// Whole vectors for each step of depth, `rhs_step` bytes apart.
    pub rhs: *const u8,
    pub rhs_step: isize,
    pub out: *mut u8,
    pub out_rows: &'a [isize],
    pub columns: usize,
    /// Whether to add to the output instead of overwriting it.
    pub accumulate: bool,
    /// Whether the right operand and the output are too large to stay in the L1 cache.
    pub streams: bool,
    /// Addresses of pairs of cache lines that will be needed soon, to fetch while computing.
    pub prefetches: &'a [usize],
}

/// The instruction that a tile is made of.
pub(super) trait Product {
    /// The sums, and the bits of the factors.
    type V: Vector;
    /// Whether the tile gets variants for every height and way of reading, which take long to build.
    const IS_SPECIALIZED: bool = false;

    fn add(sum: Self::V, left: Self::V, right: Self::V) -> Self::V;

    /// What is done once to each broadcast factor.
    #[inline(always)]
    fn prepare(left: Self::V) -> Self::V {
        left
    }

    /// What the sums of each row start from.
    ///
    /// # Safety
    /// As for [`multiply`], and the panel has `WIDTH` vectors.
    #[inline(always)]
    unsafe fn start<const WIDTH: usize>(_: &Panel<'_>) -> [Self::V; WIDTH] {
        // SAFETY: passed on to the caller.
        [unsafe { Self::V::zero() }; WIDTH]
    }
}

/// One step of depth in each lane.
#[cfg_attr(target_arch = "aarch64", allow(dead_code, reason = "it has its own plain tiles"))]
pub(super) struct Plain<V>(PhantomData<V>);

impl<V: Vector> Product for Plain<V> {
    type V = V;
    const IS_SPECIALIZED: bool = V::KEEPS_ORDER;

    #[inline(always)]
    fn add(sum: V, left: V, right: V) -> V {
        sum.add_product_in_order(left, right)
    }
}

/// The most vectors in a row of a tile.
pub(super) const fn widest<V: Vector>() -> usize {
    if V::REGISTERS >= 32 { 4 } else { 2 }
}

const fn can_pair<P: Product>(width: usize) -> bool {
    width == 1 && P::IS_SPECIALIZED && P::V::BROADCASTS_PAIRS
}

/// # Safety
/// The CPU has the instructions of `P`, and every address that `panel` describes is valid.
pub(super) unsafe fn multiply<P: Product>(panel: &Panel<'_>) {
    // SAFETY: passed on to the caller.
    unsafe {
        match panel.columns.div_ceil(P::V::LANES) {
            1 => cover::<P, 1, 8, 4, 4>(panel),
            2 if const { widest::<P::V>() == 2 } => cover::<P, 2, 6, 4, 2>(panel),
            _ if const { widest::<P::V>() == 2 } => unreachable!("the panel is too wide"),
            2 => cover::<P, 2, 8, 4, 4>(panel),
            3 => cover::<P, 3, 8, 4, 2>(panel),
            _ => cover::<P, 4, 6, 4, 2>(panel),
        }
    }
}

/// Covers the panel's rows with `TALL` tiles, and what is left with the lowest tile that fits.
#[inline(always)]
unsafe fn cover<
    P: Product,
    const WIDTH: usize,
    const TALL: usize,
    const MID: usize,
    const LOW: usize,
>(
    panel: &Panel<'_>,
) {
    let rows = panel.lhs_rows.len();
    let (whole, left) = (rows - rows % TALL, rows % TALL);
    let quota = if panel.prefetches.is_empty() {
        0
    } else {
        panel.prefetches.len().div_ceil(rows.div_ceil(TALL).max(1))
    };
    let (early, late) = panel.prefetches.split_at(panel.prefetches.len().min(rows / TALL * quota));
    // SAFETY: passed on to the caller; the rows are the panel's.
    unsafe {
        if whole > 0 {
            let tall = &Panel { prefetches: early, ..*panel };
            let is_packed = panel.rhs_step == (WIDTH * P::V::BYTES) as isize;
            if const { can_pair::<P>(WIDTH) } && panel.pairs_steps {
                tiles::<P, TALL, WIDTH, PAIRED>(tall, quota);
            } else if const {
                // Narrower vectors take their lines slowly enough for the hardware to fetch them.
                P::V::BYTES == PREFETCH_BYTES && (WIDTH > 3 || WIDTH > 2 && P::IS_SPECIALIZED)
            } && is_packed
                && panel.streams
            {
                tiles::<P, TALL, WIDTH, STREAMED>(tall, quota);
            } else if const { WIDTH > 1 && P::IS_SPECIALIZED } && is_packed {
                tiles::<P, TALL, WIDTH, PACKED>(tall, quota);
            } else {
                tiles::<P, TALL, WIDTH, STRIDED>(tall, quota);
            }
        }
        if left == 0 {
            return;
        }
        // A tile that overhangs the last row computes that row again, and stores it once.
        let lhs_rows: [_; TALL] =
            std::array::from_fn(|row| panel.lhs_rows[(whole + row).min(rows - 1)]);
        let last = Panel {
            lhs_rows: &lhs_rows,
            out_rows: &panel.out_rows[whole..],
            prefetches: late,
            ..*panel
        };
        if const { can_pair::<P>(WIDTH) } && panel.pairs_steps {
            // A row has the same sum in whichever tile it lies.
            tiles::<P, TALL, WIDTH, PAIRED>(&last, quota);
        } else if const { P::IS_SPECIALIZED } && left <= LOW {
            tiles::<P, LOW, WIDTH, STRIDED>(&Panel { lhs_rows: &lhs_rows[..LOW], ..last }, quota);
        } else if left <= MID {
            tiles::<P, MID, WIDTH, STRIDED>(&Panel { lhs_rows: &lhs_rows[..MID], ..last }, quota);
        } else {
            tiles::<P, TALL, WIDTH, STRIDED>(&last, quota);
        }
    }
}

/// Computes as many whole tiles as `panel.lhs_rows` holds, each with `quota` of the prefetches.
#[inline(never)]
unsafe fn tiles<P: Product, const HEIGHT: usize, const WIDTH: usize, const RHS: u8>(
    panel: &Panel<'_>,
    quota: usize,
) {
    // SAFETY: passed on to the caller.
    unsafe {
        P::V::enable(
            #[inline(always)]
            move || {
                let mut panel = *panel;
                let interval =
                    panel.lhs_depth.len().checked_div(quota).unwrap_or(0).max(MIN_INTERVAL);
                let burst = (4 * quota).div_ceil(panel.lhs_depth.len().max(1)).clamp(1, MAX_BURST);
                let start = P::start::<WIDTH>(&panel);
                let (tiles, _) = panel.lhs_rows.as_chunks::<HEIGHT>();
                for (lhs_rows, out_rows) in tiles.iter().zip(panel.out_rows.chunks(HEIGHT)) {
                    let now;
                    (now, panel.prefetches) =
                        panel.prefetches.split_at(quota.min(panel.prefetches.len()));
                    if panel.streams {
                        for &row in out_rows {
                            prefetch_lines::<2>(
                                panel.out.wrapping_offset(row),
                                WIDTH * P::V::BYTES,
                            );
                        }
                    }
                    let sums = match RHS {
                        STRIDED => sums::<P, HEIGHT, WIDTH>(&panel, start, lhs_rows, now, interval),
                        PAIRED => {
                            paired_sums::<P, HEIGHT>(&panel, lhs_rows, now).map(|it| [it; WIDTH])
                        }
                        _ => packed_sums::<P, HEIGHT, WIDTH, RHS>(
                            &panel, start, lhs_rows, now, burst,
                        ),
                    };
                    if panel.accumulate {
                        store(&panel, out_rows, sums, true);
                    } else {
                        store(&panel, out_rows, sums, false);
                    }
                }
            },
        );
    }
}

#[inline(always)]
unsafe fn sums<P: Product, const HEIGHT: usize, const WIDTH: usize>(
    panel: &Panel<'_>,
    start: [P::V; WIDTH],
    rows: &[isize; HEIGHT],
    prefetches: &[usize],
    interval: usize,
) -> [[P::V; WIDTH]; HEIGHT] {
    let lhs = rows.map(|row| panel.lhs.wrapping_offset(row));
    let (mut rhs, mut prefetches) = (panel.rhs, prefetches.iter());
    let mut depths = panel.lhs_depth;
    // SAFETY: passed on to the caller.
    unsafe {
        let mut sums = [start; HEIGHT];
        while !depths.is_empty() {
            let mut steps = depths.len();
            if let Some(&address) = prefetches.next() {
                prefetch_lines::<2>(std::ptr::without_provenance(address), 2 * PREFETCH_BYTES);
                steps = steps.min(interval);
            }
            for &depth in &depths[..steps] {
                step::<P, HEIGHT, WIDTH>(&mut sums, &lhs, depth, rhs);
                rhs = rhs.wrapping_offset(panel.rhs_step);
            }
            depths = &depths[steps..];
        }
        sums
    }
}

#[inline(always)]
unsafe fn packed_sums<P: Product, const HEIGHT: usize, const WIDTH: usize, const RHS: u8>(
    panel: &Panel<'_>,
    start: [P::V; WIDTH],
    rows: &[isize; HEIGHT],
    prefetches: &[usize],
    burst: usize,
) -> [[P::V; WIDTH]; HEIGHT] {
    let lhs = rows.map(|row| panel.lhs.wrapping_offset(row));
    let (mut rhs, (groups, rest)) = (panel.rhs, panel.lhs_depth.as_chunks::<4>());
    let mut bursts = prefetches.chunks(burst);
    // SAFETY: passed on to the caller.
    unsafe {
        let mut sums = [start; HEIGHT];
        macro_rules! steps {
            ($($depth:expr),*) => {$(
                if RHS == STREAMED {
                    prefetch_lines::<1>(rhs.wrapping_add(STREAM_BYTES), WIDTH * P::V::BYTES);
                }
                step::<P, HEIGHT, WIDTH>(&mut sums, &lhs, $depth, rhs);
                rhs = rhs.wrapping_add(WIDTH * P::V::BYTES);
            )*};
        }
        for group in groups {
            for &address in bursts.next().unwrap_or_default() {
                prefetch_lines::<2>(std::ptr::without_provenance(address), 2 * PREFETCH_BYTES);
            }
            steps!(group[0], group[1], group[2], group[3]);
        }
        for &depth in rest {
            steps!(depth);
        }
        sums
    }
}

#[inline(always)]
unsafe fn paired_sums<P: Product, const HEIGHT: usize>(
    panel: &Panel<'_>,
    rows: &[isize; HEIGHT],
    prefetches: &[usize],
) -> [P::V; HEIGHT] {
    let lhs = rows.map(|row| panel.lhs.wrapping_offset(row));
    let (mut rhs, (pairs, odd)) = (panel.rhs, panel.lhs_depth.as_chunks::<2>());
    let mut prefetches = prefetches.iter();
    // SAFETY: passed on to the caller.
    unsafe {
        // Each column has two neighbouring lanes, for its even steps and for its odd ones.
        let mut halves = [[P::V::zero(); 2]; HEIGHT];
        for &[depth, _] in pairs {
            if let Some(&address) = prefetches.next() {
                prefetch_lines::<2>(std::ptr::without_provenance(address), 2 * PREFETCH_BYTES);
            }
            let right = P::V::load(rhs).interleave(P::V::load(rhs.offset(panel.rhs_step)));
            for row in 0..HEIGHT {
                let left = P::V::broadcast_pair(lhs[row].wrapping_offset(depth));
                for half in 0..2 {
                    halves[row][half] = P::add(halves[row][half], left, right[half]);
                }
            }
            rhs = rhs.wrapping_offset(2 * panel.rhs_step);
        }
        let mut sums = [[P::V::zero()]; HEIGHT];
        for row in 0..HEIGHT {
            // Interleaving is a perfect shuffle, so these further rounds part even from odd lanes.
            let mut both = halves[row];
            for _ in 0..P::V::LANES.ilog2() {
                both = both[0].interleave(both[1]);
            }
            sums[row] = [both[0].add(both[1])];
        }
        for &depth in odd {
            step::<P, HEIGHT, 1>(&mut sums, &lhs, depth, rhs);
        }
        sums.map(|[sum]| sum)
    }
}

#[inline(always)]
unsafe fn step<P: Product, const HEIGHT: usize, const WIDTH: usize>(
    sums: &mut [[P::V; WIDTH]; HEIGHT],
    lhs: &[*const u8; HEIGHT],
    depth: isize,
    rhs: *const u8,
) {
    // SAFETY: passed on to the caller.
    unsafe {
        let mut right = [P::V::zero(); WIDTH];
        for (index, vector) in right.iter_mut().enumerate() {
            *vector = P::V::load(rhs.add(index * P::V::BYTES));
        }
        for row in 0..HEIGHT {
            let left = P::prepare(P::V::broadcast(lhs[row].wrapping_offset(depth)));
            for index in 0..WIDTH {
                sums[row][index] = P::add(sums[row][index], left, right[index]);
            }
        }
    }
}

#[inline(always)]
unsafe fn store<V: Vector, const HEIGHT: usize, const WIDTH: usize>(
    panel: &Panel<'_>,
    rows: &[isize],
    sums: [[V; WIDTH]; HEIGHT],
    accumulate: bool,
) {
    let last_lanes = panel.columns - (WIDTH - 1) * V::LANES;
    // The constant bounds let the loops unroll, which keeps the sums in registers.
    for (row, sums) in sums.iter().enumerate() {
        let Some(&offset) = rows.get(row) else { continue };
        for (index, &sum) in sums.iter().enumerate() {
            // SAFETY: passed on to the caller.
            unsafe {
                let to = panel.out.wrapping_offset(offset).add(index * V::BYTES);
                if index + 1 < WIDTH {
                    if accumulate { sum.add(V::load(to)) } else { sum }.store(to);
                } else {
                    let sum = if accumulate { sum.add(V::load_first(to, last_lanes)) } else { sum };
                    sum.store_first(to, last_lanes);
                }
            }
        }
    }
}
