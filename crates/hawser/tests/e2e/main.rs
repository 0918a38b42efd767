//! The real hawser binary against a real control plane and simulated clouds.

mod aws_proxy;
pub mod support;
