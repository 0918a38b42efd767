//! The objects of one trial, from their creation to the search for what they left.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use hawser_sandbox::demo::Holds;
use hawser_sandbox::{Cluster, eventually, patience};
use serde_json::Value;

use super::SET_NAMESPACE;
use super::{QUIET, Trial};
use crate::stage::Stage;

const COMMON_TARGETS: [&str; 3] = ["v1/Secret", "v1/ConfigMap", "v1/Service"];

/// By `apiVersion/Kind namespace/name`.
pub type Resources = BTreeMap<String, Value>;

pub struct Set<'a, T> {
    pub cluster: Cluster,
    stage: &'a Stage<T>,
    targets_before: Resources,
    in_clouds_before: Vec<String>,
}

impl<'a, T: Trial> Set<'a, T> {
    pub async fn new(stage: &'a Stage<T>) -> Result<Self> {
        let cluster = stage.cluster.in_namespace(SET_NAMESPACE).await?;
        T::prepare_set(stage, &cluster).await?;
        let (targets_before, in_clouds_before) = (targets(stage).await?, stage.clouds.leftovers().await);
        Ok(Self { cluster, stage, targets_before, in_clouds_before })
    }

    /// Waits until every object is ready and no object, target or cloud has been written for a while. Returns their number.
    pub async fn settle(&self) -> Result<usize> {
        let start = Instant::now();
        let (mut last, mut since) = (None, start);
        loop {
            self.stage.check()?;
            let objects = list(&self.cluster, T::KINDS).await?;
            ensure!(!objects.is_empty(), "the set is empty");
            let unready: Vec<_> = objects.iter().filter(|(_, object)| !T::is_ready(object)).collect();
            let state = Some((objects.clone(), targets(self.stage).await?, self.stage.clouds.writes().len()));
            if !unready.is_empty() || state != last {
                (last, since) = (state, Instant::now());
            }
            if since.elapsed() > QUIET {
                return Ok(objects.len());
            }
            if start.elapsed() > patience() * 3 {
                let lines: String = unready
                    .iter()
                    .map(|(name, object)| format!("\n{name}: {}", object["status"]["conditions"]))
                    .collect();
                bail!("the set did not settle, with {} objects not ready{lines}", unready.len());
            }
            tokio::time::sleep(QUIET / 6).await;
        }
    }

    /// Returns the faults: what an operator made or marked and is still there, and what it should have kept.
    pub async fn delete(&self) -> Result<Vec<String>> {
        T::prepare_deletion(self.stage, &self.cluster).await?;
        for kind in T::KINDS {
            for object in self.cluster.list_everywhere(kind).await? {
                let deleted = self.cluster.delete(kind, &path(&object)).await;
                // It may have gone with its owner.
                if self.cluster.find(kind, &path(&object)).await?.is_some() {
                    deleted?;
                }
            }
            // The first write for an object that hawser took over waits for approval, and a peer may back off for minutes.
            let (holds, start) = (Holds::of_kind(&self.cluster, kind)?, Instant::now());
            while !self.cluster.list_everywhere(kind).await?.is_empty() && start.elapsed() < patience() * 3 {
                holds.approve_deletions().await?;
                tokio::time::sleep(QUIET / 12).await;
            }
            for object in self.cluster.list_everywhere(kind).await? {
                self.cluster.wait_gone(kind, &path(&object)).await?;
            }
        }
        // The garbage collector and the clouds may still be at work. What they never finish is the answer.
        let _ = eventually("nothing is left", async || Ok(self.leftovers().await?.is_empty())).await;
        let left = self.leftovers().await?.into_iter().map(|left| format!("left behind: {left}"));
        let targets = targets(self.stage).await?;
        let in_clouds = self.stage.clouds.leftovers().await;
        let given = self.targets_before.keys().map(String::as_str);
        let lost = T::KEPT.iter().copied().chain(given).filter(|name| !targets.contains_key(*name));
        let lost = lost.chain(self.in_clouds_before.iter().filter(|it| !in_clouds.contains(it)).map(String::as_str));
        let lost = lost.map(str::to_owned).chain(T::lost_in_clouds(self.stage).await?);
        Ok(left.chain(lost.map(|name| format!("not kept: {name}"))).collect())
    }

    /// What is left in the clouds by a deletion policy or a habit of the peer, each with that reason.
    pub async fn excused_leftovers(&self) -> Vec<String> {
        let note = |left: String| Some(format!("left behind: {left} ({})", T::excuse_leftover(self.stage, &left)?));
        self.stage.clouds.leftovers().await.into_iter().filter_map(note).collect()
    }

    async fn leftovers(&self) -> Result<Vec<String>> {
        let mut leftovers = self.stage.clouds.leftovers().await;
        leftovers.extend(T::left_in_clouds(self.stage)?);
        leftovers
            .retain(|line| !self.in_clouds_before.contains(line) && T::excuse_leftover(self.stage, line).is_none());
        for (name, target) in targets(self.stage).await? {
            let mut managers = target["metadata"]["managedFields"].as_array().into_iter().flatten();
            let may_stay = self.targets_before.contains_key(&name)
                || T::KEPT.contains(&name.as_str())
                || managers.any(|entry| entry["manager"] == "sandbox");
            match &target["metadata"]["finalizers"] {
                _ if !may_stay => leftovers.push(name),
                Value::Null => {}
                finalizers => leftovers.push(format!("{finalizers} on {name}")),
            }
        }
        Ok(leftovers)
    }
}

/// Everything of the kinds that the operators make.
pub async fn targets<T: Trial>(stage: &Stage<T>) -> Result<Resources> {
    let mut targets = list(&stage.cluster, &[&COMMON_TARGETS, T::TARGETS].concat()).await?;
    targets.retain(|_, target| target["metadata"]["namespace"] != "kube-system");
    Ok(targets)
}

pub async fn list(cluster: &Cluster, kinds: &[&str]) -> Result<Resources> {
    let mut all = BTreeMap::new();
    for kind in kinds {
        for mut object in cluster.list_everywhere(kind).await? {
            object["kind"] = kind.rsplit('/').next().into();
            all.insert(format!("{kind} {}", path(&object)), object);
        }
    }
    Ok(all)
}

/// `namespace/name`, or the name alone.
pub fn path(object: &Value) -> String {
    let parts = ["namespace", "name"].map(|field| object["metadata"][field].as_str());
    parts.into_iter().flatten().collect::<Vec<_>>().join("/")
}
