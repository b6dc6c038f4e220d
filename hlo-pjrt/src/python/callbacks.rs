//! Calling Python from a running program.
//!
//! JAX gives each call a list of callables, and each op has its place in that list as `index`.

use std::mem::MaybeUninit;
use std::slice;
use std::sync::{Mutex, PoisonError};

use hlo_backend::{KernelContext, TensorView, TensorViewMut};
use hlo_ops::dialects::stablehlo::CustomCall;
use hlo_ops::ir::{Attribute, Dictionary, ElementType, IntegerAttr, Type};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyTuple};
use pyo3::{ffi as python, intern};

use super::attach::attach;
use crate::array::narrow;
use crate::device::Address;
use crate::error::{Code, Error, Result};
use crate::ffi::registry::{self, Target};
use crate::ffi::{self, Execution, Kernel, Packing, TypedCall};
use crate::interrupt::INTERRUPTS_THIS_THREAD;

/// The type id that jaxlib has fixed for its [`Callbacks`].
const CALLBACKS_TYPE: i64 = 7_357_244_197_867_843_242;
const ARRAY_TARGETS: [&str; 2] =
    ["xla_ffi_python_cpu_callback", "xla_ffi_partitioned_python_cpu_callback"];
const BUFFER_TARGET: &str = "xla_buffer_python_cpu_callback";

/// An `xla::FfiLoadedHostCallbacks`.
#[repr(C)]
struct Callbacks {
    start: *const *mut python::PyObject,
    len: u32,
}

/// Takes over the targets of Python callbacks.
#[pyfunction]
fn serve_callbacks() -> PyResult<()> {
    let arrays = ARRAY_TARGETS.map(|name| (name, Target::Own(ArrayCallback::plan)));
    let mut all = arrays.into_iter().chain([(BUFFER_TARGET, Target::Own(BufferCallback::plan))]);
    all.try_for_each(|(name, target)| registry::add_target(name, target))
        .map_err(|error| PyValueError::new_err(error.message))
}

pub(super) fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(serve_callbacks, module)?)
}

fn index(op: CustomCall<'_>) -> Result<usize> {
    let index = ffi::config(op).and_then(|config| config.get("index")?.as_i64()?.try_into().ok());
    index.ok_or_else(|| Error::invalid("it lacks the attribute `index`"))
}

/// Gives `call` the callable at `index`, with this thread attached to the interpreter.
fn with_callable(
    context: KernelContext<'_>,
    index: usize,
    call: impl FnOnce(&Execution, &Bound<'_, PyAny>) -> PyResult<Result<()>>,
) -> Result<()> {
    let found = context.data::<Execution>().and_then(|execution| {
        // SAFETY: user data of this type is such a list, which jaxlib keeps during the call.
        unsafe {
            let list = &*execution.user_data(CALLBACKS_TYPE).ok()?.as_ptr::<Callbacks>();
            (index < list.len as usize).then(|| (execution, *list.start.add(index)))
        }
    });
    let (execution, callable) = found.ok_or_else(|| {
        let message = "the program calls a Python callback that was not compiled with it";
        Error::new(Code::FAILED_PRECONDITION, message)
    })?;
    let outcome = attach(|py| {
        // SAFETY: the list holds a reference to it.
        let callable = unsafe { Bound::from_borrowed_ptr(py, callable) };
        call(execution, &callable).unwrap_or_else(|exception| Err(failure(py, exception)))
    });
    outcome.unwrap_or_else(|| Err(Error::new(Code::INTERNAL, "Python is shutting down")))
}

/// The text is XLA's, in which Equinox and others look for their own exceptions.
fn failure(py: Python<'_>, exception: PyErr) -> Error {
    let is_interrupt = exception.is_instance_of::<PyKeyboardInterrupt>(py);
    let exception = exception.into_value(py).into_bound(py);
    let text = helper(py, "describe").and_then(|it| it.call1((&exception,))?.extract::<String>());
    let text = text.unwrap_or_else(|_| exception.get_type().to_string());
    let message = format!("CpuCallback error calling callback: {text}");
    drop(exception);
    if is_interrupt && INTERRUPTS_THIS_THREAD.get().is_some_and(|interrupts| interrupts()) {
        // SAFETY: it has no requirements. Python raises the exception anew when the call returns.
        unsafe { python::PyErr_SetInterrupt() };
        return Error::new(Code::CANCELLED, message);
    }
    Error::new(Code::INTERNAL, message)
}

fn helper<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("hlo_pjrt._calls")?.getattr(name)
}

