//! Watches a change of operators for anything that it disturbs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;
use std::{fmt, fs};

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt};
use hawser_sandbox::control_plane::audit::Audit;
use hawser_sandbox::patience;
use kube::runtime::{WatchStreamExt, watcher};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;

use super::set::{Resources, list, path, targets};
use super::{QUIET, Trial};
use crate::stage::Stage;

/// What a change of operators must not cause. Names are `apiVersion/Kind namespace/name`.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Disturbance {
    CloudWrite(String),
    Target { name: String, fields: Vec<String> },
    NotReady { name: String },
    Unwatched(String),
}

impl fmt::Display for Disturbance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CloudWrite(write) => write!(f, "a write went to {write}"),
            Self::Target { name, fields } => write!(f, "{name} changed in {}", fields.join(", ")),
            Self::NotReady { name } => write!(f, "{name} was not ready"),
            Self::Unwatched(problem) => write!(f, "a watch broke: {problem}"),
        }
    }
}

pub struct Testimony {
    pub disturbances: Vec<Disturbance>,
    /// The operator's requests to change something in Kubernetes, by resource. Some may have changed nothing.
    pub writes: BTreeMap<String, usize>,
    /// The fields that changed in the objects of the set, each with the number of those objects.
    pub own_fields: BTreeMap<String, usize>,
}

pub struct Witness<'a, T> {
    stage: &'a Stage<T>,
    objects: Resources,
    targets: Resources,
    cloud_writes: usize,
    audit: Audit,
    flickers: Arc<Mutex<BTreeSet<Disturbance>>>,
    _watches: Vec<AbortOnDropHandle<()>>,
}

impl<'a, T: Trial> Witness<'a, T> {
    /// `user` is the operator that is about to start.
    pub async fn start(stage: &'a Stage<T>, user: &str) -> Result<Self> {
        Self::start_judging(stage, user, T::is_ready).await
    }

    pub async fn start_judging(stage: &'a Stage<T>, user: &str, is_ready: fn(&Value) -> bool) -> Result<Self> {
        let flickers = Arc::<Mutex<BTreeSet<Disturbance>>>::default();
        let mut watches = Vec::new();
        for kind in T::KINDS {
            let mut events = watcher(stage.cluster.everywhere(kind).await?, watcher::Config::default()).boxed();
            // From the end of the list on, no version can be missed.
            while !matches!(events.try_next().await?, Some(watcher::Event::InitDone) | None) {}
            let (mut versions, flickers) = (events.applied_objects().boxed(), flickers.clone());
            watches.push(AbortOnDropHandle::new(tokio::spawn(async move {
                while let Some(version) = versions.next().await {
                    match version.map(|object| json!(object)) {
                        Ok(object) if is_ready(&object) => {}
                        Ok(object) => {
                            flickers.lock().insert(Disturbance::NotReady { name: format!("{kind} {}", path(&object)) });
                        }
                        Err(error) => {
                            flickers.lock().insert(Disturbance::Unwatched(format!("{kind}: {error}")));
                            return;
                        }
                    }
                }
            })));
        }
        let (objects, targets) = (list(&stage.cluster, T::KINDS).await?, targets(stage).await?);
        let (audit, cloud_writes) = (stage.plane.audit(user)?, stage.clouds.writes().len());
        Ok(Self { stage, objects, targets, cloud_writes, audit, flickers, _watches: watches })
    }

