//! Checking a whole module: each op's own rules, and its relations to the ops around it.

use super::memo::Passed;
use crate::dialect::def::hook;
use crate::ir::{Diagnostic, Diagnostics, Module, Op, Region, SymbolTable, Values};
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
                0 => "is not defined before this point",
                defined if defined != level => {
                    "is defined outside an op whose regions cannot see out"
                }
                _ => continue,
            };
            return Err(op.error(format_args!("has an operand, number {position}, that {fault}")));
        }
        if op.has_trait(traits::TERMINATOR) {
            super::terminators::check(op)?;
        }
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
        op.def()
            .and_then(|def| hook!(def, VerifyLinks))
            .map_or(Ok(()), |verify| verify(op, symbols))
    }

    fn set_level(&mut self, values: Values<'_>, level: u32) {
        values.ids().iter().for_each(|value| self.levels[value.index()] = level);
    }

    fn region(&mut self, region: Region<'m>, level: u32, symbols: &SymbolTable<'m>) {
        for block in region.blocks() {
            self.set_level(block.arguments(), level);
            for op in block.ops() {
                self.op(op, level, symbols);
                self.set_level(op.results(), level);
            }
        }
        for block in region.blocks() {
            self.set_level(block.arguments(), 0);
            block.ops().for_each(|op| self.set_level(op.results(), 0));
        }
    }
}
