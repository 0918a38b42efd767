//! What is measured, and what hawser aims for.

use serde::{Deserialize, Serialize};

use crate::peers::Name;

/// What one run measured.
pub type Figures = Vec<(Measure, f64)>;

/// In the order of the table. Less is better in all of them. *Many* is 10,000 Objects, and a *fleet* 50,000.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    IdleMemory,
    IdleMemoryOf(Name),
    PeakMemory,
    MappedCode,
    PeakMemoryOfDeployments,
    PeakMemoryOfMany,
    PeakMemoryOfFleet,
    PeakMemoryCreatingFleet,
    MemoryForSecrets,
    MemoryForCrds,
    OperatorTime,
    ControlPlaneTime,
    WallTime,
    OperatorTimeWithCel,
    OperatorTimeOfDeployments,
    WallTimeOfDeployments,
    OperatorTimeOfMany,
    ControlPlaneTimeOfMany,
    WallTimeOfMany,
    RestartTimeOfMany,
    RestartTimeOfFleet,
    ExportTime,
    ExportTimeWithJq,
    RequestsToCreate,
    RequestsToUpdate,
    DriftRepair,
    DriftRepairInResync,
    Failover,
    Export,
    ExportEdit,
    WritesAfterRestart,
    WritesInResync,
    AwsCalls,
    AwsCallsWithZones,
    AtlasCalls,
    AtlasCallsWithParts,
    PlanTime,
    PlanTimeOfMany,
    PlanMemory,
    StatusTime,
    StatusTimeOfMany,
    StatusMemory,
}

/// An upper bound on hawser's figure.
#[derive(Clone, Copy)]
pub enum Target {
    Figure(f64),
    /// The peer's better figure, divided by this.
    PeerOver(f64),
    FloorTimes(f64),
    /// Another of hawser's own figures, what the table calls it, and a factor.
    OwnTimes(Measure, &'static str, f64),
}

impl Measure {
    pub fn title(self) -> String {
        let title = match self {
            Self::IdleMemoryOf(peer) => return format!("… of which {peer}, MiB"),
            Self::IdleMemory => "Idle memory, all controllers on, MiB",
            Self::PeakMemory => "Peak memory, 1,000 Objects, MiB",
            Self::MappedCode => "… of which its own code, mapped from disk, MiB",
            Self::PeakMemoryOfDeployments => "Peak memory, 1,000 Deployments, MiB",
            Self::PeakMemoryOfMany => "Peak memory, 10,000 Objects, MiB",
            Self::PeakMemoryOfFleet => "Peak memory, restart and resync of 50,000 Objects, MiB",
            Self::PeakMemoryCreatingFleet => "Peak memory, 50,000 Objects to Ready, MiB",
            Self::MemoryForSecrets => "Extra memory, 20,000 unrelated Secrets and ConfigMaps, MiB",
            Self::MemoryForCrds => "Extra memory, 1,000 unrelated CRDs, MiB",
            Self::OperatorTime => "Operator CPU, 1,000 Objects to Ready, s",
            Self::OperatorTimeWithCel => "Operator CPU, 1,000 Objects with a CEL query, s",
            Self::OperatorTimeOfDeployments => "Operator CPU, 1,000 Deployments to Ready, s",
            Self::OperatorTimeOfMany => "Operator CPU, 10,000 Objects to Ready, s",
            Self::ControlPlaneTime | Self::ControlPlaneTimeOfMany => "Control plane CPU for that, s",
            Self::WallTime => "Wall time, 1,000 Objects to Ready, s",
            Self::WallTimeOfDeployments => "Wall time, 1,000 Deployments to Ready, s",
            Self::WallTimeOfMany => "Wall time, 10,000 Objects to Ready, s",
            Self::RestartTimeOfMany => "Restart and resync of 10,000 Objects, s",
            Self::RestartTimeOfFleet => "Restart and resync of 50,000 Objects, s",
            Self::ExportTime => "Operator CPU, 1,000 FieldExports, s",
            Self::ExportTimeWithJq => "Operator CPU, 1,000 FieldExports with a jq program, s",
            Self::RequestsToCreate => "API requests to create an Object",
            Self::RequestsToUpdate => "API requests to update an Object",
            Self::DriftRepair => "Drift repair among 1,000 Objects, p99, ms",
            Self::DriftRepairInResync => "Drift repair in a resync of 10,000, p99, ms",
            Self::Failover => "Edit just after a failover, among 10,000 Objects, s",
            Self::Export => "Source to target among 1,000 FieldExports, p99, ms",
            Self::ExportEdit => "Edit to target among 1,000 FieldExports, p99, ms",
            Self::WritesAfterRestart => "Writes after a restart, 1,000 Objects",
            Self::WritesInResync => "Writes in a resync, 1,000 Objects",
            Self::AwsCalls => "AWS calls in a resync of 200 endpoints, one zone",
            Self::AwsCallsWithZones => "AWS calls in a resync of 200 endpoints, a zone each",
            Self::AtlasCalls => "Atlas calls in a resync of 50 clusters, few parts",
            Self::AtlasCallsWithParts => "Atlas calls in a resync of 50 clusters, every part",
            Self::PlanTime => "hawser plan, 1,000 Objects, s",
            Self::PlanTimeOfMany => "hawser plan, 10,000 Objects, s",
            Self::StatusTime => "hawser status, 1,000 Objects, s",
            Self::StatusTimeOfMany => "hawser status, 10,000 Objects, s",
            Self::PlanMemory | Self::StatusMemory => "Its peak memory, MiB",
        };
        title.to_owned()
    }