/// A callback that takes and gives NumPy arrays, with `None` for a token.
struct ArrayCallback {
    index: usize,
    /// `None` is a token.
    operands: Vec<Option<&'static Dtype>>,
    results: Vec<Option<&'static Dtype>>,
}

/// An element type, and NumPy's form of it. That waits for the first call, so that compiling needs
/// no interpreter.
struct Dtype(ElementType, PyOnceLock<Py<PyAny>>);

impl Dtype {
    /// There is one for each element type, which is never freed.
    fn of(element: &ElementType) -> &'static Self {
        static ALL: Mutex<Vec<&Dtype>> = Mutex::new(Vec::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        let element = hlo_backend::stored_as(element);
        all.iter().copied().find(|known| known.0 == element).unwrap_or_else(|| {
            let new = &*Box::leak(Box::new(Self(element, PyOnceLock::new())));
            all.push(new);
            new
        })
    }

    fn get(&self, py: Python<'_>) -> PyResult<&Py<PyAny>> {
        self.1
            .get_or_try_init(py, || Ok(helper(py, "dtype")?.call1((self.0.to_string(),))?.unbind()))
    }

    /// A read-only copy, which the callback may keep.
    fn array<'py>(&self, py: Python<'py>, tensor: &TensorView<'_>) -> PyResult<Bound<'py, PyAny>> {
        static NDARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let (element, source) = (tensor.element(), tensor.as_bytes());
        let bytes = match element.bit_width() {
            1..8 => PyBytes::new_with(py, source.len(), |bytes| {
                bytes.copy_from_slice(source);
                narrow::mask(element, bytes);
                Ok(())
            })?,
            _ => PyBytes::new(py, source),
        };
        let shape = PyTuple::new(py, tensor.shape())?;
        NDARRAY.import(py, "numpy", "ndarray")?.call1((shape, self.get(py)?, bytes))
    }

    /// JAX has checked the shape and the type of `value`, but it may have any strides.
    fn write(&self, value: &Bound<'_, PyAny>, result: &mut TensorViewMut<'_>) -> PyResult<()> {
        static CONTIGUOUS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let contiguous = CONTIGUOUS.import(value.py(), "numpy", "ascontiguousarray")?;
        let array = contiguous.call1((value, self.get(value.py())?))?;
        copy_bytes(&array, result.as_bytes_mut())?;
        narrow::extend(&self.0, result.as_bytes_mut());
        Ok(())
    }
}

/// PyO3's buffers ask for a format, which NumPy cannot give for `bfloat16` and its like.
fn copy_bytes(array: &Bound<'_, PyAny>, to: &mut [u8]) -> PyResult<()> {
    let mut view = MaybeUninit::uninit();
    // SAFETY: a simple buffer is `len` bytes in a row, and they are read before it is released.
    let len = unsafe {
        if python::PyObject_GetBuffer(array.as_ptr(), view.as_mut_ptr(), python::PyBUF_SIMPLE) != 0
        {
            return Err(PyErr::fetch(array.py()));
        }
        let view = view.assume_init_mut();
        let len = view.len as usize;
        if len == to.len() && len > 0 {
            to.copy_from_slice(slice::from_raw_parts(view.buf.cast(), len));
        }
        python::PyBuffer_Release(view);
        len
    };
    if len == to.len() {
        return Ok(());
    }
    Err(PyValueError::new_err(format!("a result has {len} bytes instead of {}", to.len())))
}

