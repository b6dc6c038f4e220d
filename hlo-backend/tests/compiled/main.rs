//! The compiled engine, judged by the reference engine.

mod api;
mod calls;
mod limits;
mod programs;
mod random;
mod support;
mod weights;
