//! Benchmarks: hawser and a peer in turn, each on a fresh control plane.

mod atlas_calls;
mod aws_calls;
mod clutter;
mod contender;
mod exports;
mod floor;
mod idle;
mod latency;
mod measure;
mod objects;
mod plot;
mod process;
mod results;
mod table;
mod traffic;
mod workload;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::ValueEnum;
use contender::Entrant;
use measure::{Figures, Measure};
use results::Results;
use serde::{Deserialize, Serialize};

use crate::Lineup;
use crate::peers::Name;

#[derive(clap::Args)]
pub struct Flags {
    /// How often each entrant runs each suite. With 0, the table and the plot are drawn from earlier results
    #[arg(long, value_name = "N", default_value_t = 3)]
    runs: usize,
    /// The suites to run. Earlier results of the others stay in the table [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    only: Vec<Suite>,
    /// Who runs them. Earlier results of the others stay in the table [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    entrants: Vec<Entrant>,
}

impl Flags {
    fn turns(&self) -> Vec<(Suite, Entrant)> {
        let turns_in = |&suite: &Suite| or_all(&self.entrants).iter().map(move |&entrant| (suite, entrant));
        or_all(&self.only).iter().flat_map(turns_in).filter(|(suite, entrant)| suite.admits(*entrant)).collect()
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
enum Suite {
    /// Memory with nothing to do
    Idle,
    /// 1,000 Objects: creation, updates, drift and a restart
    Objects,
    /// 10,000 Objects: creation, and drift during a resync
    ManyObjects,
    /// Memory beside unrelated resources
    Clutter,
    /// The latency of one FieldExport among 1,000
    Exports,
    /// AWS calls in a resync of 200 endpoints
    AwsCalls,
    /// Atlas calls in a resync of 50 clusters
    AtlasCalls,
}

impl Suite {
    fn admits(self, entrant: Entrant) -> bool {
        match entrant {
            Entrant::Floor => matches!(self, Self::Objects | Self::ManyObjects),
            // aws-vpce-operator has no setting to tune.
            Entrant::PeerTuned => self != Self::AwsCalls,
            Entrant::Hawser | Entrant::PeerDefaults => true,
        }
    }

    /// The peer whose binary or CRDs a run needs.
    fn peer(self) -> Option<Name> {
        match self {
            Self::Idle => None,
            Self::Objects | Self::ManyObjects | Self::Clutter => Some(Name::ProviderKubernetes),
            Self::Exports => Some(Name::Ack),
            Self::AwsCalls => Some(Name::AwsVpceOperator),
            Self::AtlasCalls => Some(Name::AtlasOperator),
        }
    }

    async fn run(self, lineup: &Lineup, entrant: Entrant) -> Result<Figures> {
        lineup.peers.iter().map(|peer| &peer.binary).chain([&lineup.hawser]).try_for_each(|it| process::uncache(it))?;
        let Some(contender) = entrant.contender() else {
            return if self == Self::Objects {
                floor::thousand(lineup).await
            } else {
                floor::ten_thousand(lineup).await
            };
        };
        match self {
            Self::Idle => idle::run(lineup, contender).await,
            Self::Objects => objects::thousand(lineup, contender).await,
            Self::ManyObjects => objects::ten_thousand(lineup, contender).await,
            Self::Clutter => clutter::run(lineup, contender).await,
            Self::Exports => exports::run(lineup, contender).await,
            Self::AtlasCalls => {
                Ok(vec![(Measure::AtlasCalls, atlas_calls::calls_per_resync(lineup, contender).await?)])
            }
            Self::AwsCalls => Ok(vec![(Measure::AwsCalls, aws_calls::calls_per_resync(lineup, contender).await?)]),
        }
    }
}

pub async fn run(lineup: &Lineup, flags: &Flags) -> Result<ExitCode> {
    let mut results = Results::load(&lineup.out)?;
    let turns = if flags.runs == 0 { Vec::new() } else { flags.turns() };
    for &(suite, entrant) in &turns {
        if let Some(name) = suite.peer() {
            lineup.peer(name).with_context(|| format!("{suite:?}, {entrant}"))?;
        }
    }
    // Targets compare suites too, so a slow spell of the machine is to fall on all of them.
    for round in 1..=flags.runs {
        for &(suite, entrant) in &turns {
            let title = format!("{suite:?}, {entrant}, run {round}");
            let figures = suite.run(lineup, entrant).await.with_context(|| title.clone())?;
            eprintln!("{title}: {figures:.2?}");
            if round == 1 {
                results.forget(suite, entrant);
            }
            results.add(lineup, suite, entrant, figures)?;
        }
    }
    let table = table::render(&results);
    std::fs::write(lineup.out.join("benchmarks.md"), &table)?;
    plot::draw(&results, &lineup.out.join("benchmarks.svg"))?;
    print!("{table}");
    Ok(ExitCode::SUCCESS)
}

fn or_all<T: ValueEnum>(chosen: &[T]) -> &[T] {
    if chosen.is_empty() { T::value_variants() } else { chosen }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_missing_peer_is_named_before_anything_runs() {
        // The first turn needs no peer, and would fail for want of a hawser.
        let lineup = Lineup { hawser: "absent".into(), peers: Vec::new(), out: "absent".into() };
        let flags = Flags { runs: 1, only: vec![Suite::Idle, Suite::AwsCalls], entrants: vec![Entrant::Hawser] };
        let error = run(&lineup, &flags).await.unwrap_err();
        assert_eq!(format!("{error:#}"), "AwsCalls, hawser: no --peer names aws-vpce-operator");
    }
}
