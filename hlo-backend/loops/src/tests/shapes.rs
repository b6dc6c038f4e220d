//! Small programs with the addresses and masks that the compiler makes, in buffers of no spare byte.

use crate::{Binary, Builder, Comparison, Memory, Program, Type, Value};

pub(super) fn all() -> Vec<(&'static str, Program)> {
    let shapes: [(_, fn(&mut Builder)); 11] = [
        ("tiles of a task's piece", tiles),
        ("a span from two arguments", span),
        ("a transposed reshape by 7", |b| transposed(b, 7)),
        ("a transposed reshape by 8", |b| transposed(b, 8)),
        ("a padded window", window),
        ("a padded reshape", padded_reshape),
        ("a shifted quotient", shifted_quotient),
        ("a concatenation", concatenation),
        ("a gather", gather),
        ("a scatter", scatter),
        ("a row in scratch memory", scratch),
    ];
    let build = |(name, shape): (_, fn(&mut Builder))| {
        let mut b = Builder::new();
        shape(&mut b);
        (name, b.finish())
    };
    shapes.map(build).into()
}

/// `constant + Σ value * factor`.
fn affine(b: &mut Builder, terms: &[(Value, i64)], constant: i64) -> Value {
    let constant = b.index(constant);
    terms.iter().fold(constant, |sum, &(value, factor)| {
        let scaled = b.binary_int(Binary::Mul, value, factor);
        b.add(sum, scaled)
    })
}

fn is_below(b: &mut Builder, position: Value, size: i64) -> Value {
    let last = b.index(size - 1);
    b.compare(Comparison::LeU, position, last)
}

fn piece_end(b: &mut Builder, start: Value, length: i64, end: Value) -> Value {
    let next = b.binary_int(Binary::Add, start, length);
    b.min(next, end)
}

fn piece(b: &mut Builder, number: Value, length: i64, size: i64) -> (Value, Value) {
    let (start, size) = (b.binary_int(Binary::Mul, number, length), b.index(size));
    (start, piece_end(b, start, length, size))
}

fn serial(b: &mut Builder, size: i64, body: impl FnOnce(&mut Builder, Value)) {
    let (start, end) = (b.index(0), b.index(size));
    b.for_loop(start, end, 1, &[], |b, index, _| {
        body(b, index);
        Vec::new()
    });
}

fn lanes(b: &mut Builder, size: i64, body: impl FnOnce(&mut Builder, Value)) {
    let (start, end) = (b.index(0), b.index(size));
    b.lanes(start, end, body);
}

/// Copies an element between two new buffers. Each place comes with its buffer's length.
fn copy(b: &mut Builder, from: (Value, usize), to: (Value, usize), mask: Option<Value>) {
    let (input, output) = (b.input(4 * from.1), b.output(4 * to.1));
    let mask = mask.unwrap_or_else(|| b.bool(true));
    let element = b.load_masked(input, Memory::F32, from.0, mask);
    b.store(output, Memory::F32, to.0, element);
}

fn tiles(b: &mut Builder) {
    let task = b.argument(0..=5);
    let [row, number] = [Binary::Div, Binary::Rem].map(|op| b.binary_int(op, task, 3));
    let (start, end) = piece(b, number, 20, 50);
    b.for_loop(start, end, 8, &[], |b, tile, _| {
        let end = piece_end(b, tile, 8, end);
        b.lanes(tile, end, |b, column| {
            let from = affine(b, &[(row, 1), (column, -2)], 98);
            let to = affine(b, &[(row, 50), (column, 1)], 0);
            copy(b, (from, 100), (to, 100), None);
        });
        Vec::new()
    });
}

fn span(b: &mut Builder) {
    let [start, end] = [(); 2].map(|()| b.argument(0..=3));
    b.lanes(start, end, |b, index| copy(b, (index, 3), (index, 3), None));
}

