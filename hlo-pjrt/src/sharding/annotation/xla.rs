//! XLA's notation: an array of devices, as text or as an `OpSharding`.

use hlo_ops::dialects::stablehlo::CustomCall;
use hlo_ops::ir::Op;
use prost::Message;

use super::Annotation;
use crate::sharding::cut::Cut;

pub(super) const ATTRIBUTE: &str = "mhlo.sharding";
/// The custom calls through which values enter and leave a manual computation.
pub(crate) const TO_SHARD: &str = "SPMDFullToShardShape";
pub(crate) const TO_WHOLE: &str = "SPMDShardToFullShape";

// The kinds of shardings, and of their trailing dimensions.
const REPLICATED: i32 = 0;
const MAXIMAL: i32 = 1;
const TUPLE: i32 = 2;
const TILED: i32 = 3;
const MANUAL: i32 = 4;
const UNKNOWN: i32 = 5;
const UNREDUCED: i32 = 6;

#[derive(Clone, PartialEq, Message)]
pub(crate) struct OpSharding {
    #[prost(int32, tag = "1")]
    kind: i32,
    #[prost(uint64, repeated, tag = "3")]
    tile_assignment_dimensions: Vec<u64>,
    #[prost(uint64, repeated, tag = "4")]
    tile_assignment_devices: Vec<u64>,
    #[prost(bool, tag = "6")]
    replicate_on_last_tile_dim: bool,
    #[prost(int32, repeated, tag = "8")]
    last_tile_dims: Vec<i32>,
    #[prost(uint64, repeated, tag = "9")]
    iota_reshape_dims: Vec<u64>,
    #[prost(uint64, repeated, tag = "10")]
    iota_transpose_perm: Vec<u64>,
}

impl OpSharding {
    pub(in crate::sharding) fn new(cuts: &[Cut], parts: &Cut, devices: usize) -> Self {
        let tiles = Cut::joint(cuts);
        if tiles.is_whole() && (parts.is_whole() || parts.count() == devices) {
            let kind = if parts.is_whole() { REPLICATED } else { UNREDUCED };
            return Self { kind, ..Self::default() };
        }
        // The trailing dimensions are in JAX's order, since it compares this with its own.
        let (both, mut met) = (tiles.then(parts), vec![0; devices]);
        let copies = devices / both.count();
        let mut order = vec![0; devices];
        for device in 0..devices {
            let copy = &mut met[both.tile(device)];
            order[(tiles.tile(device) * copies + *copy) * parts.count() + parts.tile(device)] =
                device as u64;
            *copy += 1;
        }
        let last = [(REPLICATED, copies), (UNREDUCED, parts.count())];
        let (kinds, sizes): (Vec<_>, Vec<_>) = last.into_iter().filter(|it| it.1 > 1).unzip();
        let sizes = cuts.iter().map(Cut::count).chain(sizes);
        Self {
            kind: TILED,
            tile_assignment_dimensions: sizes.map(|size| size as u64).collect(),
            tile_assignment_devices: order,
            replicate_on_last_tile_dim: kinds == [REPLICATED],
            last_tile_dims: if parts.is_whole() { Vec::new() } else { kinds },
            ..Self::default()
        }
    }

    /// Reads the likes of `{devices=[1,2,2]<=[2,2]T(1,0) last_tile_dim_replicate}`.
    fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('{')?;
        let Some(tiled) = text.strip_prefix("devices=") else {
            let kind =
                kind(text.split([' ', '}']).next()?).or(text.starts_with('{').then_some(TUPLE))?;
            return Some(Self { kind, ..Self::default() });
        };
        let (order, rest) = tiled.split_once(']')?.1.split_once([' ', '}'])?;
        let mut sharding = Self {
            kind: TILED,
            tile_assignment_dimensions: numbers(tiled)?,
            replicate_on_last_tile_dim: rest.contains("last_tile_dim_replicate"),
            ..Self::default()
        };
        if order.starts_with("<=") {
            sharding.iota_reshape_dims = numbers(order)?;
            sharding.iota_transpose_perm = match order.split_once('T') {
                Some((_, permutation)) => numbers(permutation)?,
                None => (0..sharding.iota_reshape_dims.len() as u64).collect(),
            };
        } else {
            sharding.tile_assignment_devices = numbers(&format!("[{order}]"))?;
        }
        if let Some((_, kinds)) = rest.split_once("last_tile_dims={") {
            let kinds = kinds.split_once('}')?.0.split(',');
            sharding.last_tile_dims = kinds.map(|name| kind(name.trim())).collect::<Option<_>>()?;
        }
        Some(sharding)
    }

    /// `None` unless it arranges just so many `devices`.
    fn annotation(&self, devices: usize) -> Option<Annotation> {
        let each = || Cut::new(devices, 0..devices);
        let whole = Annotation::whole(0, false);
        match self.kind {
            REPLICATED | MAXIMAL => return Some(whole),
            MANUAL => return Some(Annotation { barred: each(), ..whole }),
            UNREDUCED => return Some(Annotation { parts: each(), ..whole }),
            TILED => {}
            _ => return None,
        }
        let order = self.order(devices)?;
        let mut places = Vec::from_iter(0..devices);
        places.sort_by_key(|&place| order[place]);
        let mut stride = devices;
        let along = |&size: &u64| {
            stride /= size as usize;
            Cut::new(size as usize, places.iter().map(|place| place / stride % size as usize))
        };
        let mut cuts = Vec::from_iter(self.tile_assignment_dimensions.iter().map(along));
        let kinds =
            if self.replicate_on_last_tile_dim { &[REPLICATED] } else { &self.last_tile_dims[..] };
        let last = cuts.split_off(cuts.len().checked_sub(kinds.len())?);
        let of_kind =
            |kind| Cut::joint(last.iter().zip(kinds).filter(|it| *it.1 == kind).map(|it| it.0));
        Some(Annotation {
            barred: of_kind(MANUAL),
            parts: of_kind(UNREDUCED),
            ..Annotation::closed(cuts)
        })
    }

    /// The device at each place of the array.
    fn order(&self, devices: usize) -> Option<Vec<u64>> {
        let fits = |sizes: &[u64]| {
            sizes.iter().try_fold(1u64, |product, &size| product.checked_mul(size))
                == Some(devices as u64)
        };
        let (sizes, axes) = (&self.iota_reshape_dims, &self.iota_transpose_perm);
        let order = if sizes.is_empty() {
            self.tile_assignment_devices.clone()
        } else if fits(sizes) && is_permutation(axes, sizes.len()) {
            axes.iter().fold(vec![0], |starts, &axis| {
                let (size, stride) =
                    (sizes[axis as usize], sizes[axis as usize + 1..].iter().product::<u64>());
                starts.iter().flat_map(|start| (0..size).map(move |k| start + k * stride)).collect()
            })
        } else {
            return None;
        };
        (fits(&self.tile_assignment_dimensions) && is_permutation(&order, devices)).then_some(order)
    }
}

