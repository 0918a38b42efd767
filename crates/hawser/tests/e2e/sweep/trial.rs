//! The disturbed runs of a scenario.

use anyhow::{Context, bail, ensure};
use hawser_sandbox::faults::{Fault, Server};

use super::play::Play;
use super::recording::{Recording, Target};
use super::rig::Rig;
use super::scenario::Scenario;
use crate::support::*;

const FAULTS: [Fault; 5] = [Fault::KillBefore, Fault::KillAfter, Fault::LoseReply, Fault::Throttle, Fault::ServerError];
const CRASHES: [Fault; 3] = [Fault::KillBefore, Fault::KillAfter, Fault::LoseReply];
/// A status write is left out of a run in which hawser never sees the state that it reports.
const ATTEMPTS: usize = 5;

#[derive(Clone)]
pub enum Trial {
    Fault(Target, Fault),
    /// A kill after the write, and the user deletes the objects before hawser is back.
    DeletedMidway(Target),
    /// The cloud's reads lag, and the reply to one of its creates may be lost too.
    Lag(Option<(Target, Fault)>),
    /// The events of this step never arrive, and every watch ends with 410 Gone.
    ExpiredWatches(usize),
    RecreatedWhileDown,
    /// hawser learns of it only by listing again.
    RecreatedUnseen,
}

/// How a run went, short of failing.
#[derive(PartialEq)]
pub enum Verdict {
    Passed,
    NeverFired,
}

impl Trial {
    pub fn all(scenario: &Scenario, clean: &Recording) -> Vec<Self> {
        // Behind the gate, the runs are those in which hawser can lose track of what it has done.
        let (mut trials, faults) = match scenario.is_gated() {
            true => (Vec::new(), &CRASHES[..]),
            false => (vec![Self::RecreatedWhileDown, Self::RecreatedUnseen], &FAULTS[..]),
        };
        let can_lag = scenario.cloud.is_some() && !scenario.needs_current_reads;
        trials.extend(can_lag.then_some(Self::Lag(None)));
        trials.extend((0..scenario.steps.len()).map(Self::ExpiredWatches));
        for write in clean.writes.iter().filter(|write| !(write.is_event && scenario.is_gated())) {
            trials.extend(faults.iter().map(|fault| Self::Fault(write.clone(), *fault)));
            if scenario.steps[write.step].delete.is_empty() && !write.is_event {
                trials.push(Self::DeletedMidway(write.clone()));
            }
            if can_lag && write.creates && write.server != Server::Kubernetes {
                let faults = [Fault::KillAfter, Fault::LoseReply];
                trials.extend(faults.map(|fault| Self::Lag(Some((write.clone(), fault)))));
            }
        }
        trials
    }

    pub fn name(&self, scenario: &Scenario) -> String {
        let at = |write: &Target| format!("{}: {write}", scenario.steps[write.step].name);
        match self {
            Self::Fault(write, fault) => format!("{fault:?} at {}", at(write)),
            Self::DeletedMidway(write) => format!("DeletedMidway at {}", at(write)),
            Self::Lag(None) => "Lag".to_owned(),
            Self::Lag(Some((write, fault))) => format!("Lag and {fault:?} at {}", at(write)),
            Self::ExpiredWatches(step) => format!("ExpiredWatches at {}", scenario.steps[*step].name),
            Self::RecreatedWhileDown => "RecreatedWhileDown".to_owned(),
            Self::RecreatedUnseen => "RecreatedUnseen".to_owned(),
        }
    }

    pub async fn run(&self, scenario: &Scenario, clean: &Recording) -> Result<()> {
        for _ in 0..ATTEMPTS {
            let rig = Rig::start(Rig::setup(&[scenario], matches!(self, Self::Lag(_))), &[scenario]).await?;
            let verdict = rig.conclude(self.attempt(&rig, scenario, clean).await)?;
            // Every later hawser would have to list what is left.
            rig.t.hawser.kill();
            Play::new(&rig, scenario).remove_by_force().await?;
            if verdict == Verdict::Passed {
                return Ok(());
            }
        }
        bail!("the fault did not fire in {ATTEMPTS} runs")
    }

