//! The Atlas kinds against the Atlas simulator.

mod lifecycle;
mod scene;
