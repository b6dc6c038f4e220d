//! Cuts the rows and columns of a contraction to fit the caches and the threads of a [`Target`].
//!
//! No such cut affects rounding. What does is taken as it is from the [`Summation`].

use super::summation::{FEW_ROWS, Method, Prepacked, Summation};
use super::{Arrays, cost};
use crate::layout::product;
use crate::memory::{Scratch, Tasks, l1_elements, useful_threads};
use crate::simd::{PREFETCH_BYTES, ROW_MULTIPLE, Routines};
use hlo_cpu::Target;

/// A larger block of the right operand pays only where the left would be read too often otherwise.
const MODEST_BLOCK_BYTES: usize = 256 << 10;
/// A wider block of tiles saves too few reads of the left operand to matter.
const MAX_BLOCK_COLUMNS: usize = 1024;
/// A narrower block reads the rows of the right operand in pieces that are too short to stream.
const MIN_STREAMED_COLUMNS: usize = 256;
/// Bounds the scratch memory of a unit whose sums go to a buffer.
const MAX_BUFFERED_ROWS: usize = 10 * ROW_MULTIPLE;

/// A unit of fewer rows ends in a partial tile too often.
const MIN_STOLEN_ROWS: usize = 8 * ROW_MULTIPLE;
const MAX_UNITS_PER_THREAD: usize = 8;
/// Fewer units pack their own copies of a block sooner than they wait for a shared one.
const MIN_SHARING_UNITS: usize = 3;

/// The multiplications of a chunk, which repay starting it and calling the epilogue.
const CHUNK_PRODUCTS: usize = 1 << 19;
/// Storing a sum takes about as long as this many steps of depth, so no block counts as shallower.
const STORE_DEPTH: usize = 32;
/// A chunk has rows enough to repay fetching each panel, and few enough to stay in cache.
const MIN_CHUNK_ROWS: usize = 2 * ROW_MULTIPLE;
const MAX_CHUNK_ROWS: usize = 12 * ROW_MULTIPLE;
/// A matrix unit is configured for each panel of a chunk, which this many rows repay.
const MATRIX_CHUNK_ROWS: usize = 128;
/// The L2 cache that each row of a chunk needs at least: twice its sums for the widest panel.
const CHUNK_ROW_BYTES: usize = 512;

/// With more rows, packing takes little of the time, and the cache is full without the next block.
const MAX_RHS_PREFETCH_ROWS: usize = 2 * FEW_ROWS;
/// A tile of this depth has the time to fetch its own results.
const SELF_PREFETCHING_DEPTH: usize = 64;
/// The most pairs of lines that one chunk fetches for its results and for the epilogue's arrays.
const MAX_OUTPUT_PREFETCHES: usize = 2560;

#[derive(Debug)]
pub(super) struct Blocking {
    pub method: Method,
    /// Whether each chunk of the left operand is packed.
    pub packs_lhs: bool,
    /// Whether tiles may take two steps of depth at a time.
    pub pairs_steps: bool,
    /// Whether a unit's sums go to a buffer, because the output is strided or of another type.
    pub buffers_out: bool,
    /// Whether that buffer holds all the rows of a unit, and not just those of a chunk.
    pub buffers_unit: bool,
    /// Whether the threads first pack the whole right operand together.
    pub shares_panels: bool,
    /// Whether such a copy, or one made ahead of the runs, stands in for the right operand.
    pub reads_whole_copy: bool,
    /// Whether the right operand is large enough to be worth fetching ahead.
    pub prefetches_rhs: bool,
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
    pub prefetches: usize,
}

impl Blocking {
    /// Units start at multiples of this many rows.
    pub(super) fn row_grain(routines: &Routines) -> usize {
        routines.microkernel.rows_at_once.max(2)
    }

