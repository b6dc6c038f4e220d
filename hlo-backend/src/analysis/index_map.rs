//! What each op does to indices: which elements of an operand go into an element of the result.
//!
//! Fusion, blocking, strided views, constant folding and code generation all ask here.

use hlo_ops::dialects::stablehlo::{AnyOp, DotGeneral};
use hlo_ops::ir::{Op, Value};
use hlo_ops::traits;
use smallvec::SmallVec;

/// How one coordinate of an operand follows from the coordinate `dim` of the result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Coordinate<'m> {
    /// The two are equal.
    Same { dim: usize },
    /// It is zero: a dimension of size one is repeated along `dim`.
    Repeated { dim: usize },
    /// It is `start + step * result[dim]`.
    Strided { dim: usize, start: i64, step: i64 },
    /// It is `result[dim]` plus the scalar `start`, which is clamped to `0..=limit`.
    Shifted { dim: usize, start: Value<'m>, limit: usize },
    /// `result[dim]` is `start + step *` it; the other elements of the result are padding.
    Padded { dim: usize, start: i64, step: i64 },
    /// `result[dim]` is it plus the sizes of the operands before this one.
    Concatenated { dim: usize },
    /// It takes every value, in the op's reduction loop with this number.
    Reduced { number: usize },
}

impl Coordinate<'_> {
    /// The dimension of the result that the coordinate runs along.
    pub(crate) fn dim(self) -> Option<usize> {
        match self {
            Self::Same { dim }
            | Self::Repeated { dim }
            | Self::Strided { dim, .. }
            | Self::Shifted { dim, .. }
            | Self::Padded { dim, .. }
            | Self::Concatenated { dim } => Some(dim),
            Self::Reduced { .. } => None,
        }
    }
}

type Coordinates<'m> = SmallVec<[Coordinate<'m>; 4]>;

/// The function from an index of an op's result to the indices of one of its operands.
pub(crate) struct IndexMap<'m> {
    pub operand_shape: &'m [usize],
    pub result_shape: &'m [usize],
    /// One for each dimension of the operand. A reshape has none: it keeps row-major positions.
    coordinates: Option<Coordinates<'m>>,
    /// Whether every element of the result is an element of this operand, unchanged.
    is_view: bool,
}

