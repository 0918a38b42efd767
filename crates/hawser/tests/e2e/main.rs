//! The real hawser binary against a real control plane and simulated clouds.

mod aws_proxy;
mod command_line;
mod crds;
mod engine;
mod field_export;
mod service_attachment;
mod object;
pub mod support;
