//! What is measured, and what hawser aims for.

use serde::{Deserialize, Serialize};

use crate::peers::Name;

/// What one run measured.
pub type Figures = Vec<(Measure, f64)>;

/// In the order of the table. Less is better in all of them.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    IdleMemory,
    IdleMemoryOf(Name),
    PeakMemory,
    MappedCode,
    PeakMemoryOfMany,
    MemoryForSecrets,
    MemoryForCrds,
    OperatorTime,
    ControlPlaneTime,
    WallTime,
    OperatorTimeOfMany,
    ControlPlaneTimeOfMany,
    WallTimeOfMany,
    RequestsToCreate,
    RequestsToUpdate,
    DriftRepair,
    DriftRepairInResync,
    Export,
    ExportEdit,
    WritesAfterRestart,
    WritesInResync,
    AwsCalls,
    AtlasCalls,
}

/// An upper bound on hawser's figure.
#[derive(Clone, Copy)]
pub enum Target {
    Figure(f64),
    /// The peer's better figure, divided by this.
    PeerOver(f64),
    FloorTimes(f64),
    /// hawser's own time for 1,000 Objects, multiplied by this.
    ThousandTimes(f64),
}

impl Measure {
    pub fn title(self) -> String {
        let title = match self {
            Self::IdleMemoryOf(peer) => return format!("… of which {peer}, MiB"),
            Self::IdleMemory => "Idle memory, all controllers on, MiB",
            Self::PeakMemory => "Peak memory, 1,000 Objects, MiB",
            Self::MappedCode => "… of which its own code, mapped from disk, MiB",
            Self::PeakMemoryOfMany => "Peak memory, 10,000 Objects, MiB",
            Self::MemoryForSecrets => "Extra memory, 20,000 unrelated Secrets and ConfigMaps, MiB",
            Self::MemoryForCrds => "Extra memory, 1,000 unrelated CRDs, MiB",
            Self::OperatorTime => "Operator CPU, 1,000 Objects to Ready, s",
            Self::OperatorTimeOfMany => "Operator CPU, 10,000 Objects to Ready, s",
            Self::ControlPlaneTime | Self::ControlPlaneTimeOfMany => "Control plane CPU for that, s",
            Self::WallTime => "Wall time, 1,000 Objects to Ready, s",
            Self::WallTimeOfMany => "Wall time, 10,000 Objects to Ready, s",
            Self::RequestsToCreate => "API requests to create an Object",
            Self::RequestsToUpdate => "API requests to update an Object",
            Self::DriftRepair => "Drift repair among 1,000 Objects, p99, ms",
            Self::DriftRepairInResync => "Drift repair in a resync of 10,000, p99, ms",
            Self::Export => "Source to target among 1,000 FieldExports, p99, ms",
            Self::ExportEdit => "Edit to target among 1,000 FieldExports, p99, ms",
            Self::WritesAfterRestart => "Writes after a restart, 1,000 Objects",
            Self::WritesInResync => "Writes in a resync, 1,000 Objects",
            Self::AwsCalls => "AWS calls in a resync of 200 endpoints",
            Self::AtlasCalls => "Atlas calls in a resync of 50 clusters",
        };
        title.to_owned()
    }

    pub fn targets(self) -> &'static [Target] {
        use Target::{Figure, FloorTimes, PeerOver, ThousandTimes};
        match self {
            Self::IdleMemoryOf(_) | Self::MappedCode | Self::OperatorTimeOfMany => &[],
            Self::ControlPlaneTime | Self::ControlPlaneTimeOfMany => &[],
            Self::IdleMemory => &[Figure(25.0), PeerOver(8.0)],
            Self::PeakMemory | Self::OperatorTime | Self::AtlasCalls => &[PeerOver(5.0)],
            Self::PeakMemoryOfMany => &[Figure(80.0), PeerOver(5.0)],
            Self::MemoryForSecrets | Self::MemoryForCrds | Self::RequestsToUpdate => &[Figure(5.0)],
            Self::WallTime => &[PeerOver(2.0), FloorTimes(1.3)],
            Self::WallTimeOfMany => &[ThousandTimes(12.0)],
            Self::RequestsToCreate => &[Figure(7.0)],
            Self::DriftRepair | Self::ExportEdit => &[Figure(100.0), PeerOver(1.0)],
            Self::Export => &[Figure(100.0)],
            Self::DriftRepairInResync => &[Figure(500.0)],
            Self::WritesAfterRestart | Self::WritesInResync => &[Figure(0.0)],
            Self::AwsCalls => &[PeerOver(20.0)],
        }
    }
}