impl<'m> IndexMap<'m> {
    /// The map to operand number `operand` of a verified op. There is none if a shape is not
    /// static, or if the op reads windows or takes its indices from a tensor.
    pub(crate) fn of(op: Op<'m>, operand: usize) -> Option<Self> {
        use Coordinate::*;

        let operand_shape = op.operands().get(operand)?.ty().static_shape()?;
        let result_shape = op.results().get(0)?.ty().static_shape()?;
        let each = |coordinate: &dyn Fn(usize) -> Option<Coordinate<'m>>, is_view: bool| {
            let coordinates = (0..operand_shape.len()).map(coordinate).collect::<Option<_>>()?;
            let is_view = is_view && operand == 0;
            Some(Self { operand_shape, result_shape, coordinates: Some(coordinates), is_view })
        };
        if op.has_trait(traits::ELEMENTWISE) {
            return each(&|dim| Some(Same { dim }), false);
        }
        match op.cast()? {
            AnyOp::Reshape(_) => {
                Some(Self { operand_shape, result_shape, coordinates: None, is_view: true })
            }
            AnyOp::BroadcastInDim(op) => {
                let coordinate = |own: usize| {
                    let dim = op.broadcast_dimensions()[own] as usize;
                    Some(if operand_shape[own] == 1 { Repeated { dim } } else { Same { dim } })
                };
                each(&coordinate, true)
            }
            AnyOp::Transpose(op) => {
                each(&|own| Some(Same { dim: position(op.permutation(), own)? }), true)
            }
            AnyOp::Reverse(op) => {
                let coordinate = |dim| match position(op.dimensions(), dim) {
                    Some(_) => Strided { dim, start: operand_shape[dim] as i64 - 1, step: -1 },
                    None => Strided { dim, start: 0, step: 1 },
                };
                each(&|dim| Some(coordinate(dim)), true)
            }
            AnyOp::Slice(op) => {
                let (starts, steps) = (op.start_indices(), op.strides());
                each(&|dim| Some(Strided { dim, start: starts[dim], step: steps[dim] }), true)
            }
            AnyOp::DynamicSlice(op) => {
                let coordinate = |dim: usize| {
                    let limit = operand_shape[dim].checked_sub(result_shape[dim])?;
                    Some(Shifted { dim, start: op.start_indices().at(dim), limit })
                };
                each(&coordinate, true)
            }
            AnyOp::Pad(op) => {
                let coordinate = |dim: usize| {
                    let step = op.interior_padding()[dim].saturating_add(1);
                    Some(Padded { dim, start: op.edge_padding_low()[dim], step })
                };
                each(&coordinate, false)
            }
            AnyOp::Concatenate(op) => {
                let joined = op.dimension() as usize;
                let coordinate =
                    |dim| Some(if dim == joined { Concatenated { dim } } else { Same { dim } });
                each(&coordinate, false)
            }
            AnyOp::Reduce(op) if operand < op.inputs().len() || operand_shape.is_empty() => {
                let coordinate = |own: usize| {
                    let number = count_below(op.dimensions(), own);
                    let is_reduced = position(op.dimensions(), own).is_some();
                    Some(if is_reduced { Reduced { number } } else { Same { dim: own - number } })
                };
                each(&coordinate, false)
            }
            AnyOp::DotGeneral(op) => each(&|own| factor_coordinate(op, operand, own), false),
            _ => None,
        }
    }

    /// The map of an op that only picks elements of its first operand.
    pub(crate) fn of_view(op: Op<'m>) -> Option<Self> {
        Self::of(op, 0).filter(|map| map.is_view)
    }

    /// One for each dimension of the operand; `None` if the op keeps row-major positions instead.
    pub(crate) fn coordinates(&self) -> Option<&[Coordinate<'m>]> {
        self.coordinates.as_deref()
    }

    /// The dimension of the operand that runs along `dim` of the result. Through a reshape, that
    /// is one which is neither split nor merged.
    pub(crate) fn operand_dim(&self, dim: usize) -> Option<usize> {
        let (from, to) = (self.operand_shape, self.result_shape);
        match self.coordinates() {
            Some(coordinates) => coordinates.iter().position(|it| it.dim() == Some(dim)),
            None => (0..from.len())
                .find(|&own| from[own] == to[dim] && count(&from[..own]) == count(&to[..dim])),
        }
    }

    /// The dimension of the operand that moves with each step along `dim` of the result. Through a
    /// reshape, that is the one with the same stride, whatever its size.
    pub(crate) fn stepping_dim(&self, dim: usize) -> Option<usize> {
        let (from, to) = (self.operand_shape, self.result_shape);
        match self.coordinates() {
            Some(_) => self.operand_dim(dim),
            None => (0..from.len()).find(|&own| count(&from[..=own]) == count(&to[..=dim])),
        }
    }

    /// The dimensions of the operand that the op reduces, in ascending order.
    pub(crate) fn reduced_dims(&self) -> impl Iterator<Item = usize> {
        let coordinates = self.coordinates().unwrap_or_default();
        (0..coordinates.len()).filter(|&own| coordinates[own].dim().is_none())
    }

    /// Whether the op only moves, adds, merges or reduces whole dimensions, without any offset.
    pub(crate) fn takes_whole_dims(&self) -> bool {
        use Coordinate::*;
        let mut coordinates = self.coordinates().unwrap_or_default().iter();
        coordinates.all(|it| matches!(it, Same { .. } | Repeated { .. } | Reduced { .. }))
    }

    /// Whether each element of the result comes from the one at the same row-major position.
    pub(crate) fn keeps_order(&self) -> bool {
        use Coordinate::*;
        let coordinates = self.coordinates().unwrap_or_default();
        let runs_forward = |it: &Coordinate| {
            matches!(it, Same { .. } | Repeated { .. } | Strided { step: 1.., .. })
        };
        let long = coordinates.iter().zip(self.operand_shape).filter(|(_, size)| **size != 1);
        count(self.operand_shape) == count(self.result_shape)
            && coordinates.iter().all(runs_forward)
            && long.map(|(it, _)| it.dim()).is_sorted()
    }

    /// The number of elements in the leading dimensions that the op carries over as they are.
    pub(crate) fn kept_rows(&self) -> usize {
        use Coordinate::*;
        let (from, to) = (self.operand_shape, self.result_shape);
        let Some(coordinates) = self.coordinates() else { return 1 };
        let is_kept = |&(old, new): &(usize, usize)| {
            let is_moved = match coordinates[old] {
                Strided { start, step, .. } | Padded { start, step, .. } => (start, step) != (0, 1),
                _ => false,
            };
            coordinates[old].dim() == Some(new) && from[old] == to[new] && !is_moved
        };
        let long = |sizes: &'m [usize]| (0..sizes.len()).filter(move |&dim| sizes[dim] != 1);
        let kept = long(from).zip(long(to)).take_while(is_kept);
        kept.fold(1, |rows: usize, (old, _)| rows.saturating_mul(from[old])).max(1)
    }
}

