//! Which partition holds which part of a tensor, read from Shardy's and XLA's notations.

use hlo_ops::dialects::sdy::sharding::{DeviceMesh, Span};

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

    /// Cuts each dimension along its spans of `mesh`.
    pub fn of_shardy(mesh: &DeviceMesh, dimensions: &[Vec<Span>]) -> Option<Self> {
        let mut places = Vec::from_iter(0..product(&[mesh.devices()])?);
        let spans = dimensions.concat();
        places.sort_by_key(|&place| {
            spans.iter().fold(0, |tile, &span| tile * span.size + mesh.coordinate(place, span))
        });
        let counts = dimensions.iter().map(|spans| spans.iter().map(|span| span.size).product());
        let id = |place| match mesh.is_one_device() {
            true => 0,
            false => mesh.device_ids.get(place).copied().unwrap_or(place),
        };
        Self::new(counts.collect(), places.into_iter().map(id).collect())
    }
}

/// The numbers between the first pair of brackets or parentheses in `text`.
fn numbers(text: &str) -> Option<Vec<usize>> {
    let list = text.split_once(['[', '('])?.1.split_once([']', ')'])?.0;
    list.split_terminator(',').map(|number| number.trim().parse().ok()).collect()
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
    use hlo_ops::dialects::sdy::sharding::Sharding;

    use super::*;

    #[test]
    fn both_notations_give_the_same_tiling() {
        let sharding = r#"#sdy.sharding<mesh<["a"=2, "b,"=3]>, [{?}, {"b,", ?}p0]>"#;
        let sharding = Sharding::of(&sharding.parse().unwrap()).unwrap();
        let mesh = sharding.mesh(&Default::default()).unwrap();
        let spans = sharding.dimensions.iter().map(|axes| mesh.locate_all(axes).unwrap());
        let tiling = Tiling::of_shardy(&mesh, &Vec::from_iter(spans)).unwrap();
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
    }
}
