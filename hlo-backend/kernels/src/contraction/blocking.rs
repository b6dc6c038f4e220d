//! Chooses a contraction's inner loop and cuts it to fit the caches and the threads.
//!
//! Whatever affects rounding (the method, and the cuts of the depth) depends on the shapes alone.
//! Only the cuts of the rows and columns depend on the number of threads.

use super::Arrays;
use crate::layout::{Walk, product};
use crate::memory::{LINE, Scratch, Tasks, useful_threads};
use crate::simd::{ROW_MULTIPLE, Routines};
use hlo_cpu::Cpu;

/// Up to this many rows are one chunk.
const FEW_ROWS: usize = 10 * ROW_MULTIPLE;

/// The most pairs of lines that one chunk fetches for its results.
const MAX_OUTPUT_PREFETCHES: usize = 2560;
/// The most parts that the depth is cut into for the sake of threads.
const MAX_SHARED_PARTS: usize = 8;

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
    fn choose(arrays: &Arrays, routines: &Routines) -> Self {
        let [_, rows, _, depth] = arrays.sizes();
        let (rhs, width) = (&arrays.rhs, routines.operand.bytes());
        let has_lines =
            |walk: &Walk, length| walk.step() == width as isize && walk.run_length() >= length;
        let is_readable = routines.operand == routines.working
            && rhs.rows.is_even()
            && rhs.columns.has_step(width);
        // Rows of a narrow matrix are as good as a panel, as they do not collide in the cache.
        let is_narrow =
            rhs.rows.step().unsigned_abs() <= routines.panel_vectors * routines.lanes * width;
        if depth == 0 {
            Self::PackedTiles
        } else if rows == 1 && has_lines(&rhs.columns, 2)
            || rows <= 8 && !is_narrow && has_lines(&rhs.columns, 256)
        {
            Self::CombineLines
        } else if rows <= 4 && has_lines(&rhs.rows, routines.lanes.max(4 * rows)) {
            Self::DotLines
        } else if is_readable && (is_narrow || rows <= 32 && rhs.extent <= 1 << 20) {
            Self::TilesInPlace
        } else {
            Self::PackedTiles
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

/// Rough cycles to copy an element of a matrix into rows.
fn copy_cycles(rows: &Walk, columns: &Walk, width: usize, lanes: usize) -> f64 {
    let vectors = |walk: &Walk| {
        let length = walk.run_length().max(1);
        length.div_ceil(lanes) as f64 / length as f64
    };
    let calls = 30.0 / product([rows.run_length(), columns.run_length()]).max(1) as f64;
    calls
        + if columns.step() == width as isize {
            3.0 * vectors(columns)
        } else if rows.step() == width as isize {
            (8.0 * lanes as f64 * vectors(rows) * vectors(columns)).min(2.0)
        } else {
            2.0
        }
}

/// Rough cycles for one thread to do the whole contraction.
pub(super) fn cycles(arrays: &Arrays, routines: &Routines) -> usize {
    let [batch, rows, columns, depth] = arrays.sizes().map(|size| size as f64);
    let (lanes, Arrays { lhs, rhs, out }) = (routines.lanes as f64, arrays);
    let pack = copy_cycles(&rhs.rows, &rhs.columns, routines.operand.bytes(), routines.lanes);
    let (across, along) = ((columns / lanes).ceil(), (depth / lanes).ceil());
    // Narrow and low tiles wait for their loads and for each other's sums.
    let tiles = depth * ((rows + 1.0) * (0.5 * across).max(0.7)).max(4.0);
    let products = match Method::choose(arrays, routines) {
        Method::PackedTiles => tiles + pack * depth * columns,
        Method::TilesInPlace => tiles + 2.0 * depth * across,
        Method::CombineLines => (2.0 + rows) * depth * across,
        Method::DotLines => columns * ((2.0 + rows) * along + 4.0 * rows),
    };
    let width = routines.result.bytes();
    let scatter = copy_cycles(&out.rows, &out.columns, width, routines.lanes) * columns;
    let stores = rows * if out.columns.has_step(width) { 2.0 * across } else { scatter };
    // A left operand whose depth is strided is either copied, or read a part of a line at a time.
    let strided = lhs.columns.step().unsigned_abs() >= LINE;
    let per_read = if lhs.rows.step().unsigned_abs() < LINE { 0.25 } else { 1.0 };
    let reads = if strided { per_read * rows * depth } else { 0.0 };
    (batch * (products + reads + stores + 200.0)) as usize
}

#[derive(Debug)]
pub(super) struct Blocking {
    pub method: Method,
    /// Whether each chunk of the left operand is copied to the working type.
    pub packs_lhs: bool,
    /// Whether a unit's sums go to a buffer, because the output is strided or of another type.
    pub buffers_out: bool,
    /// Whether the right operand is large enough to be worth fetching ahead.
    pub prefetches: bool,
    /// Whether the next chunk of the left operand is.
    pub prefetches_lhs: bool,
    /// Whether the output is, and with it the arrays that the epilogue needs.
    pub prefetches_out: bool,
    /// How many parts of the depth are summed independently, and then added up as a tree.
    pub depth_parts: usize,
    /// The longest block of depth.
    pub block_depth: usize,
    pub chunk_rows: usize,
    /// How many units the rows and the columns are cut into, and the largest of those.
    pub cuts: [usize; 2],
    pub unit: [usize; 2],
    /// How many batches of small matrices share a unit, and with it its tables of offsets.
    pub unit_batches: usize,
    pub units: usize,
}

/// The sizes of what each thread keeps in scratch memory.
pub(super) struct Buffers {
    pub rhs_bytes: usize,
    pub lhs_bytes: usize,
    pub out_bytes: usize,
    pub depth_offsets: usize,
    pub row_offsets: usize,
    pub upcoming: usize,
}

impl Blocking {
    /// Units start at multiples of this many rows.
    pub(super) const ROW_GRAIN: usize = 2;

    pub(super) fn new(arrays: &Arrays, routines: &Routines, cpu: &Cpu) -> (Self, Tasks) {
        let sizes @ [batch, rows, columns, depth] = arrays.sizes();
        let method = Method::choose(arrays, routines);
        let (lhs, width) = (&arrays.lhs, routines.working.bytes());
        let panel_columns = routines.panel_vectors * routines.lanes;
        let cycles = cycles(arrays, routines);

        let packs_lhs = routines.operand != routines.working
            || if method.uses_tiles() {
                // Far-apart steps of depth collide in the cache, which matters if they are reused.
                lhs.rows.step() == width as isize
                    && lhs.columns.step().unsigned_abs() >= 8 * LINE
                    && columns > 2 * panel_columns
            } else {
                !lhs.columns.has_step(width)
            };
        let depth_parts =
            shared_parts(method, sizes, cycles).max(depth.div_ceil(method.longest_part()));
        let buffers_out = depth_parts == 1
            && (routines.result != routines.working || !arrays.out.columns.has_step(width));

        let few_rows = rows <= FEW_ROWS && !packs_lhs;
        // AVX-512 comes with an L2 cache of a megabyte or more; otherwise count on half of that. A
        // block takes half of that only where a smaller one would read the left operand too often.
        let is_wide =
            routines.lanes * width == 64 && (few_rows || packs_lhs || width == size_of::<f64>());
        let cache_elements = if is_wide { 512 << 10 } else { 256 << 10 } / width;
        let longest_block = match method {
            Method::CombineLines | Method::DotLines => 4096,
            // A panel is used once, straight from the L1 cache, and the sums stay in the L2 cache.
            Method::PackedTiles if few_rows && arrays.rhs.columns.step() == width as isize => {
                ((24 << 10) / (panel_columns.min(columns.max(1)) * width)).min(256)
            }
            _ if few_rows || packs_lhs => 256,
            // The sums do not stay in any cache, so they are visited as seldom as can be.
            _ => 512,
        };
        let part_depth = depth.div_ceil(depth_parts).max(1);
        let block_depth = part_depth.div_ceil(part_depth.div_ceil(longest_block));
        let most_columns = match method {
            Method::CombineLines | Method::DotLines => (4096 / rows.max(1)).max(512),
            _ if few_rows => {
                (32768 / rows.max(1)).clamp(256, 1024).min(cache_elements / 2 / block_depth)
            }
            _ => (cache_elements / block_depth).min(1024),
        };
        let most_rows = if buffers_out { 10 * ROW_MULTIPLE } else { usize::MAX };

        let threads = useful_threads(cpu, cycles);
        let grains =
            [rows.div_ceil(Self::ROW_GRAIN).max(1), columns.div_ceil(routines.lanes).max(1)];
        let most = [most_rows / Self::ROW_GRAIN, (most_columns / routines.lanes).max(1)];
        let cuts = cut(grains, most, batch.saturating_mul(depth_parts), threads, routines);
        let unit = [
            grains[0].div_ceil(cuts[0]) * Self::ROW_GRAIN,
            grains[1].div_ceil(cuts[1]) * routines.lanes,
        ];
        // Longer chunks spread the cost of starting one over enough work.
        let chunk_multiple =
            ((1 << 19) / ROW_MULTIPLE / (block_depth.max(32) * unit[1])).clamp(2, 12);
        let chunk_rows =
            if few_rows { unit[0] } else { unit[0].min(chunk_multiple * ROW_MULTIPLE) };
        let is_one_step = cuts == [1, 1] && block_depth >= depth && chunk_rows >= rows;
        let unit_batches = if is_one_step {
            (batch.saturating_mul(8000) / cycles.max(1)).clamp(1, batch.div_ceil(threads).max(1))
        } else {
            1
        };
        let any_results = usize::from(rows > 0 && columns > 0);
        let units =
            product([batch.div_ceil(unit_batches), depth_parts, cuts[0], cuts[1], any_results]);
        // With many rows, packing takes little of the time, and the cache is full already.
        let prefetches = method.uses_tiles()
            && rows <= 2 * FEW_ROWS
            && unit_batches == 1
            && arrays.rhs.extent > 128 << 10;

        // This measurably helps only narrow tiles. The windows of a convolution are mostly in cache.
        let prefetches_lhs = method.uses_tiles()
            && routines.lanes * width < LINE
            && !packs_lhs
            && lhs.columns.is_even()
            && lhs.extent > 512 << 10
            && unit[1] > panel_columns
            && unit[0] > chunk_rows;
        let prefetches_out =
            method.uses_tiles() && unit_batches == 1 && arrays.out.extent > 512 << 10;
        let blocking = Self {
            prefetches_out,
            prefetches_lhs,
            method,
            packs_lhs,
            buffers_out,
            depth_parts,
            block_depth,
            chunk_rows,
            cuts,
            unit,
            unit_batches,
            units,
            prefetches,
        };
        let buffers = blocking.buffers(routines);
        let tables =
            [buffers.depth_offsets, buffers.row_offsets, buffers.row_offsets, buffers.upcoming];
        let bytes = Scratch::bytes_for(
            [buffers.rhs_bytes, buffers.lhs_bytes, buffers.out_bytes]
                .into_iter()
                .chain(tables.map(|entries| entries * size_of::<usize>())),
        );
        (blocking, Tasks::balanced(cpu, units, cycles.div_ceil(units.max(1)), bytes))
    }

    /// Whether packed panels serve several chunks; if not, one buffer in the L1 cache serves all.
    pub(super) fn keeps_panels(&self) -> bool {
        self.method == Method::PackedTiles && self.unit[0] > self.chunk_rows
    }

    pub(super) fn buffers(&self, routines: &Routines) -> Buffers {
        let width = routines.working.bytes();
        let block_bytes = self.block_depth * self.unit[1] * width;
        let panel_bytes = self.block_depth * routines.panel_vectors * routines.lanes * width;
        let when = |needed: bool, size: usize| if needed { size } else { 0 };
        Buffers {
            rhs_bytes: when(
                self.method.uses_tiles(),
                if self.keeps_panels() { block_bytes } else { panel_bytes },
            ),
            lhs_bytes: when(self.packs_lhs, self.chunk_rows * self.block_depth * width),
            out_bytes: when(self.buffers_out, self.unit[0].saturating_mul(self.unit[1] * width)),
            depth_offsets: if self.method.uses_tiles() { self.block_depth } else { 1 },
            row_offsets: self.chunk_rows,
            upcoming: when(self.prefetches_out, MAX_OUTPUT_PREFETCHES)
                + when(self.prefetches, block_bytes / LINE + self.block_depth)
                + when(
                    self.prefetches_lhs,
                    self.chunk_rows * self.block_depth * width / LINE + self.chunk_rows,
                ),
        }
    }
}

/// The parts of the depth that let threads share a small result.
fn shared_parts(method: Method, [batch, rows, columns, depth]: [usize; 4], cycles: usize) -> usize {
    let shortest = match method {
        _ if batch > 1 || cycles < 16_000 => return 1,
        // Each thread reads whole rows of the matrix, which streams better than pieces of them.
        Method::CombineLines if rows == 1 && columns <= 4096 => 96,
        Method::DotLines if columns < 64 => 4096,
        Method::PackedTiles | Method::TilesInPlace if product([rows, columns]) <= 1 << 14 => {
            (16 * rows.min(columns)).max(512)
        }
        _ => return 1,
    };
    1 << (depth / shortest).clamp(1, MAX_SHARED_PARTS).ilog2()
}

/// The cuts of the rows and columns with which `threads` finish `copies` such matrices soonest.
fn cut(
    grains: [usize; 2],
    most: [usize; 2],
    copies: usize,
    threads: usize,
    routines: &Routines,
) -> [usize; 2] {
    let choices = |side: usize| {
        let fewest = grains[side].div_ceil(most[side]);
        fewest..=grains[side].min(fewest + threads)
    };
    let cycles_per_depth = |cuts: &[usize; 2]| {
        let rows = grains[0].div_ceil(cuts[0]).saturating_mul(Blocking::ROW_GRAIN) as f64;
        let vectors = grains[1].div_ceil(cuts[1]);
        let panels = vectors.div_ceil(routines.panel_vectors);
        // Each unit multiplies, and fetches its own share of both operands.
        let multiply = rows * (0.5 * vectors as f64 + 0.2 * panels as f64);
        let fetch = 8.0 * vectors as f64 + 0.4 * rows;
        product([copies, cuts[0], cuts[1]]).div_ceil(threads) as f64 * (multiply + fetch)
    };
    choices(0)
        .flat_map(|rows| choices(1).map(move |columns| [rows, columns]))
        .min_by(|a, b| cycles_per_depth(a).total_cmp(&cycles_per_depth(b)))
        .unwrap_or([1, 1])
}
