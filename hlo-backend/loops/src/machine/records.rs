//! Finds the strided accesses of a block that are fields of the same records, such as the parts of
//! complex numbers or the coordinates of points. Together they cover contiguous memory, which whole
//! vectors and shuffles move much faster than gathers and scatters do.

use rustc_hash::FxHashMap;

use crate::ir::{
    Access, Block, Buffer, Lanewise, MAX_RECORD_FIELDS, Op, Program, Statement, Value,
};

#[derive(Default)]
pub(crate) struct Records {
    /// For a load, the first and last fields that are loaded, in elements from its own.
    loads: FxHashMap<Value, [i32; 2]>,
    /// For a store's position in the block, the positions of those that are made in its place, in
    /// the order of their fields. All of a record is stored in place of its last store.
    stores: FxHashMap<usize, Vec<usize>>,
}

/// Accesses with their positions in the block.
type Fields = Vec<(usize, Access)>;

impl Records {
    pub fn of(program: &Program, block: &Block) -> Self {
        let mut records = Records::default();
        let mut loads = FxHashMap::<Access, Vec<(i32, Value)>>::default();
        let mut stores = FxHashMap::<Buffer, Fields>::default();
        for (position, statement) in block.iter().enumerate() {
            match statement {
                Statement::Define(value) => {
                    let Op::Load(access) = program[*value].op else { continue };
                    stores
                        .remove(&access.buffer)
                        .into_iter()
                        .for_each(|it| records.join_stores(it));
                    if stride(&access).is_some() {
                        let kin = loads.entry(Access { offset: 0, ..access }).or_default();
                        kin.push((access.offset, *value));
                    }
                }
                Statement::Store(it) => {
                    stores.entry(it.access.buffer).or_default().push((position, it.access));
                }
                _ => stores.drain().for_each(|(_, it)| records.join_stores(it)),
            }
        }
        stores.into_values().for_each(|it| records.join_stores(it));
        loads.into_iter().for_each(|(access, kin)| records.join_loads(&access, kin));
        records
    }

    fn join_loads(&mut self, access: &Access, mut kin: Vec<(i32, Value)>) {
        let bytes = access.memory.bytes() as i32;
        let length = stride(access).unwrap_or(0).abs() * bytes;
        kin.sort_unstable();
        let mut rest = &kin[..];
        while let Some(&(first, _)) = rest.first() {
            let fields;
            (fields, rest) = rest.split_at(rest.partition_point(|it| it.0 < first + length));
            let ends = [first, fields[fields.len() - 1].0];
            let own = |&(offset, value)| (value, ends.map(|end: i32| (end - offset) / bytes));
            self.loads.extend(fields.iter().map(own));
        }
    }

    /// `run` is all the stores to a buffer between two of its loads.
    fn join_stores(&mut self, mut run: Fields) {
        let like = run[0].1;
        let Some(count @ 2..) = stride(&like) else { return };
        run.sort_unstable_by_key(|(_, access)| access.offset);
        // Stores that might meet in memory keep their order.
        let is_kin =
            |(_, access): &(usize, Access)| Access { offset: like.offset, ..*access } == like;
        if !run.iter().all(is_kin) || run.windows(2).any(|it| it[0].1.offset == it[1].1.offset) {
            return;
        }
        let length = count * like.memory.bytes() as i32;
        for record in run.chunks_exact(count as usize) {
            if record[record.len() - 1].1.offset - record[0].1.offset < length {
                let positions = Vec::from_iter(record.iter().map(|it| it.0));
                self.stores.extend(positions.iter().map(|&it| (it, Vec::new())));
                self.stores.extend(positions.iter().max().map(|&last| (last, positions.clone())));
            }
        }
    }

    pub fn loaded_fields(&self, load: Value) -> [i32; 2] {
        self.loads.get(&load).copied().unwrap_or_default()
    }

    /// `None` for a store that is made by itself.
    pub fn stored_fields(&self, position: usize) -> Option<&[usize]> {
        self.stores.get(&position).map(Vec::as_slice)
    }
}

fn stride(access: &Access) -> Option<i32> {
    let (Lanewise::Stride(stride), None) = (access.lanewise, access.mask) else { return None };
    (2..=MAX_RECORD_FIELDS).contains(&stride.abs()).then_some(stride)
}
