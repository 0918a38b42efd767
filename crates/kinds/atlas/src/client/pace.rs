//! Spaces calls out so that they stay under the rate limits that Atlas publishes.
//!
//! Atlas has a token bucket for each set of endpoints in each project, and refills it once a minute. hawser spends at
//! most half of a bucket at once and nine tenths of the refill, which leaves room for people and other tools.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use url::Url;

use super::{AtlasError, Result};

/// A call that waits holds a worker, so a longer wait is left to the queue of passes.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const ATLAS_DOMAINS: [&str; 2] = ["mongodb.com", "mongodbgov.com"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Pacing {
    /// Only when the Admin API is on one of MongoDB's own domains
    Auto,
    /// Always, as for a proxy in front of Atlas
    On,
    /// Never
    Off,
}

impl Pacing {
    pub fn applies_to(self, base: &Url) -> bool {
        let host = format!(".{}", base.host_str().unwrap_or_default().trim_end_matches('.'));
        match self {
            Self::Auto => ATLAS_DOMAINS.iter().any(|domain| host.ends_with(&format!(".{domain}"))),
            Self::On => true,
            Self::Off => false,
        }
    }
}

/// The endpoints that share a bucket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EndpointSet {
    /// Finding and creating projects. Its bucket belongs to the credentials, since there is no project yet.
    NewProjects,
    Project,
    AccessList,
    Clusters,
    FlexClusters,
    Backups,
    GlobalClusters,
    DatabaseUsers,
    PrivateEndpoints,
}

impl EndpointSet {
    /// `path` is a call's template, like `groups/{project}/clusters/{}`.
    pub fn of(path: &str) -> Self {
        match path.split(['/', ':']).collect::<Vec<_>>()[..] {
            ["groups"] | ["groups", "byName", ..] => Self::NewProjects,
            [_, _, "accessList", ..] => Self::AccessList,
            [_, _, "clusters", _, "backup", ..] => Self::Backups,
            [_, _, "clusters", _, "globalWrites", ..] => Self::GlobalClusters,
            [_, _, "clusters", ..] => Self::Clusters,
            [_, _, "flexClusters", ..] => Self::FlexClusters,
            [_, _, "databaseUsers", ..] => Self::DatabaseUsers,
            [_, _, "privateEndpoint", ..] => Self::PrivateEndpoints,
            _ => Self::Project,
        }
    }

    /// The bucket's capacity, and its refill each minute.
    fn published(self) -> (u32, u32) {
        match self {
            Self::Clusters | Self::DatabaseUsers => (10_000, 5000),
            Self::PrivateEndpoints => (4000, 2000),
            Self::NewProjects
            | Self::Project
            | Self::AccessList
            | Self::FlexClusters
            | Self::Backups
            | Self::GlobalClusters => (1200, 500),
        }
    }
}

/// Hands out turns in the order in which they are asked for.
#[derive(Default)]
pub struct Pacer(Mutex<Buckets>);

#[derive(Default)]
struct Buckets {
    /// When each will be full again, by its set and owner.
    full_at: HashMap<(EndpointSet, String), Instant>,
    /// Full ones are dropped when there are more than this.
    room: usize,
}

