//! Previews objects, and then those of hawser's objects that their steps make, change or delete.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures::{StreamExt, stream};
use hawser_engine::{
    Address, Controller, Engine, Overlay, Preview, Reader, ResourceWrite, WriteEffect, concerns_canary,
};
use kube::api::ObjectMeta;
use serde::Deserialize;
use serde_json::Value;

use super::intended::{Applier, Content, Intended, OBJECTS_AT_ONCE};
use super::report::{ObjectPlan, State};
use crate::resource::Resource;

pub struct Previews<'a> {
    pub engine: &'a Arc<Engine>,
    pub controllers: &'a [Controller],
    pub applier: &'a Applier<'a>,
    pub overlay: Arc<Overlay>,
}

/// The resource whose plan has a write, and that write.
pub type CausedWrite = (Resource, ResourceWrite);

impl<'a> Previews<'a> {
    /// Leaves out sound manifests that no chosen controller serves. The others see them all the same.
    pub async fn of(&mut self, intended: Vec<Intended>) -> Vec<ObjectPlan> {
        for Intended { address, content } in &intended {
            if let Content::Changed(object) = content {
                Arc::make_mut(&mut self.overlay).insert(address.clone(), object);
            }
        }
        let reader = self.engine.reader();
        let preview = async |Intended { address, content }| {
            Some(match (content, self.serving(&address)) {
                (Content::Refused(problem), _) => ObjectPlan::new(&address, Err(problem)),
                (_, None) => return None,
                (Content::Live(it) | Content::Changed(it), _) if is_left_to_go_operator(&reader, &it) => return None,
                (Content::Absent, Some(_)) => ObjectPlan::absent(&address),
                (Content::UnknownValue, Some(_)) => ObjectPlan::unknown_value(&address),
                (Content::Live(object) | Content::Changed(object), Some(controller)) => {
                    ObjectPlan::new(&address, self.preview(controller, object).await)
                }
            })
        };
        stream::iter(intended).map(preview).buffered(OBJECTS_AT_ONCE).filter_map(std::future::ready).collect().await
    }

    /// Of objects that nobody asked about, only those that would not stay as they are.
    pub async fn of_dependents(&mut self, dependents: Vec<(Resource, Intended)>) -> Vec<ObjectPlan> {
        let (causes, intended): (Vec<_>, Vec<_>) = dependents.into_iter().unzip();
        let plans = self.of(intended).await.into_iter().zip(causes);
        let plans = plans.map(|(plan, cause)| ObjectPlan { through: Some(cause), ..plan });
        plans.filter(|plan| !matches!(plan.state, State::Unchanged | State::Paused)).collect()
    }

    /// Adds what follows from `plans` and from `more`. An object's plan is replaced, unless it is in `settled`.
    pub async fn follow(
        &mut self,
        plans: &mut Vec<ObjectPlan>,
        more: Vec<CausedWrite>,
        mut settled: HashSet<Resource>,
    ) {
        let applier = self.applier;
        let mut next = [caused_writes(plans), more].concat();
        while !next.is_empty() {
            let planned: HashSet<_> = plans.iter().map(|plan| plan.resource.clone()).collect();
            next.retain(|(_, it)| {
                it.effect != WriteEffect::UnknownValue || !planned.contains(&Resource::from(&it.address))
            });
            next.retain(|(_, it)| self.serving(&it.address).is_some() && settled.insert(Resource::from(&it.address)));
            let mut causes: HashMap<_, _> =
                next.iter().map(|(cause, write)| (Resource::from(&write.address), cause.clone())).collect();
            let intended = stream::iter(next).map(|(_, write)| applier.resource_write(write)).buffered(OBJECTS_AT_ONCE);
            let followed = self.of(intended.collect().await).await;
            next = caused_writes(&followed);
            plans.retain(|plan| !causes.contains_key(&plan.resource));
            for plan in followed {
                plans.push(ObjectPlan { through: causes.remove(&plan.resource), ..plan });
            }
        }
    }

    /// The controller's preview, unless the cluster would refuse what it means to write.
    async fn preview(&self, controller: &Controller, object: Value) -> Result<Preview, String> {
        let preview = controller.kind.preview(self.engine, &self.overlay, object.clone()).await?;
        match self.applier.refusal_of_target(&object, &preview).await {
            Some(refusal) => Err(refusal),
            None => Ok(preview),
        }
    }

    fn serving(&self, address: &Address) -> Option<&'a Controller> {
        self.controllers.iter().find(|it| it.definition.is(&address.type_.group, &address.type_.kind))
    }
}

/// Whether hawser is a canary that leaves the object to the operator beside it.
pub fn is_left_to_go_operator(reader: &Reader, object: &Value) -> bool {
    reader.is_canary() && !ObjectMeta::deserialize(&object["metadata"]).is_ok_and(|it| concerns_canary(&it))
}

fn caused_writes(plans: &[ObjectPlan]) -> Vec<CausedWrite> {
    let steps = plans.iter().flat_map(|plan| plan.steps.iter().map(move |step| (plan, step)));
    steps.filter_map(|(plan, step)| Some((plan.resource.clone(), *step.resource_write.clone()?))).collect()
}
