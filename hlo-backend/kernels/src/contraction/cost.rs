//! Rough cycles for a contraction on one thread.
//!
//! The estimates choose the operands' roles and so affect rounding. Hence they model one typical
//! core, which starts two vector multiplications in a cycle, and never see a `Target`.

use super::Arrays;
use super::summation::Method;
use crate::layout::{Walk, product};
use crate::simd::Routines;

/// One multiplication and addition of vectors in a tile.
const MULTIPLY: f64 = 0.5;
/// The least for a row of a tile, which waits for its element of the left operand.
const MIN_TILE_ROW: f64 = 0.7;
/// The least for a step of depth in a tile, which waits for the sums of the step before.
const MIN_TILE_STEP: f64 = 4.0;
/// Reading a vector of the right operand where it is, or writing one of the result.
const MOVE_VECTOR: f64 = 2.0;
/// Adding up the lanes of a dot product.
const ADD_LANES: f64 = 4.0;
/// Finding a matrix and filling its tables of offsets.
const START_MATRIX: f64 = 200.0;

const START_COPY: f64 = 30.0;
const COPY_VECTOR: f64 = 3.0;
/// Each vector of a square that is transposed in registers.
const TRANSPOSE_VECTOR: f64 = 8.0;
const COPY_ELEMENT: f64 = 2.0;

/// Elements that are this many bytes apart lie in different cache lines.
const FAR_STEP: usize = 64;
/// Reading such an element of the left operand, if the other rows use the rest of its line or not.
const READ_SHARED_LINE: f64 = 0.25;
const READ_OWN_LINE: f64 = 1.0;

// What each unit pays again at each step of depth: broadcasting a row's element for each panel,
// and fetching its share of both operands.
const BROADCAST: f64 = 0.2;
const FETCH_RHS_VECTOR: f64 = 8.0;
const FETCH_LHS_ELEMENT: f64 = 0.4;
/// Fetching a vector from the cache of another core.
const MOVE_BETWEEN_CORES: f64 = 12.0;

/// The cycles to copy an element of a matrix into rows.
fn copy_cycles(rows: &Walk, columns: &Walk, width: usize, lanes: usize) -> f64 {
    let vectors = |walk: &Walk| {
        let length = walk.run_length().max(1);
        length.div_ceil(lanes) as f64 / length as f64
    };
    let calls = START_COPY / product([rows.run_length(), columns.run_length()]).max(1) as f64;
    calls
        + if columns.step() == width as isize {
            COPY_VECTOR * vectors(columns)
        } else if rows.step() == width as isize {
            (TRANSPOSE_VECTOR * lanes as f64 * vectors(rows) * vectors(columns)).min(COPY_ELEMENT)
        } else {
            COPY_ELEMENT
        }
}

/// The cycles of the whole contraction.
pub(super) fn cycles(arrays: &Arrays, routines: &Routines) -> usize {
    let [batch, rows, columns, depth] = arrays.sizes().map(|size| size as f64);
    let (lanes, Arrays { lhs, rhs, out }) = (routines.lanes as f64, arrays);
    let pack = copy_cycles(&rhs.rows, &rhs.columns, routines.operands[1].bytes(), routines.lanes);
    let (across, along) = ((columns / lanes).ceil(), (depth / lanes).ceil());
    let steps = depth / routines.microkernel.speed as f64;
    let padded_rows = (rows + 1.0).max(routines.microkernel.rows_at_once as f64);
    let tiles = steps * (padded_rows * (MULTIPLY * across).max(MIN_TILE_ROW)).max(MIN_TILE_STEP);
    let products = match Method::choose(arrays, routines) {
        Method::PackedTiles => tiles + pack * depth * columns / routines.microkernel.group as f64,
        Method::TilesInPlace => tiles + MOVE_VECTOR * depth * across,
        Method::CombineLines => (MOVE_VECTOR + rows) * depth * across,
        Method::DotLines => columns * ((MOVE_VECTOR + rows) * along + ADD_LANES * rows),
    };
    let width = routines.result.bytes();
    let scatter = copy_cycles(&out.rows, &out.columns, width, routines.lanes) * columns;
    let stores = rows * if out.columns.has_step(width) { MOVE_VECTOR * across } else { scatter };
    // A left operand whose depth is strided is either copied, or read a part of a line at a time.
    let is_far = |walk: &Walk| walk.step().unsigned_abs() >= FAR_STEP;
    let per_read = if is_far(&lhs.rows) { READ_OWN_LINE } else { READ_SHARED_LINE };
    let reads = if is_far(&lhs.columns) { per_read * rows * depth } else { 0.0 };
    (batch * (products + reads + stores + START_MATRIX)) as usize
}

/// Whether exchanging the operands saves more than an eighth. The estimates are rough, and the
/// natural order writes its results in place.
pub(super) fn is_clearly_faster(other: usize, natural: usize) -> bool {
    other < natural / 8 * 7
}

/// The cycles of one step of depth in a unit of `rows` by `vectors`.
pub(super) fn unit_step_cycles(rows: usize, vectors: usize, routines: &Routines) -> f64 {
    let [rows, vectors, panels] =
        [rows, vectors, vectors.div_ceil(routines.microkernel.panel_vectors)]
            .map(|count| count as f64);
    let multiply = rows * (MULTIPLY * vectors + BROADCAST * panels);
    let fetch = FETCH_RHS_VECTOR * vectors + FETCH_LHS_ELEMENT * rows;
    multiply / (routines.microkernel.speed / routines.microkernel.group) as f64 + fetch
}

/// The cycles for another core to fetch results of `rows` by `vectors`.
pub(super) fn move_cycles(rows: usize, vectors: usize) -> f64 {
    MOVE_BETWEEN_CORES * rows as f64 * vectors as f64
}
