use std::any::Any;

use hlo_ops::ir::Diagnostic;
use smallvec::SmallVec;

use super::Executable;
use crate::error::Error;
use crate::host::{CallState, Cancellation, Cluster, Feeds, Process};
use crate::runtime::{Arguments, Profile};
use crate::tensor::{AsViewMut, Tensor, TensorView, TensorViewMut};

/// The views of so many results need no allocation.
type Views<'r> = SmallVec<[TensorViewMut<'r>; 16]>;

/// An [`Executable`] together with what its calls get besides their arguments.
///
/// ```
/// use hlo_backend::{Cancellation, Executable, Feeds, Options, TensorView};
///
/// # let text = "func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
/// #     %y = stablehlo.multiply %x, %x : tensor<3xf32>
/// #     return %y : tensor<3xf32>
/// # }";
/// # let module = hlo_ops::text::parse("square.mlir", text)?;
/// let square = Executable::compile(&module, &Options::new())?;
/// let (feeds, stop) = (Feeds::new(), Cancellation::new());
/// let caller = square.with_feeds(&feeds).with_cancellation(&stop);
/// let arguments = [TensorView::new(&[3], &[1f32, 2.0, 3.0])?];
/// assert_eq!(caller.call(&arguments)?, square.call(&arguments)?);
/// stop.cancel();
/// assert!(caller.call(&arguments).unwrap_err().is_cancelled());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Caller<'a> {
    executable: &'a Executable,
    feeds: Option<&'a Feeds>,
    cancellation: Option<&'a Cancellation>,
    cluster: Option<&'a dyn Cluster>,
    data: Option<&'a (dyn Any + Send + Sync)>,
}

impl<'a> Caller<'a> {
    pub(super) fn new(executable: &'a Executable) -> Self {
        Self { executable, feeds: None, cancellation: None, cluster: None, data: None }
    }

    /// See [`Executable::with_feeds`].
    pub fn with_feeds(self, feeds: &'a Feeds) -> Self {
        Self { feeds: Some(feeds), ..self }
    }

    /// See [`Executable::with_cancellation`].
    pub fn with_cancellation(self, cancellation: &'a Cancellation) -> Self {
        Self { cancellation: Some(cancellation), ..self }
    }

    /// Lends `data` to the kernels that [ask for it](crate::KernelContext::data), in every replica
    /// and partition.
    pub fn with_data(self, data: &'a (dyn Any + Send + Sync)) -> Self {
        Self { data: Some(data), ..self }
    }

    /// See [`Executable::with_world`].
    #[cfg(feature = "mpi")]
    pub fn with_world(self, world: &'a crate::World) -> Self {
        Self { cluster: Some(world), ..self }
    }

    /// See [`Executable::call`].
    pub fn call(&self, arguments: &[TensorView<'_>]) -> Result<Vec<Tensor>, Error> {
        let instance = self.executable.instance(Arguments::All(arguments), &[])?;
        self.run(|host| instance.call(host, arguments))
    }

    /// See [`Executable::call_into`].
    pub fn call_into(
        &self,
        arguments: &[TensorView<'_>],
        results: &mut [impl AsViewMut],
    ) -> Result<(), Error> {
        self.write(Arguments::All(arguments), &mut views(results))
    }

    /// See [`Executable::call_in_place`].
    pub fn call_in_place(
        &self,
        arguments: &[TensorView<'_>],
        results: &mut [impl AsViewMut],
    ) -> Result<(), Error> {
        self.write(Arguments::Undonated(arguments), &mut views(results))
    }

    /// See [`Executable::profile`].
    pub fn profile(&self, arguments: &[TensorView<'_>]) -> Result<Profile, Error> {
        let instance = self.executable.instance(Arguments::All(arguments), &[])?;
        self.run(|host| instance.profile(host, arguments))
    }

    /// Calls as [`call_into`](Self::call_into) does, but on one thread, and estimates the time that it
    /// would take if each of the executable's threads had a core. Gives `None`, and does not call, if
    /// there are several processes or bounded results, or with the reference engine.
    #[doc(hidden)]
    pub fn modelled_time(
        &self,
        arguments: &[TensorView<'_>],
        results: &mut [impl AsViewMut],
    ) -> Result<Option<std::time::Duration>, Error> {
        let (arguments, results) = (Arguments::All(arguments), &mut views(results));
        let instance = self.executable.instance(arguments, results)?;
        self.run(|host| instance.modelled_time(host, arguments, results))
    }

    fn write(
        &self,
        arguments: Arguments<'_>,
        results: &mut [TensorViewMut<'_>],
    ) -> Result<(), Error> {
        self.executable.signature().check_results(results)?;
        let instance = self.executable.instance(arguments, results)?;
        if self.executable.is_symbolic() {
            instance.signature.check_results(results)?;
        }
        self.run(|host| instance.call_into(host, arguments, results))
    }

    fn run<T>(&self, call: impl FnOnce(Process<'_>) -> Result<T, Diagnostic>) -> Result<T, Error> {
        let (no_feeds, state) = (Feeds::new(), CallState::new(self.data));
        let host = Process::alone(self.feeds.unwrap_or(&no_feeds)).stopped_by(self.cancellation);
        call(host.within(self.cluster).in_call(&state)).map_err(|error| {
            let is_cancelled = self.cancellation.is_some_and(Cancellation::is_cancelled);
            Error::from(error).cancelled(is_cancelled).caused_by(state.into_failure())
        })
    }
}

fn views(results: &mut [impl AsViewMut]) -> Views<'_> {
    results.iter_mut().map(AsViewMut::as_view_mut).collect()
}
