//! MongoDB's Atlas Kubernetes Operator.

use std::process::Command;

use anyhow::Result;

use super::{Name, Peer, Tuning};
use crate::stage::Stage;

pub struct AtlasOperator;

impl Peer for AtlasOperator {
    const NAME: Name = Name::AtlasOperator;
    const CONTROLLERS: &str = "atlas";

    fn configure(_command: &mut Command, _stage: &Stage<Self>, _tuning: Tuning) -> Result<()> {
        Ok(())
    }
}
