//! A function with symbolic shapes, compiled for each set of shapes that it is called with.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hlo_ops::ir::{Diagnostic, Module};

use super::instance::Instance;
use super::signature::entry;
use super::{Options, Port, Signature, buffers};
use crate::runtime::Parameter;

pub(super) struct Specializations {
    module: Module,
    function: Signature,
    parameters: Vec<Parameter>,
    options: Options,
    /// The most recently used comes first.
    recent: Mutex<VecDeque<Arc<Instance>>>,
}

impl Specializations {
    pub fn new(
        module: Module,
        function: Signature,
        parameters: Vec<Parameter>,
        options: Options,
    ) -> Self {
        Self { module, function, parameters, options, recent: Mutex::default() }
    }

    /// The code for arguments of `shapes`, which the signature admits.
    pub fn get(&self, shapes: &[&[usize]]) -> Result<Arc<Instance>, Diagnostic> {
        let has_shapes = |instance: &Arc<Instance>| {
            let own = instance.signature.parameters().iter().map(Port::shape);
            own.eq(shapes.iter().copied().map(Some))
        };
        let take = |recent: &mut VecDeque<_>| recent.remove(recent.iter().position(has_shapes)?);
        let mut recent = self.recent();
        let instance = match take(&mut recent) {
            Some(instance) => instance,
            None => {
                // Calls with other shapes go on meanwhile, and one may bring these shapes too.
                drop(recent);
                let compiled = Arc::new(self.compile(shapes)?);
                recent = self.recent();
                take(&mut recent).unwrap_or(compiled)
            }
        };
        recent.push_front(instance.clone());
        recent.truncate(self.options.cache_capacity());
        Ok(instance)
    }

    /// The code that is kept, the most recently used first.
    pub fn recent(&self) -> MutexGuard<'_, VecDeque<Arc<Instance>>> {
        self.recent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn compile(&self, shapes: &[&[usize]]) -> Result<Instance, Diagnostic> {
        let replica_axes = usize::from(self.options.replica_count()?.is_some());
        let mut given = shapes.iter().map(|shape| &shape[replica_axes.min(shape.len())..]);
        let all = self.parameters.iter().filter_map(|parameter| match parameter.weight() {
            Some(weight) => Some(weight.shape()),
            None => given.next(),
        });
        let (all, name): (Vec<&[usize]>, _) = (all.collect(), self.function.name());
        let mut module = self.module.clone();
        let options = buffers::specialize(&mut module, name, &all, &self.options, 0)?;
        let refined = Signature::new(entry(&module, Some(name))?)?;
        let function = self.function.with_types_of(&refined)?;
        Instance::compile(Cow::Owned(module), &function, &options)
    }
}
