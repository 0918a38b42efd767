//! What Atlas kinds are made of.
//!
//! A [`Part`](crate::lifecycle::Part) plans with the module that fits the shape of its thing in Atlas:
//!
//! - [`document`]: settings that are always there;
//! - [`keyed`]: items that the spec names by the key that Atlas knows them by;
//! - [`assigned`]: items that only an id from Atlas tells apart.
//!
//! [`independent`] puts several parts in one object.

#[cfg_attr(not(test), allow(dead_code, reason = "no kind has such items yet"))]
pub mod assigned;
pub mod document;
#[cfg_attr(not(test), allow(dead_code, reason = "no kind has several parts yet"))]
pub mod independent;
pub mod keyed;
#[cfg(test)]
mod tests;
