use std::fmt;

use hlo_ops::ir::{Dim, ElementType, TensorType};

use crate::TensorView;
use crate::tensor::stored_as;

/// One parameter or result.
///
/// ```
/// use hlo_backend::{Options, Signature};
///
/// let text = r#"func.func @main(%x: tensor<?x3xf32> loc("points")) { return }"#;
/// let signature = Signature::of(&hlo_ops::text::parse("f.mlir", text)?, &Options::new())?;
/// let port = &signature.parameters()[0];
/// assert_eq!((port.name(), port.shape()), (Some("points"), None));
/// assert!(port.admits_shape(&[5, 3]) && !port.admits_shape(&[5, 4]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    pub(super) name: Option<String>,
    pub(super) ty: TensorType,
    pub(super) is_buffer: bool,
    pub(super) donated_to: Option<usize>,
}

impl Port {
    /// The name in a parameter's location or a result's `jax.result_info`.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The type, which may have symbolic sizes, and for a buffer no rank. With replicas, it has their axis.
    pub fn ty(&self) -> &TensorType {
        &self.ty
    }

    /// The type of the elements. For `si32`, `index`, `tf32` or a quantized type, a tensor may also
    /// have the plain type that is stored alike: `i32`, `i64`, `f32` or the storage type.
    pub fn element(&self) -> &ElementType {
        self.ty.element()
    }

    /// The sizes of the dimensions, unless one is symbolic or bounded.
    pub fn shape(&self) -> Option<&[usize]> {
        self.ty.static_shape()
    }

    /// Whether a tensor of this port may have `shape`.
    pub fn admits_shape(&self, shape: &[usize]) -> bool {
        let Some(dims) = self.ty.dims() else { return true };
        dims.len() == shape.len()
            && dims.iter().zip(shape).all(|(dim, &size)| dim.merge(Dim::Static(size)).is_some())
    }

    /// Whether this is a `memref` in the program. One that is only written can be given zeros.
    pub fn is_buffer(&self) -> bool {
        self.is_buffer
    }

    /// The result whose memory this parameter shares in a [call in
    /// place](crate::Executable::call_in_place).
    pub fn donated_to(&self) -> Option<usize> {
        self.donated_to
    }

    /// Whether this result can be in the memory of `parameter`. If it is bounded, only a call can tell.
    pub(super) fn can_take_over(&self, parameter: &Self) -> bool {
        self.ty == parameter.ty
            || (self.element() == parameter.element()
                && parameter.shape().is_some_and(|shape| self.admits_shape(shape)))
    }

    pub(super) fn dims(&self) -> &[Dim] {
        self.ty.dims().unwrap_or_default()
    }

    /// A port also takes the type that files hold its elements as, such as the integers of a
    /// quantized type.
    pub(super) fn accepts(&self, tensor: &TensorView<'_>) -> bool {
        self.admits_shape(tensor.shape())
            && (tensor.element() == self.element()
                || *tensor.element() == stored_as(self.element()))
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => write!(f, "{name}: {}", self.ty),
            None => write!(f, "{}", self.ty),
        }
    }
}
