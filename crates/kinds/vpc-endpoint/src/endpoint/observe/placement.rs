//! Spreads new endpoints over the VPCs on offer.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::endpoint::naming::NAME_TAG;
use crate::model::{Endpoint, state};

/// An object that has not made its endpoint by then no longer holds a place.
const HOLD: Duration = Duration::from_mins(10);

/// Recent choices by namespace and name. They count until their endpoints are listed, so a burst spreads evenly.
#[derive(Default)]
pub struct Placements(Mutex<HashMap<(String, String), Placement>>);

struct Placement {
    vpc: String,
    endpoint_name: String,
    made: Instant,
}

impl Placements {
    /// The candidate with the fewest endpoints, and of those the lowest id.
    pub fn choose(
        &self,
        object: (String, String),
        endpoint_name: String,
        candidates: &[String],
        endpoints: &[Endpoint],
    ) -> Option<String> {
        let endpoints = || endpoints.iter().filter(|endpoint| !endpoint.is(state::DELETED));
        let mut placements = self.0.lock();
        placements.retain(|other, placement| *other != object && placement.made.elapsed() < HOLD);
        let listed: HashSet<_> = endpoints().filter_map(|it| Some((&it.vpc, it.tags.get(NAME_TAG)?))).collect();
        let in_flight = placements.values().filter(|it| !listed.contains(&(&it.vpc, &it.endpoint_name)));
        let mut loads = HashMap::<String, usize>::new();
        for vpc in endpoints().map(|it| &it.vpc).chain(in_flight.map(|it| &it.vpc)) {
            *loads.entry(vpc.clone()).or_default() += 1;
        }
        let vpc = candidates.iter().min_by_key(|vpc| (loads.get(*vpc).copied().unwrap_or(0), *vpc))?.clone();
        placements.insert(object, Placement { vpc: vpc.clone(), endpoint_name, made: Instant::now() });
        Some(vpc)
    }

    pub fn forget(&self, namespace: &str, name: &str) {
        self.0.lock().remove(&(namespace.to_owned(), name.to_owned()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endpoint(vpc: &str, name: &str, state: &str) -> Endpoint {
        let tags = [(NAME_TAG.to_owned(), name.to_owned())].into();
        Endpoint { vpc: vpc.to_owned(), state: state.to_owned(), tags, ..Endpoint::default() }
    }

    #[test]
    fn a_choice_counts_once_whether_it_is_in_flight_or_listed() {
        let (placements, vpcs) = (Placements::default(), ["vpc-b", "vpc-a"].map(str::to_owned));
        let choose = |name: &str, listed: &[Endpoint]| {
            placements.choose((String::new(), name.to_owned()), name.to_owned(), &vpcs, listed).unwrap()
        };
        let deleted = [endpoint("vpc-a", "old", "deleted")];
        assert_eq!(["one", "one", "two"].map(|name| choose(name, &deleted)), ["vpc-a", "vpc-a", "vpc-b"]);
        assert_eq!(choose("three", &[endpoint("vpc-a", "one", "pending")]), "vpc-a");
    }
}
