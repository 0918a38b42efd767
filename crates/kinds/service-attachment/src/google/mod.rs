//! The five Compute Engine calls that hawser makes.
//!
//! Google's generated client cannot send an empty list, so it could never remove the last consumer.

mod client;
mod credentials;
mod error;
mod wire;

#[cfg(test)]
pub use client::interpret;
pub use client::{Call, Compute, Write};
pub use error::{CallError, Refusal};
pub use wire::{AUTOMATIC, Accepted, Attachment, ConsumerType, Id, MANUAL, Operation, Progress, Settings, UNSPECIFIED};
