//! The API types. A cluster-scoped kind and its namespaced twin share one Rust type for their spec, and
//! [`crds`] trims each schema to what that kind takes.

mod collection;
mod config;
pub mod crds;
mod object;
mod reference;
mod usage;

pub use collection::*;
pub use config::*;
pub use object::*;
pub use reference::*;
pub use usage::*;

pub const GROUP: &str = "kubernetes.crossplane.io";
pub const NAMESPACED_GROUP: &str = "kubernetes.m.crossplane.io";
