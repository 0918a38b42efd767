//! AtlasTeam, and in `assignments` the `teams` of a project.
//!
//! A team belongs to the organization, and several projects may name it. So it has a loop of its own, which borrows
//! the credentials of one such project. The projects only give it roles.

pub mod assignments;
mod membership;
mod observe;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use hawser_engine::{
    Address, Advice, Applied, Condition, Describe, Faults, FirstWrites, Invalid, Kind, MetadataEdit, Notice, Phase,
    Reader, Report, Stake, Step, Subject, Timing, Writer, has_finalizer,
};
use membership::{Action, Membership};
use observe::{Observed, Stage};

use crate::api::{AtlasProject, AtlasTeam, TeamProject, TeamStatus};
use crate::lifecycle::markers::{self, FINALIZER};
use crate::lifecycle::{
    self, CORRECT, Installation, Outcome, Plan, Problem, READY, Reason, VERSION_CONDITION, WHOLE_SPEC, awaits_approval,
};
use crate::naming::listed;

const UNMANAGED: &str = "TeamUnmanaged";
/// Each person whom the team lacks costs a call. An organization has no more people than this unless MongoDB agrees.
const MOST_MEMBERS: usize = 500;

const NOT_CREATED: Reason = reason("TeamNotCreatedInAtlas", CORRECT);
const NOT_UPDATED: Reason = reason("TeamNotUpdatedInAtlas", CORRECT);
const USERS_NOT_READY: Reason = reason("TeamUsersNotReady", CORRECT);
const IN_USE: Reason = reason("TeamInUse", Advice::Act("Take the team out of the projects that the message names."));

const fn reason(name: &'static str, advice: Advice) -> Reason {
    Reason::Declared { name, condition: READY, advice }
}

pub struct Teams(pub Arc<Installation>);

impl Describe for Teams {
    type Object = AtlasTeam;

    fn check(team: &AtlasTeam) -> Vec<Invalid> {
        let usernames = &team.spec.usernames;
        let mut faults =
            Faults(Vec::from_iter(Invalid::too_long("spec.usernames", usernames.len(), MOST_MEMBERS, "people")));
        faults.when(team.spec.name.is_empty(), "spec.name", "must not be empty");
        if let Some(index) = usernames.iter().position(|username| !username.contains('@')) {
            faults.add(format!("spec.usernames[{index}]"), "must be an email address");
        }
        faults.0
    }

    /// A team's name is unique only in its organization, which the object does not show. One that no project names
    /// has no stake.
    fn stakes(team: &AtlasTeam) -> Vec<Stake> {
        let id = team.id().filter(|_| has_finalizer(&team.metadata, FINALIZER));
        Vec::from_iter(id.map(|id| Stake::new(team_with_id(id), true)))
    }

    fn advice(condition: &Condition) -> Option<Advice> {
        lifecycle::advice(condition, &[NOT_CREATED, NOT_UPDATED, USERS_NOT_READY, IN_USE])
    }
}

impl Kind for Teams {
    type Status = TeamStatus;
    type Observed = Observed;
    type Action = Action;
    type Reason = Reason;

    const FINALIZERS: &'static [&'static str] = &[FINALIZER];
    const TIMING: Timing = lifecycle::TIMING;

    async fn observe(&self, subject: &Subject<AtlasTeam>, reader: &Reader) -> Result<Observed, Problem> {
        observe::observe(&self.0, subject, reader).await
    }

    fn plan(subject: &Subject<AtlasTeam>, observed: &Observed) -> Plan<Action> {
        match subject.phase {
            Phase::Live if markers::is_skipped(&subject.object.metadata) => Outcome::Paused.into(),
            Phase::Live => converge(&subject.object, observed),
            Phase::Deleting | Phase::Released => leave(&subject.object, &observed.projects),
        }
    }

    async fn apply(&self, action: Action, observed: &mut Observed, _: &Writer) -> Result<Applied, Problem> {
        let Stage::Connected(connection, membership) = &mut observed.stage else { return Ok(Applied::ObserveAgain) };
        membership.apply(action, &connection.api).await.map_err(|failure| connection.blame(failure))
    }

    fn report(subject: &Subject<AtlasTeam>, observed: Option<&Observed>, outcome: &Outcome) -> Report<TeamStatus> {
        if *outcome == Outcome::Paused {
            return Report::default();
        }
        let team = &subject.object;
        let mut notices = Vec::from_iter(observed.and_then(Observed::membership).and_then(|it| it.left_alone(team)));
        let mut conditions = vec![match markers::version_fault(&team.metadata) {
            Some(fault) => Condition::new(VERSION_CONDITION, false, fault.reason.name(), fault.message),
            None => Condition::new(VERSION_CONDITION, true, "", ""),
        }];
        conditions.push(match outcome.cause() {
            Some(cause) => Condition::new(READY, false, cause.reason.name(), &cause.message),
            None => Condition::new(READY, true, "", notices.first().map_or("", |remark| remark.message.as_str())),
        });
        if observed.is_some_and(|it| it.projects.is_empty()) {
            conditions.push(Condition::new(
                UNMANAGED,
                true,
                "",
                "no AtlasProject names this team, so it is not applied",
            ));
        }
        if let Outcome::Retry(cause) | Outcome::Stuck(cause) = outcome {
            notices.push(Notice::warning(cause.reason.name(), &cause.message));
        }
        let status = observed.map(|observed| status(team, observed, outcome));
        Report { status, conditions, retired: Vec::from_iter(observed.map(|_| UNMANAGED)), notices }
    }

    fn lane(team: &AtlasTeam) -> String {
        Address::of(team).to_string()
    }
}

