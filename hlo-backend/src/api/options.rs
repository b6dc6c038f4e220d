use std::fmt;
use std::str::FromStr;

use hlo_cpu::Subnormals;
use hlo_ops::dialect::OpDef;
use hlo_ops::dialects::stablehlo::CustomCall;
use hlo_ops::ir::{Diagnostic, Op};

use crate::host::{Extensions, KernelKey};
use crate::{KernelContext, KernelError, SimdLevel, Tensor, TensorView, TensorViewMut, Weights};

/// More threads or replicas than this are surely a mistake, and the system may refuse them.
const MAX_THREADS: usize = 4096;
const CACHED_SHAPES: usize = 32;

/// What runs a program.
///
/// ```
/// use hlo_backend::Engine;
///
/// assert_eq!("reference".parse(), Ok(Engine::Reference));
/// assert_eq!(Engine::default().to_string(), "compiled");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Fused, vectorised and threaded kernels.
    #[default]
    Compiled,
    /// A slow evaluator that follows the specification index by index.
    Reference,
}

impl Engine {
    /// Every engine.
    pub const ALL: &[Self] = &[Self::Compiled, Self::Reference];

    fn name(self) -> &'static str {
        match self {
            Self::Compiled => "compiled",
            Self::Reference => "reference",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Engine {
    type Err = ParseEngineError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let engine = Self::ALL.iter().copied().find(|engine| engine.name() == name);
        engine.ok_or_else(|| ParseEngineError { name: name.to_owned() })
    }
}

/// A name that is not that of an [`Engine`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseEngineError {
    name: String,
}

impl fmt::Display for ParseEngineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is not an engine; use `compiled` or `reference`", self.name)
    }
}

impl std::error::Error for ParseEngineError {}

/// How to compile a module.
///
/// The setters cannot fail: a bad value is an error of [`compile`](crate::Executable::compile).
///
/// ```
/// use hlo_backend::{Engine, Executable, Options};
///
/// # let text = "func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
/// #     %y = stablehlo.multiply %x, %x : tensor<3xf32>
/// #     return %y : tensor<3xf32>
/// # }";
/// # let module = hlo_ops::text::parse("square.mlir", text)?;
/// let options = Options::new().entry("main").engine(Engine::Reference).replicas(2);
/// let square = Executable::compile(&module, &options)?;
/// assert_eq!(square.parameters()[0].shape(), Some(&[2, 3][..]));
/// assert!(Executable::compile(&module, &Options::new().threads(0)).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(super) entry: Option<String>,
    pub(super) engine: Engine,
    pub(super) extensions: Extensions,
    pub(super) weights: Vec<Weights>,
    /// The key of a parameter, and the position of a result.
    pub(super) donations: Vec<(String, usize)>,
    cached_shapes: Option<usize>,
    threads: Option<usize>,
    simd: Option<SimdLevel>,
    replicas: Option<usize>,
}

impl Options {
    /// The compiled engine on every core, for `@main` or the module's only function.
    pub fn new() -> Self {
        Self::default()
    }

    /// The function to run.
    pub fn entry(self, name: impl Into<String>) -> Self {
        Self { entry: Some(name.into()), ..self }
    }

    /// The engine to run it on.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// The most threads that one call uses, counting the caller's. Results do not depend on it.
    /// The work is cut for this many, but no more are started than there are cores.
    ///
    /// Executables with the same number and [level](Self::simd) share one pool of threads.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// The vector instructions to use, in place of those that `HLO_SIMD` names or the best.
    pub fn simd(self, level: SimdLevel) -> Self {
        Self { simd: Some(level), ..self }
    }

    /// Makes all arithmetic on `f32`, `f64` and `bf16` treat subnormal numbers as zeros, as XLA:CPU
    /// does. That is many times faster on some processors, for programs that meet such numbers.
    ///
    /// By default, only large products and convolutions below precision `HIGHEST` flush them. The
    /// reference engine, and what is computed from constants alone, may keep them either way. Your own
    /// kernels treat them as the calling thread does.
    pub fn flush_subnormals(mut self, flush: bool) -> Self {
        self.extensions.subnormals = if flush { Subnormals::Flush } else { Subnormals::Keep };
        self
    }

