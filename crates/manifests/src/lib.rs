//! Reads manifests as kubectl does, and knows where each field was written.
//!
//! [`read`] is for a caller that needs every manifest or none. [`Input`] goes on past a document that is broken.

mod compose;
mod error;
mod files;
mod input;
pub mod limits;
mod manifest;
mod node;
mod path;
mod scalar;
mod secrets;
mod source;
mod split;

use std::path::PathBuf;

pub use error::{Fault, ReadError};
pub use input::Input;
pub use manifest::Manifest;
pub use path::{FieldPath, Segment};
pub use source::Location;

/// The manifests in these files and folders, in order; `-` is standard input. Any [`Fault`] is an error.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Manifest>, ReadError> {
    let Input { manifests, faults, .. } = Input::read(paths)?;
    faults.into_iter().next().map_or(Ok(manifests), |fault| Err(ReadError::Invalid(Box::new(fault))))
}
