//! Previews objects, then those of hawser's objects that their steps make, change or delete, and those that read them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures::{StreamExt, stream};
use hawser_engine::{
    Address, Controller, Engine, Intent, Preview, Reader, ResourceWrite, Verb, WriteEffect, concerns_canary,
};
use kube::api::ObjectMeta;
use serde::Deserialize;
use serde_json::{Value, json};

use super::dependents::Dependents;
use super::incomplete::{Incomplete, can_destroy};
use super::intended::{Applier, Content, Intended, OBJECTS_AT_ONCE};
use super::object_text::ObjectText;
use super::outlook::Outlook;
use super::policies::Policies;
use super::report::{ObjectPlan, State};
use super::unchecked::Unchecked;
use super::{ATLAS_PROJECT, is_namespace, metadata_of, pauses, unknown_ids};
use crate::resource::{Resource, address_of};

pub struct Previews<'a> {
    pub engine: &'a Arc<Engine>,
    pub controllers: &'a [Controller],
    pub applier: &'a Applier<'a>,
    pub outlook: Outlook,
    pub dependents: Dependents<'a>,
    pub policies: Policies,
    /// Whether the plan is for an apply and a prune together.
    pub is_pruning: bool,
}

/// The resource whose plan has a write, and that write.
pub type CausedWrite = (Resource, ResourceWrite);

impl<'a> Previews<'a> {
    /// The plans of `intended`, and of all that follows from them and from `more`. An object that has a manifest keeps
    /// the plan of that manifest, whatever others write to it.
    pub async fn all(&mut self, intended: &[Intended], more: Vec<CausedWrite>, are_manifests: bool) -> Vec<ObjectPlan> {
        self.dependents.update(intended);
        let named: HashSet<_> = intended.iter().map(Intended::resource).collect();
        let mut dependents = self.dependents.add_changes(intended.iter());
        dependents.retain(|(_, it)| !named.contains(&it.resource()));

        let mut plans = self.of(intended).await;
        let written_out = if are_manifests { named } else { HashSet::new() };
        self.add_dependents(&mut plans, dependents).await;
        self.follow(&mut plans, more, written_out).await;
        self.mark_unknown_values(&mut plans);
        plans
    }

    /// Leaves out sound manifests that no chosen controller serves. The others see them all the same.
    async fn of(&mut self, intended: &[Intended]) -> Vec<ObjectPlan> {
        for Intended { address, content, .. } in intended {
            if let Content::Changed(object) = content {
                self.outlook.insert(address, &object.decoded());
            }
        }
        // Deletions are planned first, beside their heirs. The others are planned as once those deletions are done, so
        // that a renamed object takes over and is not in conflict with its old self.
        let (going, staying): (Vec<&Intended>, Vec<&Intended>) =
            intended.iter().partition(|it| self.is_pruning && it.is_deletion());
        if !going.is_empty() {
            self.identify_new_projects(&staying).await;
        }
        let deletions = self.plans(&going).await;
        for (intended, plan) in going.iter().zip(&deletions) {
            let can_end = plan.as_ref().is_some_and(|plan| matches!(plan.state, State::Unchanged | State::Changes));
            if let Some(mut released) = intended.object().filter(|_| can_end).map(ObjectText::decoded) {
                released["metadata"]["finalizers"] = json!([]);
                self.outlook.insert(&intended.address, &released);
            }
        }
        self.plans(&staying).await.into_iter().chain(deletions).flatten().collect()
    }

    /// Gives each new AtlasProject that Atlas has already its id, as the operator will. A deletion waits for that id,
    /// to learn whether an object in the new project takes over.
    async fn identify_new_projects(&mut self, intended: &[&Intended]) {
        for project in intended.iter().filter(|it| it.address.type_.kind == ATLAS_PROJECT && !it.exists()) {
            let Some((controller, object)) = self.serving(&project.address).zip(project.object()) else { continue };
            let (overlay, object) = (self.outlook.seen_by(&project.resource()), object.decoded());
            // The project's own plan reports a failure.
            let preview = controller.kind.preview(self.engine, &overlay, object.clone()).await;
            if let Some(status) = preview.ok().and_then(|it| it.status) {
                let mut identified = object;
                identified["status"] = status;
                self.outlook.insert(&project.address, &identified);
            }
        }
    }

