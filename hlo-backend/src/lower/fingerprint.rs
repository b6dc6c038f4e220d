//! Tells whether two fusions compute the same function.

use hlo_ops::ir::{Block, Dictionary, OpName, Region, Type, ValueId};
use rustc_hash::FxHashMap;

/// An isolated region, spelled out without its locations and with its values numbered in order.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Fingerprint<'m>(Vec<Token<'m>>);

#[derive(PartialEq, Eq, Hash)]
enum Token<'m> {
    Op(&'m OpName, &'m Dictionary),
    Operand(Option<usize>),
    Definition(&'m Type),
    Begin,
    End,
}

impl<'m> Fingerprint<'m> {
    pub(super) fn of(region: Region<'m>) -> Self {
        let mut fingerprint = Self(Vec::new());
        let mut numbers = FxHashMap::default();
        region.blocks().for_each(|block| fingerprint.add(block, &mut numbers));
        fingerprint
    }

    fn add(&mut self, block: Block<'m>, numbers: &mut FxHashMap<ValueId, usize>) {
        self.0.push(Token::Begin);
        self.define(block.arguments(), numbers);
        for op in block.ops() {
            self.0.push(Token::Op(op.kind(), op.attributes()));
            self.0.extend(
                op.operands().ids().iter().map(|id| Token::Operand(numbers.get(id).copied())),
            );
            op.regions().flat_map(Region::blocks).for_each(|block| self.add(block, numbers));
            self.define(op.results(), numbers);
        }
        self.0.push(Token::End);
    }

    fn define(&mut self, values: hlo_ops::ir::Values<'m>, numbers: &mut FxHashMap<ValueId, usize>) {
        for value in values.iter() {
            numbers.insert(value.id(), numbers.len());
            self.0.push(Token::Definition(value.ty()));
        }
    }
}
