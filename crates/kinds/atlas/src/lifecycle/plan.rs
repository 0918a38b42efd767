//! Wraps a kind's own steps in those that keep deletion safe.
//!
//! An object that will delete its Atlas side needs its credentials to the end. It names the Secret in its memo,
//! which is its claim, and then puts a shared finalizer on it. The last claimant to leave takes that off.

use std::time::Duration;

use hawser_engine::{Address, Cause, Change, Effect, MetadataEdit, Notice, Phase, Shown, Step, Verb, has_finalizer};

use super::access::{Connection, Unconnected};
use super::canary::Role;
use super::markers::IN_USE_FINALIZER;
use super::observe::{Holders, Observed, Stage};
use super::{
    Action, ActionOf, Decoded, Managed, Memo, Outcome, Part, Plan, Reason, SECRET_LOSS, Successor, foreseen, notes,
};
use crate::api::SecretName;

const NAMED_DEPENDENTS: usize = 5;
const FIRST_WRITES_NOTED: &str = "remember which parts need approval for their first write";

type Planned<M> = Plan<Action<ActionOf<M>>>;

pub fn plan<M: Managed>(view: &Decoded<M>, phase: Phase, observed: &Observed<M>) -> Planned<M> {
    match (&observed.stage, &view.memo.releasing) {
        (Stage::Skipped, _) => Outcome::Paused.into(),
        (Stage::Releasing(holders), Some(secret)) => release(view, phase, observed.role, secret, holders),
        (Stage::Releasing(_), None) => look_again(Duration::ZERO).into(),
        (Stage::Connected(_, state), Some(_)) if phase == Phase::Live => after_release::<M>(own_plan(view, state)),
        (_, Some(_)) => after_release::<M>(Outcome::Ready.into()),
        (Stage::Unfit(cause), None) => Outcome::Stuck(cause.clone()).into(),
        (Stage::Unconnected(why), None) if phase == Phase::Live => foresee(view, why),
        (Stage::Unconnected(why), None) => Outcome::Retry(why.cause.clone()).into(),
        (Stage::Connected(connection, state), None) if phase == Phase::Live => {
            converge(view, observed, connection, state)
        }
        (Stage::Connected(_, state), None) => leave(view, observed, deletion(view, observed, state), None),
        (Stage::Leaving, None) => leave(view, observed, Outcome::Ready.into(), None),
        (Stage::Succeeded(successor), None) => hand_over(view, observed, successor),
    }
}

/// What an object would create once it can reach Atlas. One that has done something already may need nothing.
fn foresee<M: Managed>(view: &Decoded<M>, why: &Unconnected) -> Planned<M> {
    let mut steps = if view.is_new() { own_plan(view, &M::State::default()).steps } else { Vec::new() };
    if !why.project_is_absent {
        for step in &mut steps {
            step.intent.reason = "Atlas was not read, so hawser may adopt what it finds there instead".to_owned();
        }
    }
    Plan { steps: foreseen(steps), outcome: Outcome::Waiting(why.cause.clone()) }
}

/// Puts off `own` until the credentials that the memo names have been released.
fn after_release<M: Managed>(own: Plan<ActionOf<M>>) -> Planned<M> {
    let look = Step::new(Verb::Record, "this object", "other objects may need the credentials that it held");
    let steps = [look.by(Action::ObserveAgain)].into_iter().chain(wrapped(own.steps)).collect();
    Plan { steps, outcome: own.outcome }
}

fn hand_over<M: Managed>(view: &Decoded<M>, observed: &Observed<M>, successor: &Successor) -> Planned<M> {
    let resource = M::resource(view.spec).unwrap_or_default();
    match successor {
        Successor::Heir(heir) => {
            leave(view, observed, Outcome::Ready.into(), Some(Notice::handed_over(&resource, heir)))
        }
        Successor::Unresolved(project) => {
            let message = format!(
                "{resource} is not deleted until {project} is ready or gone, because that may be the same project"
            );
            Outcome::waiting(Reason::ProjectNotReady, message).into()
        }
    }
}

