//! `jax.debug.inspect_array_sharding`, which is told a value's sharding during compilation.

use hlo_ops::ir::{Attribute, Module, Op};
use prost::Message;

use super::Result;
use crate::sharding::annotation::OpSharding;
use crate::sharding::calls;
use crate::sharding::cut::Cut;
use crate::sharding::propagation::Shardings;

pub(super) fn run(module: &mut Module, shardings: &Shardings, devices: usize) -> Result {
    for id in Vec::from_iter(module.walk().filter(|&op| calls(op, "InspectSharding")).map(Op::id)) {
        let op = module.op(id);
        let (Some(value), Some(_), Some(Attribute::String(key))) =
            (op.operands().single(), op.single_result(), op.attribute("backend_config"))
        else {
            return Err(op.error("needs one operand, one result and a `backend_config`"));
        };
        let sharding = OpSharding::new(&shardings.cuts(value), &Cut::WHOLE, devices);
        report(key.as_bytes(), &sharding.encode_to_vec())
            .map_err(|fault| op.error(format_args!("cannot report a sharding: {fault}")))?;
        module.replace_op(id, &[value.id()]);
    }
    Ok(())
}

/// `key` holds addresses, but a program is not trusted with those: Python looks its callback up.
#[cfg(feature = "python")]
fn report(key: &[u8], sharding: &[u8]) -> std::result::Result<(), String> {
    use pyo3::prelude::*;

    crate::python::attach(|python| {
        let reported = python
            .import("hlo_pjrt._shardings")
            .and_then(|it| it.call_method1("report", (key, sharding)));
        reported.map(drop).map_err(|error| error.to_string())
    })
    .unwrap_or_else(|| Err("Python is shutting down".to_owned()))
}

#[cfg(not(feature = "python"))]
fn report(_: &[u8], _: &[u8]) -> std::result::Result<(), String> {
    Err("its callback is in Python, for which this library is not built".to_owned())
}
