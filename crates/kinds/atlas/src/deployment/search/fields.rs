//! The fields of a deployment that are parts of their own, in the order of their work.

#![allow(dead_code, reason = "these parts have no rivals, and are deleted with their cluster")]

use crate::deployment::Deployment;
use crate::parts::field::fields;

fields! {
    Deployment:
    nodes: Nodes(super::nodes::Nodes),
    indexes: Indexes(super::indexes::Indexes),
}