/// The plan of a live object: the finalizers and the memo first, and then the kind's own steps.
fn converge<M: Managed>(
    view: &Decoded<M>,
    observed: &Observed<M>,
    connection: &Connection,
    state: &M::State,
) -> Planned<M> {
    let destroys = observed.destroys;
    let credentials = destroys.then(|| connection.secret.clone());
    let finalizer = M::CONVENTION.finalizer();
    // `kubectl replace` takes the memo together with the finalizer, so such an object may be why the Secret is held.
    let forgotten =
        (connection.is_held && !has_finalizer(view.metadata(), finalizer)).then(|| connection.secret.clone());
    let releasing = view.memo.credentials.clone().or(forgotten).filter(|held| Some(held) != credentials.as_ref());
    let memo = Memo { credentials, releasing, finished: false, inherited: view.inherited(), ..view.memo.clone() };
    let holding = observed.role.holding(memo.edit(), finalizer);
    let is_holding = holding.clone().needed_on(view.metadata()).is_none();
    let why = if is_holding { FIRST_WRITES_NOTED } else { "a deletion must wait for hawser" };
    let hold = Step::edit_if_needed(with_first_writes(view, observed, holding), view.metadata(), why);
    let mut steps = Vec::from_iter(hold.map(|step| Step { notice: adoption(view, state), ..step }));
    if destroys && !connection.is_held {
        let hold = Step::new(Verb::Record, connection.secret.to_string(), "a deletion will need these credentials");
        let hold = hold.changing([Change::set("metadata.finalizers", IN_USE_FINALIZER)]);
        steps.push(hold.by(Action::HoldCredentials(connection.secret.clone())));
    }
    let own = with_records(view, own_plan(view, state));
    steps.extend(wrapped(own.steps));
    Plan { steps, outcome: own.outcome }
}

fn with_first_writes<M: Managed>(view: &Decoded<M>, observed: &Observed<M>, edit: MetadataEdit) -> MetadataEdit {
    if !notes::has_newly_served_part::<M>() {
        return edit;
    }
    notes::first_writes::<M>(view.metadata(), view.spec, observed.is_older).stored_by(edit)
}

/// The steps that delete the Atlas side. They are first writes like any other.
fn deletion<M: Managed>(view: &Decoded<M>, observed: &Observed<M>, state: &M::State) -> Plan<ActionOf<M>> {
    let mut plan = guarded(view, state.plan_deletion(view));
    if observed.is_older && !plan.steps.is_empty() {
        let memo = Memo { inherited: view.inherited(), ..view.memo.clone() };
        let edit = with_first_writes(view, observed, memo.edit());
        plan.steps.splice(..0, Step::edit_if_needed(edit, view.metadata(), FIRST_WRITES_NOTED));
    }
    plan
}

fn guarded<M: Managed, A>(view: &Decoded<M>, plan: Plan<A>) -> Plan<A> {
    let steps = plan.steps.into_iter().map(|step| view.first_writes().guard(notes::WHOLE_SPEC, step)).collect();
    Plan { steps, outcome: plan.outcome }
}

/// The kind's own steps, after a warning if the object has just left something behind.
pub fn own_plan<M: Managed>(view: &Decoded<M>, state: &M::State) -> Plan<ActionOf<M>> {
    let mut plan = guarded(view, state.plan(view));
    if view.has_moved
        && let Some(former) = view.former.last()
    {
        let warning = stays(view, former, "the spec names another project or resource");
        plan.steps.splice(..0, view.record_attempt().map(|step| step.announcing(warning)));
    }
    plan
}

fn left_behind<M: Managed>(view: &Decoded<M>) -> Option<Notice> {
    let warns = !M::SEES_TO_LEFTOVERS && M::has_resource(&view.status());
    warns.then(|| stays(view, view.spec, "the resource policy keeps it"))
}

fn stays<M: Managed>(view: &Decoded<M>, spec: &M::Spec, why: &str) -> Notice {
    Notice::warning("LeftInAtlas", format!("{} stays in Atlas, because {why}", M::contents(spec, view.now))).for_plans()
}

/// Puts the step that records the spec before a kind's own: as tried before a write, and as applied after the last.
pub fn with_records<M: Managed, A>(view: &Decoded<M>, mut own: Plan<A>) -> Plan<A> {
    let record = match own.steps.first() {
        Some(Step { effect: Effect::Act(_), .. }) => view.record_attempt(),
        None | Some(Step { effect: Effect::Foreseen, .. }) if is_applied(&own.outcome) => view.record_success(),
        _ => None,
    };
    own.steps.splice(..0, record);
    own
}

/// Says so when an object that has done nothing yet finds its resource in Atlas.
fn adoption<M: Managed>(view: &Decoded<M>, state: &M::State) -> Option<Notice> {
    let is_new = view.is_new() && !M::has_resource(&view.status());
    if is_new && state.exists() { Some(Notice::adopted(&M::resource(view.spec)?)) } else { None }
}

