//! Joins the plans of the services that a project lists or has dropped.

use std::collections::BTreeSet;

use super::{AWAITS_ENDPOINT, Action, InlineEndpoints, endpoint_key, entries, in_words_of_a_project, listed_keys};
use crate::api::{InlineEndpoint, PrivateEndpointSpec, ProjectSpec};
use crate::lifecycle::{Decoded, Outcome, Plan, Problem, Reason};
use crate::parts::field::Field;
use crate::private_endpoint::plan::{IDLE_POLL, plan_removal, plan_service};
use crate::private_endpoint::{self, State};
use crate::project::Project;

type ServicePlan = Plan<private_endpoint::Action>;

pub fn plan(view: &Decoded<Project>, inline: &InlineEndpoints) -> Plan<Action> {
    let (wanted, owned) = (entries::services(view.spec), inline.owned(view));
    let removable = |name: &str, state: &State| -> Vec<String> {
        state.endpoints.keys().filter(|id| owned.removable.contains(&endpoint_key(name, id))).cloned().collect()
    };
    let (absent, is_repair) = (State::default(), InlineEndpoints::is_unedited(view));
    let mut plans = Vec::new();
    for (name, spec) in &wanted {
        let state = inline.services.get(name).unwrap_or(&absent);
        plans.push((name, plan_service(spec, state, &removable(name, state), is_repair)));
    }
    for (name, state) in inline.services.iter().filter(|(name, _)| !wanted.contains_key(*name)) {
        let ids = BTreeSet::from_iter(removable(name, state));
        let mut dropped =
            State { service: state.service.clone(), endpoints: state.endpoints.clone(), ..State::default() };
        dropped.endpoints.retain(|id, _| ids.contains(id));
        let keeps_service = !owned.removable.contains(name);
        if !keeps_service || !ids.is_empty() {
            plans.push((
                name,
                plan_removal(&as_in_atlas(state), &dropped, keeps_service, "it was removed from the spec"),
            ));
        }
    }

    let mut plan = joined(plans);
    let listed = BTreeSet::from_iter(listed_keys(view.spec));
    plan.steps.splice(..0, owned.record::<Project, InlineEndpoints, _>(view, |key| listed.contains(key)));
    if plan.outcome == Outcome::Ready
        && let Some(entry) = unfinished_entry(view.spec)
    {
        let message = format!("an entry for {} {} names no endpoint yet", entry.provider, entry.region);
        plan.outcome = Problem { after: Some(IDLE_POLL), ..Problem::waiting(AWAITS_ENDPOINT, message) }.into();
    }
    plan
}

pub fn plan_deletion(inline: &InlineEndpoints) -> Plan<Action> {
    let why = "its project is being deleted";
    joined(inline.services.iter().map(|(name, it)| (name, plan_removal(&as_in_atlas(it), it, false, why))).collect())
}

/// An entry without an endpoint, if others have one. A list that only asks for services is complete.
fn unfinished_entry(spec: &ProjectSpec) -> Option<&InlineEndpoint> {
    let entries = entries::listed(spec);
    let has_endpoint = |entry: &InlineEndpoint| entries::endpoint_name(entry).is_some();
    entries.iter().find(|entry| !has_endpoint(entry)).filter(|_| entries.iter().any(has_endpoint))
}

fn as_in_atlas(state: &State) -> PrivateEndpointSpec {
    let service = state.service.clone().unwrap_or_default();
    entries::bare_service(service.cloud_provider, &service.region_name.unwrap_or_default())
}

fn joined(plans: Vec<(&String, ServicePlan)>) -> Plan<Action> {
    let (mut steps, mut problems) = (Vec::new(), Vec::new());
    for (name, plan) in plans {
        let for_service = |action| Action { service: name.clone(), action };
        // Endpoint groups in two regions can have one name.
        steps.extend(plan.steps.into_iter().map(|step| step.with_id(name).map(for_service)));
        let problem = plan.outcome.into_problem().filter(|it| it.reason != Reason::PrivateEndpointConfigurationPending);
        problems.extend(problem.map(|problem| in_words_of_a_project(problem.within(name))));
    }
    // A step that is only foreseen would hold back those of the other services.
    steps.sort_by_key(|step| !step.can_be_taken());
    let main = problems.into_iter().rev().max_by_key(|problem| problem.urgency);
    Plan { steps, outcome: main.map_or(Outcome::Ready, Outcome::from) }
}
