//! A function with symbolic shapes, compiled for each set of shapes that it is called with.

use std::borrow::Cow;
use std::sync::Arc;

use hlo_ops::ir::{Diagnostic, Module};

use super::instance::Instance;
use super::lru::LruCache;
use super::signature::entry;
use super::{Options, Signature, buffers};
use crate::lower::Parameter;

pub(super) struct Specializations {
    module: Module,
    function: Signature,
    parameters: Vec<Parameter>,
    options: Options,
    /// By the rank and then the sizes of each argument.
    cache: LruCache<Vec<usize>>,
}

impl Specializations {
    pub fn new(
        module: Module,
        function: Signature,
        parameters: Vec<Parameter>,
        options: Options,
    ) -> Self {
        let cache = LruCache::new(options.cache_capacity());
        Self { module, function, parameters, options, cache }
    }

    /// The code for arguments of `shapes`, which the signature admits.
    pub fn get(&self, shapes: &[&[usize]]) -> Result<Arc<Instance>, Diagnostic> {
        let key =
            shapes.iter().flat_map(|shape| [shape.len()].into_iter().chain(shape.iter().copied()));
        self.cache.get_or_compile(key.collect(), || self.compile(shapes))
    }

    pub fn latest(&self) -> Option<Arc<Instance>> {
        self.cache.latest()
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
