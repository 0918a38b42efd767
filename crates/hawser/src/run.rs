//! `hawser run`.

use std::time::Duration;

use anyhow::{Context, Result};
use clap::ArgMatches;
use clap::builder::NonEmptyStringValueParser;
use hawser_engine::{ClusterError, Engine, Settings, Setup};
use k8s_openapi::api::core::v1::Namespace;
use kube::api::ListParams;
use kube::{Api, Client};
use tokio::signal::unix::{SignalKind, signal};

use crate::cli::{Usage, period};
use crate::{admin, connection, families, logging};

#[derive(clap::Args)]
#[group(id = "run")]
pub struct Flags {
    #[command(flatten)]
    connection: connection::Flags,

    /// What to serve: any of atlas, field-export, object, service-attachment and vpc-endpoint, or single kinds
    /// such as AtlasProject [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    controllers: Vec<String>,

    /// Serve namespaced kinds in this namespace only
    #[arg(long, value_name = "NS", value_parser = NonEmptyStringValueParser::new())]
    watch_namespace: Option<String>,

    /// Serve only objects whose labels match, like `team=shop,tier!=test`
    #[arg(long, value_name = "SELECTOR")]
    watch_label_selector: Option<String>,

    /// The period of checks on settled objects, like 10m [default: per kind]
    #[arg(long, value_name = "D", value_parser = period)]
    resync_interval: Option<Duration>,

    /// The period of looks at work in progress, and the first retry delay, like 200ms [default: per kind]
    #[arg(long, value_name = "D", value_parser = period)]
    retry_interval: Option<Duration>,

    /// The namespace that holds the operator's own Secrets [default: the pod's, or the context's]
    #[arg(long, value_name = "NS")]
    operator_namespace: Option<String>,

    #[command(flatten)]
    admin: admin::Flags,

    #[command(flatten)]
    logging: logging::Flags,
}

pub async fn run(flags: Flags, family_flags: &ArgMatches) -> Result<()> {
    // The choice of controllers is checked first, since that needs no cluster.
    families::controllers(&flags.controllers, family_flags, &mut Setup::new(String::new()))?;
    flags.logging.install();
    let client = flags.connection.connect().await?;
    if let Some(selector) = &flags.watch_label_selector {
        check_selector(&client, selector).await?;
    }

    let mut setup = Setup::new(flags.operator_namespace.unwrap_or_else(|| client.default_namespace().to_owned()));
    let controllers = families::controllers(&flags.controllers, family_flags, &mut setup)?;
    let settings = Settings {
        watch_namespace: flags.watch_namespace,
        watch_label_selector: flags.watch_label_selector,
        resync_interval: flags.resync_interval,
        retry_interval: flags.retry_interval,
    };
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

/// The API server is the authority on selectors. Being forbidden to ask says nothing against this one.
async fn check_selector(client: &Client, selector: &str) -> Result<(), Usage> {
    let probe = ListParams::default().labels(selector).limit(1);
    match Api::<Namespace>::all(client.clone()).list_metadata(&probe).await.map_err(ClusterError::from) {
        Err(error) if error.code() == Some(400) => {
            Err(Usage(format!("invalid value '{selector}' for '--watch-label-selector': {error}")))
        }
        _ => Ok(()),
    }
}