    /// Runs this many copies of the program side by side, joined by its collective ops. Every
    /// argument and result gains a leading axis of this size.
    pub fn replicas(self, replicas: usize) -> Self {
        Self { replicas: Some(replicas), ..self }
    }

    /// Fixes each parameter that one of `weights` [names](crate::Signature::position), so that calls
    /// do not pass it. All replicas share it.
    ///
    /// What depends only on weights is computed once, and the kernels pack ahead those that they
    /// would pack in every call. Other weights are read where they are. It is an error if no name
    /// matches, or a type does not; of several sets, the last with a name wins.
    ///
    /// ```
    /// use hlo_backend::{Executable, Options, Tensor, TensorView, Weights};
    ///
    /// let text = r#"func.func @main(%scale: tensor<f32> loc("scale"), %x: tensor<f32>) -> tensor<f32> {
    ///     %root = stablehlo.sqrt %scale : tensor<f32>
    ///     %y = stablehlo.multiply %x, %root : tensor<f32>
    ///     return %y : tensor<f32>
    /// }"#;
    /// let weights = Weights::from_iter([("scale", Tensor::from_slice(&[], &[9f32])?)]);
    /// let module = hlo_ops::text::parse("scale.mlir", text)?;
    /// let triple = Executable::compile(&module, &Options::new().bind(&weights))?;
    /// assert_eq!(triple.call(&[TensorView::new(&[], &[2f32])?])?[0].as_slice::<f32>()?, [6.0]);
    /// # Ok::<(), hlo_backend::Error>(())
    /// ```
    pub fn bind(mut self, weights: &Weights) -> Self {
        self.weights.push(weights.clone());
        self
    }

    /// Lets the parameter that `key` [names](crate::Signature::position) share its memory with the
    /// result at position `result`, for [`call_in_place`](crate::Executable::call_in_place).
    /// Arguments that JAX has marked as donated need no such option.
    pub fn donate(mut self, key: impl Into<String>, result: usize) -> Self {
        self.donations.push((key.into(), result));
        self
    }

    /// For how many sets of argument shapes a function with symbolic shapes keeps its code; 32 by
    /// default. The set that was used longest ago goes first.
    pub fn cached_shapes(self, count: usize) -> Self {
        Self { cached_shapes: Some(count), ..self }
    }

    /// How large the program may be, and how much memory a call may hold.
    pub fn limits(mut self, limits: hlo_ops::Limits) -> Self {
        self.extensions.limits = limits;
        self
    }

