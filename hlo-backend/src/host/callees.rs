//! The code that a host op refers to. The engine keeps it, and the op holds only its number.

use hlo_ops::Diagnostic;
use hlo_ops::ir::{Module, Region, TensorType};

use super::{Extensions, Process, UserKernel};
use crate::tensor::{Tensor, TensorView, TensorViewMut};

/// The number of a function of the module, or of a collective's combiner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SubroutineId(pub usize);

/// The number of a kernel that the user has made for one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct UserKernelId(pub usize);

/// How an engine hands out numbers while an op is described.
pub(crate) trait CalleeTable {
    /// The module as it was given, with all its functions.
    fn source(&self) -> &Module;

    /// The kernels that the user has registered.
    fn extensions(&self) -> &Extensions;

    /// Adds the function called `name`.
    fn add_function(&mut self, name: &str) -> Result<SubroutineId, Diagnostic>;

    /// Adds code that applies `region` to each pair of elements of two tensors of type `ty`.
    fn add_combiner(
        &mut self,
        region: Region<'_>,
        ty: &TensorType,
    ) -> Result<SubroutineId, Diagnostic>;

    fn add_kernel(&mut self, kernel: UserKernel) -> UserKernelId;
}

/// How an engine runs what it has given numbers to. Tuples are flattened and tokens left out.
pub(crate) trait Callees: Sync {
    /// Calls a function. Its results are a message to the process that started this one.
    fn call(
        &self,
        function: SubroutineId,
        process: Process<'_>,
        arguments: &[TensorView<'_>],
    ) -> Result<Vec<Tensor>, Diagnostic>;

    /// Overwrites `total`, which has the type of each of `pair`.
    fn combine(
        &self,
        combiner: SubroutineId,
        process: Process<'_>,
        pair: &[TensorView<'_>; 2],
        total: &mut TensorViewMut<'_>,
    ) -> Result<(), Diagnostic>;

    fn kernel(&self, kernel: UserKernelId) -> &UserKernel;
}
