//! The entrance: reduces whatever a producer wrote to core StableHLO ops on static tensors.

pub(crate) mod bounded;
pub(crate) mod decompose;
pub(crate) mod prepare;
pub(crate) mod raise;
pub(crate) mod specialize;
