//! What the generated `tables` are made of.

use super::Version;
use crate::ir::ElementType;

/// The attributes and types of one dialect, sorted by code.
pub struct Codes {
    pub dialect: &'static str,
    pub attributes: &'static [Code<AttributeForm>],
    pub types: &'static [Code<TypeForm>],
}

/// The number that an attribute or a type starts with, and how the rest of it is laid out.
pub struct Code<Form> {
    pub code: u64,
    pub since: Version,
    pub form: Form,
}

#[derive(PartialEq)]
pub enum AttributeForm {
    Array,
    Bool,
    Bounds,
    DenseArray,
    Dictionary,
    Elements,
    Float,
    Integer,
    NestedSymbol,
    Resource,
    String,
    Symbol,
    Type,
    Unit,
    /// An enum of StableHLO, whose cases are numbered from `first`. Each has its own version.
    Enum {
        name: &'static str,
        first: u64,
        cases: &'static [Version],
    },
    /// A struct of StableHLO.
    Struct {
        name: &'static str,
        fields: &'static [FieldForm],
    },
    Location(LocationForm),
    Shardy(ShardyForm),
    /// What it is, for the refusal.
    Unsupported(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum FieldForm {
    Integer,
    Integers,
    Float,
    /// A boolean in one byte.
    Byte,
    String,
    Type,
    Attribute,
    Attributes,
    /// An attribute, in which a string stands for a symbol.
    SymbolOrAttribute,
    /// An attribute whose index carries a flag.
    Optional,
    /// A flag, and then an attribute if it is set.
    AfterFlag,
    /// The same with a flag of one byte.
    AfterByte,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LocationForm {
    CallSite,
    File,
    Fused,
    FusedWithMetadata,
    Named,
    Range,
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ShardyForm {
    AllToAllParam,
    AllToAllParamList,
    AxisRef,
    AxisRefList,
    DimMapping,
    DimensionSharding,
    ListOfAxisRefLists,
    ManualAxes,
    Mesh,
    MeshAxis,
    OpShardingRule,
    Sharding,
    ShardingPerValue,
    SubAxisInfo,
    TensorMapping,
    UnreducedSharding,
    UnreducedShardingWithReduction,
}

#[derive(PartialEq)]
pub enum TypeForm {
    Buffer,
    Complex,
    Element(ElementType),
    EncodedTensor,
    Function,
    Future,
    Integer,
    Opaque(&'static str),
    Quantized,
    QuantizedPerAxis,
    Tensor,
    Token,
    Tuple,
    UnrankedTensor,
}

/// The ops `vhlo.NAME_v1`, `vhlo.NAME_v2` and so on, which all stand for `op`.
pub struct VhloOp {
    pub name: &'static str,
    pub op: &'static str,
    /// The property that has an item for each dimension of the op's window.
    pub window: Option<&'static str>,
    pub allows: &'static [(Feature, Version)],
    pub forms: &'static [OpForm],
}

/// A use of an op that a version allowed without giving it a property.
#[derive(Clone, Copy)]
pub enum Feature {
    FutureOperands,
    Promotion,
    Regions,
    TypedFfi,
    Variadic,
}

pub struct OpForm {
    pub since: Version,
    /// Sorted by name, which is the order that they are stored in.
    pub properties: &'static [Property],
}

/// An attribute of a VHLO op. None is optional, and most structs are spread over several.
pub struct Property {
    pub name: &'static str,
    pub holds: Holds,
    pub absent: Absent,
}

/// The numbers are positions among the attributes of the op's spec, and the fields of a struct.
#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Attribute(usize),
    Field(usize, usize),
    /// It never had a meaning.
    Nothing,
    /// The specs lack the attribute, so it must be absent.
    Unsupported,
}

/// What a property holds when the op lacks its attribute.
#[derive(Clone, Copy, PartialEq)]
pub enum Absent {
    Never,
    /// The default in the spec.
    Default,
    /// 0, `false`, an empty list or string, the first case of an enum, or a struct of those.
    Zero,
    /// The same, but it means absence only if the op's other such properties are zero too.
    ZeroTogether,
    PairOfZeros,
    WindowOfZeros,
    WindowOfOnes,
    NoneType,
}
