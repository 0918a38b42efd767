//! The pure planner.

mod action;
mod associations;
mod dns;
mod draft;
mod endpoint;
mod group;
mod leftovers;
mod omitted;
mod service;
mod subnets;
mod teardown;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use action::{Action, DnsAction, EndpointAction, GroupAction, ServiceAction};
pub use associations::{vpc_secret, wanted_associations};
pub use dns::named_records;
pub use draft::{Draft, Part};
use hawser_engine::{
    Address, Cause, Change, Effect, MetadataEdit, Notice, Outcome, Phase, Plan, Shown, Step, Subject, Verb,
};
use k8s_openapi::api::core::v1::Service;
use kube::ResourceExt;
pub use service::EXTERNAL_NAME;

use super::FINALIZER;
use super::memo::Memo;
use super::naming::NAMESPACE_TAG;
use super::world::{Observed, Presence, World};
use crate::api::VpcEndpoint;
use crate::model::{Endpoint, Tags, state};
use crate::problem::{Problem, Reason};

/// What a pass is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Course {
    Converge,
    /// The spec asks for something that the endpoint cannot become.
    Stand,
    /// The spec has moved before there was an endpoint, so what exists goes and the work starts afresh.
    Vacate,
    TearDown,
}

impl Course {
    pub fn of(subject: &Subject<VpcEndpoint>, world: &World) -> Self {
        match (subject.phase, &world.misfit) {
            (Phase::Deleting | Phase::Released, _) => Self::TearDown,
            (Phase::Live, None) => Self::Converge,
            (Phase::Live, Some(_)) if world.endpoint.get().is_some() || endpoint::is_hidden(subject, world) => {
                Self::Stand
            }
            (Phase::Live, Some(_)) => Self::Vacate,
        }
    }
}

pub fn plan(subject: &Subject<VpcEndpoint>, observed: &Observed) -> Plan<Action, Reason> {
    match observed {
        Observed::Paused => Outcome::Paused.into(),
        Observed::Refused(problem) => Outcome::from(problem.clone()).into(),
        Observed::Parting(services) => part_with(&subject.object, services),
        Observed::Seen(world, _) => plan_in(subject, world),
    }
}

fn plan_in(subject: &Subject<VpcEndpoint>, world: &World) -> Plan<Action, Reason> {
    let mut draft = draft(subject, world);
    let course = Course::of(subject, world);
    let outcome = match draft.main_problem() {
        Some(problem) => Outcome::from(problem.clone()),
        // The memo's note of a create goes once a read shows the resource. That write must come before Ready.
        None if course == Course::Converge && (draft.memo.new_group.is_some() || draft.memo.new_endpoint.is_some()) => {
            let message = "waiting for EC2 to show what it has just created";
            Outcome::Waiting(Cause::new(Reason::Pending, message).after(Duration::ZERO))
        }
        None => Outcome::Ready,
    };
    match course {
        Course::TearDown => Plan { steps: teardown::finish(draft), outcome },
        Course::Vacate if draft.is_done() => {
            let afresh = Cause::new(Reason::Pending, "starting afresh where the spec now points").after(Duration::ZERO);
            // A finalizer with no memo would pass for the Go operator's.
            let edit = MetadataEdit::default().remember(&draft.memo).remove_finalizer(FINALIZER);
            let step =
                edit.needed_on(&draft.object.metadata).map(|it| Step::edit_metadata(it, "nothing is left in AWS"));
            Plan { steps: Vec::from_iter(step), outcome: Outcome::Waiting(afresh) }
        }
        Course::Converge | Course::Stand | Course::Vacate => {
            let remember = remember(&draft).map(|step| Step { notice: adoption(&draft), ..step });
            Plan { steps: remember.into_iter().chain(draft.take_steps()).collect(), outcome }
        }
    }
}

