//! Objects and their provider configs.

mod approvals;
mod cel;
mod chains;
mod clients;
mod collections;
mod configs;
mod connection_details;
mod examples;
mod heirs;
mod identities;
mod lifecycle;
mod limits;
mod policies;
mod readiness;
mod references;
mod remote;
pub mod scene;
mod secrets;
mod takeover;
mod tenants;
mod upgrades;
mod vanishing;
