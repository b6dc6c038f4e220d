//! Calling a handler of XLA's typed FFI.

use std::sync::{Arc, OnceLock};

use hlo_backend::{KernelContext, TensorView, TensorViewMut};
use hlo_ops::dialects::stablehlo::CustomCall;
use hlo_ops::ir::Dictionary;

use super::abi::{
    BUFFER, Buffer, BufferList, CallFrame, Handler, Metadata, MetadataExtension, Stage, Version,
};
use super::attributes::Attributes;
use super::buffers::{Buffers, Few, Packing};
use super::context::{Execution, Invocation, Running, State};
use super::services::{self, Future};
use super::{Kernel, exceptions};
use crate::device::Address;
use crate::error::{Error, Result};

/// The stages of one handler that a CPU runs.
#[derive(Clone, Copy)]
pub(crate) struct Bundle {
    instantiate: Option<Handler>,
    execute: Handler,
}

impl Bundle {
    /// # Safety
    /// Each function keeps to `c_api.h`, may run on any thread, and stays loaded.
    pub unsafe fn new(instantiate: Option<Handler>, execute: Option<Handler>) -> Result<Self> {
        let execute = execute.ok_or_else(|| Error::invalid("a handler needs an execute stage"))?;
        let mut metadata = Metadata {
            struct_size: size_of::<Metadata>(),
            version: Version::new([0, 0]),
            traits: 0,
            state_type: 0,
        };
        let extension = MetadataExtension::new(&raw mut metadata);
        let mut frame = CallFrame::new(services::api(), Stage::EXECUTE);
        frame.header.extensions = Address::of(&extension);
        // SAFETY: the frame has all that a question about metadata needs.
        unsafe { invoke(execute, frame) }?;
        // A later minor version only adds to the structs, and its handlers look at their sizes.
        let [major, minor] = metadata.version.numbers;
        if major != Version::NEWEST[0] || [major, minor] < Version::OLDEST {
            return Err(Error::invalid(format_args!(
                "the handler is for version {major}.{minor} of the FFI, which hlo does not support"
            )));
        }
        Ok(Self { instantiate, execute })
    }

    pub(super) fn addresses(self) -> [usize; 2] {
        [self.execute as usize, self.instantiate.map_or(0, |handler| handler as usize)]
    }
}

/// Returns when the handler has finished, which may be after it has returned.
///
/// # Safety
/// `handler` is that of a [`Bundle`], and all that `frame` points to is alive.
unsafe fn invoke(handler: Handler, mut frame: CallFrame) -> Result<()> {
    // SAFETY: promised by the caller.
    if let Some(error) = exceptions::catch(|| unsafe { handler(&raw mut frame) })? {
        return Err(error.into());
    }
    if frame.future == Address::default() {
        return Ok(());
    }
    // SAFETY: the handler has it from `services`, and this is the waiter's share.
    unsafe { Arc::from_raw(frame.future.as_ptr::<Future>()) }.wait().clone()
}

/// One op that calls a handler.
pub(crate) struct TypedCall {
    /// Comes first, so that it ends before the attributes, into which it may point.
    state: OnceLock<State>,
    execute: Handler,
    attributes: Attributes,
    buffers: Buffers,
    descriptions: Vec<Buffer>,
    /// Long enough for the operands and for the results.
    kinds: Vec<i32>,
    threads: usize,
}

impl TypedCall {
    /// Runs the instantiate stage, if there is one.
    pub fn new(
        op: CustomCall<'_>,
        bundle: Bundle,
        config: &Dictionary,
        packing: Packing,
        threads: usize,
    ) -> Result<Self> {
        let (attributes, buffers) = (Attributes::new(config)?, Buffers::of(op, packing)?);
        let (descriptions, state) = (buffers.descriptions(), OnceLock::new());
        if let Some(instantiate) = bundle.instantiate {
            let invocation = Invocation { state: &state, threads, running: None };
            let mut frame = CallFrame::new(services::api(), Stage::INSTANTIATE);
            (frame.context, frame.attributes) = (Address::of(&invocation), attributes.list);
            // SAFETY: the frame points to these locals.
            unsafe { invoke(instantiate, frame) }?;
        }
        let kinds = vec![BUFFER; descriptions.len()];
        Ok(Self {
            state,
            execute: bundle.execute,
            attributes,
            buffers,
            descriptions,
            kinds,
            threads,
        })
    }

    pub fn run_in(
        &self,
        execution: &Execution,
        context: KernelContext<'_>,
        operands: &[TensorView<'_>],
        results: &mut [TensorViewMut<'_>],
    ) -> Result<()> {
        let running =
            Running { execution, replica: context.replica(), partition: context.partition() };
        let invocation =
            Invocation { state: &self.state, threads: self.threads, running: Some(running) };
        self.buffers.lend(operands, results, |addresses| {
            let buffers = self.descriptions.iter().zip(addresses);
            let buffers: Few<_> = buffers.map(|(&blank, &data)| Buffer { data, ..blank }).collect();
            let pointers: Few<_> = buffers.iter().map(|buffer| Address::of(buffer)).collect();
            let (operands, results) = pointers.split_at(self.buffers.operand_count());
            let mut frame = CallFrame::new(services::api(), Stage::EXECUTE);
            (frame.context, frame.attributes) = (Address::of(&invocation), self.attributes.list);
            frame.operands = BufferList::new(&self.kinds, operands);
            frame.results = BufferList::new(&self.kinds, results);
            // SAFETY: the frame points to these locals, into `self`, and to the memory that is lent.
            unsafe { invoke(self.execute, frame) }
        })
    }
}

impl Kernel for TypedCall {
    fn run(
        &self,
        context: KernelContext<'_>,
        operands: &[TensorView<'_>],
        results: &mut [TensorViewMut<'_>],
    ) -> Result<()> {
        match context.data() {
            Some(execution) => self.run_in(execution, context, operands, results),
            None => self.run_in(&Execution::default(), context, operands, results),
        }
    }
}