/// Reads an attribute. JAX writes text, unless there are very many devices.
pub(super) fn read(bytes: &[u8], devices: usize) -> Result<Vec<Annotation>, String> {
    let sharding = match std::str::from_utf8(bytes) {
        Ok(text) if text.starts_with('{') => OpSharding::parse(text),
        _ => OpSharding::decode(bytes).ok(),
    };
    let annotations = sharding.and_then(|sharding| match sharding.kind {
        UNKNOWN | TUPLE => Some(Vec::new()),
        _ => Some(vec![sharding.annotation(devices)?]),
    });
    annotations
        .ok_or_else(|| format!("`{}` does not arrange {devices} devices", bytes.escape_ascii()))
}

/// The dimensions that a custom call lists as `unspecified_dims`.
pub(super) fn open_dimensions(op: Op<'_>) -> Option<Vec<usize>> {
    let config = op.cast::<CustomCall>()?.backend_config()?.as_str()?;
    let listed = numbers(config.strip_prefix("unspecified_dims=")?)?;
    Some(listed.into_iter().map(|dimension| dimension as usize).collect())
}

/// The number in `{unknown shard_as 3}`.
pub(super) fn group(text: &str) -> Option<i64> {
    let (_, rest) = text.split_once("shard_as ").or_else(|| text.split_once("shard_like "))?;
    rest.split([' ', '}']).next()?.parse().ok()
}

fn kind(name: &str) -> Option<i32> {
    Some(match name {
        "replicated" => REPLICATED,
        "maximal" => MAXIMAL,
        "manual" => MANUAL,
        "unknown" => UNKNOWN,
        "unreduced" => UNREDUCED,
        _ => return None,
    })
}

/// The numbers between the first pair of brackets or parentheses in `text`.
fn numbers(text: &str) -> Option<Vec<u64>> {
    let list = text.split_once(['[', '('])?.1.split_once([']', ')'])?.0;
    list.split_terminator(',').map(|number| number.trim().parse().ok()).collect()
}

fn is_permutation(numbers: &[u64], count: usize) -> bool {
    let mut sorted = numbers.to_vec();
    sorted.sort_unstable();
    sorted.into_iter().eq(0..count as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_and_protos_say_the_same() {
        let text = "{devices=[1,2,2,2]<=[4,2]T(1,0) last_tile_dims={replicated, unreduced}}";
        let read = read(text.as_bytes(), 8).unwrap().remove(0);
        assert_eq!(read.cuts, [Cut::WHOLE, Cut::new(2, [0, 1, 0, 1, 0, 1, 0, 1])]);
        assert_eq!(read.parts, Cut::new(2, [0, 0, 1, 1, 0, 0, 1, 1]));
        let proto = OpSharding::new(&read.cuts, &read.parts, 8);
        assert_eq!(proto.tile_assignment_devices, [0, 2, 4, 6, 1, 3, 5, 7]);
        assert_eq!(super::read(&proto.encode_to_vec(), 8).unwrap(), [read]);
    }

    #[test]
    fn impossible_arrangements_are_refused() {
        for text in [
            "{devices=[2]0,0}",
            "{devices=[3]<=[2]}",
            "{devices=[0]<=[0]}",
            "{devices=[2]<=[2]T(1)}",
            "{",
        ] {
            assert!(read(text.as_bytes(), 2).is_err(), "{text}");
        }
    }
}