    /// Waits until the operator watches the set and has stopped turning to new resources. A quiet that comes
    /// earlier proves nothing.
    pub async fn wait_for_arrival(&self) -> Result<()> {
        let start = Instant::now();
        let (mut last, mut since) = (0, start);
        while since.elapsed() < QUIET / 2 {
            self.stage.check()?;
            ensure!(start.elapsed() < patience() * 3, "the operator did not finish starting");
            tokio::time::sleep(QUIET / 4).await;
            let mut requests = self.audit.requests()?;
            requests.retain(|request| request.target.resource != "events");
            let is_watching = requests.iter().any(|request| {
                let group = format!("{}/", request.target.api_group);
                request.verb == "watch" && T::KINDS.iter().any(|kind| kind.starts_with(&group))
            });
            let visited = requests.into_iter().map(|it| (it.target.resource, it.target.namespace, it.target.name));
            let visited = visited.collect::<BTreeSet<_>>().len();
            if !is_watching || visited != last {
                (last, since) = (visited, Instant::now());
            }
        }
        Ok(())
    }

    /// Leaves the objects and targets in the folder `evidence`, as they were and as they are.
    pub async fn testify(self, evidence: &Path) -> Result<Testimony> {
        let (objects, targets) = (list(&self.stage.cluster, T::KINDS).await?, targets(self.stage).await?);
        fs::create_dir_all(evidence)?;
        for (file, objects, targets) in [("before", &self.objects, &self.targets), ("after", &objects, &targets)] {
            let resources: BTreeMap<_, _> = objects.iter().chain(targets).collect();
            fs::write(evidence.join(file).with_extension("json"), serde_json::to_vec_pretty(&resources)?)?;
        }

        let cloud_writes = self.stage.clouds.writes().split_off(self.cloud_writes);
        let disturbances = (cloud_writes.into_iter().map(Disturbance::CloudWrite))
            .chain(changes(&self.targets, &targets).map(|(name, fields)| Disturbance::Target { name, fields }))
            .chain(self.flickers.lock().clone());
        let writes = self.audit.writes()?.into_iter().map(|write| {
            format!("{}/{}", write.target.resource, write.target.subresource).trim_end_matches('/').to_owned()
        });
        let own_fields = changes(&self.objects, &objects).flat_map(|(_, fields)| fields);
        let own_fields = own_fields.filter(|field| !BY_THE_SERVER.contains(&field.as_str()));
        Ok(Testimony { disturbances: disturbances.collect(), writes: tally(writes), own_fields: tally(own_fields) })
    }
}

/// The fields that come with any write.
pub const BY_THE_SERVER: [&str; 2] = ["metadata.managedFields", "metadata.resourceVersion"];

fn tally(items: impl Iterator<Item = String>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

/// The resources that differ, each with the fields in which it does.
fn changes<'a>(before: &'a Resources, after: &'a Resources) -> impl Iterator<Item = (String, Vec<String>)> {
    let names: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    names.into_iter().filter_map(|name| match (before.get(name), after.get(name)) {
        (Some(before), Some(after)) => (before != after).then(|| (name.clone(), differing(before, after, 2))),
        _ => Some((name.clone(), vec!["its existence".to_owned()])),
    })
}

/// Paths of at most `depth` names.
fn differing(before: &Value, after: &Value, depth: usize) -> Vec<String> {
    let keys: BTreeSet<_> = [before, after].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys()).collect();
    let paths = keys.into_iter().filter(|key| before[key] != after[key]).flat_map(|key| {
        let below = if depth > 1 { differing(&before[key], &after[key], depth - 1) } else { Vec::new() };
        if below.is_empty() { vec![key.clone()] } else { below.iter().map(|rest| format!("{key}.{rest}")).collect() }
    });
    paths.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_names_its_fields_and_never_their_values() {
        let resources = |value| serde_json::from_value::<Resources>(value).unwrap();
        let before = resources(json!({"same": {"a": 1}, "gone": {}, "edited": {"data": {"a": {"b": 1}}, "type": "x"}}));
        let after = resources(json!({"same": {"a": 1}, "edited": {"data": {"a": {"b": 2}, "c": 3}, "type": "y"}}));
        let changes: Vec<_> = changes(&before, &after).map(|(name, fields)| format!("{name} {fields:?}")).collect();
        assert_eq!(changes, [r#"edited ["data.a", "data.c", "type"]"#, r#"gone ["its existence"]"#]);
    }
}
