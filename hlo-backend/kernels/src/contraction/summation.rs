//! Chooses the order in which a contraction adds up its products.
//!
//! That order decides the rounding, so it follows from the shapes and the vectors alone. Nothing
//! here sees a `Target`: the sizes below suit common caches, and stay the same on any other.

use super::Arrays;
use crate::layout::{Walk, product};
use crate::simd::{ROW_MULTIPLE, Routines};

/// With up to this many rows, fetching the right operand takes as long as multiplying by it.
pub(super) const FEW_ROWS: usize = 10 * ROW_MULTIPLE;

/// Up to this many rows, adding up lines keeps pace with memory, so packing would not pay.
const MAX_COMBINED_ROWS: usize = 8;
/// From this many rows on, tiles are faster if nothing has to be packed for them.
const MIN_PREPACKED_ROWS: usize = 5;
/// Several rows are combined only from lines of this many elements, which repay starting them.
const MIN_COMBINED_LINE: usize = 256;
/// As `MAX_COMBINED_ROWS`. It is lower because each row of dot products reads the lines again.
const MAX_DOT_ROWS: usize = 4;
/// The elements of a line, for each row, that repay adding up the lanes of its dot products.
const MIN_DOT_LINE_PER_ROW: usize = 4;
/// So few rows read a panel too seldom to repay its copy.
const MAX_IN_PLACE_ROWS: usize = 32;
/// A larger operand is seldom in cache, and streams better from a copy that was packed ahead.
const MAX_CACHED_BYTES: usize = 1 << 20;

/// Pairs of steps come only in tall tiles, and take this many steps to repay joining their sums.
const MIN_PAIRED_ROWS: usize = 6;
const MIN_PAIRED_DEPTH: usize = 96;

/// Steps of depth that are this far apart fall into a few sets of a cache, and evict each other.
const COLLIDING_STEP: usize = 512;
/// The left operand is read once for each panel, and more reads than this repay its copy.
const MAX_COLLIDING_READS: usize = 2;

/// The depth of a block of lines, whose part of the left operand stays in an L1 cache.
const LINES_BLOCK: usize = 4096;
/// The depth of a block of tiles whose sums stay in cache, so that revisiting them is cheap.
const SHALLOW_BLOCK: usize = 256;
/// The depth of a block whose sums do not stay in any cache, and are visited as seldom as can be.
const DEEP_BLOCK: usize = 512;
/// A panel that is packed just before its only use leaves room for the rest in an L1 cache.
const FRESH_PANEL_BYTES: usize = 24 << 10;
/// With more rows, revisiting their sums for so shallow a block costs more than such a panel saves.
const MAX_FRESH_PANEL_ROWS: usize = 5 * ROW_MULTIPLE + 8;

/// The most parts that the depth is cut into for the sake of threads. One thread adds them up.
const MAX_SHARED_PARTS: usize = 8;
/// Less work than this does not repay adding up parts.
const MIN_SHARED_CYCLES: usize = 16_000;
// For each method, the largest result that is too small to share by cutting it, and the shortest
// part that takes much longer than adding it to the others.
const SMALL_COMBINED_COLUMNS: usize = 4096;
const MIN_COMBINED_PART: usize = 96;
const SMALL_DOT_COLUMNS: usize = 63;
const MIN_DOT_PART: usize = 4096;
const SMALL_TILED_RESULTS: usize = 1 << 14;
const SMALL_TILED_COLUMNS: usize = 256;
const MIN_TILED_PART: usize = 512;
/// A part of tiles is this many times as long as the result's shorter side, so that its sums take
/// little memory beside the operands.
const TILED_PART_PER_SIDE: usize = 16;

/// The inner loop of a contraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// Register tiles, on a copy of the right operand in panels.
    PackedTiles,
    /// Register tiles, on the right operand where it is, but for a last panel that would overrun it.
    TilesInPlace,
    /// Row by row, adding up the right operand's contiguous rows.
    CombineLines,
    /// Row by row, taking dot products with the right operand's contiguous columns.
    DotLines,
}