    /// Plans objects that a change reaches, again if they have a plan. Of those that nobody asked about, it adds only
    /// the ones that would not stay as they are.
    async fn add_dependents(&self, plans: &mut Vec<ObjectPlan>, dependents: Vec<(Resource, Intended)>) {
        let intended: Vec<_> = dependents.iter().map(|(_, it)| it).collect();
        let positions: HashMap<_, _> =
            plans.iter().enumerate().rev().map(|(at, it)| (it.resource.clone(), at)).collect();
        for (plan, (cause, _)) in self.plans(&intended).await.into_iter().zip(&dependents) {
            let Some(plan) = plan else { continue };
            if let Some(earlier) = positions.get(&plan.resource).map(|at| &mut plans[*at]) {
                let through = earlier.through.take();
                *earlier = ObjectPlan { through, ..plan };
            } else if plan.incomplete.is_some() || !matches!(plan.state, State::Unchanged | State::Paused) {
                plans.push(ObjectPlan { through: Some(cause.clone()), ..plan });
            }
        }
    }

    /// Adds what follows from `plans` and from `more`. An object's plan is replaced, unless it is in `settled` and
    /// what follows is neither its deletion nor a revision of the write that settled it.
    async fn follow(
        &mut self,
        plans: &mut Vec<ObjectPlan>,
        mut more: Vec<CausedWrite>,
        mut settled: HashSet<Resource>,
    ) {
        let needs_no_deletion = plans.iter().filter(|plan| plan.is_deleted || plan.state == State::Error);
        let mut deleted: HashSet<_> = needs_no_deletion.map(|plan| plan.resource.clone()).collect();
        let mut seen = HashSet::new();
        loop {
            let mut next = caused_writes(plans);
            next.append(&mut more);
            next.retain(|write| !seen.contains(write));
            seen.extend(next.iter().cloned());
            let planned: HashSet<_> = plans.iter().map(|plan| plan.resource.clone()).collect();
            next.retain(|(_, it)| {
                it.effect != WriteEffect::UnknownValue || !planned.contains(&Resource::from(&it.address))
            });
            // Another kind has no plan, but hawser's objects may read it.
            next.retain(|(cause, it)| {
                let is_applied = matches!(it.effect, WriteEffect::Applied { .. });
                self.serving(&it.address).is_some() || (is_applied && self.dependents.is_affected(cause))
            });
            next.retain(|(cause, it)| {
                let resource = Resource::from(&it.address);
                let is_new_deletion =
                    self.is_pruning && it.effect == WriteEffect::Deleted && deleted.insert(resource.clone());
                let is_revision = self.outlook.writers.get(&resource) == Some(cause) && !deleted.contains(&resource);
                settled.insert(resource) || is_new_deletion || is_revision
            });
            if next.is_empty() {
                return;
            }
            self.add_written(plans, next).await;
        }
    }

    /// Plans the objects that these writes make, change or delete, and then those that read them.
    async fn add_written(&mut self, plans: &mut Vec<ObjectPlan>, writes: Vec<CausedWrite>) {
        let applier = self.applier;
        self.outlook.writers.extend(writes.iter().map(|(cause, it)| (Resource::from(&it.address), cause.clone())));
        let written = stream::iter(writes).map(|(_, write)| applier.resource_write(write)).buffered(OBJECTS_AT_ONCE);
        let mut written: Vec<Intended> = written.collect().await;
        written.retain(|it| self.serving(&it.address).is_some() || it.exists());

        let is_asked_for = |it: &&Intended| {
            let writer = self.outlook.writers.get(&it.resource());
            !it.is_deleted() && writer.is_some_and(|writer| self.dependents.is_affected(writer))
        };
        let edits: Vec<_> = written.iter().filter(is_asked_for).collect();
        self.dependents.update(&written);
        let replaced: HashSet<_> = written.iter().map(Intended::resource).collect();
        let mut dependents = self.dependents.add_changes(edits.into_iter());
        dependents.retain(|(_, it)| !replaced.contains(&it.resource()));

        for plan in self.of(&written).await {
            plans.push(ObjectPlan { through: self.outlook.writers.get(&plan.resource).cloned(), ..plan });
        }
        keep_last_plans(plans, &replaced);
        self.add_dependents(plans, dependents).await;
    }

    /// Marks each stored object that an affected Object writes with a value which the plan does not hold.
    fn mark_unknown_values(&self, plans: &mut [ObjectPlan]) {
        let mut writes = caused_writes(plans);
        writes.retain(|(cause, it)| it.effect == WriteEffect::UnknownValue && self.dependents.is_affected(cause));
        let targets: HashSet<_> = writes.iter().map(|(_, it)| Resource::from(&it.address)).collect();
        for plan in plans.iter_mut().filter(|it| it.exists && can_destroy(&it.resource.kind)) {
            if targets.contains(&plan.resource) {
                plan.incomplete = Some(Incomplete::UnknownValue);
            }
        }
    }

