//! Where virtual registers are defined, used and dead. Positions count items from 1.

use rustc_hash::FxHashMap;

use crate::machine::emitter::Emitter;
use crate::machine::instruction::{Code, Item};
use crate::machine::register::Reg;

pub(super) struct Liveness {
    /// 0 for registers that have a home.
    pub start: Vec<u32>,
    /// The last use or, if that is in a loop that the definition is outside, the loop's end.
    pub end: Vec<u32>,
    /// From the position of each `Loop` to its `Repeat`, and of each `Else` to its `EndIf`.
    pub closers: FxHashMap<u32, u32>,
    /// For each loop and class, the most registers that values made in the loop need at once.
    pub pressures: FxHashMap<u32, [u32; 3]>,
    /// The uses of all registers, grouped by register, each group ending in `u32::MAX`.
    uses: Vec<u32>,
    cursors: Vec<u32>,
}

impl Liveness {
    pub(super) fn new(code: &Code<impl Emitter>) -> Self {
        let count = code.registers.len();
        let (mut closers, mut open) = (FxHashMap::default(), Vec::new());
        let mut cursors = vec![1; count];
        for (position, item) in (1..).zip(&code.items) {
            item.for_each_source(|source| cursors[source.index()] += 1);
            match item {
                Item::Loop(_) | Item::Else(_) => open.push(position),
                Item::Repeat { .. } | Item::EndIf(_) => {
                    closers.extend(open.pop().zip(Some(position)))
                }
                _ => {}
            }
        }
        let mut total = 0;
        for cursor in &mut cursors {
            total += std::mem::replace(cursor, total);
        }
        let (start, end, uses) = (vec![0; count], vec![0; count], vec![u32::MAX; total as usize]);
        let mut liveness =
            Liveness { start, end, closers, pressures: FxHashMap::default(), uses, cursors };
        liveness.find_ranges(code);
        liveness.find_pressures(code);
        liveness
    }

    fn find_ranges(&mut self, code: &Code<impl Emitter>) {
        let mut filled = self.cursors.clone();
        let mut loops: Vec<(u32, u32)> = Vec::new();
        for (position, item) in (1..).zip(&code.items) {
            item.for_each_source(|source| {
                let source = source.index();
                self.uses[filled[source] as usize] = position;
                filled[source] += 1;
                let entered = loops.iter().find(|&&(start, _)| start > self.start[source]);
                self.end[source] = entered.map_or(position, |&(_, end)| end);
            });
            item.for_each_result(|result| {
                (self.start[result.index()], self.end[result.index()]) = (position, position);
            });
            match item {
                Item::Loop(_) => loops.push((position, self.closers[&position])),
                Item::Repeat { .. } => loops.truncate(loops.len() - 1),
                _ => {}
            }
        }
    }

    fn find_pressures(&mut self, code: &Code<impl Emitter>) {
        let mut deaths = vec![[0; 3]; code.items.len() + 1];
        // Registers with a home are live from the start, and so made in no loop.
        let mut live = [0; 3];
        let mut loops: Vec<(u32, [u32; 3], [u32; 3])> = Vec::new();
        for (position, item) in (1..).zip(&code.items) {
            live = std::array::from_fn(|class| live[class] - deaths[position as usize][class]);
            match item {
                Item::Loop(_) => loops.push((position, live, live)),
                Item::Repeat { .. } => {
                    let (start, outside, peak) = loops.pop().expect("an open loop");
                    self.pressures.insert(start, std::array::from_fn(|it| peak[it] - outside[it]));
                    raise_peak(&mut loops, peak);
                }
                _ => {}
            }
            item.for_each_result(|result| {
                let (class, end) =
                    (code.registers[result.index()].kind.class, self.end[result.index()]);
                if end > position {
                    live[class as usize] += 1;
                    deaths[end as usize][class as usize] += 1;
                }
            });
            raise_peak(&mut loops, live);
        }
    }

    /// When `reg` is next needed after `position`, which must not decrease from call to call.
    pub(super) fn next_use(&mut self, reg: Reg, position: u32) -> u32 {
        let cursor = &mut self.cursors[reg.index()];
        while self.uses[*cursor as usize] <= position {
            *cursor += 1;
        }
        self.uses[*cursor as usize].min(self.end[reg.index()])
    }
}

fn raise_peak(loops: &mut [(u32, [u32; 3], [u32; 3])], live: [u32; 3]) {
    if let Some((_, _, peak)) = loops.last_mut() {
        *peak = std::array::from_fn(|class| peak[class].max(live[class]));
    }
}
