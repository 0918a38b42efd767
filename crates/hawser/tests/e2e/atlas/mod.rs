//! The Atlas kinds against the Atlas simulator.

mod credentials;
mod lifecycle;
mod manual;
mod private_endpoint;
mod project;
mod scene;
mod takeover;
mod user;
