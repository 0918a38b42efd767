//! The Atlas kinds against the Atlas simulator.

mod approval;
mod credentials;
mod deployment;
mod driver;
mod import;
mod integration;
mod ip_access_list;
mod lifecycle;
mod load;
mod manual;
mod network;
mod owners;
mod private_endpoint;
mod project;
mod protection;
pub mod scene;
mod takeover;
mod teams;
mod user;
mod vanished;