    pub(super) fn new(
        arrays: &Arrays,
        routines: &Routines,
        prepacked: Option<Prepacked>,
        target: &Target,
    ) -> (Self, Tasks) {
        let [batch, rows, columns, depth] = arrays.sizes();
        let (lhs, width, l2) = (&arrays.lhs, routines.working.bytes(), target.caches.l2);
        let cycles = cost::cycles(arrays, routines);
        let summation = Summation::new(arrays, routines, cycles, prepacked);
        let is_prepacked = prepacked.is_some();
        let Summation { method, packs_lhs, pairs_steps, has_few_rows, depth_parts, block_depth } =
            summation;
        let buffers_out = depth_parts == 1
            && (routines.result != routines.working || !arrays.out.columns.has_step(width));

        let (microkernel, grain) = (&routines.microkernel, Self::row_grain(routines));
        let block_lanes = microkernel.lanes_for(block_depth);
        // The sums of a single block are written out chunk by chunk, and need no more room.
        let buffers_unit = buffers_out && block_depth < depth;
        // A faster microkernel needs more rows to repay packing a block.
        let gain = microkernel.speed / microkernel.group;
        let most_rows = if buffers_unit { MAX_BUFFERED_ROWS * gain.min(2) } else { usize::MAX };
        let most_columns = if is_prepacked && has_few_rows {
            // Any block of the copy streams well, and the next one is fetched beside it.
            (l2 / 8 / width / block_lanes).max(routines.panel_columns())
        } else if microkernel.rows_at_once > 1 && rows <= MAX_RHS_PREFETCH_ROWS {
            // The next block is fetched meanwhile, so two share half of the cache.
            (l2 / 4 / width / block_lanes).min(MAX_BLOCK_COLUMNS)
        } else {
            most_columns(summation, [rows, block_lanes], width, target)
        };
        let threads = useful_threads(target, cycles);
        let grains = [rows.div_ceil(grain).max(1), columns.div_ceil(routines.lanes).max(1)];
        let most = [most_rows / grain, (most_columns / routines.lanes).max(1)];
        let mut cuts =
            cut(grains, most, [batch.saturating_mul(depth_parts), depth], threads, routines);
        // A small operand that no unit packs allows more units, for a faster thread to take over.
        let is_ready = is_prepacked || method == Method::TilesInPlace;
        if is_ready && threads > 1 && batch == 1 && arrays.rhs.extent <= l2 / 4 {
            cuts[0] *= (rows / cuts[0] / MIN_STOLEN_ROWS).clamp(1, MAX_UNITS_PER_THREAD);
        }
        let unit =
            [grains[0].div_ceil(cuts[0]) * grain, grains[1].div_ceil(cuts[1]) * routines.lanes];
        let wanted_rows = if has_few_rows {
            FEW_ROWS
        } else if microkernel.rows_at_once > 1 {
            MATRIX_CHUNK_ROWS
        } else {
            (CHUNK_PRODUCTS / (block_lanes.max(STORE_DEPTH) * unit[1]))
                .clamp(MIN_CHUNK_ROWS * microkernel.group.div_ceil(2), MAX_CHUNK_ROWS)
        };
        let whole_tiles = (wanted_rows.min(l2 / CHUNK_ROW_BYTES) / microkernel.row_multiple).max(1);
        let chunk_rows = unit[0].min(whole_tiles * microkernel.row_multiple);
        let is_one_step = cuts == [1, 1] && block_depth >= depth && chunk_rows >= rows;
        let unit_batches = if is_one_step {
            (batch.saturating_mul(target.sharing_cycles) / cycles.max(1))
                .clamp(1, batch.div_ceil(threads).max(1))
        } else {
            1
        };
        let any_results = usize::from(rows > 0 && columns > 0);
        let units =
            product([batch.div_ceil(unit_batches), depth_parts, cuts[0], cuts[1], any_results]);

        // A right operand is one of many weights, so even a small one is seldom still in the cache.
        let prefetches_rhs = method.uses_tiles()
            && rows <= MAX_RHS_PREFETCH_ROWS
            && unit_batches == 1
            && arrays.rhs.extent > l2 / 8;
        // This measurably helps only narrow tiles. The windows of a convolution are mostly in cache.
        let prefetches_lhs = method.uses_tiles()
            && target.vector_bytes < target.caches.line
            && !packs_lhs
            && lhs.columns.is_even()
            && lhs.extent > l2 / 2
            && unit[1] > routines.panel_columns()
            && unit[0] > chunk_rows;
        let prefetches_out = method.uses_tiles() && unit_batches == 1 && arrays.out.extent > l2 / 2;
        // Units that differ only in their rows would each pack the same blocks. One copy for all
        // pays once several would, and is made if it takes no more room than theirs do.
        let own_bytes = product([threads, block_lanes, unit[1], width]);
        let whole_bytes =
            product([batch, microkernel.lanes_for(depth), grains[1], routines.lanes, width]);
        let shares_panels = !is_prepacked
            && method == Method::PackedTiles
            && cuts[0].min(threads) >= MIN_SHARING_UNITS
            && unit[0] > chunk_rows
            && (1..=own_bytes).contains(&whole_bytes);
        let blocking = Self {
            shares_panels,
            reads_whole_copy: is_prepacked || shares_panels,
            buffers_unit,
            prefetches_out,
            prefetches_lhs,
            method,
            packs_lhs,
            pairs_steps,
            buffers_out,
            depth_parts,
            block_depth,
            chunk_rows,
            cuts,
            unit,
            unit_batches,
            units,
            prefetches_rhs,
        };
        let buffers = blocking.buffers(routines);
        let tables =
            [buffers.depth_offsets, buffers.row_offsets, buffers.row_offsets, buffers.prefetches];
        let bytes = Scratch::bytes_for(
            [buffers.rhs_bytes, buffers.lhs_bytes, buffers.out_bytes]
                .into_iter()
                .chain(tables.map(|entries| entries * size_of::<usize>())),
        );
        (blocking, Tasks::balanced(target, units, cycles.div_ceil(units.max(1)), bytes))
    }