    pub fn targets(self) -> &'static [Target] {
        use Target::{Figure, FloorTimes, OwnTimes, PeerOver};
        match self {
            Self::IdleMemoryOf(_) | Self::MappedCode | Self::PeakMemoryCreatingFleet => &[],
            Self::ControlPlaneTime | Self::ControlPlaneTimeOfMany | Self::OperatorTimeOfMany => &[],
            Self::WallTimeOfDeployments | Self::RestartTimeOfMany | Self::ExportTime => &[],
            Self::PlanTime | Self::StatusTime => &[],
            Self::IdleMemory => &[Figure(22.0), PeerOver(8.0)],
            Self::PeakMemory | Self::PeakMemoryOfDeployments | Self::OperatorTimeOfDeployments => &[PeerOver(5.0)],
            Self::PeakMemoryOfMany | Self::OperatorTime => &[PeerOver(8.0)],
            Self::PeakMemoryOfFleet => &[Figure(160.0)],
            Self::MemoryForSecrets | Self::MemoryForCrds | Self::RequestsToUpdate => &[Figure(5.0)],
            Self::WallTime => &[PeerOver(2.0), FloorTimes(1.25)],
            Self::WallTimeOfMany => &[OwnTimes(Self::WallTime, "1,000", 12.0)],
            Self::RestartTimeOfFleet => &[OwnTimes(Self::RestartTimeOfMany, "10,000", 6.0)],
            Self::OperatorTimeWithCel => &[OwnTimes(Self::OperatorTime, "plain", 1.5)],
            Self::ExportTimeWithJq => &[OwnTimes(Self::ExportTime, "plain", 1.5)],
            Self::RequestsToCreate => &[Figure(7.0)],
            Self::DriftRepair | Self::ExportEdit => &[Figure(100.0), PeerOver(1.0)],
            Self::Export => &[Figure(100.0)],
            Self::DriftRepairInResync => &[Figure(500.0)],
            Self::Failover => &[Figure(3.0)],
            Self::WritesAfterRestart | Self::WritesInResync => &[Figure(0.0)],
            Self::AwsCalls => &[PeerOver(20.0)],
            Self::AtlasCalls => &[PeerOver(5.0)],
            Self::AwsCallsWithZones | Self::AtlasCallsWithParts => &[PeerOver(3.0)],
            Self::PlanTimeOfMany => &[OwnTimes(Self::PlanTime, "1,000", 12.0)],
            Self::StatusTimeOfMany => &[OwnTimes(Self::StatusTime, "1,000", 12.0)],
            Self::PlanMemory | Self::StatusMemory => &[Figure(200.0)],
        }
    }
}