impl Method {
    pub(super) fn choose(arrays: &Arrays, routines: &Routines) -> Self {
        let [_, rows, _, depth] = arrays.sizes();
        let (rhs, width) = (&arrays.rhs, routines.operands[1].bytes());
        let has_lines =
            |walk: &Walk, length| walk.step() == width as isize && walk.run_length() >= length;
        let is_readable = routines.operands[1] == routines.working
            && rhs.rows.is_even()
            && rhs.columns.has_step(width);
        let is_narrow = is_narrow(arrays, routines);
        if depth == 0 {
            Self::PackedTiles
        } else if rows == 1 && has_lines(&rhs.columns, 2)
            || rows <= MAX_COMBINED_ROWS && !is_narrow && has_lines(&rhs.columns, MIN_COMBINED_LINE)
        {
            Self::CombineLines
        } else if rows <= MAX_DOT_ROWS
            && has_lines(&rhs.rows, routines.lanes.max(MIN_DOT_LINE_PER_ROW * rows))
        {
            Self::DotLines
        } else if is_readable && (is_narrow || rows <= MAX_IN_PLACE_ROWS) {
            Self::TilesInPlace
        } else {
            Self::PackedTiles
        }
    }

    /// Whether a right operand that never changes is better packed ahead of the runs.
    pub(super) fn gains_by_prepacking(self, arrays: &Arrays, routines: &Routines) -> bool {
        let streams = arrays.rhs.extent > MAX_CACHED_BYTES && !is_narrow(arrays, routines);
        let fills_tiles =
            arrays.sizes()[1] >= MIN_PREPACKED_ROWS && routines.operands == [routines.working; 2];
        match self {
            Self::PackedTiles => true,
            Self::TilesInPlace => streams,
            Self::CombineLines => streams && fills_tiles,
            Self::DotLines => false,
        }
    }

    /// The depth whose sum takes a few hundred additions to one number. A longer one is cut into
    /// parts, so that the rounding error does not grow with it.
    fn longest_part(self) -> usize {
        match self {
            Self::CombineLines => 1 << 12,
            Self::PackedTiles | Self::TilesInPlace => 1 << 16,
            Self::DotLines => 1 << 19,
        }
    }

    pub(super) fn uses_tiles(self) -> bool {
        matches!(self, Self::PackedTiles | Self::TilesInPlace)
    }
}

/// Whether the rows of the right operand are as good as a panel, as they do not collide in the cache.
fn is_narrow(arrays: &Arrays, routines: &Routines) -> bool {
    arrays.rhs.rows.step().unsigned_abs() <= routines.panel_columns() * routines.operands[1].bytes()
}

/// Says that the right operand is packed ahead of the runs.
#[derive(Clone, Copy)]
pub(super) struct Prepacked {
    /// The depth of a convolution's taps, if each block should lie within one.
    pub tap_depth: Option<usize>,
}

/// The inner loop and the cuts of the depth, with the facts that they follow from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summation {
    pub method: Method,
    /// Whether each chunk of the left operand is packed.
    pub packs_lhs: bool,
    /// Whether tiles may sum the even and the odd steps of depth apart.
    pub pairs_steps: bool,
    /// Whether the rows are few and read in place, so that each panel is best used only once.
    pub has_few_rows: bool,
    /// How many parts of the depth are summed independently, and then added up as a tree.
    pub depth_parts: usize,
    /// The longest block of depth.
    pub block_depth: usize,
}

