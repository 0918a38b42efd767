//! The parts of the benchmark. Each run of one has a fresh control plane.

use anyhow::Result;
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::atlas_calls::Parts;
use super::aws_calls::Zones;
use super::contender::Entrant;
use super::measure::{Figures, Measure};
use super::{atlas_calls, aws_calls, clutter, deployments, exports, floor, idle, objects, process};
use crate::Lineup;
use crate::peers::Name;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Suite {
    /// Memory with nothing to do
    Idle,
    /// The creation of 1,000 Objects
    Objects,
    /// The same with a CEL query on each
    Queries,
    /// The same with Deployments, references and ten provider configs
    Deployments,
    /// 1,000 Objects: plan and status, updates, drift and a restart
    Upkeep,
    /// 10,000 Objects: creation, plan and status, a restart, drift during a resync, and a failover
    ManyObjects,
    /// 50,000 Objects: a restart and a resync
    Fleet,
    /// Memory beside unrelated resources
    Clutter,
    /// 1,000 FieldExports: their creation, and the latency of one
    Exports,
    /// Their creation with a jq program on each
    Programs,
    /// AWS calls in a resync of 200 endpoints in one zone
    AwsCalls,
    /// The same with a zone for each
    AwsZones,
    /// Atlas calls in a resync of 50 clusters with few parts
    AtlasCalls,
    /// The same with every part and kind in use
    AtlasParts,
}

impl Suite {
    pub fn admits(self, entrant: Entrant) -> bool {
        match (self, entrant) {
            (_, Entrant::Hawser) => true,
            (_, Entrant::Floor) => matches!(self, Self::Objects | Self::ManyObjects),
            (Self::Queries | Self::Programs | Self::Fleet, _) => false,
            // aws-vpce-operator has no setting to tune, and the Atlas operator's does not change its calls.
            (Self::AwsCalls | Self::AwsZones | Self::AtlasCalls | Self::AtlasParts, Entrant::PeerTuned) => false,
            (_, Entrant::PeerDefaults | Entrant::PeerTuned) => true,
        }
    }

    /// The peer whose binary or CRDs a run needs.
    pub fn peer(self) -> Option<Name> {
        match self {
            Self::Idle => None,
            Self::Objects | Self::Queries | Self::Deployments | Self::Upkeep => Some(Name::ProviderKubernetes),
            Self::ManyObjects | Self::Fleet | Self::Clutter => Some(Name::ProviderKubernetes),
            Self::Exports | Self::Programs => Some(Name::Ack),
            Self::AwsCalls | Self::AwsZones => Some(Name::AwsVpceOperator),
            Self::AtlasCalls | Self::AtlasParts => Some(Name::AtlasOperator),
        }
    }

    pub async fn run(self, lineup: &Lineup, entrant: Entrant) -> Result<Figures> {
        lineup.peers.iter().map(|peer| &peer.binary).chain([&lineup.hawser]).try_for_each(|it| process::uncache(it))?;
        let Some(contender) = entrant.contender() else {
            return if self == Self::Objects {
                floor::thousand(lineup).await
            } else {
                floor::ten_thousand(lineup).await
            };
        };
        let aws = async |measure, zones| Ok(vec![(measure, aws_calls::per_resync(lineup, contender, zones).await?)]);
        let atlas =
            async |measure, parts| Ok(vec![(measure, atlas_calls::per_resync(lineup, contender, parts).await?)]);
        match self {
            Self::Idle => idle::run(lineup, contender).await,
            Self::Objects => objects::thousand(lineup, contender).await,
            Self::Queries => objects::thousand_with_queries(lineup).await,
            Self::Deployments => deployments::run(lineup, contender).await,
            Self::Upkeep => objects::upkeep(lineup, contender).await,
            Self::ManyObjects => objects::ten_thousand(lineup, contender).await,
            Self::Fleet => objects::fifty_thousand(lineup).await,
            Self::Clutter => clutter::run(lineup, contender).await,
            Self::Exports => exports::with_paths(lineup, contender).await,
            Self::Programs => exports::with_programs(lineup).await,
            Self::AwsCalls => aws(Measure::AwsCalls, Zones::One).await,
            Self::AwsZones => aws(Measure::AwsCallsWithZones, Zones::OneEach).await,
            Self::AtlasCalls => atlas(Measure::AtlasCalls, Parts::Few).await,
            Self::AtlasParts => atlas(Measure::AtlasCallsWithParts, Parts::All).await,
        }
    }
}
