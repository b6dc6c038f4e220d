//! The intermediate representation: types, attributes, and an arena of ops.
//!
//! A [`Module`] owns everything. [`OpId`], [`ValueId`], [`BlockId`] and [`RegionId`] are handles
//! for changing it; [`Op`], [`Value`], [`Block`] and [`Region`] are borrowed views for reading it.

mod attribute;
mod builder;
mod clone;
mod diagnostic;
mod dictionary;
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

pub use attribute::{
    Attribute, DenseArray, EnumAttr, FloatAttr, IntegerAttr, StringAttr, StructAttr, SymbolRef,
};
pub use builder::Builder;
pub use clone::ValueMap;
pub use diagnostic::{Diagnostic, Diagnostics};
pub use dictionary::Dictionary;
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
pub use types::{Dim, FunctionType, MemRefType, StridedLayout, TensorType, Type};
pub use value::{Use, Value, Values, ValuesIter};

pub use crate::float::FloatFormat;
