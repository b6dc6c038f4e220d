//! Tests that look inside several stages at once.

mod checker;
mod codegen;
mod shrunk;