    /// Runs an op of your own dialect with a kernel written in Rust.
    ///
    /// `plan` reads one such op and returns its kernel. The compiled engine plans each op once; the
    /// reference engine, whenever it runs the op. The kernel gets the operands and fills in the
    /// results, which start as zeros of the op's static result types. Tuples are flattened and
    /// tokens left out. Its error ends the call, and is reported at the op.
    pub fn kernel<P, K>(mut self, op: &OpDef, plan: P) -> Self
    where
        P: Fn(Op<'_>) -> Result<K, Diagnostic> + Send + Sync + 'static,
        K: Fn(&[TensorView<'_>], &mut [Tensor]) -> Result<(), KernelError> + Send + Sync + 'static,
    {
        self.extensions.register(KernelKey::Op(op.name().to_owned()), plan);
        self
    }

    /// Runs each `stablehlo.custom_call` to `target` as [`kernel`](Self::kernel) runs an op.
    ///
    /// ```
    /// use hlo_backend::{Executable, Options, Tensor, TensorView};
    ///
    /// let text = "func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
    ///     %y = stablehlo.custom_call @copy(%x) : (tensor<2xi32>) -> tensor<2xi32>
    ///     return %y : tensor<2xi32>
    /// }";
    /// let options = Options::new().custom_call("copy", |_op| {
    ///     Ok(|operands: &[TensorView<'_>], results: &mut [Tensor]| {
    ///         results[0] = operands[0].to_tensor()?;
    ///         Ok(())
    ///     })
    /// });
    /// let copy = Executable::compile(&hlo_ops::text::parse("copy.mlir", text)?, &options)?;
    /// assert_eq!(copy.call(&[TensorView::new(&[2], &[7, 8])?])?[0].as_slice::<i32>()?, [7, 8]);
    /// # Ok::<(), hlo_backend::Error>(())
    /// ```
    pub fn custom_call<P, K>(mut self, target: impl Into<String>, plan: P) -> Self
    where
        P: Fn(Op<'_>) -> Result<K, Diagnostic> + Send + Sync + 'static,
        K: Fn(&[TensorView<'_>], &mut [Tensor]) -> Result<(), KernelError> + Send + Sync + 'static,
    {
        self.extensions.register(KernelKey::CustomCall(target.into()), plan);
        self
    }

    /// Offers `plan` each custom call that is neither [registered](Self::custom_call) nor one that the
    /// backend can run itself. If it gives `None`, the call is refused as it would have been.
    ///
    /// The kernel is as that of [`kernel`](Self::kernel), but it also gets a [`KernelContext`], and it
    /// writes its results where they lie. They hold anything at first.
    ///
    /// ```
    /// use hlo_backend::{Executable, KernelContext, Options, TensorView, TensorViewMut};
    ///
    /// let text = "func.func @main() -> tensor<2xui8> {
    ///     %y = stablehlo.custom_call @fill() : () -> tensor<2xui8>
    ///     return %y : tensor<2xui8>
    /// }";
    /// let options = Options::new().custom_call_fallback(|op| {
    ///     let fill = |context: KernelContext<'_>, _: &[TensorView<'_>], results: &mut [TensorViewMut<'_>]| {
    ///         results[0].as_bytes_mut().fill(*context.data().ok_or("no byte is given")?);
    ///         Ok(())
    ///     };
    ///     Ok((op.call_target_name() == "fill").then_some(fill))
    /// });
    /// let fill = Executable::compile(&hlo_ops::text::parse("fill.mlir", text)?, &options)?;
    /// assert_eq!(fill.caller().with_data(&7u8).call(&[])?[0].as_slice::<u8>()?, [7, 7]);
    /// assert_eq!(fill.call(&[]).unwrap_err().kernel_error().unwrap().to_string(), "no byte is given");
    /// # Ok::<(), hlo_backend::Error>(())
    /// ```
    pub fn custom_call_fallback<P, K>(mut self, plan: P) -> Self
    where
        P: Fn(CustomCall<'_>) -> Result<Option<K>, Diagnostic> + Send + Sync + 'static,
        K: Fn(
            KernelContext<'_>,
            &[TensorView<'_>],
            &mut [TensorViewMut<'_>],
        ) -> Result<(), KernelError>,
        K: Send + Sync + 'static,
    {
        self.extensions.set_fallback(plan);
        self
    }

    /// Finds the faults that would otherwise show only when code is compiled.
    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        self.simd_level().and(self.thread_count()).map(drop)
    }

    /// The options for code that a running program compiles for itself.
    pub(super) fn for_part(&self) -> Self {
        let (weights, donations) = Default::default();
        Self { entry: None, weights, donations, replicas: None, ..self.clone() }
    }

    pub(super) fn cache_capacity(&self) -> usize {
        self.cached_shapes.unwrap_or(CACHED_SHAPES)
    }

    pub(super) fn thread_count(&self) -> Result<usize, Diagnostic> {
        self.threads.map_or_else(|| Ok(hlo_cpu::cores()), |threads| check_count(threads, "threads"))
    }

    pub(super) fn replica_count(&self) -> Result<Option<usize>, Diagnostic> {
        self.replicas.map(|replicas| check_count(replicas, "replicas")).transpose()
    }

    /// The level that was asked for by name, if any.
    pub(super) fn simd_level(&self) -> Result<Option<SimdLevel>, Diagnostic> {
        let named = std::env::var("HLO_SIMD").ok().filter(|name| !name.is_empty());
        let (None, Some(name)) = (self.simd, named) else {
            return Ok(self.simd);
        };
        name.parse()
            .map(Some)
            .map_err(|error| Diagnostic::unlocated(format!("in HLO_SIMD: {error}")))
    }
}

fn check_count(count: usize, what: &str) -> Result<usize, Diagnostic> {
    if (1..=MAX_THREADS).contains(&count) {
        return Ok(count);
    }
    let message = format!("the number of {what} must be from 1 to {MAX_THREADS}, not {count}");
    Err(Diagnostic::unlocated(message))
}