/// Whether Atlas has all that the spec asks for.
pub fn is_applied(outcome: &Outcome) -> bool {
    let is_idle =
        |cause: &Cause<Reason>| matches!(cause.reason, Reason::Settling | Reason::PrivateEndpointConfigurationPending);
    outcome.cause().is_none_or(is_idle)
}

/// The plan of an object that is going. `own` deletes its Atlas side, and the finalizers go once that is done.
fn leave<M: Managed>(
    view: &Decoded<M>,
    observed: &Observed<M>,
    own: Plan<ActionOf<M>>,
    farewell: Option<Notice>,
) -> Planned<M> {
    let Observed { cleanup, role, .. } = observed;
    if !cleanup.dependents.is_empty() {
        let names: Vec<_> = cleanup.dependents.iter().take(NAMED_DEPENDENTS).map(ToString::to_string).collect();
        let more = if cleanup.dependents.len() > names.len() { " and others" } else { "" };
        let message = format!("waiting for the deletion of {}{more}", names.join(", "));
        return Plan {
            steps: foreseen(own.steps),
            outcome: Outcome::waiting(Reason::ProjectBeingConfiguredInAtlas, message),
        };
    }
    let delete = |(address, uid): &(Address, String)| {
        let step = Step::new(Verb::Delete, address.to_string(), "its user is being deleted");
        step.losing(SECRET_LOSS).by(Action::DeleteSecret(address.clone(), uid.clone()))
    };
    let tell_heir = |(heir, edit): &(Address, MetadataEdit)| {
        let step = Step::new(Verb::Record, heir.to_string(), "it takes over from this object");
        step.changing(edit.changes()).by(Action::HandOver(heir.clone(), edit.clone()))
    };
    let mut steps: Vec<_> = cleanup.handovers.iter().map(tell_heir).chain(cleanup.secrets.iter().map(delete)).collect();
    if !own.steps.is_empty() || own.outcome != Outcome::Ready {
        steps.extend(wrapped(own.steps));
        return Plan { steps, outcome: own.outcome };
    }
    let edit = match view.memo.credentials.clone() {
        Some(secret) => Memo { releasing: Some(secret), finished: true, ..Memo::default() }.edit(),
        None => role.releasing(MetadataEdit::default(), M::CONVENTION.finalizer()),
    };
    if let Some(step) = Step::edit_if_needed(edit, view.metadata(), "nothing is left to do in Atlas") {
        // A canary that goes back to the Go operator leaves too, and nobody has asked to delete it.
        let is_kept = view.metadata().deletion_timestamp.is_some() && !observed.destroys;
        let notice = if is_kept { M::protection(view.spec).or_else(|| left_behind(view)) } else { None };
        steps.push(Step { notice: farewell.or(notice), ..step });
    }
    Plan { steps, outcome: Outcome::Paused }
}

/// Gives up the claim on a credentials Secret, and takes the shared finalizer off it if that was the last claim.
fn release<M: Managed>(
    view: &Decoded<M>,
    phase: Phase,
    role: Role,
    secret: &SecretName,
    holders: &Holders,
) -> Planned<M> {
    let mut steps = Vec::new();
    match holders {
        Holders { is_held: true, by_others: false, .. } => {
            let change = Change::new("metadata.finalizers", Shown::of(IN_USE_FINALIZER), Shown::Absent);
            let step = Step::new(Verb::Record, secret.to_string(), "no deletion needs these credentials any more");
            steps.push(step.changing([change]).by(Action::ReleaseCredentials(secret.clone())));
        }
        // Until the others can see that this object has let go, each might leave the Secret to the other.
        Holders { is_held: true, by_this: true, .. } => return look_again(Duration::from_secs(1)).into(),
        Holders { .. } => {}
    }
    let mut edit = Memo { releasing: None, finished: false, ..view.memo.clone() }.edit();
    if view.memo.finished && phase != Phase::Live {
        edit = role.releasing(edit, M::CONVENTION.finalizer());
    }
    steps.push(Step::edit_metadata(edit, "the credentials have been released"));
    Plan { steps, outcome: Outcome::Paused }
}

fn look_again(after: Duration) -> Outcome {
    let why = "hawser is taking its finalizer off a credentials Secret";
    Outcome::Waiting(Cause::new(Reason::LookAgain, why).after(after))
}

fn wrapped<A>(steps: Vec<Step<A>>) -> impl Iterator<Item = Step<Action<A>>> {
    steps.into_iter().map(|step| step.map(Action::Own))
}