impl ArrayCallback {
    fn plan(op: CustomCall<'_>) -> Result<Box<dyn Kernel>> {
        let dtype = |ty: &Type| match ty {
            Type::Token => Ok(None),
            Type::Tensor(tensor) => Ok(Some(Dtype::of(tensor.element()))),
            _ => Err(Error::unimplemented(format_args!("Python cannot be given a {ty}"))),
        };
        let [operands, results] = [op.operands(), op.results()].map(|values| {
            Type::leaves(values.types()).into_iter().map(dtype).collect::<Result<_>>()
        });
        Ok(Box::new(Self { index: index(op)?, operands: operands?, results: results? }))
    }
}

impl Kernel for ArrayCallback {
    fn run(
        &self,
        context: KernelContext<'_>,
        operands: &[TensorView<'_>],
        results: &mut [TensorViewMut<'_>],
    ) -> Result<()> {
        with_callable(context, self.index, |_, callable| {
            let py = callable.py();
            let mut operands = operands.iter();
            let arguments = self.operands.iter().map(|ty| {
                let tensor = ty.as_ref().and_then(|ty| Some((ty, operands.next()?)));
                tensor.map(|(ty, tensor)| ty.array(py, tensor)).transpose()
            });
            let values =
                callable.call1(PyTuple::new(py, arguments.collect::<PyResult<Vec<_>>>()?)?)?;
            let tensors =
                self.results.iter().enumerate().filter_map(|(at, ty)| Some((at, ty.as_ref()?)));
            for ((position, ty), result) in tensors.zip(results) {
                ty.write(&values.get_item(position)?, result)?;
            }
            Ok(Ok(()))
        })
    }
}

/// A callback that is lent the buffers themselves. Their class is jaxlib's, so its handler is used.
/// The callable is wrapped for it: see `BufferCall` in `_calls.py`.
struct BufferCallback {
    index: usize,
    call: TypedCall,
}

impl BufferCallback {
    /// The name under which `_calls.py` registers that handler.
    const HANDLER: &str = "hlo.buffer_callback";

    fn plan(op: CustomCall<'_>) -> Result<Box<dyn Kernel>> {
        let Some(Target::Typed(bundle)) = registry::target(Self::HANDLER, true) else {
            return Err(Error::unimplemented("this jaxlib has no handler for buffer callbacks"));
        };
        let first = Attribute::Integer(IntegerAttr::new(0, ElementType::U64));
        let config = Dictionary::from_iter([("index", first)]);
        let call = TypedCall::new(op, bundle, &config, Packing::BytePerElement, 1)?;
        Ok(Box::new(Self { index: index(op)?, call }))
    }
}

impl Kernel for BufferCallback {
    fn run(
        &self,
        context: KernelContext<'_>,
        operands: &[TensorView<'_>],
        results: &mut [TensorViewMut<'_>],
    ) -> Result<()> {
        static WRAPPER: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        with_callable(context, self.index, |execution, callable| {
            let py = callable.py();
            let wrapper =
                WRAPPER.import(py, "hlo_pjrt._calls", "BufferCall")?.call1((callable,))?;
            let only = wrapper.as_ptr();
            let list = Callbacks { start: &only, len: 1 };
            let execution = execution.with_only(CALLBACKS_TYPE, Address::of(&list));
            let outcome = self.call.run_in(&execution, context, operands, results);
            let exception = wrapper.getattr(intern!(py, "exception"))?;
            if exception.is_none() {
                return Ok(outcome);
            }
            // Its traceback holds the wrapper.
            wrapper.setattr(intern!(py, "exception"), py.None())?;
            Err(PyErr::from_value(exception))
        })
    }
}
