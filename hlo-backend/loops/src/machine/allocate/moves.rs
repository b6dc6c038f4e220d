//! Orders simultaneous moves so that none overwrites what another has yet to read.

use rustc_hash::FxHashMap;

use super::Step;
use crate::machine::emitter::Emitter;
use crate::machine::frame::Frame;
use crate::machine::instruction::{Inst, Operand};
use crate::machine::register::Kind;

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub to: Operand,
    pub from: Operand,
    pub kind: Kind,
}

impl Move {
    fn is_within_memory(&self) -> bool {
        matches!((self.to, self.from), (Operand::Memory(_), Operand::Memory(_)))
    }

    /// None of these instructions changes the outcome of a condition.
    fn emit<E: Emitter>(self, steps: &mut Vec<Step<E>>) {
        match (self.to, self.from) {
            (Operand::Reg(to), from) => steps.push(Step::Inst(Inst::load(self.kind, from).dst(to))),
            (Operand::Memory(to), Operand::Reg(from)) => {
                steps.push(Step::Inst(Inst::store(self.kind, to, from)))
            }
            _ => {
                let scratch = E::scratch(self.kind.class).into();
                Move { to: scratch, ..self }.emit(steps);
                Move { from: scratch, ..self }.emit(steps);
            }
        }
    }
}

pub(super) fn sequence<E: Emitter>(mut moves: Vec<Move>, steps: &mut Vec<Step<E>>) {
    moves.retain(|it| it.to != it.from);
    let writers: FxHashMap<Operand, usize> = moves.iter().map(|it| it.to).zip(0..).collect();
    // For each move, the one that overwrites its source, and how many still read its destination.
    let blocked: Vec<_> = moves.iter().map(|it| writers.get(&it.from).copied()).collect();
    let mut readers = vec![0; moves.len()];
    blocked.iter().flatten().for_each(|&writer| readers[writer] += 1);

    let mut is_done = vec![false; moves.len()];
    for first in 0..moves.len() {
        let mut next = Some(first);
        while let Some(current) = next.filter(|&it| !is_done[it] && readers[it] == 0) {
            moves[current].emit(steps);
            is_done[current] = true;
            next = blocked[current].inspect(|&writer| readers[writer] -= 1);
        }
    }
    // What remains is cycles.
    for first in 0..moves.len() {
        let (mut cycle, mut next) = (Vec::new(), Some(first));
        while let Some(current) = next.filter(|&it| !is_done[it]) {
            cycle.push(moves[current]);
            is_done[current] = true;
            next = blocked[current];
        }
        let Some(last) = cycle.pop() else { continue };
        let spare = match cycle.iter().any(Move::is_within_memory) {
            true => Frame::spare().into(),
            false => E::scratch(last.kind.class).into(),
        };
        Move { to: spare, ..last }.emit(steps);
        cycle.into_iter().for_each(|it| it.emit(steps));
        Move { from: spare, ..last }.emit(steps);
    }
}
