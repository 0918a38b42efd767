//! Config Connector's controller manager.

use std::process::Command;

use anyhow::Result;

use super::{Name, Peer, Tuning};
use crate::stage::Stage;

pub struct ConfigConnector;

impl Peer for ConfigConnector {
    const NAME: Name = Name::ConfigConnector;
    const CONTROLLERS: &str = "service-attachment";

    fn configure(_command: &mut Command, _stage: &Stage<Self>, _tuning: Tuning) -> Result<()> {
        Ok(())
    }
}
