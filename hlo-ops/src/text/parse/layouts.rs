//! The layouts of buffers, in their three spellings.

use super::{Parser, Result};
use crate::ir::{Dim, StridedLayout};

/// A number, or `None` for one that depends on a symbol.
type Factor = Option<i64>;

/// A sum of multiples of the dimensions, with the constant term last.
struct Linear(Vec<Factor>);

impl Linear {
    fn term(length: usize, position: usize, factor: Factor) -> Self {
        Self((0..length).map(|at| if at == position { factor } else { Some(0) }).collect())
    }

    fn constant(&self) -> Option<Factor> {
        let (&last, multiples) = self.0.split_last()?;
        multiples.iter().all(|&factor| factor == Some(0)).then_some(last)
    }

    /// `None` on overflow.
    fn plus(self, other: Self) -> Option<Self> {
        let sum = |pair| match pair {
            (Some(a), Some(b)) => i64::checked_add(a, b).map(Some),
            _ => Some(None),
        };
        self.0.into_iter().zip(other.0).map(sum).collect::<Option<_>>().map(Self)
    }

    /// `None` on overflow.
    fn times(self, by: Factor) -> Option<Self> {
        let product = |factor| match (factor, by) {
            (Some(0), _) | (_, Some(0)) => Some(Some(0)),
            (Some(a), Some(b)) => i64::checked_mul(a, b).map(Some),
            _ => Some(None),
        };
        self.0.into_iter().map(product).collect::<Option<_>>().map(Self)
    }
}

/// The names that an affine map declares.
struct Names<'t> {
    dims: Vec<&'t str>,
    symbols: Vec<&'t str>,
}

impl<'t> Parser<'t> {
    /// Reads `strided<[2, 1], offset: 4>`, its older spelling `offset: 4, strides: [2, 1]`, or an
    /// affine map that strides can express for a buffer with `dims`.
    pub(super) fn strided_layout(&mut self, dims: &[Dim]) -> Result<Option<StridedLayout>> {
        if self.eat("offset") {
            self.expect(":")?;
            let offset = self.integer_or_unknown()?;
            self.expect_all(&[",", "strides", ":"])?;
            let strides = self.list("[", "]", Self::integer_or_unknown)?;
            return Ok(Some(StridedLayout::new(offset, strides)));
        }
        if !self.eat("strided") {
            let start = self.cursor;
            let layout = self.affine_layout(dims);
            if layout.is_none() {
                self.cursor = start;
            }
            return Ok(layout);
        }
        self.expect("<")?;
        let strides = self.list("[", "]", Self::integer_or_unknown)?;
        let mut offset = Some(0);
        if self.eat(",") {
            self.expect_all(&["offset", ":"])?;
            offset = self.integer_or_unknown()?;
        }
        self.expect(">")?;
        Ok(Some(StridedLayout::new(offset, strides)))
    }

    /// A map to one linear position, or one that only reorders dimensions. The identity is no layout.
    fn affine_layout(&mut self, dims: &[Dim]) -> Option<StridedLayout> {
        (self.eat("affine_map") && self.eat("<")).then_some(())?;
        let name = |parser: &mut Self| parser.identifier("a name");
        let mut names = Names { dims: self.list("(", ")", name).ok()?, symbols: Vec::new() };
        if self.is_at("[") {
            names.symbols = self.list("[", "]", name).ok()?;
        }
        (self.eat("->") && self.eat("(")).then_some(())?;
        let mut results = vec![self.affine_sum(&names)?];
        while self.eat(",") {
            results.push(self.affine_sum(&names)?);
        }
        (self.eat(")") && self.eat(">")).then_some(())?;

        let rank = names.dims.len();
        let as_dimension =
            |sum: &Linear| (0..rank).find(|&d| sum.0 == Linear::term(rank + 1, d, Some(1)).0);
        match results.iter().map(as_dimension).collect::<Option<Vec<usize>>>() {
            Some(order) if order.iter().copied().eq(0..rank) => None,
            Some(order) if order.len() == rank => permuted_layout(&order, dims),
            _ => {
                let [Linear(factors)] = &mut results[..] else { return None };
                Some(StridedLayout::new(factors.pop()?, std::mem::take(factors)))
            }
        }
    }

    fn affine_sum(&mut self, names: &Names<'t>) -> Option<Linear> {
        let mut sum = self.affine_product(names)?;
        while self.eat("+") || self.is_at("-") {
            sum = sum.plus(self.affine_product(names)?)?;
        }
        Some(sum)
    }

    fn affine_product(&mut self, names: &Names<'t>) -> Option<Linear> {
        let mut product = self.affine_factor(names)?;
        while self.eat("*") {
            let factor = self.affine_factor(names)?;
            product = match factor.constant() {
                Some(by) => product.times(by)?,
                None => factor.times(product.constant()?)?,
            };
        }
        Some(product)
    }

    fn affine_factor(&mut self, names: &Names<'t>) -> Option<Linear> {
        let (rank, sign) = (names.dims.len(), if self.eat("-") { -1 } else { 1 });
        let factor = if self.eat("(") {
            let sum = self.nested(|parser| Ok(parser.affine_sum(names))).ok()??;
            self.eat(")").then_some(sum)?
        } else if self.peek()?.is_ascii_digit() {
            Linear::term(rank + 1, rank, Some(self.integer().ok()?))
        } else {
            let name = self.identifier("a name").ok()?;
            match names.dims.iter().position(|&dim| dim == name) {
                Some(dimension) => Linear::term(rank + 1, dimension, Some(1)),
                None => {
                    names.symbols.contains(&name).then(|| Linear::term(rank + 1, rank, None))?
                }
            }
        };
        factor.times(Some(sign))
    }
}

/// The dense layout in which the dimensions vary in `order`, from the slowest to the fastest.
fn permuted_layout(order: &[usize], dims: &[Dim]) -> Option<StridedLayout> {
    let (mut strides, mut stride) = (vec![None; order.len()], Some(1));
    for &dimension in order.iter().rev() {
        strides[dimension] = Some(stride);
        let size = dims.get(dimension)?.as_static().and_then(|size| i64::try_from(size).ok());
        stride = stride.zip(size).and_then(|(stride, size)| size.checked_mul(stride));
    }
    Some(StridedLayout::new(Some(0), strides.into_iter().collect::<Option<_>>()?))
}
