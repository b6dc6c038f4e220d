//! LMHLO's computing ops, each as the StableHLO op that it comes from.

use hlo_ops::dialect::Effect;
use hlo_ops::dialects::lmhlo::{self, AnyOp};
use hlo_ops::dialects::stablehlo::{CreateToken, Gather, GatherDimensionNumbers, Infeed, Outfeed};
use hlo_ops::ir::{
    Attribute, DenseElements, Diagnostic, OpState, TensorType, Type, Value, ValueId,
};
use rustc_hash::FxHashSet;

use super::{Raiser, Result};
use crate::analysis::shape::unsigned;

const BROADCAST_DIMENSIONS: &str = "broadcast_dimensions";
const GLOBAL_IDS: &str = "use_global_device_ids";

/// A vector of replicas, which is one group or none, as the matrix that StableHLO wants.
fn single_group(op: lmhlo::AllReduce<'_>) -> Option<DenseElements> {
    let replicas = op.replica_groups();
    let &[count] = replicas.shape() else { return None };
    replicas.with_type(TensorType::new(&[count.min(1), count], replicas.element().clone()))
}

impl Raiser<'_> {
    /// Says whether the op is of LMHLO.
    pub(super) fn raise_lmhlo_op(&mut self) -> Result<bool> {
        let Some(op) = self.op().cast() else { return Ok(false) };
        let operands = self.op().operands().ids().to_vec();
        match op {
            AnyOp::Constant(op) => {
                let (value, shape) = (op.value(), self.view(operands[0])?.layout.sizes);
                let filled = value.with_type(TensorType::new(&shape, value.element().clone()));
                let filled = filled.filter(|_| value.shape().is_empty());
                let tensor = self.constant(Ok(filled.unwrap_or_else(|| value.clone())))?;
                self.write(operands[0], tensor)
            }
            AnyOp::Bitcast(_) => self.raise_bitcast(operands[0], operands[1]),
            AnyOp::RngGetAndUpdateState(op) => self.raise_counter(operands[0], op.delta()),
            AnyOp::Fusion(op) => self.raise_fusion(operands.split_at(op.inputs().len())),
            AnyOp::While(_) => self.raise_while(operands.split_at(operands.len() / 2)),
            AnyOp::Case(op) => {
                self.raise_case(operands[0], &operands[operands.len() - op.out().len()..])
            }
            AnyOp::Infeed(op) => self.raise_infeed(operands[0], op.config().to_owned()),
            AnyOp::Outfeed(op) => self.raise_outfeed(operands[0], op.config().to_owned()),
            _ => self.raise_derived(&operands),
        }
        .map(|()| true)
    }

    /// Puts the op's name before the complaint of an op that was to stand for it.
    pub(super) fn blame(&self, error: Diagnostic) -> Diagnostic {
        let blamed = self.op().error(format_args!("cannot run: {}", error.message()));
        error.notes().fold(blamed, Diagnostic::with_note)
    }

    pub(super) fn insert(&mut self, state: OpState) -> Result<Vec<ValueId>> {
        let op = self.builder().insert(state).map_err(|error| self.blame(error))?;
        let own = self.module.op(op).results().ids().to_vec();
        Ok(self.folded(op)?.map_or(own, |constant| vec![constant]))
    }

    fn raise_infeed(&mut self, output: ValueId, config: String) -> Result<()> {
        let (ty, token) = (self.view(output)?.ty(), self.builder().value(CreateToken::build())?);
        let infeed = Infeed::build(token).infeed_config(&config);
        let results = self.insert(OpState::from(infeed).result_types([ty.into(), Type::Token]))?;
        self.write(output, results[0])
    }

    fn raise_outfeed(&mut self, operand: ValueId, config: String) -> Result<()> {
        let (tensor, token) = (self.read(operand)?, self.builder().value(CreateToken::build())?);
        self.insert(Outfeed::build(&[tensor], token).outfeed_config(&config).into()).map(drop)
    }

    fn raise_derived(&mut self, operands: &[ValueId]) -> Result<()> {
        let outputs: Vec<ValueId> =
            self.op().output_operands().into_iter().map(Value::id).collect();
        let views = outputs.iter().map(|&output| self.view(output)).collect::<Result<Vec<_>>>()?;
        let effects = self.op().effects();
        let read: FxHashSet<ValueId> = effects
            .iter()
            .filter_map(
                |effect| if let Effect::Read(buffer) = effect { Some(buffer.id()) } else { None },
            )
            .collect();
        // The outputs only hold their places.
        let contents = |&operand: &ValueId| {
            if read.contains(&operand) { self.read(operand) } else { Ok(operand) }
        };
        let mut inputs = operands.iter().map(contents).collect::<Result<Vec<_>>>()?;
        if let [view] = &views[..] {
            self.broadcast_inputs(&mut inputs, &view.layout.sizes)?;
        }
        let results = if self.op().is::<lmhlo::Sort>() { 1 } else { outputs.len() };
        let parts = self.parts.len();
        let regions = self.in_closed_regions(|this, block| this.raise_body(block, results))?;
        // A part is called through the host, which code that runs for each element cannot do.
        if self.parts.len() > parts {
            return self.refuse("its body has a buffer whose sizes are known only at run time");
        }
        let state = self.original(&inputs)?.regions(regions);
        // These have always been given outputs of another shape or element type than their results.
        if !matches!(self.op().cast(), Some(AnyOp::Reduce(_) | AnyOp::ReplicaId(_) | AnyOp::Abs(_)))
        {
            let results =
                self.insert(state.result_types(views.iter().map(|view| view.ty().into())))?;
            return self.write_all(&outputs, &results);
        }
        for (mut result, view) in self.insert(state)?.into_iter().zip(views) {
            let long =
                |sizes: &[usize]| Vec::from_iter(sizes.iter().copied().filter(|&size| size != 1));
            if self.ty(result).static_shape().map(long) == Some(long(&view.layout.sizes)) {
                result = self.reshaped(result, &view.layout.sizes)?;
            }
            if self.op().is::<lmhlo::Abs>() {
                result = self.emitter().convert(result, &view.element)?;
            }
            self.write_view(&view, result)?;
        }
        Ok(())
    }

    /// Removes an attribute that the op on tensors lacks or spells differently.
    fn take_attribute(&mut self, name: &str) -> Result<Option<Attribute>> {
        let mut attributes = self.op().attributes().clone();
        let taken = attributes.remove(name);
        self.module.set_attributes(self.op, attributes).map(|()| taken)
    }

    /// Repeats the inputs of an op on pairs of elements until they have the shape of its output.
    fn broadcast_inputs(&mut self, inputs: &mut [ValueId], shape: &[usize]) -> Result<()> {
        if inputs.len() != 3 || !self.op().has_trait(hlo_ops::traits::ELEMENTWISE) {
            return Ok(());
        }
        let along = match self.take_attribute(BROADCAST_DIMENSIONS)? {
            Some(Attribute::Dims(along)) => Some(unsigned(&along)),
            _ => None,
        };
        let is_full = |&input: &ValueId| self.ty(input).dims().map(<[_]>::len) == Some(shape.len());
        let moves =
            |along: &Vec<usize>| !along.is_empty() && *along != Vec::from_iter(0..shape.len());
        if inputs[..2].iter().all(is_full) && along.as_ref().is_some_and(moves) {
            return self
                .refuse("with equal ranks, `broadcast_dimensions` must be empty or the identity");
        }
        for input in &mut inputs[..2] {
            let dimensions = match (self.ty(*input).static_shape().unwrap_or_default(), &along) {
                (own, _) if own == shape => continue,
                ([], _) => Vec::new(),
                (own, Some(_)) if own.len() == shape.len() => (0..shape.len()).collect(),
                (_, Some(along)) => along.clone(),
                (_, None) => continue,
            };
            *input = self
                .emitter()
                .broadcast(*input, shape, &dimensions)
                .map_err(|error| self.blame(error))?;
        }
        Ok(())
    }

    /// The op on tensors, without regions or result types.
    fn original(&mut self, inputs: &[ValueId]) -> Result<OpState> {
        if let Some(op) = self.op().cast::<lmhlo::Gather>() {
            let numbers = GatherDimensionNumbers::new()
                .with_offset_dims(op.offset_dims())
                .with_collapsed_slice_dims(op.collapsed_slice_dims())
                .with_operand_batching_dims(op.operand_batching_dims())
                .with_start_indices_batching_dims(op.start_indices_batching_dims())
                .with_start_index_map(op.start_index_map())
                .with_index_vector_dim(op.index_vector_dim());
            return Ok(Gather::build(inputs[0], inputs[1], numbers, op.slice_sizes()).into());
        }
        let is_global = self.take_attribute(GLOBAL_IDS)? == Some(true.into());
        let state = self.op().to_original(inputs);
        let mut state = state.ok_or_else(|| self.op().error("has no form on tensors"))?;
        if let Some(groups) = self.op().cast().and_then(single_group) {
            state = state.attribute("replica_groups", groups);
        }
        Ok(if is_global { state.attribute(GLOBAL_IDS, Attribute::Unit) } else { state })
    }
}
