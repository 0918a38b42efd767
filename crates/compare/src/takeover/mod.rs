//! Takeover trials: objects pass from a running peer to hawser, and from hawser to the peer. `docs/evidence.md` has the
//! results.
//!
//! # The recorded runs
//!
//! They ran on commit `e9aca57` for provider-kubernetes, ACK's SNS controller (runtime v0.60.0) and aws-vpce-operator,
//! on `46951da` for ACK's EC2 controller, on `edac3a8` for the Atlas operator, and on the code of `c1daf95` for Config
//! Connector. The peer's CRDs stay in place throughout. In a round trip the peer gets back its own objects after hawser
//! has edited them, and must change nothing in the cloud.
//!
//! provider-kubernetes runs without Crossplane. ACK's EC2 controller goes on running for its other kinds. Its SNS
//! controller runs with and without its FieldExport reconciler, and calls to SNS are not watched, since hawser makes
//! none. Config Connector's manager runs without its webhooks and its deletion defender, and was built without the
//! direct controllers of other products. The simulator keeps an attachment's lists in order for it, since it never
//! becomes Ready otherwise.
//!
//! # What hawser writes when it takes over
//!
//! It writes each status once, and besides that:
//!
//! - An Object with references or a kubeconfig gets the annotation `hawser.dev/state`, and a referent that lacks its
//!   Object's finalizer gets that. A collection gets `hawser.dev/first-writes`. Its members keep their names, label,
//!   owner and field manager, which is tested with stored objects and not in a trial.
//! - Fields that provider-kubernetes's older mode patched pass to hawser's field manager at the first real change. The
//!   plan shows changes where that provider has fallen behind: an edit of `stringData`, a removed connection detail, or
//!   an outside edit of a target in the older mode.
//! - Atlas objects get `hawser.dev/state` and `hawser.dev/first-writes`, and private endpoints a last-applied
//!   annotation. The credentials Secret of an object that will delete its Atlas side gets a finalizer. The operator's
//!   `atlas-access-token-*` Secrets stay, unused.
//! - VpcEndpoints and endpoint services get `hawser.dev/state`. The tests also cover aws-vpce-operator's CRD of July
//!   2024.
//!
//! # What a peer writes when it gets objects back
//!
//! - provider-kubernetes changes the `managedFields` of a Secret made from `stringData`, writes lists and maps in
//!   connection Secrets in Go's notation, and sets `blockOwnerDeletion`. Its older mode also adds the last-applied
//!   annotation to targets and connection Secrets, which for a Secret holds its values.
//! - The Atlas operator, in every pass, clears and sets a global cluster's zone mappings, sends a project's
//!   integrations, posts an empty access list, and makes each alert that has a secret anew. Once, it sends an
//!   AtlasThirdPartyIntegration again and rewrites the connection Secrets of users with a `+` in their password, or
//!   with none. An object with a service account is not Ready for up to 15 s.
//! - aws-vpce-operator only tags a zone that an object names and neither operator made.
//! - ACK empties the conditions of FieldExports. On an endpoint service it adds its own tags and removes
//!   `hawser.dev/uid`. A read-only object that was applied under hawser with `adoption-policy: adopt` gets ACK's
//!   finalizer, and the service's values as its spec.
//! - Config Connector fills in `resourceID` and other fields of the specs.

mod ack;
mod ack_ec2;
mod atlas;
mod canary;
mod config_connector;
mod course;
mod provider_kubernetes;
mod set;
mod vpce;
mod witness;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
pub use atlas::production;
use course::Direction;
use hawser_sandbox::Cluster;
use witness::Disturbance;

use crate::Lineup;
use crate::peers::{Ack, AckEc2, AtlasOperator, ConfigConnector, Name, Peer, ProviderKubernetes, VpceOperator};
use crate::stage::Stage;

/// The namespace of a trial's objects.
pub const SET_NAMESPACE: &str = "trial";
/// A spell of quiet then covers several of hawser's resyncs.
const RESYNC: &str = "2s";
const QUIET: Duration = Duration::from_secs(6);

#[derive(clap::Args)]
pub struct Flags {
    /// The trials to run
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "over,back")]
    only: Vec<Direction>,
    /// Run the peers only in this one of their modes [default: in each]
    #[arg(long, value_name = "NAME")]
    mode: Option<String>,
}

/// A varied set of one peer's objects.
trait Trial: Peer {
    /// The kinds in the set, as `apiVersion/Kind`, in the order of their deletion.
    const KINDS: &[&str];
    /// What the operators make in Kubernetes besides Secrets, ConfigMaps and Services.
    const TARGETS: &[&str] = &[];
    /// Targets that must outlive the set, as `apiVersion/Kind namespace/name`.
    const KEPT: &[&str] = &[];
    const MODES: &[Mode] = &[Mode::DEFAULT];

