//! The real hawser binary against a real control plane and simulated clouds.

pub mod support;
