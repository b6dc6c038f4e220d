//! Reading Shardy's attributes, which ops keep as text. An error says what is wrong with the text.

use std::fmt;

use super::{Mesh, Reduction};
use crate::ir::{Attribute, Diagnostic, SymbolTable};
use crate::text::Parser;
use crate::text::parse::parse_all;

type Parsed<T> = Result<T, Diagnostic>;
/// Axes, with the dimensions that they move from and to.
type Move = (Vec<Axis>, [usize; 2]);

fn read<T>(attribute: &Attribute, parse: fn(&mut Parser<'_>) -> Parsed<T>) -> Result<T, String> {
    parse_all("<attribute>", &attribute.to_string(), parse).map_err(|it| it.message().to_owned())
}

fn axis_name(parser: &mut Parser<'_>) -> Parsed<String> {
    Ok(String::from_utf8_lossy(&parser.string()?).into_owned())
}

/// `#sdy.mesh<["x"=2, "y"=1], device_ids=[1, 0]>`.
#[derive(Clone, Debug, PartialEq)]
pub struct DeviceMesh {
    /// Each axis's name and size, from the one that varies slowest.
    pub axes: Vec<(String, usize)>,
    /// The device at each place; empty if they are in order.
    pub device_ids: Vec<usize>,
}

impl DeviceMesh {
    pub fn of(attribute: &Attribute) -> Result<Self, String> {
        read(attribute, |parser| parser.expect("#sdy.mesh").and_then(|()| Self::parse(parser)))
    }

    fn parse(parser: &mut Parser<'_>) -> Parsed<Self> {
        parser.expect("<")?;
        let axes = parser.list("[", "]", |parser| {
            let name = axis_name(parser)?;
            parser.expect("=")?;
            Ok((name, parser.integer()?))
        })?;
        let mut mesh = Self { axes, device_ids: Vec::new() };
        if parser.eat(",") {
            parser.expect_all(&["device_ids", "="])?;
            mesh.device_ids = parser.list("[", "]", Parser::integer)?;
        }
        parser.expect(">")?;
        mesh.flaw().map_or(Ok(mesh), |flaw| Err(parser.error(flaw)))
    }

    fn flaw(&self) -> Option<&'static str> {
        let mut names = Vec::from_iter(self.axes.iter().map(|(name, _)| name));
        let mut ids = self.device_ids.clone();
        names.sort_unstable();
        ids.sort_unstable();
        if self.axes.iter().any(|&(_, size)| size == 0) {
            Some("an axis has no devices")
        } else if names.windows(2).any(|pair| pair[0] == pair[1]) {
            Some("two axes have one name")
        } else if ids.is_empty() || self.is_one_device() || ids.into_iter().eq(0..self.devices()) {
            None
        } else {
            Some("`device_ids` must list each device once")
        }
    }

    /// Whether the mesh only names the device that holds a whole tensor.
    pub fn is_one_device(&self) -> bool {
        self.axes.is_empty() && self.device_ids.len() == 1
    }

    pub fn devices(&self) -> usize {
        self.axes.iter().fold(1, |count, &(_, size)| count.saturating_mul(size))
    }

    pub fn locate(&self, axis: &Axis) -> Result<Span, String> {
        let index = self.axes.iter().position(|(name, _)| *name == axis.name);
        let index = index.ok_or_else(|| format!("the mesh has no axis {axis}"))?;
        let whole = self.axes[index].1;
        let (before, size) = axis.part.unwrap_or((1, whole));
        match before.checked_mul(size) {
            Some(end @ 1..) if whole.is_multiple_of(end) => Ok(Span { index, before, size }),
            _ => Err(format!("{axis} is no part of an axis of size {whole}")),
        }
    }

    pub fn locate_all(&self, axes: &[Axis]) -> Result<Vec<Span>, String> {
        axes.iter().map(|axis| self.locate(axis)).collect()
    }

    /// The coordinate along `span` of the device at a row-major `place`.
    pub fn coordinate(&self, place: usize, span: Span) -> usize {
        let from_here: usize = self.axes[span.index..].iter().map(|(_, size)| size).product();
        place / (from_here / span.end()) % span.size
    }
}

/// `"x"`, or a part of that axis: `"x":(2)4`.
#[derive(Clone, Debug)]
pub struct Axis {
    name: String,
    /// The product of the sizes of the parts before this one, and its own size.
    part: Option<(usize, usize)>,
}

impl Axis {
    /// Reads `#sdy<manual_axes{"x", "y"}>`.
    pub fn manual(attribute: &Attribute) -> Result<Vec<Self>, String> {
        read(attribute, |parser| wrapped(parser, "manual_axes", Self::parse_list))
    }

    /// Reads `#sdy<axis_ref_list{"x", "y"}>`.
    pub(super) fn list(attribute: &Attribute) -> Result<Vec<Self>, String> {
        read(attribute, |parser| wrapped(parser, "axis_ref_list", Self::parse_list))
    }

    /// Reads `#sdy<list_of_axis_ref_lists[{"x"}, {}]>`.
    pub(super) fn lists(attribute: &Attribute) -> Result<Vec<Vec<Self>>, String> {
        read(attribute, |parser| {
            wrapped(parser, "list_of_axis_ref_lists", |it| it.list("[", "]", Self::parse_list))
        })
    }

