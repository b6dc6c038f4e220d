//! What each StableHLO op does.

use std::cmp::Ordering;

use hlo_ops::dialects::stablehlo::{ConvDimensionNumbers, EveryOp as Is, GatherDimensionNumbers};
use hlo_ops::ir::{Attribute, ElementType, Value};

use super::control::padding_amounts;
use super::datum::{self, Datum};
use super::index::{at, natural, naturals, tabulate};
use super::operation::{Operation, Outcome, converted};
use super::ops::batch_norm::Batch;
use super::ops::contraction::{self, Convolution, DimensionRoles, DotDimensions};
use super::ops::gather::{self, Slicing};
use super::ops::linalg::{self, Triangle};
use super::ops::movement::{self, Padding};
use super::ops::window::WindowAttributes;
use super::ops::{Tensors, elementwise, fft, random_bits};
use super::scalar::{arithmetic, bits, complex, special};
use crate::analysis::accumulator::Algorithm;
use crate::host::Result;
use crate::tensor::{Number, Tensor};

/// The settings of either convolution op, which name them alike.
macro_rules! convolution {
    ($op:ident, $padding:expr) => {{
        let [input, kernel, output] = dimension_roles(&$op.dimension_numbers())?;
        Convolution {
            input,
            kernel,
            output,
            window: WindowAttributes {
                strides: $op.window_strides(),
                padding: $padding,
                base_dilations: $op.lhs_dilation(),
                window_dilations: $op.rhs_dilation(),
            },
            reversal: $op.window_reversal().unwrap_or_default(),
            feature_groups: $op.feature_group_count() as usize,
            batch_groups: $op.batch_group_count() as usize,
        }
    }};
}

/// The dimension numbers of a dot or a ragged dot, which name them alike.
macro_rules! dot_dimensions {
    ($numbers:ident) => {
        DotDimensions {
            batching: [
                naturals($numbers.lhs_batching_dimensions())?,
                naturals($numbers.rhs_batching_dimensions())?,
            ],
            contracting: [
                naturals($numbers.lhs_contracting_dimensions())?,
                naturals($numbers.rhs_contracting_dimensions())?,
            ],
        }
    };
}

pub(super) use dot_dimensions;

