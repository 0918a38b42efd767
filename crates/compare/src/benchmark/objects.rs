//! Many Objects, from their creation to their periodic checks.

use std::time::Instant;

use anyhow::{Result, ensure};
use kube::api::{Patch, PatchParams};
use serde_json::{Value, json};

use super::contender::Contender;
use super::measure::{Figures, Measure};
use super::process::{mapped_mib, peak_mib, processor_seconds, until_childless};
use super::traffic::Traffic;
use super::workload::{FIRST, KEY, Times, Workload, config_map_object, name};
use super::{commands, failover, latency};
use crate::Lineup;
use crate::peers::{ProviderKubernetes, Tuning};
use crate::stage::Stage;

pub const THOUSAND: usize = 1000;
pub const MANY: usize = 10 * THOUSAND;
const FLEET: usize = 50 * THOUSAND;
const UPDATES: usize = 200;
/// Shorter than a round of checks takes, so that there is no pause between rounds.
const CEASELESS_RESYNC: &str = "1s";

struct Run {
    stage: Stage<ProviderKubernetes>,
    workload: Workload,
    contender: Contender,
}

pub async fn thousand(lineup: &Lineup, contender: Contender) -> Result<Figures> {
    let run = Run::prepare(lineup, contender, THOUSAND, config_map_object).await?;
    let mut traffic = run.traffic()?;
    let times = run.create().await?;
    let mut figures = vec![
        (Measure::WallTime, times.wall),
        (Measure::OperatorTime, processor_seconds(run.process()?)?),
        (Measure::ControlPlaneTime, times.control_plane),
    ];
    traffic.until_quiet().await?;
    run.workload.verify().await?;
    figures.push((Measure::PeakMemory, peak_mib(run.process()?)?));
    figures.push((Measure::MappedCode, mapped_mib(run.process()?)?));
    figures.push((Measure::RequestsToCreate, traffic.requests.len() as f64 / THOUSAND as f64));
    Ok(figures)
}

/// Each Object has a query of its own, so that nothing is gained by remembering one.
pub async fn thousand_with_queries(lineup: &Lineup) -> Result<Figures> {
    let with_query = |number| {
        let query = format!(
            "object.metadata.name == '{}' && has(object.data.{KEY}) && object.data.host.endsWith('.example.com')",
            name(number)
        );
        let mut object = config_map_object(number);
        object["spec"]["readiness"] = json!({ "policy": "DeriveFromCelQuery", "celQuery": query });
        object
    };
    let run = Run::prepare(lineup, Contender::Hawser, THOUSAND, with_query).await?;
    run.create().await?;
    until_childless(run.process()?).await?;
    let seconds = processor_seconds(run.process()?)?;
    run.workload.verify().await?;
    Ok(vec![(Measure::OperatorTimeWithCel, seconds)])
}

pub async fn upkeep(lineup: &Lineup, contender: Contender) -> Result<Figures> {
    let run = Run::prepare(lineup, contender, THOUSAND, config_map_object).await?;
    run.create().await?;
    run.traffic()?.until_quiet().await?;
    let mut figures = Figures::new();
    if contender == Contender::Hawser {
        figures.push((Measure::PlanTime, run.command("plan").await?.seconds));
        figures.push((Measure::StatusTime, run.command("status").await?.seconds));
        figures.push((Measure::DriftRepair, run.repair_drift().await?));
        run.traffic()?.until_quiet().await?;
    }
    figures.push((Measure::RequestsToUpdate, run.update().await?));

    contender.stop(&run.stage).await?;
    let mut traffic = run.start_again()?;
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
    let run = Run::prepare(lineup, contender, MANY, config_map_object).await?;
    let times = run.create().await?;
    let mut figures = vec![
        (Measure::WallTimeOfMany, times.wall),
        (Measure::OperatorTimeOfMany, processor_seconds(run.process()?)?),
        (Measure::ControlPlaneTimeOfMany, times.control_plane),
    ];
    let mut peak = peak_mib(run.process()?)?;
    contender.stop(&run.stage).await?;
    if contender == Contender::Hawser {
        let (plan, status) = (run.command("plan").await?, run.command("status").await?);
        figures.extend([(Measure::PlanTimeOfMany, plan.seconds), (Measure::PlanMemory, plan.peak_mib)]);
        figures.extend([(Measure::StatusTimeOfMany, status.seconds), (Measure::StatusMemory, status.peak_mib)]);
        figures.push((Measure::RestartTimeOfMany, run.start_and_resync().await?));
        figures.push((Measure::DriftRepairInResync, run.repair_drift().await?));
        peak = peak.max(peak_mib(run.process()?)?);
        contender.stop(&run.stage).await?;
        figures.push((Measure::Failover, failover::seconds_to_serve_an_edit(&run.stage, &run.workload).await?));
    }
    run.workload.verify().await?;
    figures.push((Measure::PeakMemoryOfMany, peak));
    Ok(figures)
}

pub async fn fifty_thousand(lineup: &Lineup) -> Result<Figures> {
    let run = Run::prepare(lineup, Contender::Hawser, FLEET, config_map_object).await?;
    run.create().await?;
    let while_creating = peak_mib(run.process()?)?;
    run.stage.hawser.stop().await?;
    let figures = vec![
        (Measure::RestartTimeOfFleet, run.start_and_resync().await?),
        (Measure::PeakMemoryOfFleet, peak_mib(run.process()?)?),
        (Measure::PeakMemoryCreatingFleet, while_creating),
    ];
    run.stage.hawser.stop().await?;
    run.workload.verify().await?;
    Ok(figures)
}

impl Run {
    async fn prepare(lineup: &Lineup, contender: Contender, count: usize, object: fn(usize) -> Value) -> Result<Self> {
        let stage = Stage::start(lineup).await?;
        Ok(Self { workload: Workload::store(&stage, count, object).await?, stage, contender })
    }

    fn process(&self) -> Result<u32> {
        self.contender.process_id(&self.stage)
    }

    fn traffic(&self) -> Result<Traffic<'_, ProviderKubernetes>> {
        Traffic::from_now(&self.stage, self.contender)
    }

    async fn create(&self) -> Result<Times> {
        self.workload.time(&self.stage, async { self.contender.start(&self.stage) }).await
    }

    async fn command(&self, subcommand: &str) -> Result<commands::Cost> {
        commands::run(&self.stage.hawser, subcommand, self.workload.count).await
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
    fn start_again(&self) -> Result<Traffic<'_, ProviderKubernetes>> {
        self.stage.hawser.set_env("HAWSER_RESYNC_INTERVAL", CEASELESS_RESYNC);
        let traffic = self.traffic()?;
        self.contender.start(&self.stage)?;
        Ok(traffic)
    }

    /// The seconds from hawser's start until it has checked every Object twice. It must write nothing.
    async fn start_and_resync(&self) -> Result<f64> {
        let (started, mut traffic) = (Instant::now(), self.start_again()?);
        traffic.until_each_is_read(self.workload.count, 2).await?;
        ensure!(traffic.writes() == 0, "hawser wrote {} times after a restart", traffic.writes());
        Ok(started.elapsed().as_secs_f64())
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
