//! Sorts every op into the few kinds that code generation tells apart.

use hlo_ops::dialects::chlo;
use hlo_ops::dialects::stablehlo::{self, ComparisonType, EveryOp};
use hlo_ops::ir::{DenseElements, Op, Region, Value};
use hlo_ops::traits;

use crate::analysis::shape::{element_of, is_compilable};
use crate::scalar::{Arithmetic, Element, Function, Operation};

/// Marks a product of which several fusions have a copy, so that no reduction adds it unrounded.
pub(crate) const ROUNDED: &str = "hlo.rounded";

#[derive(Clone, Copy)]
pub(crate) enum OpClass<'m> {
    Constant(&'m DenseElements),
    Iota(stablehlo::Iota<'m>),
    Elementwise(Operation),
    /// A `bitcast_convert` between widths.
    Repack,
    Map(Region<'m>),
    Reshape,
    Broadcast,
    /// Any other op that is no more than its [index map](super::index_map::IndexMap::of_view).
    View,
    Pad(stablehlo::Pad<'m>),
    Concatenate(stablehlo::Concatenate<'m>),
    Gather(stablehlo::Gather<'m>),
    Reduce(stablehlo::Reduce<'m>),
    ReduceWindow(stablehlo::ReduceWindow<'m>),
    Dot(stablehlo::DotGeneral<'m>),
    Convolution(stablehlo::Convolution<'m>),
    DynamicUpdateSlice,
    Scatter(stablehlo::Scatter<'m>),
    SelectAndScatter(stablehlo::SelectAndScatter<'m>),
    While,
    /// An `if` or a `case`.
    Conditional,
}

impl<'m> OpClass<'m> {
    /// The kind of an op that has passed [`Self::checked`].
    pub(crate) fn of(op: Op<'m>) -> Self {
        Self::classify(op).expect("a fusion is checked before it is compiled")
    }

    /// The kind of `op`, if it and its types can be compiled. Its regions are not looked at.
    pub(crate) fn checked(op: Op<'m>) -> Option<Self> {
        let values = || op.operands().iter().chain(op.results().iter());
        if !values().all(is_compilable) {
            return None;
        }
        let kind = Self::classify(op)?;
        let computes = match kind {
            OpClass::Elementwise(operation) if !operation.is_defined() => return None,
            OpClass::Elementwise(Operation { function, .. }) => {
                !matches!(function, Function::Select | Function::JoinBits)
            }
            OpClass::Iota(_) | OpClass::Dot(_) | OpClass::Convolution(_) => true,
            _ => false,
        };
        let is_quantized =
            |value: Value| value.ty().element().and_then(|it| it.as_quantized()).is_some();
        (!computes || !values().any(is_quantized)).then_some(kind)
    }

    fn classify(op: Op<'m>) -> Option<Self> {
        let Some(known) = op.cast::<EveryOp>() else { return Self::classify_foreign(op) };
        let function = |function| Self::elementwise(op, function);
        let arithmetic = |arithmetic| function(Function::Arithmetic(arithmetic));
        Some(match known {
            EveryOp::Abs(_) => arithmetic(Arithmetic::Abs),
            EveryOp::Add(_) => arithmetic(Arithmetic::Add),
            EveryOp::And(_) => arithmetic(Arithmetic::And),
            EveryOp::Atan2(_) => arithmetic(Arithmetic::Atan2),
            EveryOp::Cbrt(_) => arithmetic(Arithmetic::Cbrt),
            EveryOp::Ceil(_) => arithmetic(Arithmetic::Ceil),
            EveryOp::Cosine(_) => arithmetic(Arithmetic::Cosine),
            EveryOp::CountLeadingZeros(_) => arithmetic(Arithmetic::CountLeadingZeros),
            EveryOp::Divide(_) => arithmetic(Arithmetic::Divide),
            EveryOp::Exp2(_) => arithmetic(Arithmetic::Exp2),
            EveryOp::Exponential(_) => arithmetic(Arithmetic::Exponential),
            EveryOp::ExponentialMinusOne(_) => arithmetic(Arithmetic::ExponentialMinusOne),
            EveryOp::Floor(_) => arithmetic(Arithmetic::Floor),
            EveryOp::Log(_) => arithmetic(Arithmetic::Log),
            EveryOp::Log2(_) => arithmetic(Arithmetic::Log2),
            EveryOp::LogPlusOne(_) => arithmetic(Arithmetic::LogPlusOne),
            EveryOp::Logistic(_) => arithmetic(Arithmetic::Logistic),
            EveryOp::Maximum(_) => arithmetic(Arithmetic::Maximum),
            EveryOp::Minimum(_) => arithmetic(Arithmetic::Minimum),
            EveryOp::Multiply(_) => arithmetic(Arithmetic::Multiply),
            EveryOp::Negate(_) => arithmetic(Arithmetic::Negate),
            EveryOp::Not(_) => arithmetic(Arithmetic::Not),
            EveryOp::Or(_) => arithmetic(Arithmetic::Or),
            EveryOp::Popcnt(_) => arithmetic(Arithmetic::Popcnt),
            EveryOp::Power(_) => arithmetic(Arithmetic::Power),
            EveryOp::Remainder(_) => arithmetic(Arithmetic::Remainder),
            EveryOp::RoundNearestAfz(_) => arithmetic(Arithmetic::RoundNearestAfz),
            EveryOp::RoundNearestEven(_) => arithmetic(Arithmetic::RoundNearestEven),
            EveryOp::Rsqrt(_) => arithmetic(Arithmetic::Rsqrt),
            EveryOp::ShiftLeft(_) => arithmetic(Arithmetic::ShiftLeft),
            EveryOp::ShiftRightArithmetic(_) => arithmetic(Arithmetic::ShiftRightSigned),
            EveryOp::ShiftRightLogical(_) => arithmetic(Arithmetic::ShiftRightLogical),
            EveryOp::Sign(_) => arithmetic(Arithmetic::Sign),
            EveryOp::Sine(_) => arithmetic(Arithmetic::Sine),
            EveryOp::Sqrt(_) => arithmetic(Arithmetic::Sqrt),
            EveryOp::Subtract(_) => arithmetic(Arithmetic::Subtract),
            EveryOp::Tan(_) => arithmetic(Arithmetic::Tan),
            EveryOp::Tanh(_) => arithmetic(Arithmetic::Tanh),
            EveryOp::Xor(_) => arithmetic(Arithmetic::Xor),
            EveryOp::Fma(_) => function(Function::Fma),
            EveryOp::Clamp(_) => function(Function::Clamp),
            EveryOp::Select(_) => function(Function::Select),
            EveryOp::Convert(_) => function(Function::Convert),
            EveryOp::Complex(_) => function(Function::Complex),
            EveryOp::Real(_) => function(Function::Real),
            EveryOp::Imag(_) => function(Function::Imag),
            EveryOp::IsFinite(_) => function(Function::IsFinite),
            EveryOp::Compare(op) if op.compare_type() == Some(ComparisonType::Weakorder) => {
                function(Function::CompareWeakly(op.comparison_direction()))
            }
            EveryOp::Compare(op) => function(Function::Compare {
                direction: op.comparison_direction(),
                total_order: op.compare_type() == Some(ComparisonType::Totalorder),
            }),
            EveryOp::ReducePrecision(op) => function(Function::ReducePrecision {
                exponent_bits: op.exponent_bits().try_into().ok()?,
                mantissa_bits: op.mantissa_bits().try_into().ok()?,
            }),
            EveryOp::BitcastConvert(op) => {
                let [from, to] = [op.operand(), op.result()].map(element_of).map(Element::bits);
                if from == to { function(Function::JoinBits) } else { OpClass::Repack }
            }
            EveryOp::Constant(op) => OpClass::Constant(op.value()),
            EveryOp::Iota(op) => OpClass::Iota(op),
            EveryOp::Map(op) => OpClass::Map(op.computation()),
            EveryOp::Reshape(_) => OpClass::Reshape,
            EveryOp::BroadcastInDim(_) => OpClass::Broadcast,
            EveryOp::Transpose(_)
            | EveryOp::Reverse(_)
            | EveryOp::Slice(_)
            | EveryOp::DynamicSlice(_) => OpClass::View,
            EveryOp::Pad(op) => OpClass::Pad(op),
            EveryOp::Concatenate(op) => OpClass::Concatenate(op),
            EveryOp::Gather(op) => OpClass::Gather(op),
            EveryOp::Reduce(op) => OpClass::Reduce(op),
            EveryOp::ReduceWindow(op) => OpClass::ReduceWindow(op),
            EveryOp::DotGeneral(op) => OpClass::Dot(op),
            EveryOp::Convolution(op) => OpClass::Convolution(op),
            EveryOp::DynamicUpdateSlice(_) => OpClass::DynamicUpdateSlice,
            EveryOp::Scatter(op) => OpClass::Scatter(op),
            EveryOp::SelectAndScatter(op) => OpClass::SelectAndScatter(op),
            EveryOp::While(_) => OpClass::While,
            EveryOp::If(_) | EveryOp::Case(_) => OpClass::Conditional,
            // Rewritten into the ops above.
            EveryOp::BatchNormGrad(_)
            | EveryOp::BatchNormInference(_)
            | EveryOp::BatchNormTraining(_)
            | EveryOp::Broadcast(_)
            | EveryOp::Composite(_)
            | EveryOp::Dot(_)
            | EveryOp::DynamicBroadcastInDim(_)
            | EveryOp::DynamicConv(_)
            | EveryOp::DynamicGather(_)
            | EveryOp::DynamicIota(_)
            | EveryOp::DynamicPad(_)
            | EveryOp::DynamicReshape(_)
            | EveryOp::Einsum(_)
            | EveryOp::GetDimensionSize(_)
            | EveryOp::GetTupleElement(_)
            | EveryOp::RealDynamicSlice(_)
            | EveryOp::SetDimensionSize(_)
            | EveryOp::TorchIndexSelect(_)
            | EveryOp::Tuple(_)
            | EveryOp::UnaryEinsum(_)
            | EveryOp::UniformDequantize(_)
            | EveryOp::UniformQuantize(_) => return None,
            // Run by a kernel or by the host.
            EveryOp::AfterAll(_)
            | EveryOp::AllGather(_)
            | EveryOp::AllReduce(_)
            | EveryOp::AllToAll(_)
            | EveryOp::AsyncDone(_)
            | EveryOp::AsyncStart(_)
            | EveryOp::Cholesky(_)
            | EveryOp::CollectiveBroadcast(_)
            | EveryOp::CollectivePermute(_)
            | EveryOp::CollectiveReduce(_)
            | EveryOp::CreateToken(_)
            | EveryOp::CrossReplicaSum(_)
            | EveryOp::CustomCall(_)
            | EveryOp::Fft(_)
            | EveryOp::Infeed(_)
            | EveryOp::Outfeed(_)
            | EveryOp::PartitionId(_)
            | EveryOp::Recv(_)
            | EveryOp::ReduceScatter(_)
            | EveryOp::ReplicaId(_)
            | EveryOp::Rng(_)
            | EveryOp::RngBitGenerator(_)
            | EveryOp::Send(_)
            | EveryOp::Sort(_)
            | EveryOp::TriangularSolve(_) => return None,
            // These compute nothing.
            EveryOp::OptimizationBarrier(_) | EveryOp::Return(_) => return None,
        })
    }

    /// Constants of any dialect, and the CHLO functions that are not decomposed.
    fn classify_foreign(op: Op<'m>) -> Option<Self> {
        let arithmetic = match op.cast::<chlo::AnyOp>() {
            Some(chlo::AnyOp::Erf(_)) => Arithmetic::Erf,
            Some(chlo::AnyOp::Erfc(_)) => Arithmetic::Erfc,
            Some(chlo::AnyOp::ErfInv(_)) => Arithmetic::ErfInv,
            Some(chlo::AnyOp::Lgamma(_)) => Arithmetic::Lgamma,
            Some(chlo::AnyOp::Digamma(_)) => Arithmetic::Digamma,
            _ => return op.single_result()?.as_constant().map(OpClass::Constant),
        };
        Some(Self::elementwise(op, Function::Arithmetic(arithmetic)))
    }

    fn elementwise(op: Op, function: Function) -> Self {
        let (from, to) = (element_of(op.operands().at(0)), element_of(op.results().at(0)));
        OpClass::Elementwise(Operation { function, from, to })
    }

    /// Whether each element of the result depends on the operands at its own index only.
    pub(crate) fn is_pointwise(self) -> bool {
        matches!(self, OpClass::Elementwise(_) | OpClass::Map(_))
    }

    /// Whether an element of the result can be computed without the others.
    pub(crate) fn has_elements(self) -> bool {
        !matches!(
            self,
            OpClass::Scatter(_)
                | OpClass::SelectAndScatter(_)
                | OpClass::While
                | OpClass::Conditional
        )
    }
}

/// The operation that `region` applies to its two arguments, if it does only that and their order
/// does not matter.
pub(crate) fn commutative_operation(region: Region) -> Option<Operation> {
    let op = region.yielded().single()?.defining_op()?;
    let OpClass::Elementwise(operation) = OpClass::checked(op)? else { return None };
    let (&[x, y], operands) = (region.arguments().ids(), op.operands().ids()) else { return None };
    let commutes = op.has_trait(traits::COMMUTATIVE);
    (commutes && (operands == [x, y] || operands == [y, x])).then_some(operation)
}
