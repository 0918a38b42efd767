//! What protects a project's data: its own keys, the roles through which Atlas reaches them, and the compliance policy.

pub mod access_roles;
pub mod compliance;
pub mod encryption;
