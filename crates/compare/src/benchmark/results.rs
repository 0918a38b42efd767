//! Every run's figures, saved as they come.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::contender::Entrant;
use super::measure::{Figures, Measure};
use super::suite::Suite;
use crate::Lineup;

const FILE: &str = "runs.json";

#[derive(Default, Deserialize, Serialize)]
pub struct Results(Vec<Run>);

#[derive(Deserialize, Serialize)]
struct Run {
    suite: Suite,
    entrant: Entrant,
    /// Like `ack v1.6.0`. hawser is told by its digest, so a table that mixes builds shows it.
    programs: Vec<String>,
    figures: Figures,
}

/// One entrant's figures for one measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub least: f64,
    pub median: f64,
    pub most: f64,
    pub runs: usize,
}

impl Results {
    pub fn load(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        if !path.exists() {
            return Ok(Self::default());
        }
        serde_json::from_slice(&fs::read(&path)?).with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn forget(&mut self, suite: Suite, entrant: Entrant) {
        self.0.retain(|run| (run.suite, run.entrant) != (suite, entrant));
    }

    pub fn add(&mut self, lineup: &Lineup, suite: Suite, entrant: Entrant, figures: Figures) -> Result<()> {
        let programs = match entrant {
            Entrant::Hawser => vec![format!("hawser {:.8}", hex::encode(Sha256::digest(fs::read(&lineup.hawser)?)))],
            _ => lineup.peers.iter().map(|peer| format!("{} {}", peer.name, peer.version)).collect(),
        };
        self.0.push(Run { suite, entrant, programs, figures });
        Ok(fs::write(lineup.out.join(FILE), serde_json::to_vec_pretty(self)?)?)
    }

    pub fn measures(&self) -> BTreeSet<Measure> {
        self.0.iter().flat_map(|run| &run.figures).map(|(measure, _)| *measure).collect()
    }

    pub fn programs(&self) -> BTreeSet<&str> {
        self.0.iter().flat_map(|run| &run.programs).map(String::as_str).collect()
    }

    pub fn spread(&self, measure: Measure, entrant: Entrant) -> Option<Spread> {
        let figures = self.0.iter().filter(|run| run.entrant == entrant).flat_map(|run| &run.figures);
        let mut values: Vec<f64> = figures.filter(|(it, _)| *it == measure).map(|(_, value)| *value).collect();
        values.sort_by(f64::total_cmp);
        let (least, most, runs) = (*values.first()?, *values.last()?, values.len());
        Some(Spread { least, median: values[(runs - 1) / 2].midpoint(values[runs / 2]), most, runs })
    }

    pub fn median(&self, measure: Measure, entrant: Entrant) -> Option<f64> {
        self.spread(measure, entrant).map(|spread| spread.median)
    }

    /// The better of the peer's two settings.
    pub fn peers_best(&self, measure: Measure) -> Option<f64> {
        [Entrant::PeerDefaults, Entrant::PeerTuned]
            .into_iter()
            .filter_map(|it| self.median(measure, it))
            .reduce(f64::min)
    }

    #[cfg(test)]
    pub fn of(measure: Measure, figures: &[(Entrant, f64)]) -> Self {
        let run = |&(entrant, value)| Run {
            suite: Suite::Objects,
            entrant,
            programs: vec![],
            figures: vec![(measure, value)],
        };
        Self(figures.iter().map(run).collect())
    }
}