/// The plan together with each part's state, which the report needs too.
pub fn draft<'a>(subject: &'a Subject<VpcEndpoint>, world: &'a World) -> Draft<'a> {
    let mut draft = Draft::new(subject, world);
    draft.memo.taken_over_at = subject.object.metadata.generation.filter(|_| world.inherited);
    draft.memo.new_group.take_if(|_| matches!(world.group, Presence::Seen(_) | Presence::Deleted));
    // One read that shows a new endpoint does not mean that the next will.
    let is_young =
        |it: &Endpoint| subject.phase == Phase::Live && (it.is(state::PENDING) || it.is(state::PENDING_ACCEPTANCE));
    draft.memo.new_endpoint.take_if(|_| matches!(&world.endpoint, Presence::Seen(endpoint) if !is_young(endpoint)));
    match Course::of(subject, world) {
        Course::Converge => converge(&mut draft),
        Course::Stand => {
            let message = format!("{}; an endpoint cannot be moved", world.misfit.as_deref().unwrap_or_default());
            draft.flag(Part::Endpoint, Problem::stuck(Reason::ImmutableField, message));
        }
        Course::Vacate => {
            teardown::plan(&mut draft, "the spec now points elsewhere");
            if draft.is_done() {
                draft.memo = Memo { services: draft.memo.services, ..Memo::default() };
            }
        }
        Course::TearDown => teardown::plan(&mut draft, "the object is being deleted"),
    }
    draft
}

fn converge(draft: &mut Draft) {
    let (world, stored) = (draft.world, draft.memo.clone());
    let vpc = match &world.vpc {
        Ok(vpc) => vpc,
        Err(problem) => return draft.flag(Part::Endpoint, problem.clone()),
    };
    draft.memo.home = Some(world.home.clone());
    group::plan(draft, vpc);
    endpoint::plan(draft, vpc);
    let records_in_place = dns::plan(draft, vpc);
    service::plan(draft);
    leftovers::retire(draft, records_in_place);
    if world.service_name.is_none() {
        let source = draft.spec.service_name_source(&world.naming.namespace).map(|source| source.to_string());
        let message = format!("waiting for {} to tell the service's name", source.unwrap_or_default());
        draft.problems = [(Part::Endpoint, Problem::waiting(Reason::Pending, message))].into();
        draft.steps.iter_mut().for_each(|step| step.effect = Effect::Foreseen);
        draft.memo = stored;
    }
}

/// The finalizer and the memo go in one write, before any other. An object with nothing in AWS needs neither.
fn remember(draft: &Draft) -> Option<Step<Action>> {
    let mut edit = MetadataEdit::default().remember(&draft.memo);
    if draft.memo.home.is_some() {
        edit = edit.add_finalizer(FINALIZER);
    }
    edit.needed_on(&draft.object.metadata).map(|edit| Step::edit_metadata(edit, "so that a crash loses nothing"))
}

/// Said with the first memo, if the object found by their tags an endpoint or a group that its status does not name.
fn adoption(draft: &Draft) -> Option<Notice> {
    let (world, status) = (draft.world, &draft.status);
    if Memo::of(draft.object).home.is_some() || draft.memo.home.is_none() {
        return None;
    }
    let resource = match (world.endpoint.get(), world.group.get()) {
        (Some(found), _) if found.id != status.vpc_endpoint_id => {
            format!("{} ({})", endpoint::resource(draft), found.id)
        }
        (None, Some(found)) if found.id != status.security_group_id => {
            format!("{} ({})", group::resource(draft), found.id)
        }
        _ => return None,
    };
    Some(Notice::adopted(&resource))
}

/// The step that tags a group or an endpoint anew after a move from another namespace, and the tags.
fn retagging(draft: &Draft, resource: String, present: &Tags) -> Option<(Step<Action>, Tags)> {
    let naming = &draft.world.naming;
    let former = naming.other_namespace(present)?;
    let change = Change::new(format!("tags[{NAMESPACE_TAG}]"), Shown::of(former), Shown::of(&naming.namespace));
    let step = draft::step(Verb::Update, resource, format!("it was taken over from the namespace {former}"));
    Some((step.changing([change]), [(NAMESPACE_TAG.to_owned(), naming.namespace.clone())].into()))
}

fn part_with(object: &VpcEndpoint, services: &[String]) -> Plan<Action, Reason> {
    let (namespace, owner_uid) = (object.namespace().unwrap_or_default(), object.uid().unwrap_or_default());
    let disown = |name: &String| {
        let action =
            Action::Disown { service: Address::namespaced::<Service>(&namespace, name), owner_uid: owner_uid.clone() };
        Step::new(Verb::Record, format!("Service {name}"), "it is to outlive this object").by(action)
    };
    let release = MetadataEdit::default().remove_finalizer(FINALIZER).needed_on(&object.metadata);
    let release = release.map(|edit| Step::edit_metadata(edit, "AWS is left as it is"));
    Plan { steps: services.iter().map(disown).chain(release).collect(), outcome: Outcome::Ready }
}
