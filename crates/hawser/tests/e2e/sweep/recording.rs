//! The clean run of a scenario, with which every disturbed run is compared.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use hawser_sandbox::faults::{Fault, Server};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::play::{Outcome, Play};
use super::rig::Rig;
use super::scenario::Scenario;
use super::tally;
use crate::support::*;

const MOST_CLEAN_RUNS: usize = 6;

type Slot = Arc<OnceCell<Arc<Recording>>>;
static RECORDINGS: Mutex<BTreeMap<&str, Slot>> = Mutex::new(BTreeMap::new());

pub struct Recording {
    /// Sorted, since the order of two objects' writes is open.
    pub writes: Vec<Target>,
    /// One for each step.
    pub outcomes: Vec<Outcome>,
}

/// One write of the clean run.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub step: usize,
    pub name: String,
    /// How many writes of this name took effect before it in its step.
    pub earlier: usize,
    pub server: Server,
    pub creates: bool,
    pub is_event: bool,
}

impl Target {
    pub fn arm(&self, rig: &Rig, fault: Fault) {
        let (name, namespace) = (self.name.clone(), rig.t.namespace().to_owned());
        rig.proxy.arm(fault, self.earlier, move |request| tally::name(request, &namespace) == name);
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} #{}", self.name, self.earlier + 1)
    }
}

impl Recording {
    /// A race can add a write to one run, so it takes two that made the same writes. They must end alike.
    pub async fn of(scenario: &'static Scenario) -> Result<Arc<Self>> {
        let slot = RECORDINGS.lock().entry(&scenario.name).or_default().clone();
        let record = async || {
            let mut runs = Vec::<Self>::new();
            while runs.len() < MOST_CLEAN_RUNS {
                let rig = Rig::start(Rig::setup(&[scenario], false), &[scenario]).await?;
                let run = rig.conclude(Self::record(&rig, scenario, runs.first()).await).context("a clean run")?;
                if runs.iter().any(|earlier| earlier.writes == run.writes) {
                    return Ok(Arc::new(run));
                }
                runs.push(run);
            }
            let lists = runs.iter().map(|run| Vec::from_iter(run.writes.iter().map(Target::to_string)).join(", "));
            bail!("no two clean runs made the same writes:\n{}", Vec::from_iter(lists).join("\n"))
        };
        slot.get_or_try_init(record).await.cloned()
    }

    async fn record(rig: &Rig, scenario: &Scenario, first: Option<&Self>) -> Result<Self> {
        let (mut play, mut writes, mut outcomes) = (Play::new(rig, scenario), Vec::<Target>::new(), Vec::new());
        for (index, step) in scenario.steps.iter().enumerate() {
            let before = play.writes.len();
            play.edit(step).await?;
            outcomes.push(play.settle(step, first.map(|first| &first.outcomes[index])).await?);
            for write in play.writes[before..].iter().filter(|write| write.took_effect()) {
                let (request, creates) = (&write.request, tally::creates(write));
                let (name, is_event) = (tally::name(request, rig.t.namespace()), tally::is_event(request));
                let earlier = writes.iter().filter(|other| other.step == index && other.name == name).count();
                writes.push(Target { step: index, name, earlier, server: request.server, creates, is_event });
            }
        }
        ensure!(!rig.t.hawser.log().contains("connection closed"), "the proxy broke a connection unasked");
        writes.sort();
        Ok(Self { writes, outcomes })
    }
}
