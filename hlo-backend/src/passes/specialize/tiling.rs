//! Which partition holds which part of a tensor, read from Shardy's and XLA's notations.

use hlo_ops::ir::{Attribute, Module};

/// More partitions than this are surely a mistake, and the system may refuse their threads.
pub(super) const MAX_PARTITIONS: usize = 4096;

/// A tensor cut into equal tiles, of each of which as many partitions hold a copy.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tiling {
    /// The number of tiles along each dimension.
    pub counts: Vec<usize>,
    /// The partitions, tile by tile in row-major order.
    pub partitions: Vec<usize>,
}

impl Tiling {
    fn stride(&self, dimension: usize) -> usize {
        self.partitions.len() / self.counts[..=dimension].iter().product::<usize>()
    }

    /// For each partition, the number of its tile along `dimension`.
    pub fn coordinates(&self, dimension: usize) -> Vec<usize> {
        let (mut coordinates, stride) = (vec![0; self.partitions.len()], self.stride(dimension));
        for (place, &partition) in self.partitions.iter().enumerate() {
            coordinates[partition] = place / stride % self.counts[dimension];
        }
        coordinates
    }

    /// The partitions in groups whose tiles make up the whole of `dimension`, one after another.
    pub fn groups(&self, dimension: usize) -> impl Iterator<Item = usize> {
        let (count, stride) = (self.counts[dimension], self.stride(dimension));
        let firsts = (0..self.partitions.len()).filter(move |place| place / stride % count == 0);
        firsts.flat_map(move |first| (0..count).map(move |k| self.partitions[first + k * stride]))
    }

    fn new(counts: Vec<usize>, partitions: Vec<usize>) -> Option<Self> {
        let divides = partitions.len().is_multiple_of(product(&counts)?);
        (divides && is_permutation(&partitions)).then_some(Self { counts, partitions })
    }

    /// Reads the likes of `{devices=[1,2,2]<=[2,2]T(1,0) last_tile_dim_replicate}`.
    pub fn of_xla(text: &str, rank: usize) -> Option<Self> {
        if text == "{replicated}" {
            return Self::new(vec![1; rank], vec![0]);
        }
        let (grid, rest) =
            text.strip_prefix("{devices=")?.split_at(text.find(']')?.checked_sub(8)?);
        let order = rest.split([' ', '}']).next()?;
        let partitions = match order.strip_prefix("<=") {
            None => numbers(&format!("[{order}]"))?,
            Some(iota) => {
                let sizes = numbers(iota)?;
                let in_order = || Some((0..sizes.len()).collect());
                let axes = iota.split_once('T').map_or_else(in_order, |(_, axes)| numbers(axes))?;
                transposed_iota(&sizes, &axes)?
            }
        };
        Self::new(numbers(grid)?.get(..rank)?.to_vec(), partitions)
    }

    /// Reads the likes of `<@mesh, [{"x", ?}, {}]>`. Axes that are not `manual` cut nothing.
    pub fn of_shardy(text: &str, manual: &[&str], module: &Module) -> Option<Self> {
        let parts = items(text)?;
        let [mesh, dimensions, remarks @ ..] = &parts[..] else { return None };
        if remarks.iter().any(|remark| !remark.starts_with("replicated")) {
            return None;
        }
        let mesh = match mesh.strip_prefix('@') {
            Some(name) => opaque(module.symbols().get(name.trim_matches('"'))?.attribute("mesh")?)?,
            None => mesh,
        };
        let Mesh { names, sizes, ids } = Mesh::read(mesh)?;
        let (mut counts, mut axes) = (Vec::new(), Vec::new());
        for dimension in items(dimensions)? {
            let first = axes.len();
            for name in items(dimension)?.into_iter().filter(|name| manual.contains(name)) {
                axes.push(names.iter().position(|&axis| axis == name)?);
            }
            counts.push(product(&Vec::from_iter(axes[first..].iter().map(|&axis| sizes[axis])))?);
        }
        let unused = Vec::from_iter((0..sizes.len()).filter(|axis| !axes.contains(axis)));
        let places = transposed_iota(&sizes, &[axes, unused].concat())?.into_iter();
        let id = |place: usize| ids.as_ref().map_or(Some(place), |ids| ids.get(place).copied());
        Self::new(counts, places.map(id).collect::<Option<_>>()?)
    }
}

