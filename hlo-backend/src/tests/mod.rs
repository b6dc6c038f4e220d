//! Tests that look inside several stages at once.

mod codegen;
