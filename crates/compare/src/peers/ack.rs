//! ACK's controller for SNS, which like every ACK controller reconciles FieldExports.

use std::process::Command;

use anyhow::{Context, Result};
use hawser_sandbox::{Clouds, Moto};
use parking_lot::Mutex;

use super::{Name, Peer, Tuning};
use crate::stage::{OPERATOR_NAMESPACE, Stage};

/// The simulated AWS has no SNS, so the peer talks to moto itself. Each stage replaces the last one's.
static MOTO: Mutex<Option<Moto>> = Mutex::new(None);

pub struct Ack;

impl Peer for Ack {
    const NAME: Name = Name::Ack;
    const CONTROLLERS: &str = "field-export";

    async fn clouds() -> Result<Clouds> {
        let moto = Moto::start().await?;
        *MOTO.lock() = Some(moto);
        Ok(Clouds::default())
    }

    fn configure(command: &mut Command, _stage: &Stage<Self>, tuning: Tuning) -> Result<()> {
        let url = MOTO.lock().as_ref().map(Moto::url).context("moto is not running")?;
        command.env("AWS_ACCESS_KEY_ID", "sandbox").env("AWS_SECRET_ACCESS_KEY", "sandbox");
        command.env("AWS_ENDPOINT_URL", &url).env("ACK_SYSTEM_NAMESPACE", OPERATOR_NAMESPACE);
        command.args(["--aws-endpoint-url", &url, "--aws-identity-endpoint-url", &url]);
        command.arg("--allow-unsafe-aws-endpoint-urls");
        if tuning == Tuning::Best {
            // No flag gives its FieldExport reconciler a second worker.
            command.args(["--reconcile-default-max-concurrent-syncs=50", "--reconcile-resources=Topic"]);
            command.args(["--enable-carm=false", "--log-level=error"]);
        }
        Ok(())
    }
}
