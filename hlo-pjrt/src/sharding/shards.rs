//! Moving an argument or a result between its shards and one whole array.

use std::iter::zip;

use prost::Message;

use super::annotation::{Annotation, OpSharding};
use super::cut::Cut;
use crate::array::{Array, ArrayMut};
use crate::error::{Error, Result};

/// Which piece of an argument or a result each device holds.
#[derive(Clone, Debug)]
pub(crate) struct Sharding {
    proto: Vec<u8>,
    /// As the compiled function has it: with a leading axis for replicas, and one for the parts of
    /// an unreduced value.
    whole_shape: Vec<usize>,
    shard_shape: Vec<usize>,
    /// The number of pieces along each dimension of the whole.
    counts: Vec<usize>,
    /// For each device, the row-major number of its piece.
    pieces: Vec<usize>,
    /// For each piece, the first device that holds it.
    holders: Vec<usize>,
}

impl Sharding {
    /// The cuts of `annotation` divide `shape`, which a token lacks.
    pub(super) fn new(
        shape: Option<&[usize]>,
        annotation: &Annotation,
        replicas: usize,
        partitions: usize,
    ) -> Self {
        let Annotation { cuts, parts, .. } = annotation;
        let layers = if shape.is_some() { replicas } else { 1 };
        let leading =
            Vec::from_iter([layers, parts.count()].into_iter().filter(|&count| count > 1));
        let (shape, within) = (shape.unwrap_or_default(), parts.then(&Cut::joint(cuts)));
        let piece = |device| {
            device / partitions % layers * within.count() + within.tile(device % partitions)
        };
        let holder =
            |piece| piece / within.count() * partitions + within.holder(piece % within.count());
        Self {
            proto: OpSharding::new(cuts, parts, partitions).encode_to_vec(),
            whole_shape: [&leading, shape].concat(),
            shard_shape: zip(shape, cuts).map(|(size, cut)| size / cut.count()).collect(),
            counts: leading.into_iter().chain(cuts.iter().map(Cut::count)).collect(),
            pieces: (0..replicas * partitions).map(piece).collect(),
            holders: (0..layers * within.count()).map(holder).collect(),
        }
    }

    /// A serialised `OpSharding`.
    pub fn to_proto(&self) -> Vec<u8> {
        self.proto.clone()
    }

    pub fn shard_shape(&self) -> &[usize] {
        &self.shard_shape
    }

    /// The whole array, from the shard of each device.
    pub fn assemble(&self, shards: &[&Array]) -> Result<Array> {
        if shards.len() != self.pieces.len() {
            let (found, due) = (shards.len(), self.pieces.len());
            return Err(Error::invalid(format_args!("{found} shards are given for {due} devices")));
        }
        let first = shards[0];
        if self.holders.len() == 1 {
            return Ok(first.clone());
        }
        let pieces = Vec::from_iter(self.holders.iter().map(|&device| shards[device]));
        if let Some(odd) = pieces
            .iter()
            .find(|it| it.shape() != self.shard_shape || it.element() != first.element())
        {
            return Err(Error::invalid(format_args!(
                "a shard has {} elements in the shape {:?}, where {} in the shape {:?} are due",
                odd.element(),
                odd.shape(),
                first.element(),
                self.shard_shape
            )));
        }
        let run = self.run_length();
        if run == self.shard_shape.iter().product::<usize>()
            && let Some(joined) = Array::join(&pieces, &self.whole_shape)
        {
            return Ok(joined);
        }
        let mut whole = ArrayMut::new(first.element().clone(), &self.whole_shape)?;
        let (to, width) = (whole.bytes_mut(), first.element().byte_size());
        for (number, piece) in pieces.iter().enumerate().filter(|_| !self.whole_shape.contains(&0))
        {
            for (start, from) in zip(self.run_starts(number), piece.bytes().chunks(run * width)) {
                to[start * width..][..from.len()].copy_from_slice(from);
            }
        }
        Ok(whole.finish())
    }

