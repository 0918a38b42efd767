//! `hawser run`.

use std::time::Duration;

use anyhow::{Context, Result};
use clap::ArgMatches;
use hawser_engine::{Engine, Settings};
use tokio::signal::unix::{SignalKind, signal};

use crate::cli::period;
use crate::scope::{self, Scope};
use crate::{admin, families, logging};

#[derive(clap::Args)]
#[group(id = "run")]
pub struct Flags {
    #[command(flatten)]
    scope: scope::Flags,

    /// The period of checks on settled objects, like 10m [default: per kind]
    #[arg(long, value_name = "D", value_parser = period)]
    resync_interval: Option<Duration>,

    /// The period of looks at work in progress, and the first retry delay, like 200ms [default: per kind]
    #[arg(long, value_name = "D", value_parser = period)]
    retry_interval: Option<Duration>,

    #[command(flatten)]
    admin: admin::Flags,

    #[command(flatten)]
    logging: logging::Flags,
}

pub async fn run(flags: Flags, family_flags: &ArgMatches) -> Result<()> {
    flags.logging.install();
    let Scope { client, controllers, settings, mut setup } = flags.scope.open(family_flags).await?;
    let settings =
        Settings { resync_interval: flags.resync_interval, retry_interval: flags.retry_interval, ..settings };
    let engine = Engine::new(client, &families::definitions(), settings, &mut setup.registry);
    let running = engine.run(controllers);
    flags.admin.serve(engine.clone(), setup.registry).await?;

    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("stopping");
        engine.stop();
    });
    running.await.context("a controller stopped")
}
