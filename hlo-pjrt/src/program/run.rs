//! One call: gathers the arguments, runs once on whole arrays, and deals out the results.

use std::sync::Arc;

use hlo_backend::{Caller, Cancellation};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Port, Program};
use crate::array::{Array, ArrayMut};
use crate::buffer::{Buffer, BufferSpec};
use crate::device::Device;
use crate::error::{Code, Error, Result};
use crate::ffi::{self, ExecuteContext, Execution};
use crate::interrupt;

/// The arrays of a small call need no allocation.
type Few<T> = SmallVec<[T; 4]>;

pub(crate) struct Call<'a> {
    pub devices: &'a [Arc<Device>],
    /// Every argument of the first device, then those of the second, and so on.
    pub arguments: &'a [&'a Buffer],
    /// The positions of the arguments that must not be donated.
    pub kept: &'a [i64],
    pub context: Option<&'a ExecuteContext>,
}

impl Program {
    /// Gives each result to `deliver`, with the position of its device and its own, unless the call
    /// fails. One that is interrupted gives results that hold its error, and returns that error.
    /// Python then raises `KeyboardInterrupt`, where it would otherwise raise ours first.
    pub fn run(
        &self,
        call: &Call<'_>,
        mut deliver: impl FnMut(usize, usize, Buffer),
    ) -> Result<Option<Error>> {
        let arguments = self.take_arguments(call)?;
        let execution = Execution::new(call.context, call.devices);
        let run = |cancellation: Option<&Cancellation>| {
            let caller = self.executable.caller().with_data(&execution);
            self.run_whole(
                cancellation.map_or(caller, |it| caller.with_cancellation(it)),
                arguments,
            )
        };
        let results = match if self.may_take_long { interrupt::watch(run) } else { run(None) } {
            Ok(wholes) => Ok(self.split(wholes)?),
            Err(error) if error.code == Code::CANCELLED => Err(error),
            Err(error) => return Err(error),
        };
        let (mut shards, interruption) = match results {
            Ok(shards) => (shards.into_iter(), None),
            Err(error) => (Few::new().into_iter(), Some(error)),
        };
        for (position, port) in self.ports.results.iter().enumerate() {
            for (index, device) in call.devices.iter().enumerate() {
                let content = shards.next().ok_or_else(|| interruption.clone().expect("else ran"));
                let spec = match &content {
                    Ok(array) if !port.is_token() => {
                        BufferSpec { shape: array.shape().into(), ..port.spec.clone() }
                    }
                    _ => port.spec.clone(),
                };
                deliver(index, position, Buffer::new(spec, device.clone(), content));
            }
        }
        Ok(interruption)
    }

    /// The whole arguments but for tokens. Donated buffers are deleted once all are known to fit.
    fn take_arguments(&self, call: &Call<'_>) -> Result<Few<Array>> {
        let (ports, devices) = (&self.ports.parameters, call.devices.len());
        if call.arguments.len() != ports.len() * devices {
            let (given, wanted) = (call.arguments.len() / devices, ports.len());
            return Err(Error::invalid(format_args!(
                "{} is given {given} buffers, but takes {wanted}",
                self.name
            )));
        }
        let buffers = |position: usize| call.arguments.iter().skip(position).step_by(ports.len());
        let mut wholes = Few::with_capacity(ports.len());
        for (position, port) in ports.iter().enumerate() {
            let shards = buffers(position).map(|buffer| buffer.array());
            let mut shards = shards.collect::<Result<Few<_>>>()?;
            match &self.distribution {
                _ if port.is_token() => {}
                None => wholes.extend(shards.pop()),
                Some(distribution) => {
                    let shards: Few<_> = shards.iter().collect();
                    wholes.push(distribution.parameters[position].assemble(&shards)?);
                }
            }
        }
        let is_donated = |&(position, port): &(usize, &Port)| {
            port.is_donated && !call.kept.contains(&(position as i64))
        };
        let mut donated = ports.iter().enumerate().filter(is_donated).peekable();
        if donated.peek().is_some() {
            let mut uses = FxHashMap::<*const Buffer, usize>::default();
            call.arguments.iter().for_each(|&buffer| *uses.entry(buffer).or_default() += 1);
            let is_repeated = |at| buffers(at).any(|&buffer| uses[&std::ptr::from_ref(buffer)] > 1);
            // It would work, but a program that does this fails on XLA.
            if let Some((position, _)) = donated.clone().find(|it| is_repeated(it.0)) {
                return Err(Error::invalid(format_args!(
                    "argument {position} of {} is donated, but its buffer is passed twice",
                    self.name
                )));
            }
            let shapes: Few<_> = wholes.iter().map(Array::shape).collect();
            self.executable.specialize(&shapes).map_err(Error::invalid)?;
        }
        donated.flat_map(|(position, _)| buffers(position)).for_each(|buffer| buffer.donate());
        Ok(wholes)
    }

    fn run_whole(&self, caller: Caller<'_>, arguments: Few<Array>) -> Result<Few<Array>> {
        let (parameters, ports) = (self.executable.parameters(), self.executable.results());
        if ports.iter().any(|port| port.shape().is_none()) {
            let views = arguments.iter().map(Array::view).collect::<Result<Few<_>>>()?;
            return Ok(caller
                .call(&views)
                .map_err(failure)?
                .into_iter()
                .map(Array::from)
                .collect());
        }
        let (mut undonated, mut donated) = (Few::new(), Few::new());
        donated.resize_with(ports.len(), || None);
        for (argument, parameter) in arguments.into_iter().zip(parameters) {
            match parameter.donated_to() {
                Some(result) => donated[result] = Some(argument),
                None => undonated.push(argument),
            }
        }
        let results = donated.into_iter().zip(ports).map(|(donor, port)| match donor {
            Some(donor) => donor.into_mut(),
            None => ArrayMut::new(port.element().clone(), port.shape().unwrap_or_default()),
        });
        let mut results = results.collect::<Result<Few<_>>>()?;
        {
            let views = undonated.iter().map(Array::view).collect::<Result<Few<_>>>()?;
            let outputs = results.iter_mut().map(ArrayMut::view_mut).collect::<Result<Few<_>>>();
            caller.call_in_place(&views, &mut outputs?).map_err(failure)?;
        }
        Ok(results.into_iter().map(ArrayMut::finish).collect())
    }

    /// Every shard of the first result, then those of the second, and so on, with tokens.
    fn split(&self, wholes: Few<Array>) -> Result<Few<Array>> {
        let (mut wholes, mut shards) = (wholes.into_iter(), Few::new());
        for (position, port) in self.ports.results.iter().enumerate() {
            if port.is_token() {
                shards
                    .extend(std::iter::repeat_n(Array::token()?, self.replicas * self.partitions));
                continue;
            }
            let whole = wholes.next().expect("the backend gives every result but tokens");
            match &self.distribution {
                None => shards.push(whole),
                Some(distribution) => shards.extend(distribution.results[position].split(whole)?),
            }
        }
        Ok(shards)
    }
}

fn failure(error: hlo_backend::Error) -> Error {
    if error.is_cancelled() {
        return Error::new(Code::CANCELLED, error);
    }
    ffi::failure(&error).unwrap_or_else(|| Error::of_backend(Code::INTERNAL, &error))
}
