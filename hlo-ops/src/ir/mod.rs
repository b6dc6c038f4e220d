//! The intermediate representation: types, attributes, and an arena of ops.
//!
//! A [`Module`] owns everything. [`OpId`], [`ValueId`], [`BlockId`] and [`RegionId`] are handles
//! for changing it; [`Op`], [`Value`], [`Block`] and [`Region`] are borrowed views for reading it.
//!
//! ```
//! let text = "func.func @f(%x: tensor<f32>) -> tensor<f32> {
//!     %y = stablehlo.negate %x : tensor<f32>
//!     return %y : tensor<f32>
//! }";
//! let mut module = hlo_ops::text::parse("f.mlir", text)?;
//! let negate = module.walk().find(|op| op.name() == "stablehlo.negate").unwrap();
//! let (op, operand) = (negate.id(), negate.operands().at(0).id());
//! module.replace_op(op, &[operand]);
//! assert!(module.op(op).is_erased() && module.verify().is_ok());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod affine;
mod attribute;
mod blocks;
mod builder;
mod clone;
mod diagnostic;
mod dictionary;
mod dominance;
mod edit;
mod element;
mod elements;
mod location;
mod module;
mod op;
mod region;
mod state;
mod symbols;
mod types;
mod value;
mod vector;

pub use affine::{AffineMap, AffineSet};
pub use attribute::{
    Attribute, BitEnumAttr, DenseArray, EnumAttr, FloatAttr, IntegerAttr, StringAttr, StructAttr,
    SymbolRef,
};
pub use builder::Builder;
pub use clone::ValueMap;
pub use diagnostic::{Diagnostic, Diagnostics};
pub use dictionary::Dictionary;
pub use dominance::Dominance;
pub(crate) use dominance::reverse_postorder;
pub use edit::InsertPoint;
pub use element::{ElementType, IntegerType, QuantizedType, Signedness};
pub(crate) use elements::ConstantSpelling;
pub use elements::DenseElements;
pub use location::{DebugLocation, Location, Position, SourceFile};
pub use module::{BlockId, Module, OpId, RegionId, ValueId};
pub use op::{Op, OpView};
pub use region::{Block, Region};
pub(crate) use state::Hints;
pub use state::{OpName, OpState};
pub use symbols::SymbolTable;
pub use types::{DialectType, Dim, FunctionType, MemRefType, StridedLayout, TensorType, Type};
pub use value::{Use, Value, Values, ValuesIter};
pub use vector::{VectorElements, VectorType};

pub use crate::float::FloatFormat;
