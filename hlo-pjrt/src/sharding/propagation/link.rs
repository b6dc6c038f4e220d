//! One step of propagation: the tensors of one op take cuts from each other.

use std::cmp::Reverse;
use std::iter::zip;

use super::rule::{Kind, Rule};
use crate::sharding::annotation::Annotation;
use crate::sharding::cut::Cut;

/// The rounds of propagation. Each admits more ops, so that conflicts go as they do in Shardy.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Round {
    /// Ops that only pass elements on, and are the only users of their operands.
    SoleUsers,
    PassingOps,
    ParallelFactors,
    AllFactors,
    /// A broadcast has so far propagated only backwards.
    Broadcasts,
}

impl Round {
    pub const ALL: [Self; 5] = [
        Self::SoleUsers,
        Self::PassingOps,
        Self::ParallelFactors,
        Self::AllFactors,
        Self::Broadcasts,
    ];
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Elementwise,
    /// A reshape, a transpose, or an edge of control flow.
    Passing,
    DynamicSlice,
    Broadcast,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Forwards,
    Backwards,
    Both,
}

/// The nodes that one op or edge ties together.
pub(super) struct Link {
    pub rule: Rule,
    /// The operands and then the results.
    pub nodes: Vec<usize>,
    pub operands: usize,
    pub class: Class,
    pub shares_operands: bool,
}

impl Link {
    fn direction(&self, round: Round, kind: Kind) -> Option<Direction> {
        let is_early = round <= Round::PassingOps;
        match self.class {
            _ if round == Round::SoleUsers && self.shares_operands => None,
            Class::Elementwise | Class::Passing => Some(Direction::Both),
            Class::DynamicSlice if is_early => Some(Direction::Forwards),
            _ if is_early || (round == Round::ParallelFactors && kind != Kind::Parallel) => None,
            Class::Broadcast if round < Round::Broadcasts => Some(Direction::Backwards),
            _ => Some(Direction::Both),
        }
    }

    /// Cuts the open dimensions further where it can, and returns the nodes that changed.
    pub fn step(&self, round: Round, nodes: &mut [Annotation]) -> Vec<usize> {
        let mut changed = Vec::new();
        if self.nodes.iter().all(|&node| nodes[node].cuts.iter().all(Cut::is_whole)) {
            return changed;
        }
        let tensors = 0..self.nodes.len();
        let shares =
            Vec::from_iter(tensors.map(|tensor| self.shares(tensor, &nodes[self.nodes[tensor]])));
        let wanted = (0..self.rule.factors.len()).filter_map(|factor| {
            let direction = self.direction(round, self.rule.factors[factor].kind)?;
            Some((factor, self.agreed(factor, direction, &shares))).filter(|it| !it.1.is_whole())
        });
        let mut wanted = Vec::from_iter(wanted);
        // Of two factors that want one axis, that from the larger tensor wins.
        wanted.sort_by_cached_key(|(factor, cut)| {
            let has_it = |own: &Vec<Option<Cut>>| {
                own[*factor].as_ref().is_some_and(|own| own.starts_with(cut))
            };
            let sources = shares.iter().enumerate().filter(|it| has_it(it.1));
            let source =
                sources.map(|(tensor, _)| (Reverse(self.rule.elements(tensor)), tensor)).min();
            let count = if self.class == Class::Elementwise { cut.count() } else { 0 };
            source.map(|(elements, tensor)| (elements, Reverse(count), tensor))
        });
        for tensor in (self.operands..self.nodes.len()).chain(0..self.operands) {
            for (factor, cut) in &wanted {
                let mut cut = cut.clone();
                // An operand gains nothing from being cut finer than the result.
                if self.class == Class::Elementwise && tensor < self.operands {
                    let result = &nodes[self.nodes[self.operands]];
                    let limit = self.shares(self.operands, result).swap_remove(*factor);
                    cut = limit.filter(|limit| cut.starts_with(limit)).unwrap_or(cut);
                }
                if self.extend(tensor, &mut nodes[self.nodes[tensor]], *factor, &cut).is_some() {
                    changed.push(self.nodes[tensor]);
                }
            }
        }
        changed
    }

    /// How a tensor cuts each factor that it has.
    fn shares(&self, tensor: usize, node: &Annotation) -> Vec<Option<Cut>> {
        let mut shares = vec![None; self.rule.factors.len()];
        for (factors, cut) in zip(&self.rule.tensors[tensor], &node.cuts) {
            let mut rest = cut.clone();
            for (position, &factor) in factors.iter().enumerate() {
                let size = self.rule.factors[factor].size;
                let share =
                    if position + 1 == factors.len() { rest.clone() } else { rest.dividing(size) };
                rest = if share.count() == size { rest.minor(size) } else { Cut::WHOLE };
                shares[factor] = Some(share);
            }
        }
        shares
    }

    /// The finest cut of `factor` that comes from the right side and contradicts no tensor.
    fn agreed(&self, factor: usize, direction: Direction, shares: &[Vec<Option<Cut>>]) -> Cut {
        let (operands, results) = shares.split_at(self.operands);
        let sides = if direction == Direction::Backwards {
            [results, operands]
        } else {
            [operands, results]
        };
        let (mut agreed, mut may_grow) = (Cut::WHOLE, true);
        for side in sides {
            for share in side.iter().filter_map(|own| own[factor].as_ref()) {
                if agreed.starts_with(share) {
                    continue;
                } else if !share.starts_with(&agreed) {
                    (agreed, may_grow) = (agreed.finest(|major| share.starts_with(major)), false);
                } else if may_grow {
                    agreed = share.clone();
                }
            }
            may_grow &= direction == Direction::Both;
        }
        agreed
    }

    /// Gives `factor` of a tensor as much of `cut` as the tensor has to spare. `None` if that is nothing new.
    fn extend(&self, tensor: usize, node: &mut Annotation, factor: usize, cut: &Cut) -> Option<()> {
        let dimensions = &self.rule.tensors[tensor];
        let dimension = dimensions
            .iter()
            .position(|it| it.contains(&factor))
            .filter(|&it| node.open.get(it) == Some(&true))?;
        let (factors, old) = (&dimensions[dimension], &node.cuts[dimension]);
        let size = |factor: &usize| self.rule.factors[*factor].size;
        // The factors before this one must be cut into single elements.
        let major =
            factors.iter().take_while(|&&it| it != factor).map(size).fold(1, usize::saturating_mul);
        let major = old.count().is_multiple_of(major).then(|| old.major(major))?;
        let cut =
            if factors.last() == Some(&factor) { cut.clone() } else { cut.dividing(size(&factor)) };
        if major.count() * cut.count() <= old.count() {
            return None;
        }
        let others = node.cuts.iter().enumerate().filter(|it| it.0 != dimension).map(|it| it.1);
        let taken = Cut::joint(others.chain([&node.barred, &node.parts, &major]));
        let new = major.then(&cut.finest(|part| taken.then(part).is_balanced()));
        (new.count() > old.count() && new.starts_with(old)).then(|| node.cuts[dimension] = new)
    }
}
