//! What every emitter of machine code needs, whatever its instruction set.

#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "there is no emitter"))]

pub(crate) mod tiles;
