//! The observe, plan and apply loop that every kind runs on. It knows no kind and no cloud.
//!
//! A kind implements [`Kind`]; a crate of kinds implements [`Family`]. The engine supplies the watches, the
//! queue, back-off, deadlines, Kubernetes writes, status, events and metrics.

mod access;
pub mod bounds;
mod canary;
mod cluster;
pub mod confined;
pub mod crd;
mod family;
mod kind;
pub mod metrics;
mod model;
mod overlay;
mod own;
mod preview;
mod runtime;

pub use access::{Found, GRANT_ACCOUNT, Reader, SharedReads, Tripwire, Writer};
pub use canary::{PeerPause, concerns_canary};
pub use cluster::{Address, Cluster, ClusterError, Served, TypeRef, Version, client_builder, describe};
pub use family::{Controller, Definition, Family, Inspection, Logic, Setup};
pub use kind::{Advice, Applied, Invalid, Kind, Phase, Subject};
pub use model::change::{Change, Shown};
pub use model::metadata::{MEMO_ANNOTATION, MetadataEdit, recall};
pub use model::outcome::{Cause, Failure, Outcome};
pub use model::plan::{Effect, Fate, Intent, Plan, Sequel, Step, Verb};
pub use model::report::{Condition, Notice, Report, Severity};
pub use model::timing::Timing;
pub use overlay::Overlay;
pub use own::claims::Claimant;
pub use own::ownership::{Ownership, Stake};
pub use preview::Preview;
pub use runtime::{DRAIN, Engine, Fence, Settings};
