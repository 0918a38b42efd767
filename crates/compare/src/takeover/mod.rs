//! Takeover trials: objects pass from a running peer to hawser, and from hawser to the peer.

mod ack;
mod atlas;
mod config_connector;
mod provider_kubernetes;
mod set;
mod vpce;
mod witness;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use hawser_sandbox::Cluster;
use set::Set;
use witness::Witness;

use crate::Lineup;
use crate::peers::{Ack, AtlasOperator, ConfigConnector, Name, Peer, ProviderKubernetes, Tuning, VpceOperator};
use crate::stage::Stage;

/// A spell of quiet then covers several of hawser's resyncs.
const RESYNC: &str = "1s";
const QUIET: Duration = Duration::from_secs(6);

#[derive(clap::Args)]
pub struct Flags {
    /// The trials to run [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    only: Vec<Direction>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Direction {
    /// From the peer to hawser
    Over,
    /// From hawser to the peer
    Back,
}

/// A varied set of one peer's objects.
trait Trial: Peer {
    /// The kinds in the set, as `apiVersion/Kind`, in the order of their deletion.
    const KINDS: &[&str];
    /// What the operators make in Kubernetes besides Secrets, ConfigMaps and Services.
    const TARGETS: &[&str] = &[];

    /// Applies the set in the namespace of `set`. Whichever operator is running brings it to Ready.
    async fn create(stage: &Stage<Self>, set: &Cluster) -> Result<()>;

    /// Edits the set, and waits until the cloud or the targets show each edit.
    async fn edit(stage: &Stage<Self>, set: &Cluster) -> Result<()>;

    /// Whether an object of one of [`Self::KINDS`] is ready, as both operators say it.
    fn is_ready(object: &serde_json::Value) -> bool {
        hawser_sandbox::is_ready(object)
    }
}

/// What a trial saw. Any fault fails it.
#[derive(Default)]
struct Findings {
    notes: Vec<String>,
    faults: Vec<String>,
}

pub async fn run(lineup: &Lineup, flags: &Flags) -> Result<ExitCode> {
    ensure!(!lineup.peers.is_empty(), "name at least one peer with --peer");
    let directions = if flags.only.is_empty() { <Direction as clap::ValueEnum>::value_variants() } else { &flags.only };
    let mut passed = true;
    for peer in &lineup.peers {
        for &direction in directions {
            let mut findings = Findings::default();
            let ended = match peer.name {
                Name::ProviderKubernetes => trial::<ProviderKubernetes>(lineup, direction, &mut findings).await,
                Name::Ack => trial::<Ack>(lineup, direction, &mut findings).await,
                Name::AwsVpceOperator => trial::<VpceOperator>(lineup, direction, &mut findings).await,
                Name::AtlasOperator => trial::<AtlasOperator>(lineup, direction, &mut findings).await,
                Name::ConfigConnector => trial::<ConfigConnector>(lineup, direction, &mut findings).await,
            };
            findings.faults.extend(ended.err().map(|error| format!("{error:#}")));
            let verdict = if findings.faults.is_empty() { "passed" } else { "FAILED" };
            println!("{} {}, {direction:?}: {verdict}", peer.name, peer.version);
            findings.notes.iter().for_each(|note| println!("  {note}"));
            findings.faults.iter().for_each(|fault| println!("  fault: {fault}"));
            passed &= findings.faults.is_empty();
        }
    }
    Ok(ExitCode::from(u8::from(!passed)))
}

async fn trial<T: Trial>(lineup: &Lineup, direction: Direction, findings: &mut Findings) -> Result<()> {
    let stage = Stage::<T>::start(lineup).await?;
    stage.hawser.set_env("HAWSER_RESYNC_INTERVAL", RESYNC);
    let set = Set::new(&stage).await?;
    match direction {
        Direction::Over => take_over(&stage, &set, findings).await?,
        Direction::Back => hand_back(&stage, &set, findings).await?,
    }
    T::edit(&stage, &set.cluster).await?;
    set.settle().await?;
    findings.faults.extend(set.delete().await?.into_iter().map(|left| format!("left behind: {left}")));
    findings.faults.extend(stage.clouds.violations());
    Ok(())
}

async fn take_over<T: Trial>(stage: &Stage<T>, set: &Set<'_, T>, findings: &mut Findings) -> Result<()> {
    stage.start_peer(Tuning::Defaults)?;
    T::create(stage, &set.cluster).await?;
    findings.notes.push(format!("the peer brought {} objects to Ready", set.settle().await?));
    stage.stop_peer().await?;

    let witness = Witness::start(stage, &stage.hawser.user()).await?;
    let plan = stage.hawser.run(&["plan"], "").await?;
    let verdicts = if plan.status.success() { &mut findings.notes } else { &mut findings.faults };
    verdicts.push(format!("hawser plan: {}{}", plan.stdout.trim(), plan.stderr.trim()));
    stage.hawser.start()?;
    set.settle().await?;
    witness.testify("hawser", findings).await
}

async fn hand_back<T: Trial>(stage: &Stage<T>, set: &Set<'_, T>, findings: &mut Findings) -> Result<()> {
    stage.hawser.start()?;
    T::create(stage, &set.cluster).await?;
    findings.notes.push(format!("hawser brought {} objects to Ready", set.settle().await?));
    stage.hawser.stop().await?;

    let witness = Witness::start(stage, stage.peer_identity.user()).await?;
    stage.start_peer(Tuning::Defaults)?;
    set.settle().await?;
    witness.testify("the peer", findings).await
}
