//! The library's face: compile a module once, then call it from any thread.

mod binding;
mod buffers;
mod caller;
mod compiler;
mod executable;
mod instance;
mod limits;
mod lru;
mod names;
mod options;
mod padding;
mod port;
mod signature;
mod specialize;
mod stage;

pub use caller::Caller;
#[cfg(test)]
pub(crate) use compiler::Compiler;
pub use executable::Executable;
pub(crate) use limits::admit;
pub use options::{Engine, Options, ParseEngineError};
pub use port::Port;
pub use signature::Signature;
pub use stage::Stage;
