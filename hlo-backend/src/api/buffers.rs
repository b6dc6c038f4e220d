//! Running functions on buffers, and the parts of them that wait for sizes.

use std::borrow::Cow;
use std::sync::Arc;

use hlo_ops::ir::{Diagnostic, Module};

use super::instance::Instance;
use super::lru::LruCache;
use super::signature::entry;
use super::{Options, Signature, limits};
use crate::host::KernelKey;
use crate::import::raise::{self, Part};
use crate::import::{bounded, specialize};
use crate::runtime::Arguments;
use crate::tensor::TensorView;

/// Specialises the function `name` on `shapes`, and leaves only ops on tensors. Calls on buffers
/// must have been inlined. Returns `options` with the kernels that the ops need.
pub(super) fn specialize(
    module: &mut Module,
    name: &str,
    shapes: &[&[usize]],
    options: &Options,
    nesting: usize,
) -> Result<Options, Diagnostic> {
    let mut extended = options.clone();
    if raise::is_needed(module) {
        specialize::set_shapes(module, name, shapes)?;
        for part in raise::run(module)? {
            // Each part that waits inside another takes stack.
            let limit = options.extensions.limits.nesting;
            if nesting >= limit {
                return Err(part.refuse(format_args!(
                    "more than {limit} buffers at once have sizes known only at run time (the \
                     limit `nesting`)"
                )));
            }
            let (key, options) = (KernelKey::CustomCall(part.name.clone()), options.for_part());
            let cache = LruCache::new(options.cache_capacity());
            let waiting = Waiting { part, options, nesting: nesting + 1, cache };
            extended.extensions.register_in_place(key, move |process, operands, results| {
                waiting.get(operands)?.call_into(process, Arguments::All(operands), results)
            });
        }
    }
    bounded::keep_bounds(module)?;
    specialize::run(module, name, shapes)?;
    limits::check_sizes(module, &options.extensions.limits).map(|()| extended)
}

/// A part, compiled for each set of sizes that it meets.
struct Waiting {
    part: Part,
    options: Options,
    nesting: usize,
    cache: LruCache<Vec<u8>>,
}

impl Waiting {
    fn get(&self, operands: &[TensorView<'_>]) -> Result<Arc<Instance>, Diagnostic> {
        self.cache.get_or_compile(self.part.key(operands), || self.compile(operands))
    }

    fn compile(&self, operands: &[TensorView<'_>]) -> Result<Instance, Diagnostic> {
        let mut module = self.part.with_sizes(operands)?;
        let shapes: Vec<&[usize]> = operands.iter().map(TensorView::shape).collect();
        let options = specialize(&mut module, Part::ENTRY, &shapes, &self.options, self.nesting)?;
        let function = Signature::new(entry(&module, Some(Part::ENTRY))?)?;
        Instance::compile(Cow::Owned(module), &function, &options)
    }
}
