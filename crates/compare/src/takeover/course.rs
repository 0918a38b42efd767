//! The steps of one trial.

use anyhow::Result;

use super::set::Set;
use super::witness::Witness;
use super::{Findings, Mode, RESYNC, Trial, canary};
use crate::Lineup;
use crate::peers::Tuning;
use crate::stage::Stage;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Direction {
    /// From the peer to hawser
    Over,
    /// From hawser to the peer
    Back,
    /// From the peer to hawser and, after the edits, back
    RoundTrip,
    /// From the peer to itself, which shows what it disturbs at any start
    Control,
    /// One object moves to hawser and back, while the peer serves the others
    Canary,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Server {
    Peer,
    Hawser,
}

impl Server {
    pub fn name(self) -> &'static str {
        match self {
            Self::Peer => "the peer",
            Self::Hawser => "hawser",
        }
    }
}

struct Course<'a, T> {
    stage: &'a Stage<T>,
    set: Set<'a, T>,
    mode: &'a Mode,
    findings: &'a mut Findings,
}

pub async fn run<T: Trial>(lineup: &Lineup, direction: Direction, mode: &Mode, findings: &mut Findings) -> Result<()> {
    let (first, second) = match direction {
        Direction::Over | Direction::RoundTrip => (Server::Peer, Server::Hawser),
        Direction::Back => (Server::Hawser, Server::Peer),
        Direction::Control => (Server::Peer, Server::Peer),
        Direction::Canary => return canary::run(lineup, T::NAME, mode, findings).await,
    };
    let mut stage = Stage::<T>::start(lineup).await?;
    stage.hawser.set_env("HAWSER_RESYNC_INTERVAL", RESYNC);
    stage.evidence.push(format!("{}-{direction:?}", mode.name));
    let mut course = Course { stage: &stage, set: Set::new(&stage).await?, mode, findings };
    course.create_under(first).await?;
    course.pass_to(second).await?;
    T::edit(&stage, &course.set.cluster).await?;
    course.set.settle().await?;
    if direction == Direction::RoundTrip {
        course.pass_to(first).await?;
    }
    course.findings.faults.extend(course.set.delete().await?);
    course.findings.notes.extend(course.set.excused_leftovers().await);
    course.findings.faults.extend(stage.clouds.violations());
    Ok(())
}

impl<T: Trial> Course<'_, T> {
    async fn create_under(&mut self, server: Server) -> Result<()> {
        self.start(server)?;
        T::create(self.stage, &self.set.cluster).await?;
        self.findings.notes.push(format!("{} brought {} objects to Ready", server.name(), self.set.settle().await?));
        Ok(())
    }

    async fn pass_to(&mut self, server: Server) -> Result<()> {
        let Self { stage, mode, .. } = *self;
        if stage.hawser.process_id().is_ok() {
            stage.hawser.stop().await?;
            T::prepare_hand_back(stage).await?;
        }
        if stage.peer_process_id().is_ok() {
            stage.stop_peer().await?;
        }
        let user = if server == Server::Hawser { stage.hawser.user() } else { stage.peer_identity.user().to_owned() };
        let witness = Witness::start(stage, &user).await?;
        if server == Server::Hawser {
            self.plan().await?;
        }
        self.start(server)?;
        witness.wait_for_arrival().await?;
        self.set.settle().await?;

        let testimony = witness.testify(&stage.evidence.join(format!("to-{server:?}"))).await?;
        let name = server.name();
        for disturbance in testimony.disturbances {
            match if server == Server::Peer { T::excuse(&disturbance, mode) } else { T::announced(&disturbance) } {
                Some(habit) => self.findings.notes.push(format!("under {name}, {disturbance} ({habit})")),
                None => self.findings.faults.push(format!("under {name}, {disturbance}")),
            }
        }
        self.findings.notes.push(format!("Kubernetes writes by {name}: {:?}", testimony.writes));
        if !testimony.own_fields.is_empty() {
            self.findings.notes.push(format!("fields of the set that changed: {:?}", testimony.own_fields));
        }
        Ok(())
    }

    async fn plan(&mut self) -> Result<()> {
        let plan = self.stage.hawser.run(&["plan"], "").await?;
        let verdicts = if plan.status.success() { &mut self.findings.notes } else { &mut self.findings.faults };
        verdicts.push(format!("hawser plan: {}{}", plan.stdout.trim(), plan.stderr.trim()));
        Ok(())
    }

    fn start(&self, server: Server) -> Result<()> {
        if server == Server::Hawser {
            self.stage.hawser.start()?;
        }
        let flags = if server == Server::Peer { Some(self.mode.flags) } else { self.mode.beside_hawser };
        flags.map_or(Ok(()), |flags| self.stage.start_peer_with(Tuning::Defaults, flags))
    }
}
