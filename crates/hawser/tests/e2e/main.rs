//! The real hawser binary against a real control plane and simulated clouds.

mod aws_proxy;
mod field_export;
mod command_line;
mod crds;
mod engine;
pub mod support;