    /// The shard of each device.
    pub fn split(&self, whole: Array) -> Result<Vec<Array>> {
        if self.holders.len() == 1 {
            return Ok(vec![whole; self.pieces.len()]);
        }
        let (run, width) = (self.run_length(), whole.element().byte_size());
        let length: usize = self.shard_shape.iter().product();
        let piece = |number| {
            if run == length || length == 0 {
                return whole.slice_bytes(number * length * width, &self.shard_shape);
            }
            let mut piece = ArrayMut::new(whole.element().clone(), &self.shard_shape)?;
            for (start, to) in
                zip(self.run_starts(number), piece.bytes_mut().chunks_mut(run * width))
            {
                to.copy_from_slice(&whole.bytes()[start * width..][..to.len()]);
            }
            Ok(piece.finish())
        };
        let pieces = (0..self.holders.len()).map(piece).collect::<Result<Vec<_>>>()?;
        Ok(self.pieces.iter().map(|&number| pieces[number].clone()).collect())
    }

    /// The last dimension that is cut. From there on, a piece's elements are adjacent in the whole.
    fn innermost(&self) -> usize {
        self.counts.iter().rposition(|&count| count > 1).unwrap_or(0)
    }

    fn run_length(&self) -> usize {
        let innermost = self.innermost();
        self.whole_shape[innermost..].iter().product::<usize>() / self.counts[innermost]
    }

    /// Where each run of a piece starts in the whole, in elements.
    fn run_starts(&self, piece: usize) -> Vec<usize> {
        let (mut starts, innermost) = (vec![0], self.innermost());
        for dimension in 0..=innermost {
            let (count, after) = (self.counts[dimension], dimension + 1);
            let stride: usize = self.whole_shape[after..].iter().product();
            let size = self.whole_shape[dimension] / count;
            let first = piece / self.counts[after..].iter().product::<usize>() % count * size;
            let rows = first..first + if dimension == innermost { 1 } else { size };
            starts = starts
                .iter()
                .flat_map(|start| rows.clone().map(move |row| start + row * stride))
                .collect();
        }
        starts
    }
}

#[cfg(test)]
mod tests {
    use hlo_backend::Tensor;

    use super::*;

    #[test]
    fn shards_are_cut_out_and_put_back() {
        let (x, y) = (Cut::new(2, [0, 0, 1, 1]), Cut::new(2, [0, 1, 0, 1]));
        /// Cuts, replicas, the shape, the shape with the replicas' axis, and the shards.
        type Case<'a> = ([Cut; 2], usize, &'a [usize], &'a [usize], [&'a [u8]; 4]);
        let cases: [Case<'_>; 4] = [
            ([y.clone(), x.clone()], 1, &[2, 4], &[2, 4], [&[0, 1], &[4, 5], &[2, 3], &[6, 7]]),
            ([Cut::WHOLE, x.then(&y)], 1, &[2, 4], &[2, 4], [&[0, 4], &[1, 5], &[2, 6], &[3, 7]]),
            (
                [x, Cut::WHOLE],
                1,
                &[4, 2],
                &[4, 2],
                [&[0, 1, 2, 3], &[0, 1, 2, 3], &[4, 5, 6, 7], &[4, 5, 6, 7]],
            ),
            (
                [Cut::WHOLE, Cut::new(2, [0, 1])],
                2,
                &[2, 2],
                &[2, 2, 2],
                [&[0, 2], &[1, 3], &[4, 6], &[5, 7]],
            ),
        ];
        for (cuts, replicas, shape, stored, expected) in cases {
            let annotation = Annotation { cuts: cuts.to_vec(), ..Annotation::whole(2, false) };
            let sharding = Sharding::new(Some(shape), &annotation, replicas, 4 / replicas);
            let whole =
                Array::from(Tensor::from_slice(stored, &[0u8, 1, 2, 3, 4, 5, 6, 7]).unwrap());
            let shards = sharding.split(whole.clone()).unwrap();
            assert!(shards.iter().map(Array::bytes).eq(expected));
            let again = sharding.assemble(&Vec::from_iter(&shards)).unwrap();
            assert_eq!((again.shape(), again.bytes()), (stored, whole.bytes()));
        }
    }
}