fn transposed(b: &mut Builder, columns: i64) {
    let (task, length) = (b.argument(0..=2), 5 * columns as usize);
    let (start, end) = piece(b, task, 2 * columns, 5 * columns);
    b.lanes(start, end, |b, index| {
        let [row, column] = [Binary::DivU, Binary::RemU].map(|op| b.binary_int(op, index, columns));
        let from = affine(b, &[(column, 5), (row, 1)], 0);
        copy(b, (from, length), (index, length), None);
    });
}

fn window(b: &mut Builder) {
    serial(b, 4, |b, row| {
        serial(b, 3, |b, offset| {
            lanes(b, 6, |b, column| {
                let y = affine(b, &[(row, 1), (offset, 1)], -1);
                let x = affine(b, &[(column, 2), (offset, 1)], -2);
                let (has_row, has_column) = (is_below(b, y, 4), is_below(b, x, 9));
                let (from, mask) = (affine(b, &[(y, 9), (x, 1)], 0), b.and(has_row, has_column));
                copy(b, (from, 36), (column, 6), Some(mask));
            });
        });
    });
}

/// The mask is on the dividend, and the address has the quotient.
fn padded_reshape(b: &mut Builder) {
    serial(b, 3, |b, outer| {
        lanes(b, 12, |b, inner| {
            let flat = affine(b, &[(outer, 12), (inner, 1)], 0);
            let [row, column] = [Binary::DivU, Binary::RemU].map(|op| b.binary_int(op, flat, 3));
            let (from, mask) = (affine(b, &[(column, 10), (row, 1)], 0), is_below(b, flat, 30));
            copy(b, (from, 30), (flat, 36), Some(mask));
        });
    });
}

/// The mask is on the quotient, and the address has the dividend.
fn shifted_quotient(b: &mut Builder) {
    lanes(b, 30, |b, flat| {
        let row = b.binary_int(Binary::DivU, flat, 5);
        let (row, from) = (affine(b, &[(row, 1)], -1), affine(b, &[(flat, 1)], -5));
        let mask = is_below(b, row, 4);
        copy(b, (from, 20), (flat, 30), Some(mask));
    });
}

fn concatenation(b: &mut Builder) {
    serial(b, 5, |b, row| {
        let boundary = b.index(2);
        let is_first = b.lt(row, boundary);
        b.branch(is_first, &mut |b, is_first| {
            lanes(b, 4, |b, column| {
                let (skipped, length) = if is_first { (0, 8) } else { (8, 12) };
                let to = affine(b, &[(row, 4), (column, 1)], 0);
                let from = affine(b, &[(to, 1)], -skipped);
                copy(b, (from, length), (to, 20), None);
            });
            Vec::new()
        });
    });
}

/// One of `count` indices in a new buffer, clamped to `low..=high`.
fn clamped(b: &mut Builder, at: Value, count: usize, low: i64, high: i64) -> Value {
    let indices = b.input(4 * count);
    let index = b.load(indices, Memory::I32, at);
    let raised = b.binary_int(Binary::Max, index, low);
    let clamped = b.binary_int(Binary::Min, raised, high);
    b.convert(clamped, Type::I64)
}

fn gather(b: &mut Builder) {
    lanes(b, 9, |b, lane| {
        let row = clamped(b, lane, 9, 0, 4);
        let from = affine(b, &[(row, 9), (lane, 1)], 0);
        copy(b, (from, 45), (lane, 9), None);
    });
}

fn scatter(b: &mut Builder) {
    let (output, one) = (b.output(4 * 15), b.float(Type::F32, 1.0));
    serial(b, 9, |b, update| {
        let row = clamped(b, update, 9, -1, 5);
        lanes(b, 3, |b, column| {
            let (to, mask) = (affine(b, &[(row, 3), (column, 1)], 0), is_below(b, row, 5));
            b.store_masked(output, Memory::F32, to, one, mask);
        });
    });
}

fn scratch(b: &mut Builder) {
    let (table, row) = (b.table(&[3, 1, 4, 1, 5]), b.scratch(4 * 5));
    lanes(b, 5, |b, lane| {
        let digit = b.load(table, Memory::U8, lane);
        b.store(row, Memory::I32, lane, digit);
    });
}
