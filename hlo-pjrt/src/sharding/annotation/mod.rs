//! What a program says about the shardings of its values, in Shardy's notation or in XLA's.

mod shardy;
mod xla;

use std::rc::Rc;

use hlo_ops::dialects::sdy::Reduction;
use hlo_ops::ir::{Attribute, Diagnostic, Dictionary, Op};
use rustc_hash::FxHashMap;

pub(super) use self::xla::{OpSharding, TO_SHARD, TO_WHOLE};
use super::cut::Cut;

/// The sharding of a value, as far as it is known.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Annotation {
    /// One for each dimension.
    pub cuts: Vec<Cut>,
    /// Whether propagation may cut each dimension further.
    pub open: Vec<bool>,
    /// The axes that no dimension may take, being replicated or manual.
    pub barred: Cut,
    /// Which part of an unreduced value each device holds.
    pub parts: Cut,
    pub reduction: Reduction,
}

impl Annotation {
    pub fn whole(rank: usize, is_open: bool) -> Self {
        Self::closed(vec![Cut::WHOLE; rank]).opened(is_open)
    }

    fn closed(cuts: Vec<Cut>) -> Self {
        let open = vec![false; cuts.len()];
        Self { cuts, open, barred: Cut::WHOLE, parts: Cut::WHOLE, reduction: Reduction::Sum }
    }

    pub fn opened(mut self, is_open: bool) -> Self {
        self.open.fill(is_open);
        self
    }

    /// An annotation that cuts nothing suits any rank.
    pub fn with_rank(mut self, rank: usize, op: Op<'_>) -> Result<Self, Diagnostic> {
        if self.cuts.len() != rank && !self.cuts.iter().all(Cut::is_whole) {
            let found = self.cuts.len();
            return Err(op.error(format_args!(
                "has a sharding of {found} dimension(s) for a value with {rank}"
            )));
        }
        self.cuts.resize(rank, Cut::WHOLE);
        self.open.resize(rank, false);
        Ok(self)
    }

    fn checked(self) -> Result<Self, String> {
        let all = Cut::joint(self.cuts.iter().chain([&self.barred, &self.parts]));
        if all.is_balanced() { Ok(self) } else { Err("an axis is used twice".to_owned()) }
    }
}

/// Reads the annotations of one module, which repeats a few of them many times.
pub(super) struct Reader {
    pub devices: usize,
    /// Each axis of the meshes that have been met.
    pub axes: Vec<Cut>,
    known: FxHashMap<Attribute, Rc<[Annotation]>>,
}

impl Reader {
    pub fn new(devices: usize) -> Self {
        Self { devices, axes: Vec::new(), known: FxHashMap::default() }
    }

    /// The annotations in `attribute` of `op`: one, or one for each of several values.
    pub fn read(
        &mut self,
        op: Op<'_>,
        attribute: &Attribute,
    ) -> Result<Rc<[Annotation]>, Diagnostic> {
        if let Some(known) = self.known.get(attribute) {
            return Ok(known.clone());
        }
        let read = match attribute {
            Attribute::String(string) => xla::read(string.as_bytes(), self.devices),
            _ => self.read_shardy(op, attribute),
        };
        let read: Rc<[_]> = read.map_err(|fault| invalid(op, &fault))?.into();
        self.known.insert(attribute.clone(), read.clone());
        Ok(read)
    }

    /// The annotation among the `attributes` of an argument or a result of `function`.
    pub fn of_port(
        &mut self,
        function: Op<'_>,
        attributes: &Dictionary,
    ) -> Result<Option<Annotation>, Diagnostic> {
        let Some(attribute) = stated(attributes) else { return Ok(None) };
        Ok(self.read(function, attribute)?.first().cloned())
    }

    /// The annotations of the results of `op`; none if it has none.
    pub fn of_results(&mut self, op: Op<'_>) -> Result<Rc<[Annotation]>, Diagnostic> {
        let own = || op.attribute("sharding").or_else(|| op.attribute("out_sharding"));
        let own = op.has_trait(hlo_ops::dialects::sdy::traits::ANNOTATION).then(own).flatten();
        let Some(attribute) = own.or_else(|| stated(op.attributes())) else {
            return Ok(Rc::default());
        };
        let read = self.read(op, attribute)?;
        match (xla::open_dimensions(op), &read[..]) {
            (Some(open), [only]) => {
                let rank =
                    op.results().types().next().and_then(|ty| ty.dims()).map_or(0, <[_]>::len);
                let only = only.clone().with_rank(rank, op)?;
                let open = (0..rank).map(|dimension| open.contains(&dimension)).collect();
                Ok(Rc::new([Annotation { open, ..only }]))
            }
            _ => Ok(read),
        }
    }
}

/// The number of the group of values that `op` asks to be sharded alike, with its operand among them.
pub(super) fn group(op: Op<'_>) -> Option<i64> {
    match op.cast::<hlo_ops::dialects::sdy::ShardingGroup>() {
        Some(group) => Some(group.group_id()),
        None => xla::group(op.attribute(xla::ATTRIBUTE)?.as_str()?),
    }
}

fn stated(attributes: &Dictionary) -> Option<&Attribute> {
    attributes.get("sdy.sharding").or_else(|| attributes.get(xla::ATTRIBUTE))
}

fn invalid(op: Op<'_>, fault: &str) -> Diagnostic {
    op.error(format_args!("has a sharding that cannot be used: {fault}"))
}