    /// Makes what the set needs and no operator makes, such as the CRD of a target.
    async fn prepare_set(_stage: &Stage<Self>, _set: &Cluster) -> Result<()> {
        Ok(())
    }

    /// Applies the set in the namespace of `set`. Whichever operator is running brings it to Ready.
    async fn create(stage: &Stage<Self>, set: &Cluster) -> Result<()>;

    /// Edits the set, and waits until the cloud or the targets show each edit.
    async fn edit(stage: &Stage<Self>, set: &Cluster) -> Result<()>;

    /// Deletes what the running operator cannot delete without help.
    async fn prepare_deletion(_stage: &Stage<Self>, _set: &Cluster) -> Result<()> {
        Ok(())
    }

    /// What [`Self::create`] put in the clouds for the set to use, and is no longer there.
    async fn lost_in_clouds(_stage: &Stage<Self>) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// What [`Self::create`] put in the clouds for the set to adopt and later delete, and is still there.
    fn left_in_clouds(_stage: &Stage<Self>) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Whether an object of one of [`Self::KINDS`] is ready, as both operators say it.
    fn is_ready(object: &serde_json::Value) -> bool {
        hawser_sandbox::is_ready(object)
    }

    /// Names the habit of the peer that explains what it did on starting. A control run shows its habits.
    fn excuse(_disturbance: &Disturbance, _mode: &Mode) -> Option<&'static str> {
        None
    }

    /// Names the reason for a change that hawser's manual says it makes on taking over.
    fn announced(_disturbance: &Disturbance) -> Option<&'static str> {
        None
    }

    /// Does what hawser's manual asks for between stopping hawser and starting the peer.
    async fn prepare_hand_back(_stage: &Stage<Self>) -> Result<()> {
        Ok(())
    }

    /// Names the deletion policy, or the habit of the peer, by which something outlives the set in a control run too.
    fn excuse_leftover(_stage: &Stage<Self>, _leftover: &str) -> Option<&'static str> {
        None
    }
}

/// A way to run a peer.
struct Mode {
    name: &'static str,
    flags: &'static [&'static str],
    /// The flags with which it goes on serving its other kinds while hawser runs. Without them it is stopped.
    beside_hawser: Option<&'static [&'static str]>,
}

impl Mode {
    const DEFAULT: Self = Self { name: "default", flags: &[], beside_hawser: None };
}

/// What a trial saw. Any fault fails it.
#[derive(Default)]
struct Findings {
    notes: Vec<String>,
    faults: Vec<String>,
}

pub async fn run(lineup: &Lineup, flags: &Flags) -> Result<ExitCode> {
    ensure!(!lineup.peers.is_empty(), "name at least one peer with --peer");
    let mut passed = true;
    for peer in &lineup.peers {
        let version = &peer.version;
        passed &= match peer.name {
            Name::ProviderKubernetes => trials::<ProviderKubernetes>(lineup, flags, version).await?,
            Name::Ack => trials::<Ack>(lineup, flags, version).await?,
            Name::AwsVpceOperator => trials::<VpceOperator>(lineup, flags, version).await?,
            Name::AtlasOperator => trials::<AtlasOperator>(lineup, flags, version).await?,
            Name::AckEc2 => trials::<AckEc2>(lineup, flags, version).await?,
            Name::ConfigConnector => trials::<ConfigConnector>(lineup, flags, version).await?,
        };
    }
    Ok(ExitCode::from(u8::from(!passed)))
}

/// Returns whether all of one peer's trials passed.
async fn trials<T: Trial>(lineup: &Lineup, flags: &Flags, version: &str) -> Result<bool> {
    let modes: Vec<_> = T::MODES.iter().filter(|mode| flags.mode.as_ref().is_none_or(|it| it == mode.name)).collect();
    let known: Vec<_> = T::MODES.iter().map(|mode| mode.name).collect();
    ensure!(!modes.is_empty(), "the modes of {} are {}", T::NAME, known.join(", "));
    let mut passed = true;
    for mode in modes {
        for &direction in &flags.only {
            let mut findings = Findings::default();
            let ended = course::run::<T>(lineup, direction, mode, &mut findings).await;
            findings.faults.extend(ended.err().map(|error| format!("{error:#}")));
            let verdict = if findings.faults.is_empty() { "passed" } else { "FAILED" };
            let mode = if known.len() > 1 { format!(" ({})", mode.name) } else { String::new() };
            println!("{} {version}{mode}, {direction:?}: {verdict}", T::NAME);
            findings.notes.iter().for_each(|note| println!("  {note}"));
            findings.faults.iter().for_each(|fault| println!("  fault: {fault}"));
            passed &= findings.faults.is_empty();
        }
    }
    Ok(passed)
}
