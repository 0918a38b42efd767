//! ACK's controller for SNS, which like every ACK controller reconciles FieldExports.

use std::process::Command;

use anyhow::Result;

use super::{Name, Peer, Tuning};
use crate::stage::Stage;

pub struct Ack;

impl Peer for Ack {
    const NAME: Name = Name::Ack;
    const CONTROLLERS: &str = "field-export";

    fn configure(_command: &mut Command, _stage: &Stage<Self>, _tuning: Tuning) -> Result<()> {
        Ok(())
    }
}
