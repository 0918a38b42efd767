//! Memory with every CRD installed and no objects.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use hawser_sandbox::{ControlPlane, Crds, OPTIONAL_CONTROLLERS, Operator};

use super::contender::Contender;
use super::measure::{Figures, Measure};
use super::process::resident_mib;
use crate::Lineup;
use crate::peers::{Ack, AtlasOperator, Name, Peer, ProviderKubernetes, Tuning, VpceOperator};
use crate::stage::Stage;

const REST: Duration = Duration::from_secs(10);
const MEASURED_PEERS: usize = 4;

pub async fn run(lineup: &Lineup, contender: Contender) -> Result<Figures> {
    let Contender::Peer(tuning) = contender else { return Ok(vec![(Measure::IdleMemory, hawser(lineup).await?)]) };
    let mut figures = Figures::new();
    for installation in &lineup.peers {
        let memory = match installation.name {
            Name::ProviderKubernetes => peer::<ProviderKubernetes>(lineup, tuning).await,
            Name::Ack => peer::<Ack>(lineup, tuning).await,
            Name::AwsVpceOperator => peer::<VpceOperator>(lineup, tuning).await,
            Name::AtlasOperator => peer::<AtlasOperator>(lineup, tuning).await,
            Name::AckEc2 | Name::ConfigConnector => bail!("{} has takeover trials only", installation.name),
        };
        figures.push((Measure::IdleMemoryOf(installation.name), memory?));
    }
    // The target is a share of the sum of all of them.
    if figures.len() == MEASURED_PEERS {
        figures.push((Measure::IdleMemory, figures.iter().map(|(_, memory)| memory).sum()));
    }
    Ok(figures)
}

async fn hawser(lineup: &Lineup) -> Result<f64> {
    let plane = ControlPlane::start(&Crds::Of(lineup.hawser.clone())).await?;
    let hawser = Operator::new(&lineup.hawser, plane.admin())?;
    hawser.set_env("HAWSER_ENABLE", OPTIONAL_CONTROLLERS);
    // Its probes and metrics are served, as the peers' are.
    hawser.unset_env("HAWSER_METRICS_BIND_ADDRESS");
    hawser.unset_env("HAWSER_HEALTH_PROBE_BIND_ADDRESS");
    hawser.start()?;
    tokio::time::sleep(REST).await;
    let log = hawser.log();
    ensure!(
        log.contains("atlaslinks.hawser.dev") && !log.contains("waiting for the CRD"),
        "not every kind is served: {log}"
    );
    resident_mib(hawser.process_id()?)
}

async fn peer<P: Peer>(lineup: &Lineup, tuning: Tuning) -> Result<f64> {
    let stage = Stage::<P>::start(lineup).await?;
    stage.start_peer(tuning)?;
    tokio::time::sleep(REST).await;
    stage.check()?;
    resident_mib(stage.peer_process_id()?)
}