impl Pacer {
    /// Books the next turn and says how long it is until then. A turn that comes after `latest` is not booked.
    pub fn book(&self, set: EndpointSet, owner: &str, now: Instant, latest: Instant) -> Result<Duration> {
        let (capacity, refill) = set.published();
        let interval = Duration::from_mins(1) / (refill / 10 * 9);
        let mut buckets = self.0.lock();
        if buckets.full_at.len() > buckets.room {
            buckets.full_at.retain(|_, full_at| now < *full_at);
            buckets.room = 2 * buckets.full_at.len();
        }
        let full_at = buckets.full_at.entry((set, owner.to_owned())).or_insert(now);
        let with_this = now.max(*full_at) + interval;
        let wait = with_this.duration_since(now).saturating_sub(interval * (capacity / 2));
        if wait > LONGEST_WAIT.min(latest.duration_since(now)) {
            return Err(AtlasError::Paced { refill, wait });
        }
        *full_at = with_this;
        Ok(wait)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_hours(1);

    #[test]
    fn only_mongodbs_own_domains_are_paced_unless_the_flag_says_otherwise() {
        let paced =
            |base: &str| [Pacing::Auto, Pacing::On, Pacing::Off].map(|it| it.applies_to(&base.parse().unwrap()));
        for base in ["https://cloud.mongodb.com/", "https://cloud.mongodbgov.com./"] {
            assert_eq!(paced(base), [true, true, false], "{base}");
        }
        for base in ["http://127.0.0.1:8080/mongodb.com", "https://notmongodb.com/"] {
            assert_eq!(paced(base), [false, true, false], "{base}");
        }
    }

    #[test]
    fn a_call_counts_against_the_set_that_atlas_lists_it_in() {
        for (path, set) in [
            ("groups", EndpointSet::NewProjects),
            ("groups/byName/{}", EndpointSet::NewProjects),
            ("groups/{project}", EndpointSet::Project),
            ("groups/{project}/accessList/{}/status", EndpointSet::AccessList),
            ("groups/{project}/clusters/{}/processArgs", EndpointSet::Clusters),
            ("groups/{project}/clusters/{}/backup/schedule", EndpointSet::Backups),
            ("groups/{project}/clusters/{}/globalWrites", EndpointSet::GlobalClusters),
            ("groups/{project}/flexClusters:tenantUpgrade", EndpointSet::FlexClusters),
            ("groups/{project}/databaseUsers", EndpointSet::DatabaseUsers),
            ("groups/{project}/privateEndpoint/endpointService", EndpointSet::PrivateEndpoints),
        ] {
            assert_eq!(EndpointSet::of(path), set, "{path}");
        }
    }

    /// Atlas's side is a bucket whose refill comes in one piece, at the end of each minute.
    #[test]
    fn a_caller_that_never_rests_gets_most_of_the_rate_and_never_empties_the_bucket() {
        for set in [EndpointSet::Project, EndpointSet::PrivateEndpoints, EndpointSet::Clusters] {
            let (pacer, start, (capacity, refill)) = (Pacer::default(), Instant::now(), set.published());
            let (mut now, mut tokens, mut minutes, mut calls) = (start, capacity, 0, 0);
            while minutes < 10 {
                now += pacer.book(set, "a", now, now + HOUR).unwrap();
                if now.duration_since(start).as_secs() / 60 > minutes {
                    (minutes, tokens) = (minutes + 1, capacity.min(tokens + refill));
                }
                tokens = tokens.checked_sub(1).expect("Atlas refuses");
                calls += 1;
            }
            assert!(calls > 9 * refill, "{set:?}: {calls}");
        }
    }

    #[test]
    fn a_long_queue_turns_calls_away_and_delays_no_other_project_or_set() {
        let (pacer, now) = (Pacer::default(), Instant::now());
        let book = |set, project| pacer.book(set, project, now, now + HOUR).ok();
        let waits: Vec<_> = (0..2000).map_while(|_| book(EndpointSet::Project, "a")).collect();
        assert!(waits.is_sorted() && waits.len() == 675 && waits[674] <= LONGEST_WAIT, "{}", waits.len());
        assert_eq!([book(EndpointSet::Project, "b"), book(EndpointSet::Clusters, "a")], [Some(Duration::ZERO); 2]);
    }

    #[test]
    fn a_pass_that_is_out_of_time_takes_a_free_turn_and_waits_for_none() {
        let (pacer, start) = (Pacer::default(), Instant::now());
        let turns = (0..2000).map_while(|_| pacer.book(EndpointSet::Project, "a", start + HOUR, start).ok());
        assert_eq!(turns.collect::<Vec<_>>(), [Duration::ZERO; 600]);
    }

    #[test]
    fn the_buckets_of_projects_at_rest_are_forgotten() {
        let (pacer, start) = (Pacer::default(), Instant::now());
        for number in 0..100 {
            let now = start + HOUR * number;
            pacer.book(EndpointSet::Project, &number.to_string(), now, now).unwrap();
        }
        assert_eq!(pacer.0.lock().full_at.len(), 1);
    }
}