impl Summation {
    /// `cycles` is the estimate for the whole contraction.
    pub(super) fn new(
        arrays: &Arrays,
        routines: &Routines,
        cycles: usize,
        prepacked: Option<Prepacked>,
    ) -> Self {
        let is_prepacked = prepacked.is_some();
        let sizes @ [_, rows, columns, depth] = arrays.sizes();
        let method =
            if is_prepacked { Method::PackedTiles } else { Method::choose(arrays, routines) };
        let (lhs, width) = (&arrays.lhs, routines.working.bytes());
        let (microkernel, lhs_width) = (&routines.microkernel, routines.operands[0].bytes());
        let packs_lhs = match microkernel.packers {
            Some([packer, _]) => {
                microkernel.rows_at_once > 1
                    || !packer.keeps_width()
                    || lhs.columns.step() != lhs_width as isize
                    || !lhs.columns.run_length().is_multiple_of(microkernel.group)
            }
            None if routines.operands[0] != routines.working => true,
            None if method.uses_tiles() => {
                lhs.rows.step() == width as isize
                    && lhs.columns.step().unsigned_abs() >= COLLIDING_STEP
                    && columns > MAX_COLLIDING_READS * routines.panel_columns()
            }
            None => !lhs.columns.has_step(width),
        };
        let has_rhs_rows = arrays.rhs.columns.step() == routines.operands[1].bytes() as isize;
        let has_few_rows = rows <= FEW_ROWS && !packs_lhs;
        let longest_block = match method {
            Method::CombineLines | Method::DotLines => LINES_BLOCK,
            // A matrix unit takes as long to store its sums as for several steps.
            _ if is_prepacked && !packs_lhs || microkernel.rows_at_once > 1 => DEEP_BLOCK,
            Method::PackedTiles if rows <= MAX_FRESH_PANEL_ROWS && !packs_lhs && has_rhs_rows => {
                let row_bytes = routines.panel_columns().min(columns.max(1)) * width;
                (FRESH_PANEL_BYTES / row_bytes).min(SHALLOW_BLOCK)
            }
            _ if has_few_rows || packs_lhs => SHALLOW_BLOCK,
            _ => DEEP_BLOCK,
        };
        let depth_parts =
            shared_parts(method, sizes, cycles).max(depth.div_ceil(method.longest_part()));
        // Both are cut between instructions. The longest block counts lanes, as it bounds bytes.
        let multiple = microkernel.depth_multiple;
        let span = prepacked.and_then(|it| it.tap_depth).unwrap_or(depth);
        let part = span.div_ceil(multiple).div_ceil(depth_parts).max(1);
        let blocks = part.div_ceil((longest_block * microkernel.group / multiple).max(1));
        let block_depth = part.div_ceil(blocks) * multiple;
        let has_pairs = lhs.columns.step() == width as isize
            && (lhs.columns.is_even() || lhs.columns.run_length().is_multiple_of(2));
        let pairs_steps = columns <= routines.lanes
            && rows >= MIN_PAIRED_ROWS
            && block_depth >= MIN_PAIRED_DEPTH
            && (packs_lhs || has_pairs);
        Self { method, packs_lhs, pairs_steps, has_few_rows, depth_parts, block_depth }
    }
}

/// The parts of the depth that let threads share a small result.
fn shared_parts(method: Method, [batch, rows, columns, depth]: [usize; 4], cycles: usize) -> usize {
    let shortest = match method {
        _ if batch > 1 || cycles < MIN_SHARED_CYCLES => return 1,
        // Each thread reads whole rows of the matrix, which streams better than pieces of them.
        Method::CombineLines if rows == 1 && columns <= SMALL_COMBINED_COLUMNS => MIN_COMBINED_PART,
        Method::DotLines if columns <= SMALL_DOT_COLUMNS => MIN_DOT_PART,
        _ if method.uses_tiles()
            && product([rows, columns]) <= SMALL_TILED_RESULTS
            && columns <= SMALL_TILED_COLUMNS =>
        {
            (TILED_PART_PER_SIDE * rows.min(columns)).max(MIN_TILED_PART)
        }
        _ => return 1,
    };
    1 << (depth / shortest).clamp(1, MAX_SHARED_PARTS).ilog2()
}
