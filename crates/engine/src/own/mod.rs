//! hawser's own objects: their CRDs as installed, their bytes, and their status.

pub mod claims;
pub mod compression;
pub mod follow;
pub mod index;
pub mod installed;
pub mod mirror;
pub mod ownership;
pub mod status;
pub mod stored;
