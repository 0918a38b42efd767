//! The simulator's behaviour, seen over HTTP.

mod access;
mod endpoints;
mod faults;
mod inserting;
mod operations;
mod patching;
mod recordings;
mod scene;
mod validation;