    async fn plans(&self, intended: &[&Intended]) -> Vec<Option<ObjectPlan>> {
        stream::iter(intended).map(|it| self.plan(it)).buffered(OBJECTS_AT_ONCE).collect().await
    }

    async fn plan(&self, intended: &Intended) -> Option<ObjectPlan> {
        let address = &intended.address;
        let policy_changes = self.policies.changes(intended);
        let mut plan = match (&intended.content, self.serving(address)) {
            (Content::Refused(problem), _) => ObjectPlan::failed(address, problem.clone()),
            (_, None) if is_namespace(address) && !policy_changes.is_empty() => ObjectPlan::absent(address),
            (_, None) => return None,
            (Content::Absent, Some(_)) => ObjectPlan::absent(address),
            (Content::UnknownValue, Some(_)) => ObjectPlan::unknown_value(address),
            (Content::Live(object) | Content::Changed(object), Some(controller)) => {
                let object = object.decoded();
                if is_left_to_go_operator(self.applier.reader, &object) {
                    return None;
                }
                let previewed = self.preview(controller, intended, &object).await;
                previewed.unwrap_or_else(|problem| ObjectPlan::failed(address, problem))
            }
        };
        plan.unchecked.extend(intended.lacks_dry_run.then_some(Unchecked::Manifest));
        if self.outlook.writers.contains_key(&plan.resource) {
            // Another object writes this one, so it has no manifest of its own to commit a digest to.
            plan.approval.withhold_digests();
            unknown_ids::mask(&mut plan);
        }
        Some(ObjectPlan { policy_changes, exists: intended.exists(), is_deleted: intended.is_deleted(), ..plan })
    }

    /// The controller's preview, unless the cluster would refuse what it means to write.
    async fn preview(
        &self,
        controller: &Controller,
        intended: &Intended,
        object: &Value,
    ) -> Result<ObjectPlan, String> {
        let (address, resource) = (&intended.address, intended.resource());
        let is_at_risk = intended.exists() && (intended.is_deletion() || self.dependents.is_affected(&resource));
        let unpaused = pauses::ended(object, self.applier.reader.is_canary()).filter(|_| is_at_risk && self.is_pruning);
        let (unpaused, note) = unpaused.unzip();
        let object = unpaused.as_ref().unwrap_or(object);

        let overlay = self.outlook.seen_by(&resource);
        let preview = controller.kind.preview(self.engine, &overlay, object.clone()).await?;
        let unchecked = self.applier.try_target(object, &preview).await?;
        let unplanned_target = self.has_unplanned_target(object, &preview).then_some(Incomplete::Target);
        let incomplete = Incomplete::in_preview(address, &preview).or(unplanned_target).filter(|_| is_at_risk);
        let mut plan = ObjectPlan { incomplete, ..ObjectPlan::new(address, &metadata_of(object), preview) };
        plan.unchecked.extend(unchecked);
        plan.notes.extend(note);
        Ok(plan)
    }

    /// Whether this is an Object that updates one of hawser's objects where the plan cannot follow.
    fn has_unplanned_target(&self, object: &Value, preview: &Preview) -> bool {
        let target = address_of(&object["spec"]["forProvider"]["manifest"]);
        let kind = target.type_.kind.as_str();
        let is_unfollowed =
            |step: &Intent| step.verb == Verb::Update && step.resource.contains(kind) && step.resource_write.is_none();
        self.applier.is_own(&target) && can_destroy(kind) && preview.steps.iter().any(is_unfollowed)
    }

    fn serving(&self, address: &Address) -> Option<&'a Controller> {
        self.controllers.iter().find(|it| it.definition.is(&address.type_.group, &address.type_.kind))
    }
}

/// Whether hawser is a canary that leaves the object to the operator beside it.
pub fn is_left_to_go_operator(reader: &Reader, object: &Value) -> bool {
    reader.is_canary() && !ObjectMeta::deserialize(&object["metadata"]).is_ok_and(|it| concerns_canary(&it))
}

/// Of several plans for one of the `replaced` objects, keeps the last.
fn keep_last_plans(plans: &mut Vec<ObjectPlan>, replaced: &HashSet<Resource>) {
    let mut seen = HashSet::new();
    plans.reverse();
    plans.retain(|plan| !replaced.contains(&plan.resource) || seen.insert(plan.resource.clone()));
    plans.reverse();
}

fn caused_writes(plans: &[ObjectPlan]) -> Vec<CausedWrite> {
    let steps = plans.iter().flat_map(|plan| plan.steps.iter().map(move |step| (plan, step)));
    steps.filter_map(|(plan, step)| Some((plan.resource.clone(), *step.resource_write.clone()?))).collect()
}
