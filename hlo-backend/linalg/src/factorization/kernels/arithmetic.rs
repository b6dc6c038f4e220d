//! Products and sums of vectors that hold real or complex numbers.

use std::marker::PhantomData;

use crate::factorization::scalar::Scalar;
use crate::simd::Vector;

/// Runs a block for each vector of a range of real numbers, with its place and its count of lanes.
/// The first `$head` numbers go first, so that the others can be aligned.
macro_rules! for_vectors {
    ($vector:ty, $range:expr, $(head $head:expr,)? |$at:ident, $count:ident| $body:block) => {{
        let std::ops::Range { start: mut $at, end } = $range;
        $(if $at == 0 && $head > 0 {
            let $count = $head.min(end);
            $body
            $at += $count;
        })?
        while $at + <$vector>::LANES <= end {
            let $count = <$vector>::LANES;
            $body
            $at += $count;
        }
        if $at < end {
            let $count = end - $at;
            $body
        }
    }};
}
pub(super) use for_vectors;

/// A number to multiply vectors by.
#[derive(Clone, Copy)]
pub struct Weight<T, V>(V, V, PhantomData<T>);

impl<T: Scalar, V: Vector<Lane = T::Part>> Weight<T, V> {
    #[inline(always)]
    pub fn new(weight: T) -> Self {
        let [re, im] = weight.parts();
        Self(V::splat(re), V::alternating(-im, im), PhantomData)
    }

    #[inline(always)]
    pub fn times(self, x: V) -> V {
        if T::PARTS == 1 { x * self.0 } else { (x * self.0).add_product(x.swap_pairs(), self.1) }
    }

    /// `sum` plus the product with `x`.
    #[inline(always)]
    pub fn add(self, sum: V, x: V) -> V {
        let sum = sum.add_product(x, self.0);
        if T::PARTS == 1 { sum } else { sum.add_product(x.swap_pairs(), self.1) }
    }
}

/// An inner product, lane by lane.
#[derive(Clone, Copy)]
pub struct Dot<T, V> {
    direct: V,
    crossed: V,
    element: PhantomData<T>,
}

impl<T: Scalar, V: Vector<Lane = T::Part>> Dot<T, V> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self { direct: V::zeroed(), crossed: V::zeroed(), element: PhantomData }
    }

    #[inline(always)]
    pub fn add(&mut self, a: V, b: V) {
        self.direct = self.direct.add_product(a, b);
        if T::PARTS > 1 {
            self.crossed = self.crossed.add_product(a, b.swap_pairs());
        }
    }

    /// The sum of all `a * b`, in which `a` may be conjugated.
    #[inline(always)]
    pub fn total(self, is_conjugated: bool) -> T {
        if T::PARTS == 1 {
            return T::from_parts([self.direct.sum(), T::Part::ZERO]);
        }
        let signs = V::alternating(T::Part::ONE, -T::Part::ONE);
        T::from_parts(match is_conjugated {
            true => [self.direct.sum(), (self.crossed * signs).sum()],
            false => [(self.direct * signs).sum(), self.crossed.sum()],
        })
    }
}
