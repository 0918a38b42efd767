//! What Atlas kinds are made of.
//!
//! A [`Part`](crate::lifecycle::Part) plans with the module that fits the shape of its thing in Atlas:
//!
//! - [`document`]: settings that are always there;
//! - [`keyed`]: items that a key in the spec tells apart.
//!
//! [`owned`] says which items may be removed, [`protection`] what may be switched off, and [`sent`] when secret values
//! must be sent. A [`field`] is a part that one field of a larger spec describes, and [`independent`] puts several of
//! those in one object.

pub mod document;
pub mod field;
pub mod independent;
pub mod keyed;
pub mod owned;
pub mod protection;
pub mod sent;
#[cfg(test)]
mod tests;
