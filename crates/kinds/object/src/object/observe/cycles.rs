//! Finds Objects that wait for one another. It walks from referent to referrer, which the engine knows without
//! a request.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use hawser_engine::Claimant;
use serde_json::Value;

use super::Observer;
use super::target::Target;
use crate::api::{ClusterObject, NamespacedObject};
use crate::object::Objects;
use crate::object::resource_id::ResourceId;
use crate::object::view::is_referrer_finalizer;
use crate::problem::Result;

/// Objects that reach themselves through one another's references.
#[derive(Debug, PartialEq)]
pub struct Cycle {
    /// The uid of each, by its key.
    pub members: BTreeMap<String, String>,
    /// The shortest way round, like `a -> b -> a`.
    pub route: String,
}

/// Who refers to whom, among the Objects that lead to one of them.
#[derive(Default)]
struct Graph {
    objects: HashMap<ResourceId, Node>,
}

#[derive(Default)]
struct Node {
    uid: String,
    /// The first is on the shortest way to the Object in question. Each is shared with its other referrers.
    referents: Vec<Arc<ResourceId>>,
}

impl Graph {
    /// Returns whether the referrer is new.
    fn add_edge(&mut self, referrer: ResourceId, uid: &str, referent: &Arc<ResourceId>) -> bool {
        let node = self.objects.entry(referrer).or_default();
        uid.clone_into(&mut node.uid);
        node.referents.push(referent.clone());
        node.referents.len() == 1
    }

    fn cycle_through(&self, start: &ResourceId) -> Option<Cycle> {
        let next = |id: &ResourceId| self.objects.get(id)?.referents.first().map(Arc::as_ref);
        let onward = std::iter::successors(Some(next(start)?), |id| if *id == start { None } else { next(id) });
        let name = |id: &ResourceId| id.namespace.iter().chain([&id.name]).cloned().collect::<Vec<_>>().join("/");
        let route: Vec<_> = [start].into_iter().chain(onward).map(name).collect();

        let mut members = BTreeMap::new();
        let mut to_visit = vec![start];
        while let Some(id) = to_visit.pop() {
            let node = self.objects.get(id)?;
            if members.insert(id.key(), node.uid.clone()).is_none() {
                to_visit.extend(node.referents.iter().map(Arc::as_ref));
            }
        }
        Some(Cycle { members, route: route.join(" -> ") })
    }
}

impl Observer<'_> {
    pub(super) async fn cycle(self) -> Result<Option<Cycle>> {
        if !self.view.references().any(|reference| reference.id.is_object()) {
            return Ok(None);
        }
        let start = self.view.id();
        let mut graph = Graph::default();
        let mut to_visit = VecDeque::from([start.clone()]);
        while let Some(referent) = to_visit.pop_front().map(Arc::new) {
            for claimant in self.referrers(&referent).await? {
                let referrer = id_of(&claimant);
                if referrer != *referent
                    && graph.add_edge(referrer.clone(), &claimant.uid, &referent)
                    && referrer != start
                {
                    to_visit.push_back(referrer);
                }
            }
        }
        Ok(graph.cycle_through(&start))
    }

    /// Whether a target that is being deleted waits, in the end, for this Object to free its own referents. That
    /// happens when data loops through targets and all of the Objects are deleted together.
    pub(super) async fn is_deadlocked(self, target: &Target, referents: &BTreeSet<ResourceId>) -> Result<bool> {
        let Some(live) = &target.live else { return Ok(false) };
        if !target.is_terminating() {
            return Ok(false);
        }
        if target.id.is_core("Namespace") {
            return Ok(referents.iter().any(|referent| referent.namespace.as_ref() == Some(&target.id.name)));
        }
        let mut finalizers = live["metadata"]["finalizers"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let mut to_visit = Vec::from_iter(finalizers.any(is_referrer_finalizer).then(|| target.id.clone()));
        let mut seen = HashSet::new();
        while let Some(held) = to_visit.pop() {
            for holder in self.referrers(&held).await?.into_iter().filter(|holder| holder.deleting) {
                if *holder.uid == *self.view.uid() {
                    return Ok(true);
                }
                if seen.insert(holder.uid.clone()) {
                    let id = id_of(&holder);
                    let object: Option<Value> = self.reader.get(&id.referent()).await?.into_option();
                    to_visit
                        .extend(object.and_then(|object| ResourceId::of(&object["status"]["atProvider"]["manifest"])));
                    to_visit.push(id);
                }
            }
        }
        Ok(false)
    }

    async fn referrers(self, referent: &ResourceId) -> Result<Vec<Claimant>> {
        let key = referent.key();
        let mut referrers = self.reader.claimants::<Objects<ClusterObject>>(&key).await?;
        referrers.extend(self.reader.claimants::<Objects<NamespacedObject>>(&key).await?);
        Ok(referrers)
    }
}

fn id_of(claimant: &Claimant) -> ResourceId {
    ResourceId::of_object(claimant.namespace.as_deref(), &claimant.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cycle_through_a(edges: &[(&str, &str)]) -> Option<Cycle> {
        let mut graph = Graph::default();
        for (referrer, referent) in edges {
            graph.add_edge(
                ResourceId::of_object(None, referrer),
                referrer,
                &Arc::new(ResourceId::of_object(None, referent)),
            );
        }
        graph.cycle_through(&ResourceId::of_object(None, "a"))
    }

    #[test]
    fn a_cycle_holds_every_way_round_and_no_mere_dependant() {
        let cycle = cycle_through_a(&[("b", "a"), ("outside", "a"), ("a", "b"), ("c", "b"), ("a", "c")]).unwrap();
        assert_eq!(cycle.route, "a -> b -> a");
        assert_eq!(cycle.members.into_values().collect::<Vec<_>>(), ["a", "b", "c"]);
    }

    #[test]
    fn a_cycle_among_dependants_is_not_this_objects() {
        assert_eq!(cycle_through_a(&[("b", "a"), ("c", "b"), ("b", "c")]), None);
    }
}
