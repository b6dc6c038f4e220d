use std::sync::Arc;

use hlo_cpu::Subnormals;
use hlo_ops::ir::{Diagnostic, Module};

use super::instance::Instance;
use super::specialize::Specializations;
use super::{Caller, Options, Port, Signature, binding};
use crate::error::Error;
use crate::host::{Cancellation, Feeds};
use crate::import::{bounded, raise, specialize};
use crate::runtime::{Arguments, Callable, Profile};
use crate::tensor::{AsViewMut, Tensor, TensorView, TensorViewMut};

/// A function that is ready to run. Any number of threads may call it at once, and a clone shares
/// its code.
///
/// ```
/// use hlo_backend::{Executable, Options, TensorView};
///
/// let text = "func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
///     %y = stablehlo.multiply %x, %x : tensor<3xf32>
///     return %y : tensor<3xf32>
/// }";
/// let module = hlo_ops::text::parse("square.mlir", text)?;
/// let square = Executable::compile(&module, &Options::new())?;
/// let mut results = square.call(&[TensorView::new(&[3], &[1f32, 2.0, 3.0])?])?;
/// assert_eq!(results[0].as_slice::<f32>()?, [1.0, 4.0, 9.0]);
///
/// square.call_into(&[TensorView::new(&[3], &[4f32, 5.0, 6.0])?], &mut results)?;
/// assert_eq!(results[0].as_slice::<f32>()?, [16.0, 25.0, 36.0]);
/// # Ok::<(), hlo_backend::Error>(())
/// ```
#[derive(Clone)]
pub struct Executable(Code);

#[derive(Clone)]
enum Code {
    Static(Arc<Instance>),
    Symbolic(Arc<(Signature, Specializations)>),
}

impl Executable {
    /// Verifies `module` and compiles one of its functions.
    ///
    /// Nothing is put off until the first call, unless the parameters have symbolic shapes. Then
    /// each call with new shapes [specialises](Self::specialize) the function.
    ///
    /// # Errors
    /// If the module is invalid or beyond its [limits](Options::limits), the options do not fit it, or
    /// the engine cannot run one of its ops.
    pub fn compile(module: &Module, options: &Options) -> Result<Self, Error> {
        // Constants are folded and converted here, whatever mode the caller's thread is in.
        Subnormals::Keep.during(|| Self::new(module, options))
    }

    fn new(module: &Module, options: &Options) -> Result<Self, Error> {
        let (function, module) = Signature::with_tensor_form(module, options)?;
        if !specialize::is_needed(&module)
            && !raise::is_needed(&module)
            && !bounded::has_bounds(&module)
        {
            return Ok(Self(Code::Static(Arc::new(Instance::compile(
                module, &function, options,
            )?))));
        }
        let (signature, parameters) = binding::apply(&function, options)?;
        options.check()?;
        let cache =
            Specializations::new(module.into_owned(), function, parameters, options.clone());
        let shapes: Option<Vec<_>> = signature.parameters().iter().map(Port::shape).collect();
        Ok(Self(match shapes {
            Some(shapes) => Code::Static(cache.get(&shapes)?),
            None => Code::Symbolic(Arc::new((signature, cache))),
        }))
    }