impl Observed {
    fn membership(&self) -> Option<&Membership> {
        if let Stage::Connected(_, membership) = &self.stage { Some(membership) } else { None }
    }
}

/// The plan of a live team: its finalizer and the mark of an older object first, and then what Atlas needs.
fn converge(team: &AtlasTeam, observed: &Observed) -> Plan<Action> {
    let first_writes = FirstWrites::of(&team.metadata, observed.is_older, || vec![(WHOLE_SPEC.to_owned(), &team.spec)]);
    let edit = first_writes.stored_by(MetadataEdit::default());
    let (edit, why) = match observed.projects.is_empty() {
        true => (edit.remove_finalizer(FINALIZER), "no project names it"),
        false => (edit.add_finalizer(FINALIZER), "a project names it"),
    };
    let adopts =
        team.id().is_none() && observed.membership().is_some_and(|it| it.team.is_some() && !it.is_taken_on(team));
    let notice = adopts.then(|| Notice::adopted(&membership::resource(&team.spec.name)));
    let hold = Step::edit_if_needed(edit, &team.metadata, why).map(|step| Step { notice, ..step });
    let own = match &observed.stage {
        Stage::Idle(outcome) => outcome.clone().into(),
        Stage::Unconnected(cause) => {
            let steps = Vec::from_iter(team.id().is_none().then(|| unread_create(team)));
            Plan { steps, outcome: Outcome::Waiting(cause.clone()) }
        }
        Stage::Connected(_, membership) => membership.plan(team),
    };
    let steps = own.steps.into_iter().map(|step| first_writes.guard(WHOLE_SPEC, step));
    Plan { steps: hold.into_iter().chain(steps).collect(), outcome: own.outcome }
}

fn unread_create(team: &AtlasTeam) -> Step<Action> {
    let mut step = membership::create(&team.spec, Vec::from_iter(membership::usernames(&team.spec))).foreseen();
    step.intent.reason = "Atlas was not read, so hawser may adopt what it finds there instead".to_owned();
    step
}

fn leave(team: &AtlasTeam, projects: &[AtlasProject]) -> Plan<Action> {
    if !projects.is_empty() {
        let names: Vec<_> = projects.iter().map(|project| Address::of(project).to_string()).collect();
        return Outcome::waiting(IN_USE, format!("the team is still named by {}", listed(&names))).into();
    }
    let release = MetadataEdit::default().remove_finalizer(FINALIZER);
    let steps = Vec::from_iter(Step::edit_if_needed(release, &team.metadata, "no project names it"));
    Plan { steps, outcome: Outcome::Paused }
}

/// An adoption that is held gives no id. With the id, correcting `spec.name` would rename somebody else's team.
fn status(team: &AtlasTeam, observed: &Observed, outcome: &Outcome) -> TeamStatus {
    let taken_on = observed.membership().filter(|it| !awaits_approval(outcome) || it.is_taken_on(team));
    let id = taken_on.and_then(|it| it.team.as_ref()).map(|found| found.id.as_str()).or(team.id());
    let assigned = observed.projects.iter().filter(|project| observe::has_assigned(project, id));
    let projects: BTreeSet<_> =
        assigned.filter_map(|it| Some(TeamProject { id: it.id()?.to_owned(), name: it.spec.name.clone() })).collect();
    TeamStatus { id: id.map(str::to_owned), projects: Vec::from_iter(projects), ..TeamStatus::default() }
}

fn team_with_id(id: &str) -> String {
    format!("Atlas team with the id {id}")
}