    /// Reads `#sdy<all_to_all_param_list[{"x"}: 0->1]>`.
    pub(super) fn moves(attribute: &Attribute) -> Result<Vec<Move>, String> {
        fn one(parser: &mut Parser<'_>) -> Parsed<Move> {
            let axes = Axis::parse_list(parser)?;
            let source = parser.expect(":").and_then(|()| parser.integer())?;
            Ok((axes, [source, parser.expect("->").and_then(|()| parser.integer())?]))
        }
        read(attribute, |it| wrapped(it, "all_to_all_param_list", |it| it.list("[", "]", one)))
    }

    fn parse(parser: &mut Parser<'_>) -> Parsed<Self> {
        let mut axis = Self { name: axis_name(parser)?, part: None };
        if parser.eat(":") {
            let before = parser.expect("(").and_then(|()| parser.integer())?;
            axis.part = Some((before, parser.expect(")").and_then(|()| parser.integer())?));
        }
        Ok(axis)
    }

    fn parse_list(parser: &mut Parser<'_>) -> Parsed<Vec<Self>> {
        parser.list("{", "}", Self::parse)
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.name)?;
        self.part.map_or(Ok(()), |(before, size)| write!(f, ":({before}){size}"))
    }
}

fn wrapped<T>(
    parser: &mut Parser<'_>,
    mnemonic: &str,
    parse: fn(&mut Parser<'_>) -> Parsed<T>,
) -> Parsed<T> {
    parser.expect_all(&["#sdy", "<", mnemonic])?;
    let value = parse(parser)?;
    parser.expect(">").map(|()| value)
}

/// An [`Axis`] that has been found in a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    index: usize,
    before: usize,
    pub size: usize,
}

impl Span {
    fn end(self) -> usize {
        self.before * self.size
    }

    pub fn is_within(self, others: &[Self]) -> bool {
        let covers = |it: &Self| it.before <= self.before && self.end() <= it.end();
        others.iter().any(|other| other.index == self.index && covers(other))
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        let crosses = self.before < other.end() && other.before < self.end();
        self == other || (self.index == other.index && crosses)
    }
}

#[derive(Clone, Debug)]
enum MeshReference {
    Named(String),
    Inline(DeviceMesh),
}

/// `#sdy.sharding<@mesh, [{"x", ?}p0, {}], replicated={"y"}, unreduced={"z"}>`.
#[derive(Clone, Debug)]
pub struct Sharding {
    mesh: MeshReference,
    /// The axes along which each dimension is cut, from the one with the largest tiles.
    pub dimensions: Vec<Vec<Axis>>,
    /// For each dimension, whether propagation may cut it further: `?`.
    pub open: Vec<bool>,
    pub replicated: Vec<Axis>,
    pub unreduced: Vec<Axis>,
    pub reduction: Reduction,
}

impl Sharding {
    pub fn of(attribute: &Attribute) -> Result<Self, String> {
        read(attribute, |parser| parser.expect("#sdy.sharding").and_then(|()| Self::parse(parser)))
    }

    /// Reads `#sdy.sharding_per_value<[<...>, <...>]>`.
    pub fn list(attribute: &Attribute) -> Result<Vec<Self>, String> {
        read(attribute, |parser| {
            parser.expect_all(&["#sdy.sharding_per_value", "<"])?;
            let shardings = parser.list("[", "]", Self::parse)?;
            parser.expect(">").map(|()| shardings)
        })
    }

    pub fn mesh(&self, symbols: &SymbolTable<'_>) -> Result<DeviceMesh, String> {
        match &self.mesh {
            MeshReference::Inline(mesh) => Ok(mesh.clone()),
            MeshReference::Named(name) => {
                let op = symbols.get(name).and_then(|op| op.cast::<Mesh>());
                DeviceMesh::of(op.ok_or_else(|| format!("there is no mesh @{name}"))?.mesh())
            }
        }
    }

    fn parse(parser: &mut Parser<'_>) -> Parsed<Self> {
        parser.expect("<")?;
        let mesh = match parser.eat("mesh") {
            true => MeshReference::Inline(DeviceMesh::parse(parser)?),
            false => MeshReference::Named(parser.symbol_name()?.into_owned()),
        };
        parser.expect(",")?;
        let (dimensions, open) = parser.list("[", "]", Self::parse_dimension)?.into_iter().unzip();
        let (mut replicated, mut unreduced, mut reduction) =
            (Vec::new(), Vec::new(), Reduction::Sum);
        while parser.eat(",") {
            if parser.eat("replicated") {
                replicated = parser.expect("=").and_then(|()| Axis::parse_list(parser))?;
                continue;
            }
            parser.expect_all(&["unreduced", "="])?;
            let named = [("sum", Reduction::Sum), ("max", Reduction::Max), ("min", Reduction::Min)];
            reduction = named.into_iter().find(|it| parser.eat(it.0)).map_or(reduction, |it| it.1);
            unreduced = Axis::parse_list(parser)?;
        }
        parser.expect(">").map(|()| Self {
            mesh,
            dimensions,
            open,
            replicated,
            unreduced,
            reduction,
        })
    }

    /// The axes of a dimension, and whether it is open. Its priority is dropped.
    fn parse_dimension(parser: &mut Parser<'_>) -> Parsed<(Vec<Axis>, bool)> {
        let axes =
            parser.list("{", "}", |it| (!it.eat("?")).then(|| Axis::parse(it)).transpose())?;
        if parser.peek() == Some(b'p') {
            parser.identifier("a priority")?;
        }
        let is_open = axes.iter().any(Option::is_none);
        Ok((axes.into_iter().flatten().collect(), is_open))
    }
}