    /// Whether packed panels serve several chunks; if not, one buffer in the L1 cache serves all.
    pub(super) fn keeps_panels(&self) -> bool {
        self.method == Method::PackedTiles && self.unit[0] > self.chunk_rows
    }

    /// Whether the panels come from the L2 cache, and not from being packed a moment ago.
    pub(super) fn streams_panels(&self) -> bool {
        self.keeps_panels() || self.reads_whole_copy
    }

    /// Whether a chunk fetches the results of the next.
    pub(super) fn prefetches_next_results(&self) -> bool {
        self.prefetches_out && self.block_depth < SELF_PREFETCHING_DEPTH
    }

    pub(super) fn buffers(&self, routines: &Routines) -> Buffers {
        let width = routines.working.bytes();
        let lanes = routines.microkernel.lanes_for(self.block_depth);
        let buffered_rows = if self.buffers_unit { self.unit[0] } else { self.chunk_rows };
        let block_bytes = lanes * self.unit[1] * width;
        let panel_bytes = lanes * routines.panel_columns() * width;
        let when = |needed: bool, size: usize| if needed { size } else { 0 };
        Buffers {
            rhs_bytes: when(
                self.method.uses_tiles() && !self.reads_whole_copy,
                if self.keeps_panels() { block_bytes } else { panel_bytes },
            ),
            lhs_bytes: when(self.packs_lhs, self.chunk_rows * lanes * width),
            out_bytes: when(self.buffers_out, buffered_rows.saturating_mul(self.unit[1] * width)),
            depth_offsets: if self.method.uses_tiles() { lanes } else { 1 },
            row_offsets: self.chunk_rows,
            prefetches: when(self.prefetches_out, MAX_OUTPUT_PREFETCHES)
                + when(self.prefetches_rhs, block_bytes / PREFETCH_BYTES + self.block_depth)
                + when(
                    self.prefetches_lhs,
                    self.chunk_rows * lanes * width / PREFETCH_BYTES + self.chunk_rows,
                ),
        }
    }
}

/// The most columns of a unit whose sums have `width` bytes.
fn most_columns(
    summation: Summation,
    [rows, block_lanes]: [usize; 2],
    width: usize,
    target: &Target,
) -> usize {
    let Summation { method, packs_lhs, has_few_rows, .. } = summation;
    if !method.uses_tiles() {
        // The sums take half of the L1 cache, and the lines pass through the other half.
        return l1_elements(target) / 2 / rows.max(1);
    }
    // A block takes at most half of the L2 cache, and the left operand and the sums the rest.
    let wants_large_block = target.vector_bytes >= target.caches.line
        && (has_few_rows || packs_lhs || width == size_of::<f64>());
    let half = target.caches.l2 / 2;
    let block_bytes = if wants_large_block { half } else { half.min(MODEST_BLOCK_BYTES) };
    let fitting = block_bytes / width / block_lanes;
    if !has_few_rows {
        return fitting.min(MAX_BLOCK_COLUMNS);
    }
    // Every block visits all the sums, which get an eighth of the cache. The next block is fetched
    // meanwhile, so two share the room of one.
    let sums = target.caches.l2 / 8 / size_of::<f32>();
    (sums / rows.max(1)).clamp(MIN_STREAMED_COLUMNS, MAX_BLOCK_COLUMNS).min(fitting / 2)
}

/// The cuts of the rows and columns with which `threads` finish `copies` such matrices soonest.
fn cut(
    grains: [usize; 2],
    most: [usize; 2],
    [copies, depth]: [usize; 2],
    threads: usize,
    routines: &Routines,
) -> [usize; 2] {
    let choices = |side: usize| {
        let fewest = grains[side].div_ceil(most[side]);
        fewest..=grains[side].min(fewest + threads)
    };
    let cycles_per_depth = |cuts: &[usize; 2]| {
        let rows = grains[0].div_ceil(cuts[0]).saturating_mul(Blocking::row_grain(routines));
        let rounds = product([copies, cuts[0], cuts[1]]).div_ceil(threads);
        let vectors = grains[1].div_ceil(cuts[1]);
        // The next kernel most likely shares the results by rows, and finds these on another core.
        let strayed = 1.0 - product([copies, cuts[0]]).min(threads) as f64 / threads as f64;
        let moves = strayed * cost::move_cycles(rows, vectors) / depth.max(1) as f64;
        rounds as f64 * (cost::unit_step_cycles(rows, vectors, routines) + moves)
    };
    choices(0)
        .flat_map(|rows| choices(1).map(move |columns| [rows, columns]))
        .min_by(|a, b| cycles_per_depth(a).total_cmp(&cycles_per_depth(b)))
        .unwrap_or([1, 1])
}