/// A product's result has the batch dimensions, and then the free ones of each factor.
fn factor_coordinate<'m>(op: DotGeneral<'m>, side: usize, own: usize) -> Option<Coordinate<'m>> {
    let numbers = op.dot_dimension_numbers();
    let (batching, contracting) = [
        (numbers.lhs_batching_dimensions(), numbers.lhs_contracting_dimensions()),
        (numbers.rhs_batching_dimensions(), numbers.rhs_contracting_dimensions()),
    ][side];
    if let Some(number) = position(contracting, own) {
        return Some(Coordinate::Reduced { number });
    }
    let first_free = match side {
        0 => batching.len(),
        _ => op.lhs().ty().static_shape()?.len() - contracting.len(),
    };
    let free = || first_free + own - count_below(batching, own) - count_below(contracting, own);
    Some(Coordinate::Same { dim: position(batching, own).unwrap_or_else(free) })
}

fn position(dims: &[i64], wanted: usize) -> Option<usize> {
    dims.iter().position(|&dim| dim == wanted as i64)
}

fn count_below(dims: &[i64], limit: usize) -> usize {
    dims.iter().filter(|&&dim| dim < limit as i64).count()
}

fn count(sizes: &[usize]) -> usize {
    sizes.iter().fold(1, |count, &size| count.saturating_mul(size))
}

#[cfg(test)]
mod tests {
    use super::Coordinate::*;
    use super::*;

    /// Looks at the map to an operand of the op in `line`.
    fn with_map(line: &str, operand: usize, look: impl FnOnce(IndexMap<'_>)) {
        let text = format!(
            "func.func @main(%x: tensor<2x1x3x4xf32>, %y: tensor<4x5x2xf32>) {{
               %0 = stablehlo.{line}
               return
             }}"
        );
        let module = hlo_ops::text::parse("map.mlir", &text).unwrap();
        let op = module.walk().find(|op| op.single_result().is_some()).unwrap();
        look(IndexMap::of(op, operand).unwrap());
    }

    #[test]
    fn a_product_has_its_batches_and_then_the_free_dimensions_of_each_factor() {
        let dot = "dot_general %x, %y, batching_dims = [0] x [2], contracting_dims = [3] x [0]
            : (tensor<2x1x3x4xf32>, tensor<4x5x2xf32>) -> tensor<2x1x3x5xf32>";
        let (same, summed) = (|dim| Same { dim }, Reduced { number: 0 });
        with_map(dot, 0, |map| assert_eq!(map.coordinates().unwrap()[2], Same { dim: 2 }));
        let expected = format!("{:?}", [summed, same(3), same(0)]);
        with_map(dot, 1, |map| assert_eq!(format!("{:?}", map.coordinates().unwrap()), expected));
    }

    #[test]
    fn only_dimensions_of_size_one_may_move_if_the_order_is_to_stay() {
        let from = "(tensor<2x1x3x4xf32>)";
        let cases = [
            (
                format!("transpose %x, dims = [0, 2, 3, 1] : {from} -> tensor<2x3x4x1xf32>"),
                true,
                24,
            ),
            (
                format!("transpose %x, dims = [0, 1, 3, 2] : {from} -> tensor<2x1x4x3xf32>"),
                false,
                2,
            ),
            (format!("slice %x [0:2, 0:1, 0:3, 0:2] : {from} -> tensor<2x1x3x2xf32>"), false, 6),
            ("reverse %x, dims = [2] : tensor<2x1x3x4xf32>".to_owned(), false, 2),
        ];
        for (line, keeps_order, rows) in cases {
            with_map(&line, 0, |map| {
                assert_eq!((map.keeps_order(), map.kept_rows()), (keeps_order, rows), "{line}");
            });
        }
    }

    #[test]
    fn a_merged_dimension_steps_with_the_last_of_its_parts() {
        with_map("reshape %y : (tensor<4x5x2xf32>) -> tensor<20x2xf32>", 0, |map| {
            assert_eq!([map.operand_dim(0), map.operand_dim(1)], [None, Some(2)]);
            assert_eq!([map.stepping_dim(0), map.stepping_dim(1)], [Some(1), Some(2)]);
        });
    }
}