impl<'o> Operation<'o, '_> {
    pub fn stablehlo(&mut self, op: Is<'o>) -> Outcome {
        match op {
            Is::Abs(_) => self.unary(arithmetic::abs),
            Is::Negate(_) => self.unary(arithmetic::negate),
            Is::Sign(_) => self.unary(arithmetic::sign),
            Is::Real(_) => self.unary(|_, value| Number::Float(value.real())),
            Is::Imag(_) => self.unary(|_, value| Number::Float(value.complex().im)),
            Is::IsFinite(_) => self.unary(|_, value| value.real().is_finite().into()),
            Is::Not(_) => self.unary(bits::not),
            Is::Popcnt(_) => self.unary(bits::count_ones),
            Is::CountLeadingZeros(_) => self.unary(bits::count_leading_zeros),
            Is::Ceil(_) => self.float(f64::ceil),
            Is::Floor(_) => self.float(f64::floor),
            Is::RoundNearestAfz(_) => self.float(f64::round),
            Is::RoundNearestEven(_) => self.float(f64::round_ties_even),
            Is::Sqrt(_) => self.analytic(f64::sqrt, complex::sqrt),
            Is::Rsqrt(_) => self.analytic(|x| 1.0 / x.sqrt(), complex::rsqrt),
            Is::Cbrt(_) => self.analytic(libm::cbrt, complex::cbrt),
            Is::Exp2(_) => self.analytic(libm::exp2, complex::exp2),
            Is::Exponential(_) => self.analytic(libm::exp, complex::exp),
            Is::ExponentialMinusOne(_) => self.analytic(libm::expm1, complex::expm1),
            Is::Log(_) => self.analytic(libm::log, complex::log),
            Is::Log2(_) => self.analytic(libm::log2, complex::log2),
            Is::LogPlusOne(_) => self.analytic(libm::log1p, complex::log1p),
            Is::Logistic(_) => self.analytic(special::logistic, complex::logistic),
            Is::Sine(_) => self.analytic(libm::sin, complex::sin),
            Is::Cosine(_) => self.analytic(libm::cos, complex::cos),
            Is::Tan(_) => self.analytic(libm::tan, complex::tan),
            Is::Tanh(_) => self.analytic(libm::tanh, complex::tanh),

            Is::Add(_) => self.binary(arithmetic::add),
            Is::Subtract(_) => self.binary(arithmetic::subtract),
            Is::Multiply(_) => self.binary(arithmetic::multiply),
            Is::Fma(_) => {
                let (operands, element) = (self.reals()?, self.element()?);
                self.result(tabulate(&element, operands[0].shape(), &mut |index| {
                    arithmetic::fma(&element, [0, 1, 2].map(|it| at(&operands[it], index)))
                })?)
            }
            Is::Divide(_) => self.binary(arithmetic::divide),
            Is::Remainder(_) => {
                self.expect_real().and_then(|()| self.binary(arithmetic::remainder))
            }
            Is::Power(_) => self.binary(arithmetic::power),
            Is::Atan2(_) => self.binary(arithmetic::atan2),
            Is::Maximum(_) => self.binary(arithmetic::maximum),
            Is::Minimum(_) => self.binary(arithmetic::minimum),
            Is::Complex(_) => self.binary(arithmetic::make_complex),
            Is::And(_) => self.binary(bits::and),
            Is::Or(_) => self.binary(bits::or),
            Is::Xor(_) => self.binary(bits::xor),
            Is::ShiftLeft(_) => self.binary(bits::shift_left),
            Is::ShiftRightArithmetic(_) => self.binary(bits::shift_right_arithmetic),
            Is::ShiftRightLogical(_) => self.binary(bits::shift_right_logical),
            Is::Compare(_) => self.compare(&self.reals()?),
            Is::Select(op) => {
                let (on_true, on_false) =
                    (self.movable(op.on_true())?, self.movable(op.on_false())?);
                self.result(elementwise::select(&self.tensor(op.pred()), &on_true, &on_false)?)
            }
            Is::Clamp(op) => {
                let (min, max) = (self.real(op.min())?, self.real(op.max())?);
                self.result(elementwise::clamp(&min, &*self.real(op.operand())?, &max)?)
            }

            Is::Convert(_) | Is::UniformQuantize(_) | Is::UniformDequantize(_) => {
                let operand = self.tensor(self.op.operands().at(0));
                self.result(elementwise::convert(&operand, self.declared_element(0)?)?)
            }
            Is::BitcastConvert(op) => self.result(elementwise::bitcast_convert(
                &self.tensor(op.operand()),
                self.declared_element(0)?,
            )?),
            Is::ReducePrecision(op) => self.each(&|element, value| {
                let &ElementType::Float(format) = element else { return value };
                let (exponent, mantissa) = (op.exponent_bits() as u32, op.mantissa_bits() as u32);
                Number::Float(bits::reduce_precision(format, exponent, mantissa, value.real()))
            }),

            Is::Constant(op) => self.constant(op.value()),
            Is::Iota(op) => self.iota(self.static_shape(op.output())?, op.iota_dimension()),
            Is::DynamicIota(op) => {
                self.iota(&self.result_sizes(op.output_shape())?, op.iota_dimension())
            }
            Is::RngBitGenerator(op) => {
                let (state, shape) =
                    (self.tensor(op.initial_state()), self.static_shape(op.output())?);
                let element = self.declared_element(1)?;
                self.results(random_bits::rng_bit_generator(
                    op.rng_algorithm(),
                    &state,
                    element,
                    shape,
                )?)
            }

            Is::Reshape(op) => {
                let shape = self.static_shape(op.result())?;
                self.moved(&|operand| movement::reshape(operand, shape))
            }
            Is::DynamicReshape(op) => {
                self.moved(&|operand| movement::reshape(operand, &self.sizes(op.output_shape())?))
            }
            Is::BroadcastInDim(op) => {
                self.broadcast(self.static_shape(op.result())?, op.broadcast_dimensions())
            }
            Is::DynamicBroadcastInDim(op) => self
                .broadcast(&self.result_sizes(op.output_dimensions())?, op.broadcast_dimensions()),
            Is::Broadcast(op) => self.moved(&|operand| {
                let shape = [&naturals(op.broadcast_sizes())?, operand.shape()].concat();
                let dimensions = Vec::from_iter(op.broadcast_sizes().len()..shape.len());
                movement::broadcast_in_dim(operand, &shape, &dimensions)
            }),
            Is::Transpose(op) => {
                self.moved(&|operand| movement::transpose(operand, &naturals(op.permutation())?))
            }
            Is::Reverse(op) => {
                self.moved(&|operand| movement::reverse(operand, &naturals(op.dimensions())?))
            }
            Is::Concatenate(op) => {
                let inputs =
                    op.inputs().iter().map(|input| self.movable(input)).collect::<Result<_>>()?;
                self.result(movement::concatenate(&inputs, op.dimension() as usize)?)
            }
            Is::GetDimensionSize(op) => {
                let size = self.tensor(op.operand()).shape()[op.dimension() as usize];
                self.result(tabulate(&self.element()?, &[], &mut |_| {
                    Number::Integer(size as i128)
                })?)
            }
            Is::SetDimensionSize(op) => self.set_dimension_size(op),
            Is::Slice(op) => self.slice([op.start_indices(), op.limit_indices(), op.strides()]),
            Is::RealDynamicSlice(op) => {
                let lists = [op.start_indices(), op.limit_indices(), op.strides()]
                    .map(|list| self.integers(list));
                self.slice(lists.each_ref().map(Vec::as_slice))
            }
            Is::DynamicSlice(op) => self.moved(&|operand| {
                let start: Vec<_> =
                    op.start_indices().iter().map(|value| self.scalar(value)).collect();
                movement::dynamic_slice(operand, &start, &naturals(op.slice_sizes())?)
            }),
            Is::DynamicUpdateSlice(op) => self.moved(&|operand| {
                let start: Vec<_> =
                    op.start_indices().iter().map(|value| self.scalar(value)).collect();
                movement::dynamic_update_slice(operand, &*self.movable(op.update())?, &start)
            }),
            Is::Pad(op) => self.pad(
                op.padding_value(),
                [op.edge_padding_low(), op.edge_padding_high(), op.interior_padding()],
            ),
            Is::DynamicPad(op) => {
                let lists = [op.edge_padding_low(), op.edge_padding_high(), op.interior_padding()];
                self.pad(
                    op.padding_value(),
                    lists.map(|list| self.integers(list)).each_ref().map(Vec::as_slice),
                )
            }
            Is::Gather(op) => {
                self.gather(op.start_indices(), &op.dimension_numbers(), op.slice_sizes())
            }
            Is::DynamicGather(op) => self.gather(
                op.start_indices(),
                &op.dimension_numbers(),
                &self.integers(op.slice_sizes()),
            ),
            Is::TorchIndexSelect(op) => self.moved(&|operand| {
                let selection = self.tensor(op.index());
                let from_end = |value: i64, tensor: &Tensor| {
                    natural(
                        i128::from(value)
                            + if value < 0 { tensor.shape().len() as i128 } else { 0 },
                    )
                };
                let (dimension, batch) =
                    (from_end(op.dim(), operand)?, from_end(op.batch_dims(), &selection)?);
                gather::index_select(operand, &selection, dimension, batch)
            }),

            Is::Dot(op) => self.dot(&DotDimensions::plain(&self.tensor(op.lhs())), None),
            Is::DotGeneral(op) => {
                let numbers = op.dot_dimension_numbers();
                self.dot(&dot_dimensions!(numbers), Algorithm::of(op)?)
            }
            Is::Einsum(op) => self.einsum(op.einsum_config()),
            Is::UnaryEinsum(op) => self.einsum(op.einsum_config()),
            Is::Convolution(op) => {
                self.convolution(&convolution!(op, padding_amounts(op.padding())))
            }
            Is::DynamicConv(op) => {
                self.convolution(&convolution!(op, Some(self.integers(op.padding()))))
            }
            Is::Fft(op) => {
                let (operand, lengths) = (self.real(op.operand())?, naturals(op.fft_length())?);
                self.result(fft::fft(
                    &operand,
                    op.fft_type(),
                    &lengths,
                    &self.element()?,
                    self.scope.stop(),
                )?)
            }
            Is::Cholesky(op) => {
                self.result(linalg::cholesky(&*self.real(op.a())?, op.lower(), self.scope.stop())?)
            }
            Is::TriangularSolve(op) => {
                let how = Triangle {
                    left_side: op.left_side(),
                    lower: op.lower(),
                    unit_diagonal: op.unit_diagonal(),
                    transpose: op.transpose_a(),
                };
                self.result(linalg::triangular_solve(
                    &*self.real(op.a())?,
                    &*self.real(op.b())?,
                    &how,
                    self.scope.stop(),
                )?)
            }
            Is::BatchNormInference(op) => {
                self.batch_norm(op.epsilon(), op.feature_index(), |batch, rest| {
                    Ok(vec![batch.inference([rest[0], rest[1], rest[2], rest[3]])?])
                })
            }
            Is::BatchNormTraining(op) => {
                self.batch_norm(op.epsilon(), op.feature_index(), |batch, rest| {
                    batch.training(rest[0], rest[1])
                })
            }
            Is::BatchNormGrad(op) => {
                self.batch_norm(op.epsilon(), op.feature_index(), |batch, rest| {
                    batch.gradient([rest[0], rest[1], rest[2]], rest[3])
                })
            }

            Is::Map(op) => self.map(op),
            Is::Reduce(op) => self.reduce(op),
            Is::ReduceWindow(op) => self.reduce_window(op),
            Is::SelectAndScatter(op) => self.select_and_scatter(op),
            Is::Scatter(op) => self.scatter(op),
            Is::Sort(op) => self.sort(op),
            Is::If(op) => self.branch(if self.scalar(op.pred()) != 0 {
                op.true_branch()
            } else {
                op.false_branch()
            }),
            Is::Case(op) => self.case(op),
            Is::While(op) => self.repeat(op),
            Is::Composite(op) => self.scope.call(op.decomposition(), self.operands.to_vec()),
            Is::Return(_) => Ok(Vec::new()),

            Is::OptimizationBarrier(_) => Ok(self.operands.to_vec()),
            Is::Tuple(_) => Ok(vec![Datum::Tuple(self.operands.to_vec())]),
            Is::GetTupleElement(op) => {
                Ok(vec![self.operands[0].members()[op.index() as usize].clone()])
            }
            Is::AfterAll(_) | Is::CreateToken(_) => Ok(vec![Datum::Token]),
            Is::AsyncStart(op) => {
                Ok(vec![Datum::Tuple(self.scope.run(op.body(), self.operands.to_vec())?)])
            }
            Is::AsyncDone(_) => Ok(self.operands[0].members().to_vec()),

            Is::AllReduce(op) => self.reducing_collective(op.computation()),
            Is::CollectiveReduce(op) => self.reducing_collective(op.computation()),
            Is::ReduceScatter(op) => self.reducing_collective(op.computation()),
            Is::CrossReplicaSum(_)
            | Is::AllGather(_)
            | Is::AllToAll(_)
            | Is::CollectiveBroadcast(_)
            | Is::CollectivePermute(_)
            | Is::ReplicaId(_)
            | Is::PartitionId(_)
            | Is::Infeed(_)
            | Is::Outfeed(_)
            | Is::Send(_)
            | Is::Recv(_)
            | Is::Rng(_)
            | Is::CustomCall(_) => self.scope.on_host(self.op, &datum::flatten(self.operands)),
        }
    }

    /// Serves CHLO's comparison too, whose enums have the same cases.
    pub fn compare(&self, operands: &Tensors) -> Outcome {
        let case = |name| match self.op.attribute(name) {
            Some(Attribute::Enum(value)) => value.case(),
            _ => "",
        };
        let holds: fn(Option<Ordering>) -> bool = match case("comparison_direction") {
            "EQ" => |order| order.is_some_and(Ordering::is_eq),
            "NE" => |order| order.is_none_or(Ordering::is_ne),
            "GE" => |order| order.is_some_and(Ordering::is_ge),
            "GT" => |order| order.is_some_and(Ordering::is_gt),
            "LE" => |order| order.is_some_and(Ordering::is_le),
            "LT" => |order| order.is_some_and(Ordering::is_lt),
            other => return Err(format!("has the unknown direction {other}").into()),
        };
        let order: fn(Number, Number) -> Option<Ordering> = match case("compare_type") {
            "TOTALORDER" => |a, b| Some(arithmetic::total_order(a, b)),
            "WEAKORDER" => arithmetic::weak_order,
            _ => arithmetic::partial_order,
        };
        self.pairwise(operands, &|_, a, b| holds(order(a, b)).into())
    }

    /// An op that rearranges the elements of its first operand.
    fn moved(&self, rearrange: &dyn Fn(&Tensor) -> Result<Tensor>) -> Outcome {
        self.result(rearrange(&*self.movable(self.op.operands().at(0))?)?)
    }

    fn iota(&self, shape: &[usize], dimension: i64) -> Outcome {
        if dimension as usize >= shape.len() {
            return Err(format!("has no dimension {dimension} in shape {shape:?}").into());
        }
        self.result(movement::iota(&self.element()?, shape, dimension as usize)?)
    }

    fn broadcast(&self, shape: &[usize], dimensions: &[i64]) -> Outcome {
        self.moved(&|operand| movement::broadcast_in_dim(operand, shape, &naturals(dimensions)?))
    }

    fn slice(&self, [start, limit, strides]: [&[i64]; 3]) -> Outcome {
        self.moved(&|operand| {
            movement::slice(operand, &naturals(start)?, &naturals(limit)?, &naturals(strides)?)
        })
    }

    fn pad(&self, value: Value<'_>, [low, high, interior]: [&[i64]; 3]) -> Outcome {
        let amounts = low.iter().zip(high).zip(naturals(interior)?);
        let padding: Vec<_> =
            amounts.map(|((&low, &high), interior)| Padding { low, high, interior }).collect();
        self.moved(&|operand| movement::pad(operand, &*self.movable(value)?, &padding))
    }

    fn gather(
        &self,
        starts: Value<'_>,
        numbers: &GatherDimensionNumbers,
        sizes: &[i64],
    ) -> Outcome {
        let slicing = Slicing {
            window: naturals(numbers.offset_dims())?,
            collapsed: naturals(numbers.collapsed_slice_dims())?,
            operand_batching: naturals(numbers.operand_batching_dims())?,
            indices_batching: naturals(numbers.start_indices_batching_dims())?,
            index_map: naturals(numbers.start_index_map())?,
            index_vector: natural(numbers.index_vector_dim().into())?,
        };
        self.moved(&|operand| {
            gather::gather(operand, &self.tensor(starts), &slicing, &naturals(sizes)?)
        })
    }

    fn dot(&self, dimensions: &DotDimensions, algorithm: Option<Algorithm>) -> Outcome {
        let (mut operands, mut element) = (self.reals()?, self.element()?);
        if let Some(Algorithm { operands: precisions, total }) = algorithm {
            let round = |(operand, precision)| converted(operand, precision);
            operands = operands.into_iter().zip(&precisions).map(round).collect::<Result<_>>()?;
            element = total;
        }
        self.result(contraction::dot_general(
            &operands[0],
            &operands[1],
            dimensions,
            &element,
            self.scope.stop(),
        )?)
    }

    fn einsum(&self, equation: &str) -> Outcome {
        let operands = self.reals()?;
        let operands: Vec<_> = operands.iter().map(AsRef::as_ref).collect();
        self.result(contraction::einsum(&operands, equation, &self.element()?, self.scope.stop())?)
    }

    fn convolution(&self, how: &Convolution) -> Outcome {
        let operands = self.reals()?;
        self.result(contraction::convolution(
            &operands[0],
            &operands[1],
            how,
            &self.element()?,
            self.scope.stop(),
        )?)
    }

    /// `compute` takes the first operand as a batch, and the rest.
    fn batch_norm(
        &self,
        epsilon: f32,
        feature_index: i64,
        compute: fn(&Batch, &[&Tensor]) -> Result<Vec<Tensor>>,
    ) -> Outcome {
        let operands = self.reals()?;
        let operands: Vec<_> = operands.iter().map(AsRef::as_ref).collect();
        let batch = Batch {
            operand: operands[0],
            feature_index: feature_index as usize,
            epsilon: epsilon.into(),
        };
        self.results(compute(&batch, &operands[1..])?)
    }
}

/// The dimensions of the input, the kernel and the output.
fn dimension_roles(numbers: &ConvDimensionNumbers) -> Result<[DimensionRoles; 3]> {
    let roles = |outer: i64, feature: i64, spatial| {
        naturals(spatial).map(|spatial| DimensionRoles {
            outer: outer as usize,
            feature: feature as usize,
            spatial,
        })
    };
    Ok([
        roles(
            numbers.input_batch_dimension(),
            numbers.input_feature_dimension(),
            numbers.input_spatial_dimensions(),
        )?,
        roles(
            numbers.kernel_output_feature_dimension(),
            numbers.kernel_input_feature_dimension(),
            numbers.kernel_spatial_dimensions(),
        )?,
        roles(
            numbers.output_batch_dimension(),
            numbers.output_feature_dimension(),
            numbers.output_spatial_dimensions(),
        )?,
    ])
}
