//! OpenShift's aws-vpce-operator.

use std::process::Command;

use anyhow::Result;

use super::{Name, Peer, Tuning};
use crate::stage::Stage;

pub struct VpceOperator;

impl Peer for VpceOperator {
    const NAME: Name = Name::AwsVpceOperator;
    const CONTROLLERS: &str = "vpc-endpoint";

    fn configure(_command: &mut Command, _stage: &Stage<Self>, _tuning: Tuning) -> Result<()> {
        Ok(())
    }
}
