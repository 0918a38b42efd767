//! Checks manifests as the API server and the controllers would, with no cluster.
//!
//! A [`Catalog`] holds the kinds and gives the API server's verdict. [`validate`] adds what the controllers would
//! find, and makes a [`Report`].

mod catalog;
mod check;
mod cycles;
mod finding;
mod neighbours;
mod outline;
mod problem;
mod report;
mod schema;
mod suggest;

pub use catalog::Catalog;
pub use check::validate;
pub use finding::{Finding, Origin, Severity, Subject};
pub use outline::{Link, Outline, Outliner, Patch};
pub use report::Report;
