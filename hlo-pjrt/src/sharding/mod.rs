//! How the arguments and results of a program are divided among its devices.

use hlo_ops::Module;

use crate::array::Array;
use crate::error::{Error, Result};

#[allow(dead_code)]
pub(crate) struct Propagation {
    pub to_parameters: Vec<bool>,
    pub to_results: Vec<bool>,
}

pub(crate) struct Distribution {
    pub parameters: Vec<Sharding>,
    pub results: Vec<Sharding>,
}

pub(crate) enum Sharding {}

impl Distribution {
    pub fn of(_: &mut Module, _: usize, _: usize, _: &Propagation) -> Result<Self> {
        Err(Error::unimplemented("hlo cannot run a program on several devices"))
    }
}

impl Sharding {
    pub fn to_proto(&self) -> Vec<u8> {
        match *self {}
    }

    pub fn shard_shape(&self) -> &[usize] {
        match *self {}
    }

    pub fn assemble(&self, _: &[&Array]) -> Result<Array> {
        match *self {}
    }

    pub fn split(&self, _: Array) -> Result<Vec<Array>> {
        match *self {}
    }
}
