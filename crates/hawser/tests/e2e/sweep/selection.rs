//! Which runs to make: a seeded sample, unless `HAWSER_SWEEP` says `all` or gives parts of their names, like `Lag|Kill`.

use std::env;

use anyhow::Context;

use crate::support::*;

const DEFAULT_SEED: u64 = 1;

pub enum Selection {
    Sample { seed: u64 },
    All,
    Named(String),
}

impl Selection {
    pub fn from_env() -> Result<Self> {
        Ok(match env::var("HAWSER_SWEEP") {
            Ok(text) if text == "all" => Self::All,
            Ok(parts) => Self::Named(parts),
            Err(_) => {
                let seed = env::var("HAWSER_SWEEP_SEED").map_or(Ok(DEFAULT_SEED), |text| text.parse());
                Self::Sample { seed: seed.context("HAWSER_SWEEP_SEED must be a whole number")? }
            }
        })
    }

    pub fn choose<T>(&self, mut runs: Vec<T>, sample: usize, name: impl Fn(&T) -> String) -> Vec<T> {
        match self {
            Self::All => {}
            Self::Named(parts) => runs.retain(|run| parts.split('|').any(|part| name(run).contains(part))),
            Self::Sample { seed } => {
                fastrand::Rng::with_seed(*seed).shuffle(&mut runs);
                runs.truncate(sample);
            }
        }
        runs
    }
}