    /// The function for arguments of these shapes, whose results have static shapes too unless those
    /// depend on the data. It is compiled now, unless it is [in the cache](Options::cached_shapes).
    ///
    /// # Errors
    /// If the parameters do not admit `shapes`, and as [`compile`](Self::compile).
    ///
    /// ```
    /// use hlo_backend::{Executable, Options};
    ///
    /// let text = "func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
    ///     %y = stablehlo.multiply %x, %x : tensor<?xf32>
    ///     return %y : tensor<?xf32>
    /// }";
    /// let module = hlo_ops::text::parse("square.mlir", text)?;
    /// let any = Executable::compile(&module, &Options::new())?;
    /// assert_eq!(any.results()[0].shape(), None);
    /// assert_eq!(any.specialize(&[&[5]])?.results()[0].shape(), Some(&[5][..]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn specialize(&self, shapes: &[&[usize]]) -> Result<Self, Error> {
        self.signature().check_shapes(shapes)?;
        Ok(match &self.0 {
            Code::Static(_) => self.clone(),
            Code::Symbolic(code) => Self(Code::Static(code.1.get(shapes)?)),
        })
    }

    /// What a call takes and gives.
    pub fn signature(&self) -> &Signature {
        match &self.0 {
            Code::Static(instance) => &instance.signature,
            Code::Symbolic(code) => &code.0,
        }
    }

    /// What a call takes.
    pub fn parameters(&self) -> &[Port] {
        self.signature().parameters()
    }

    /// What a call gives.
    pub fn results(&self) -> &[Port] {
        self.signature().results()
    }

    /// Runs the function. The arguments are read where they are, and never written.
    ///
    /// # Errors
    /// If the arguments do not fit the [signature](Self::signature), memory runs out, or an op such as a
    /// check or a custom call fails. With symbolic shapes, also as [`specialize`](Self::specialize).
    pub fn call(&self, arguments: &[TensorView<'_>]) -> Result<Vec<Tensor>, Error> {
        Caller::new(self).call(arguments)
    }

    /// Runs the function and overwrites `results`: the [`Tensor`]s of an earlier call, or
    /// [`TensorViewMut`]s of any memory. A bounded result must be given the shape that it turns out
    /// to have.
    ///
    /// # Errors
    /// As [`call`](Self::call), and if `results` do not fit. They may then hold anything.
    pub fn call_into(
        &self,
        arguments: &[TensorView<'_>],
        results: &mut [impl AsViewMut],
    ) -> Result<(), Error> {
        Caller::new(self).call_into(arguments, results)
    }

    /// Runs the function and updates its donated arguments where they lie.
    ///
    /// Each of those is left out of `arguments`, and is found in the result that it is
    /// [donated to](Port::donated_to).
    ///
    /// # Errors
    /// As [`call_into`](Self::call_into). Donated memory may then hold anything.
    ///
    /// ```
    /// use hlo_backend::{Executable, Options, TensorView, TensorViewMut};
    ///
    /// let text = "func.func @main(%sum: tensor<2xi32>, %x: tensor<2xi32>) -> tensor<2xi32> {
    ///     %next = stablehlo.add %sum, %x : tensor<2xi32>
    ///     return %next : tensor<2xi32>
    /// }";
    /// let module = hlo_ops::text::parse("sum.mlir", text)?;
    /// let add = Executable::compile(&module, &Options::new().donate("arg0", 0))?;
    /// let mut sum = [100, 200];
    /// for x in [[1, 2], [10, 20]] {
    ///     let mut results = [TensorViewMut::new(&[2], &mut sum)?];
    ///     add.call_in_place(&[TensorView::new(&[2], &x)?], &mut results)?;
    /// }
    /// assert_eq!(sum, [111, 222]);
    /// # Ok::<(), hlo_backend::Error>(())
    /// ```
    pub fn call_in_place(
        &self,
        arguments: &[TensorView<'_>],
        results: &mut [impl AsViewMut],
    ) -> Result<(), Error> {
        Caller::new(self).call_in_place(arguments, results)
    }

    /// Runs the function to warm the caches, and once more with a clock on each kernel. The runs
    /// and times of replicas or partitions are added up, and a collective's time includes its waiting.
    ///
    /// # Errors
    /// As [`call`](Self::call), and with the reference engine.
    pub fn profile(&self, arguments: &[TensorView<'_>]) -> Result<Profile, Error> {
        Caller::new(self).profile(arguments)
    }

    /// For calls whose surroundings are chosen one by one.
    pub fn caller(&self) -> Caller<'_> {
        Caller::new(self)
    }

    /// For calls of a function that has `infeed`, `outfeed` or host transfers.
    pub fn with_feeds<'a>(&'a self, feeds: &'a Feeds) -> Caller<'a> {
        Caller::new(self).with_feeds(feeds)
    }

    /// For calls that another thread or a deadline can stop.
    pub fn with_cancellation<'a>(&'a self, cancellation: &'a Cancellation) -> Caller<'a> {
        Caller::new(self).with_cancellation(cancellation)
    }

    /// For calls that run one replica or partition on each rank of an MPI job.
    ///
    /// Every rank makes the same calls in the same order, with the whole arguments, of which a
    /// replica reads only its own part. Each gets the whole results, or an error if any rank fails.
    #[cfg(feature = "mpi")]
    pub fn with_world<'a>(&'a self, world: &'a crate::World) -> Caller<'a> {
        Caller::new(self).with_world(world)
    }

    /// The temporary memory that one call works in; zero for the reference engine, which plans
    /// none. With symbolic shapes, that of the latest call.
    pub fn arena_bytes(&self) -> usize {
        self.of_callable(Callable::workspace_bytes)
    }

    /// The loop programs of the generated kernels, with their machine code if there is any. With
    /// symbolic shapes, those of the latest call. The text is for people, and its form may change.
    pub fn generated_code(&self) -> String {
        self.of_callable(Callable::generated_code)
    }

    /// The bytes that the kernels read and write, if each runs once.
    #[doc(hidden)]
    pub fn kernel_bytes(&self) -> f64 {
        self.of_callable(Callable::kernel_bytes)
    }

    /// The plan as text, for people.
    #[doc(hidden)]
    pub fn plan(&self) -> String {
        self.of_callable(Callable::plan_text)
    }

    fn of_callable<T: Default>(&self, ask: fn(&Callable) -> T) -> T {
        let latest = match &self.0 {
            Code::Static(instance) => Some(instance.clone()),
            Code::Symbolic(code) => code.1.latest(),
        };
        latest.and_then(|instance| instance.callable().map(ask)).unwrap_or_default()
    }

    pub(super) fn is_symbolic(&self) -> bool {
        matches!(self.0, Code::Symbolic(_))
    }

    /// Checks the arguments, of which the donated ones may be in `results`, and finds their code.
    pub(super) fn instance(
        &self,
        arguments: Arguments<'_>,
        results: &[TensorViewMut<'_>],
    ) -> Result<Arc<Instance>, Diagnostic> {
        self.signature().check_arguments(arguments)?;
        match &self.0 {
            Code::Static(instance) => Ok(instance.clone()),
            Code::Symbolic(code) => {
                let all: Vec<_> = code.0.arguments(arguments, results).collect();
                code.1.get(&all.iter().map(TensorView::shape).collect::<Vec<_>>())
            }
        }
    }
}

impl std::fmt::Debug for Executable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Executable({})", self.signature())
    }
}
