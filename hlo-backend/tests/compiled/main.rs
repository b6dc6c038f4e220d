//! The compiled engine, judged by the reference engine.

mod api;
mod calls;
mod length;
mod limits;
mod programs;
mod support;
mod weights;
