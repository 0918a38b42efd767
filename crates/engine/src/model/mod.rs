//! The vocabulary of plans and reports: plain data, with no I/O.

pub mod change;
pub mod metadata;
pub mod outcome;
pub mod plan;
pub mod report;
pub mod timing;
