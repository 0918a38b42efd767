//! Finds Objects that wait for one another. It walks from referent to referrer, which the engine knows without
//! a request.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use hawser_engine::Claimant;
use serde_json::Value;

use super::Scene;
use super::target::Target;
use crate::api::{ClusterObject, NamespacedObject};
use crate::object::Objects;
use crate::object::place::Place;
use crate::object::view::is_pin;
use crate::problem::Problem;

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
    objects: HashMap<Place, Node>,
}

#[derive(Default)]
struct Node {
    uid: String,
    /// The first is on the shortest way to the Object in question. Each is shared with its other referrers.
    referents: Vec<Arc<Place>>,
}

impl Graph {
    /// Returns whether the referrer is new.
    fn link(&mut self, referrer: Place, uid: &str, referent: &Arc<Place>) -> bool {
        let node = self.objects.entry(referrer).or_default();
        uid.clone_into(&mut node.uid);
        node.referents.push(referent.clone());
        node.referents.len() == 1
    }

    fn cycle_through(&self, start: &Place) -> Option<Cycle> {
        let next = |place: &Place| self.objects.get(place)?.referents.first().map(Arc::as_ref);
        let onward = std::iter::successors(Some(next(start)?), |place| next(place).filter(|_| *place != start));
        let name = |place: &Place| place.namespace.iter().chain([&place.name]).cloned().collect::<Vec<_>>().join("/");
        let route: Vec<_> = [start].into_iter().chain(onward).map(name).collect();

        let (mut members, mut to_visit) = (BTreeMap::new(), vec![start]);
        while let Some(place) = to_visit.pop() {
            let node = self.objects.get(place)?;
            if members.insert(place.key(), node.uid.clone()).is_none() {
                to_visit.extend(node.referents.iter().map(Arc::as_ref));
            }
        }
        Some(Cycle { members, route: route.join(" -> ") })
    }
}

impl Scene<'_> {
    pub(super) async fn cycle(self) -> Result<Option<Cycle>, Problem> {
        if !self.view.links().any(|link| link.place.is_object()) {
            return Ok(None);
        }
        let start = self.view.place();
        let (mut graph, mut to_visit) = (Graph::default(), VecDeque::from([start.clone()]));
        while let Some(referent) = to_visit.pop_front().map(Arc::new) {
            for claimant in self.referrers(&referent).await? {
                let referrer = place_of(&claimant);
                if referrer != *referent && graph.link(referrer.clone(), &claimant.uid, &referent) && referrer != start
                {
                    to_visit.push_back(referrer);
                }
            }
        }
        Ok(graph.cycle_through(&start))
    }

    /// Whether a target that is being deleted waits, in the end, for this Object to free its own referents. That
    /// happens when data loops through targets and all of the Objects are deleted together.
    pub(super) async fn is_deadlocked(self, target: &Target, referents: &BTreeSet<Place>) -> Result<bool, Problem> {
        let Some(live) = target.live.as_ref().filter(|_| target.is_terminating()) else { return Ok(false) };
        if target.place.is_core("Namespace") {
            return Ok(referents.iter().any(|referent| referent.namespace.as_ref() == Some(&target.place.name)));
        }
        let mut finalizers = live["metadata"]["finalizers"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let mut to_visit = Vec::from_iter(finalizers.any(is_pin).then(|| target.place.clone()));
        let mut seen = HashSet::new();
        while let Some(held) = to_visit.pop() {
            for holder in self.referrers(&held).await?.into_iter().filter(|holder| holder.deleting) {
                if *holder.uid == *self.view.uid() {
                    return Ok(true);
                }
                if seen.insert(holder.uid.clone()) {
                    let place = place_of(&holder);
                    let object: Option<Value> = self.home.get(&place.referent()).await?.into_option();
                    to_visit.extend(object.and_then(|object| Place::of(&object["status"]["atProvider"]["manifest"])));
                    to_visit.push(place);
                }
            }
        }
        Ok(false)
    }

    async fn referrers(self, referent: &Place) -> Result<Vec<Claimant>, Problem> {
        let key = referent.key();
        let mut referrers = self.home.claimants::<Objects<ClusterObject>>(&key).await?;
        referrers.extend(self.home.claimants::<Objects<NamespacedObject>>(&key).await?);
        Ok(referrers)
    }
}

fn place_of(claimant: &Claimant) -> Place {
    Place::of_object(claimant.namespace.as_deref(), &claimant.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cycle_through_a(links: &[(&str, &str)]) -> Option<Cycle> {
        let mut graph = Graph::default();
        for (referrer, referent) in links {
            graph.link(Place::of_object(None, referrer), referrer, &Arc::new(Place::of_object(None, referent)));
        }
        graph.cycle_through(&Place::of_object(None, "a"))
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
