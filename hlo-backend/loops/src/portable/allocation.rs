//! Gives each uniform value a word and each varying value a tile, reusing tiles to stay in cache.

use rustc_hash::FxHashMap;

use super::TILE;
use super::registers::{CHUNK, Place};
use crate::ALIGNMENT;
use crate::ir::{Block, Op, Program, Statement, Type, Value, walk};
use crate::tile::lane_bytes;

const WORD_BYTES: usize = size_of::<u64>();
/// Room for a chunk of the widest type.
const CHUNK_BYTES: usize = CHUNK * WORD_BYTES;
const TILE_BYTES: usize = TILE * WORD_BYTES;

/// The constants come first, then the other words, the chunks of splats, and the tiles.
pub(super) struct Allocation {
    pub places: Vec<Place>,
    /// What the registers start with.
    pub constants: Vec<u8>,
    pub bytes: usize,
    /// Where the words, and the tiles, start that a statement may use for its own ends.
    spare_words: usize,
    spare_tiles: usize,
    accumulators: usize,
}

impl Allocation {
    pub(super) fn new(program: &Program) -> Self {
        let (mut is_used, mut most) = (vec![false; program.nodes.len()], [0, 1, 0]);
        walk(&program.body, &mut |statement| {
            statement.for_each_operand(program, |value| is_used[value.index()] = true);
            statement.for_each_result(|value| is_used[value.index()] = true);
            let (kind, count) = match statement {
                Statement::Lanes(it) => (2, it.reductions.len()),
                Statement::Loop(it) => {
                    let varies = it.carried.iter().any(|it| program[it.variable].varying);
                    (usize::from(varies), it.carried.len())
                }
                _ => return,
            };
            most[kind] = most[kind].max(count);
        });
        let [spare_words, spare_tiles, reductions] = most;
        let used = || (0..is_used.len()).filter(|&index| is_used[index]).map(Value::new);

        let mut places = vec![Place::default(); program.nodes.len()];
        let (mut constants, mut known) = (Vec::new(), FxHashMap::default());
        for (varying, value) in
            [true, false].into_iter().flat_map(|it| used().map(move |v| (it, v)))
        {
            let node = &program[value];
            let Some(bits) = program.constant(value).filter(|_| node.varying == varying) else {
                continue;
            };
            let (count, width) =
                if varying { (CHUNK, lane_bytes(node.ty)) } else { (1, WORD_BYTES) };
            places[value.index()].offset =
                *known.entry((bits, count, width)).or_insert_with(|| {
                    (0..count).for_each(|_| constants.extend(&bits.to_le_bytes()[..width]));
                    constants.len() - count * width
                });
        }

        let mut end = constants.len();
        let mut take = |bytes: usize, alignment: usize| {
            end = end.next_multiple_of(alignment) + bytes;
            end - bytes
        };
        let computed = || used().filter(|&value| program.constant(value).is_none());
        for value in computed().filter(|&value| !program[value].varying) {
            places[value.index()].offset = take(WORD_BYTES, WORD_BYTES);
        }
        let spare_words = take(spare_words * WORD_BYTES, WORD_BYTES);
        for value in computed().filter(|&value| is_splat(program, value)) {
            places[value.index()].offset = take(CHUNK * lane_bytes(program[value].ty), ALIGNMENT);
        }
        let accumulators = take(reductions * CHUNK_BYTES, ALIGNMENT);
        let spare_tiles = take(spare_tiles * TILE_BYTES, ALIGNMENT);
        let first_tile = take(0, ALIGNMENT);
        let tiles = assign_tiles(program, |value, number| {
            places[value.index()] = tile(first_tile, number, program[value].ty);
        });
        let bytes = first_tile + tiles * TILE_BYTES;
        Allocation { places, constants, bytes, spare_words, spare_tiles, accumulators }
    }

    /// One of as many places as a loop carries values. There is always one tile.
    pub(super) fn spare(&self, number: usize, ty: Type, varying: bool) -> Place {
        match varying {
            true => tile(self.spare_tiles, number, ty),
            false => Place { offset: self.spare_words + number * WORD_BYTES, step: 0 },
        }
    }

    /// The chunk in which a lane loop keeps one of its partial reductions. Another chunk follows.
    pub(super) fn accumulator(&self, number: usize) -> Place {
        Place { offset: self.accumulators + number * CHUNK_BYTES, step: 0 }
    }
}

fn tile(first: usize, number: usize, ty: Type) -> Place {
    // Tiles of 32-bit lanes take either half, so that they do not all fall into the same cache sets.
    // A smaller shift would make loads seem to depend on the stores just before them.
    let skipped = number / 2 % 2 * (TILE_BYTES - TILE * lane_bytes(ty));
    Place { offset: first + number * TILE_BYTES + skipped, step: CHUNK * lane_bytes(ty) }
}

fn is_splat(program: &Program, value: Value) -> bool {
    matches!(program[value].op, Op::Splat(_))
}

/// Returns how many tiles are needed.
fn assign_tiles(program: &Program, mut assign: impl FnMut(Value, usize)) -> usize {
    let mut lifetimes = Lifetimes {
        program,
        path: Vec::new(),
        order: Vec::new(),
        depths: vec![0; program.nodes.len()],
        last_users: vec![0; program.nodes.len()],
        statements: 0,
    };
    lifetimes.visit(&program.body, 0);
    let mut expiring = vec![Vec::new(); lifetimes.statements];
    let (mut free, mut tiles) = (Vec::new(), 0);
    for event in lifetimes.order {
        match event {
            Event::Assign(value) => {
                let tile = free.pop().unwrap_or(tiles);
                tiles = tiles.max(tile + 1);
                assign(value, tile);
                expiring[lifetimes.last_users[value.index()]].push(tile);
            }
            Event::Finish(statement) => free.append(&mut expiring[statement]),
        }
    }
    tiles
}

enum Event {
    Assign(Value),
    Finish(usize),
}

/// Finds the statement after which each varying value is dead.
struct Lifetimes<'a> {
    program: &'a Program,
    /// The statements being visited, outermost first.
    path: Vec<usize>,
    order: Vec<Event>,
    /// Where in `path` the statement that a value must outlive is found.
    depths: Vec<usize>,
    last_users: Vec<usize>,
    statements: usize,
}

impl Lifetimes<'_> {
    /// The values of `block` live as if they were defined `lift` blocks further out.
    fn visit(&mut self, block: &Block, lift: usize) {
        let program = self.program;
        for statement in block {
            let (number, depth) = (self.statements, self.path.len());
            self.statements += 1;
            self.path.push(number);
            statement.for_each_result(|value| {
                if program[value].varying && !is_splat(program, value) {
                    self.depths[value.index()] = depth - lift;
                    self.last_users[value.index()] = self.path[depth - lift];
                    self.order.push(Event::Assign(value));
                }
            });
            if let Statement::Lanes(it) = statement {
                self.visit(&it.prologue, 1);
                self.visit(&it.body, 0);
            } else {
                statement.for_each_block(|inner| self.visit(inner, 0));
            }
            statement.for_each_operand(program, |value| {
                self.last_users[value.index()] = self.path[self.depths[value.index()].min(depth)];
            });
            self.path.pop();
            self.order.push(Event::Finish(number));
        }
    }
}
