//! The real hawser binary against a real control plane and simulated clouds.

mod aws_proxy;
mod command_line;
mod crds;
mod engine;
mod field_export;
mod object;
mod service_attachment;
pub mod support;
mod sweep;
mod validate;
mod vpc_endpoint;
