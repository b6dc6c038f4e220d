//! Positions along a dimension or in a buffer, as sums of scaled terms.

use smallvec::SmallVec;

use super::Id;

/// `constant + Σ term * factor`. The terms are integer nodes, sorted, and no factor is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Affine {
    pub terms: SmallVec<[(Id, i64); 3]>,
    pub constant: i64,
}

impl From<i64> for Affine {
    fn from(constant: i64) -> Self {
        Affine { terms: SmallVec::new(), constant }
    }
}

impl From<Id> for Affine {
    fn from(term: Id) -> Self {
        Affine::default().with_term(term, 1)
    }
}

impl Affine {
    pub fn with_term(mut self, term: Id, factor: i64) -> Self {
        match self.terms.binary_search_by_key(&term, |&(term, _)| term) {
            Ok(at) => self.terms[at].1 = self.terms[at].1.wrapping_add(factor),
            Err(at) => self.terms.insert(at, (term, factor)),
        }
        self.terms.retain(|&mut (_, factor)| factor != 0);
        self
    }

    /// `self + other * factor`.
    pub fn plus(self, other: &Affine, factor: i64) -> Self {
        let start = self.offset(other.constant.wrapping_mul(factor));
        other
            .terms
            .iter()
            .fold(start, |sum, &(term, own)| sum.with_term(term, own.wrapping_mul(factor)))
    }

    pub fn offset(self, by: i64) -> Self {
        Affine { constant: self.constant.wrapping_add(by), ..self }
    }

    pub fn factor(&self, term: Id) -> i64 {
        self.terms.iter().find(|&&(other, _)| other == term).map_or(0, |&(_, factor)| factor)
    }

    /// The least and greatest values, given those of each term.
    pub fn range(&self, mut range_of: impl FnMut(Id) -> (i64, i64)) -> (i64, i64) {
        self.terms.iter().fold((self.constant, self.constant), |(low, high), &(term, factor)| {
            let (least, greatest) = range_of(term);
            let (x, y) = (least.saturating_mul(factor), greatest.saturating_mul(factor));
            (low.saturating_add(x.min(y)), high.saturating_add(x.max(y)))
        })
    }
}