    pub async fn attempt(&self, rig: &Rig, scenario: &Scenario, clean: &Recording) -> Result<Verdict> {
        let (mut play, disturbed) = (Play::new(rig, scenario), self.step(scenario));
        // Once all is as in the clean run again, the later steps would only repeat that.
        let lingers = matches!(self, Self::Lag(_) | Self::RecreatedWhileDown | Self::RecreatedUnseen);
        let steps = if lingers { &scenario.steps } else { &scenario.steps[..=disturbed] };
        for (index, (step, expected)) in steps.iter().zip(&clean.outcomes).enumerate() {
            if index != disturbed {
                play.edit(step).await?;
            } else if self.disturb(&mut play, clean).await? == Verdict::NeverFired {
                return Ok(Verdict::NeverFired);
            } else if let Self::DeletedMidway(_) = self {
                // How much was made depends on the moment, but none of it may be left.
                play.settle(scenario.steps.last().context("no steps")?, None).await?;
                return Ok(Verdict::Passed);
            }
            match index < disturbed {
                true => play.arrive(step, Some(expected)).await?,
                false => play.settle(step, Some(expected)).await?,
            };
        }
        if let Self::Lag(fault) = self {
            // After a kill, hawser may look by name and find nothing, which leaves no trace.
            ensure!(fault.is_some() || scenario.cloud.is_some_and(|cloud| cloud.has_lagged(&rig.t)), "nothing lagged");
        }
        Ok(Verdict::Passed)
    }

    fn step(&self, scenario: &Scenario) -> usize {
        match self {
            Self::Fault(write, _) | Self::DeletedMidway(write) | Self::Lag(Some((write, _))) => write.step,
            Self::Lag(None) => 0,
            Self::ExpiredWatches(step) => *step,
            Self::RecreatedWhileDown | Self::RecreatedUnseen => scenario.last_creating_step(),
        }
    }

    /// Makes the step's edits, and returns when the disturbance is over.
    async fn disturb(&self, play: &mut Play<'_>, clean: &Recording) -> Result<Verdict> {
        let (rig, index) = (play.rig, self.step(play.scenario));
        let (step, expected) = (&play.scenario.steps[index], &clean.outcomes[index]);
        match self {
            Self::Fault(write, fault) | Self::Lag(Some((write, fault))) => {
                write.arm(rig, *fault);
                play.edit(step).await?;
                if !play.reach_fault(step, expected).await? {
                    return Ok(Verdict::NeverFired);
                }
                // What the write began ends while hawser is down. A lost reply covers the other case.
                if let Some(cloud) = play.scenario.cloud.filter(|_| *fault == Fault::KillAfter) {
                    cloud.end_slow_states(&rig.t).await;
                }
                if fault.kills() {
                    play.restart()?;
                }
            }
            Self::DeletedMidway(write) => {
                write.arm(rig, Fault::KillAfter);
                play.edit(step).await?;
                if !play.reach_fault(step, expected).await? {
                    return Ok(Verdict::NeverFired);
                }
                play.delete_everything().await?;
                play.restart()?;
            }
            Self::Lag(None) => play.edit(step).await?,
            Self::ExpiredWatches(_) => unseen(rig, play.edit(step)).await?,
            Self::RecreatedWhileDown => {
                play.edit(step).await?;
                play.arrive(step, Some(expected)).await?;
                rig.t.hawser.kill();
                play.recreate_by_force().await?;
                play.restart()?;
            }
            Self::RecreatedUnseen => {
                play.edit(step).await?;
                play.arrive(step, Some(expected)).await?;
                unseen(rig, play.recreate_by_force()).await?;
            }
        }
        Ok(Verdict::Passed)
    }
}

async fn unseen(rig: &Rig, edits: impl Future<Output = Result<()>>) -> Result<()> {
    let watches = rig.proxy.watches();
    watches.hide_events();
    edits.await?;
    let is_hidden = async || Ok(watches.hidden_events().iter().any(|event| event.contains(rig.t.namespace())));
    eventually("an event has been hidden", is_hidden).await?;
    watches.expire();
    Ok(())
}
