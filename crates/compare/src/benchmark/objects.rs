//! Many Objects, from their creation to their periodic checks.

use anyhow::{Result, ensure};
use kube::api::{Patch, PatchParams};
use serde_json::json;

use super::contender::Contender;
use super::latency;
use super::measure::{Figures, Measure};
use super::process::{mapped_mib, peak_mib, processor_seconds};
use super::traffic::Traffic;
use super::workload::{FIRST, KEY, Workload};
use crate::Lineup;
use crate::peers::{ProviderKubernetes, Tuning};
use crate::stage::Stage;

pub const THOUSAND: usize = 1000;
pub const MANY: usize = 10 * THOUSAND;
const UPDATES: usize = 200;
/// Shorter than a round of checks takes, so that there is no pause between rounds.
const CEASELESS_RESYNC: &str = "1s";

struct Run {
    stage: Stage<ProviderKubernetes>,
    workload: Workload,
    contender: Contender,
}

pub async fn thousand(lineup: &Lineup, contender: Contender) -> Result<Figures> {
    let run = Run::prepare(lineup, contender, THOUSAND).await?;
    let (mut traffic, control_plane_before) = (run.traffic()?, control_plane_seconds(&run.stage)?);
    let mut figures = vec![
        (Measure::WallTime, run.create().await?),
        (Measure::OperatorTime, processor_seconds(run.process()?)?),
        (Measure::ControlPlaneTime, control_plane_seconds(&run.stage)? - control_plane_before),
    ];
    traffic.until_quiet().await?;
    run.workload.verify().await?;
    figures.push((Measure::PeakMemory, peak_mib(run.process()?)?));
    figures.push((Measure::MappedCode, mapped_mib(run.process()?)?));
    figures.push((Measure::RequestsToCreate, traffic.requests.len() as f64 / THOUSAND as f64));

    if contender == Contender::Hawser {
        figures.push((Measure::DriftRepair, run.repair_drift().await?));
        run.traffic()?.until_quiet().await?;
    }
    figures.push((Measure::RequestsToUpdate, run.update().await?));

    let mut traffic = run.restart().await?;
    traffic.until_each_is_read(THOUSAND, 1).await?;
    if contender == Contender::Hawser {
        figures.push((Measure::WritesAfterRestart, traffic.writes() as f64));
        let mut traffic = run.traffic()?;
        traffic.until_each_is_read(THOUSAND, 1).await?;
        figures.push((Measure::WritesInResync, traffic.writes() as f64));
    } else {
        traffic.until_quiet().await?;
        figures.push((Measure::WritesAfterRestart, traffic.writes() as f64));
    }
    // At its defaults the peer has no watch on targets, and finds drift within ten minutes.
    if contender == Contender::Peer(Tuning::Best) {
        run.restart_peer_with_watches().await?;
        figures.push((Measure::DriftRepair, run.repair_drift().await?));
        run.traffic()?.until_quiet().await?;
    }
    run.workload.verify().await?;
    Ok(figures)
}

pub async fn ten_thousand(lineup: &Lineup, contender: Contender) -> Result<Figures> {
    let run = Run::prepare(lineup, contender, MANY).await?;
    let control_plane_before = control_plane_seconds(&run.stage)?;
    let mut figures = vec![
        (Measure::WallTimeOfMany, run.create().await?),
        (Measure::OperatorTimeOfMany, processor_seconds(run.process()?)?),
        (Measure::ControlPlaneTimeOfMany, control_plane_seconds(&run.stage)? - control_plane_before),
    ];
    let mut peak = peak_mib(run.process()?)?;
    if contender == Contender::Hawser {
        let mut traffic = run.restart().await?;
        traffic.until_each_is_read(run.workload.count, 1).await?;
        ensure!(traffic.writes() == 0, "hawser wrote {} times after a restart", traffic.writes());
        figures.push((Measure::DriftRepairInResync, run.repair_drift().await?));
        peak = peak.max(peak_mib(run.process()?)?);
    }
    contender.stop(&run.stage).await?;
    run.workload.verify().await?;
    figures.push((Measure::PeakMemoryOfMany, peak));
    Ok(figures)
}

pub fn control_plane_seconds(stage: &Stage<ProviderKubernetes>) -> Result<f64> {
    stage.plane.process_ids().into_iter().map(processor_seconds).sum()
}

impl Run {
    async fn prepare(lineup: &Lineup, contender: Contender, count: usize) -> Result<Self> {
        let stage = Stage::start(lineup).await?;
        Ok(Self { workload: Workload::store(&stage, count).await?, stage, contender })
    }

    fn process(&self) -> Result<u32> {
        self.contender.process_id(&self.stage)
    }

    fn traffic(&self) -> Result<Traffic<'_, ProviderKubernetes>> {
        Traffic::from_now(&self.stage, self.contender)
    }

    async fn create(&self) -> Result<f64> {
        Ok(self.workload.time(&self.stage, async { self.contender.start(&self.stage) }).await?.as_secs_f64())
    }

    async fn update(&self) -> Result<f64> {
        let mut traffic = self.traffic()?;
        self.workload.edit(0..UPDATES, "2").await?;
        traffic.until_quiet().await?;
        self.workload.verify().await?;
        Ok(traffic.requests.len() as f64 / UPDATES as f64)
    }

    async fn repair_drift(&self) -> Result<f64> {
        let Workload { cluster, count } = &self.workload;
        let (targets, drift) = (cluster.within("v1/ConfigMap").await?, json!({ "data": { KEY: "drifted" } }));
        let tamper = async |name: &str| {
            targets.patch(name, &PatchParams::default(), &Patch::Merge(&drift)).await?;
            Ok(())
        };
        latency::p99(&self.stage, cluster, *count, FIRST, tamper).await
    }

    /// Either operator checks every Object when it starts, and hawser goes on to check them without a pause.
    async fn restart(&self) -> Result<Traffic<'_, ProviderKubernetes>> {
        self.contender.stop(&self.stage).await?;
        self.stage.hawser.set_env("HAWSER_RESYNC_INTERVAL", CEASELESS_RESYNC);
        let traffic = self.traffic()?;
        self.contender.start(&self.stage)?;
        Ok(traffic)
    }

    async fn restart_peer_with_watches(&self) -> Result<()> {
        // Drift is repaired to the first value.
        self.workload.edit(0..UPDATES, FIRST).await?;
        self.stage.stop_peer().await?;
        let mut traffic = self.traffic()?;
        self.stage.start_peer_with(Tuning::Best, &[ProviderKubernetes::WATCHES])?;
        traffic.until_each_is_read(self.workload.count, 1).await?;
        traffic.until_quiet().await
    }
}
