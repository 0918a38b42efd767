//! What the cloud clients share. The engine knows no cloud, and no family imports another, so it lives here.

mod cache;
mod http;

pub use cache::CredentialCache;
pub use http::{Http, HttpError, Reply, web_address};
