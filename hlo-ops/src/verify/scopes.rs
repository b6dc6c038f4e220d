//! Checking a whole module: each op's own rules, and its relations to the ops around it.

use rustc_hash::FxHashSet;

use super::memo::Passed;
use crate::ir::{
    Block, Diagnostic, Diagnostics, Dominance, Module, Op, Region, SymbolTable, Values,
    reverse_postorder,
};
use crate::traits;

/// After this many errors, more would only bury the first.
const MAX_ERRORS: usize = 20;

struct Verifier<'m> {
    /// For each value in scope, the number of isolated ops around its definition; else 0.
    levels: Vec<u32>,
    passed: Passed<'m>,
    errors: Vec<Diagnostic>,
}

impl Module {
    /// Checks every op against its spec, and that every value is defined before it is used.
    ///
    /// A module that has passed, as a parsed one has, is not checked again until it changes.
    ///
    /// # Errors
    /// The first fault of each op that has one.
    pub fn verify(&self) -> Result<(), Diagnostics> {
        if self.verified().get().is_none() {
            Verifier::run(self.root(), &SymbolTable::default())?;
            self.verified().get_or_init(|| ());
        }
        Ok(())
    }
}

impl Op<'_> {
    /// Verifies one op of the module's body that uses no value from outside itself.
    pub(crate) fn verify_isolated(self) -> Result<(), Diagnostics> {
        Verifier::run(self, &self.module().symbols())
    }
}

impl<'m> Verifier<'m> {
    fn run(op: Op<'m>, symbols: &SymbolTable<'m>) -> Result<(), Diagnostics> {
        let mut verifier = Self {
            levels: vec![0; op.module().value_capacity()],
            passed: Passed::default(),
            errors: Vec::new(),
        };
        verifier.op(op, 1, symbols);
        Diagnostics::check(verifier.errors)
    }

    fn op(&mut self, op: Op<'m>, level: u32, symbols: &SymbolTable<'m>) {
        if self.errors.len() == MAX_ERRORS {
            return;
        }
        let outcome = self.check(op, level, symbols);
        self.errors.extend(outcome.err());
        let own_symbols = op.has_trait(traits::SYMBOL_TABLE).then(|| SymbolTable::new(op));
        let level = level + u32::from(op.has_trait(traits::ISOLATED_FROM_ABOVE));
        for region in op.regions() {
            self.region(region, level, own_symbols.as_ref().unwrap_or(symbols));
        }
    }

    fn check(
        &mut self,
        op: Op<'m>,
        level: u32,
        symbols: &SymbolTable<'m>,
    ) -> Result<(), Diagnostic> {
        for (position, operand) in op.operands().iter().enumerate() {
            let fault = match self.levels[operand.id().index()] {
                0 if operand.block().is_some_and(|home| is_beside(home, op)) => {
                    "is not defined on every path to this point"
                }
                0 => "is not defined before this point",
                defined if defined != level => {
                    "is defined outside an op whose regions cannot see out"
                }
                _ => continue,
            };
            return Err(op.error(format_args!("has an operand, number {position}, that {fault}")));
        }
        super::links::check_place(op)?;
        if let Some(name) = op.symbol_name()
            && op.parent().is_some_and(|parent| parent.has_trait(traits::SYMBOL_TABLE))
            && let Some(first) = symbols.get(name).filter(|&first| first != op)
        {
            let error = op.error(format_args!("defines `@{name}` a second time"));
            return Err(match first.location().position() {
                Some(position) => error.with_note(format!("the first is at {position}")),
                None => error,
            });
        }
        self.passed.check_rules(op)?;
        super::links::check_links(op, symbols)
    }

    fn set_level(&mut self, values: Values<'_>, level: u32) {
        values.ids().iter().for_each(|value| self.levels[value.index()] = level);
    }

    fn set_levels(&mut self, block: Block<'_>, level: u32) {
        self.set_level(block.arguments(), level);
        block.ops().for_each(|op| self.set_level(op.results(), level));
    }

    fn block(&mut self, block: Block<'m>, level: u32, symbols: &SymbolTable<'m>) {
        self.set_level(block.arguments(), level);
        for op in block.ops() {
            self.op(op, level, symbols);
            self.set_level(op.results(), level);
        }
    }

    fn region(&mut self, region: Region<'m>, level: u32, symbols: &SymbolTable<'m>) {
        if region.is_graph() {
            region.blocks().for_each(|block| self.set_levels(block, level));
        }
        match region.parent().filter(|_| region.blocks().len() > 1 && !region.is_graph()) {
            Some(parent) => self.blocks_by_dominance(parent.module(), region, level, symbols),
            None => region.blocks().for_each(|block| self.block(block, level, symbols)),
        }
        region.blocks().for_each(|block| self.set_levels(block, 0));
    }

    /// A block sees the values of its dominators. One that cannot be reached sees those of all that
    /// can, and of the blocks that lead to it or stand before it.
    fn blocks_by_dominance(
        &mut self,
        module: &'m Module,
        region: Region<'m>,
        level: u32,
        symbols: &SymbolTable<'m>,
    ) {
        let (dominance, mut open) = (Dominance::new(region), Vec::new());
        for (block, depth) in dominance.preorder() {
            open.drain(depth..).for_each(|left| self.set_levels(left, 0));
            open.push(module.block(block));
            self.block(module.block(block), level, symbols);
        }
        let (reachable, others): (Vec<_>, Vec<_>) =
            region.blocks().partition(|block| dominance.is_reachable(block.id()));
        let mut seen = FxHashSet::from_iter(reachable.iter().map(|block| block.id()));
        reachable.into_iter().for_each(|block| self.set_levels(block, level));
        for block in others.into_iter().flat_map(|root| reverse_postorder(root, &mut seen)) {
            self.block(block, level, symbols);
        }
    }
}

/// Whether `op` is inside another block of the region of `block`.
fn is_beside(block: Block<'_>, op: Op<'_>) -> bool {
    let mut around = std::iter::once(op).chain(op.ancestors()).filter_map(Op::block);
    around.any(|other| other != block && other.region() == block.region())
}