/// The likes of `#sdy.mesh<["x"=2, "y"=1], device_ids=[1, 0]>`.
pub(super) struct Mesh<'t> {
    names: Vec<&'t str>,
    sizes: Vec<usize>,
    ids: Option<Vec<usize>>,
}

impl<'t> Mesh<'t> {
    pub fn read(text: &'t str) -> Option<Self> {
        let parts = items(text)?;
        let axes = items(parts.first()?)?.into_iter().map(|axis| {
            let (name, size) = axis.rsplit_once('=')?;
            Some((name.trim(), size.trim().parse::<usize>().ok()?))
        });
        let (names, sizes) = axes.collect::<Option<_>>()?;
        let ids = match parts.get(1) {
            Some(ids) => Some(numbers(ids)?),
            None => None,
        };
        Some(Self { names, sizes, ids })
    }

    pub fn devices(&self) -> usize {
        self.sizes.iter().fold(1, |count, &size| count.saturating_mul(size))
    }
}

pub(super) fn opaque(attribute: &Attribute) -> Option<&str> {
    if let Attribute::Opaque(text) = attribute { Some(text) } else { None }
}

/// The items of an attribute that wraps one list, such as `#sdy<manual_axes{"x", "y"}>`.
pub(super) fn list(attribute: &Attribute) -> Option<Vec<&str>> {
    items(items(opaque(attribute)?)?.first()?)
}

/// What commas separate inside the first pair of brackets in `text`.
fn items(text: &str) -> Option<Vec<&str>> {
    let (mut found, mut start, mut depth) = (Vec::new(), 0, 0usize);
    let (mut is_quoted, mut is_escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'<' | b'[' | b'{' | b'(' => {
                depth += 1;
                start = if depth == 1 { at + 1 } else { start };
            }
            b',' | b'>' | b']' | b'}' | b')' if depth == 1 => {
                found.extend(Some(text[start..at].trim()).filter(|item| !item.is_empty()));
                if byte != b',' {
                    return Some(found);
                }
                start = at + 1;
            }
            b'>' | b']' | b'}' | b')' => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}

fn numbers(text: &str) -> Option<Vec<usize>> {
    items(text)?.into_iter().map(|number| number.parse().ok()).collect()
}

/// The product of `sizes`, if that many partitions can be.
fn product(sizes: &[usize]) -> Option<usize> {
    let product = sizes.iter().try_fold(1usize, |product, &size| product.checked_mul(size));
    product.filter(|product| (1..=MAX_PARTITIONS).contains(product))
}

fn is_permutation(numbers: &[usize]) -> bool {
    let mut sorted = numbers.to_vec();
    sorted.sort_unstable();
    sorted.into_iter().eq(0..numbers.len())
}

/// The numbers from zero on in an array of these `sizes`, read with its `axes` in another order.
fn transposed_iota(sizes: &[usize], axes: &[usize]) -> Option<Vec<usize>> {
    product(sizes).filter(|_| axes.len() == sizes.len() && is_permutation(axes))?;
    Some(axes.iter().fold(vec![0], |starts, &axis| {
        let stride: usize = sizes[axis + 1..].iter().product();
        starts.iter().flat_map(|start| (0..sizes[axis]).map(move |k| start + k * stride)).collect()
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_notations_give_the_same_tiling() {
        let shardy = r#"<mesh<["a"=2, "b,"=3]>, [{?}, {"b,", ?}p0]>"#;
        let tiling = Tiling::of_shardy(shardy, &["\"a\"", "\"b,\""], &Module::new()).unwrap();
        assert_eq!(tiling.coordinates(1), [0, 1, 2, 0, 1, 2]);
        assert_eq!(Vec::from_iter(tiling.groups(1)), [0, 1, 2, 3, 4, 5]);
        for order in ["<=[2,3]T(1,0)", "0,3,1,4,2,5"] {
            let xla = format!("{{devices=[1,3,2]{order} last_tile_dim_replicate}}");
            assert_eq!(Tiling::of_xla(&xla, 2).as_ref(), Some(&tiling));
        }
    }

    #[test]
    fn impossible_tilings_are_refused() {
        for text in ["{devices=[2]0,0}", "{devices=[3]<=[4]}", "{devices=[0]<=[0]}", "{manual}"] {
            assert_eq!(Tiling::of_xla(text, 1), None, "{text}");
        }
        let twice = r#"<mesh<["a"=2]>, [{"a"}, {"a"}]>"#;
        assert_eq!(Tiling::of_shardy(twice, &["\"a\""], &Module::new()), None);
    }
}
