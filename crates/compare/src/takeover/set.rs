//! The objects of one trial, from their creation to the search for what they left.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::{Result, bail};
use hawser_sandbox::{Cluster, eventually, patience};
use serde_json::Value;

use super::{QUIET, Trial};
use crate::stage::Stage;

const COMMON_TARGETS: [&str; 3] = ["v1/Secret", "v1/ConfigMap", "v1/Service"];

pub struct Set<'a, T> {
    pub cluster: Cluster,
    stage: &'a Stage<T>,
    targets_before: BTreeMap<String, Value>,
    in_clouds_before: Vec<String>,
}

impl<'a, T: Trial> Set<'a, T> {
    pub async fn new(stage: &'a Stage<T>) -> Result<Self> {
        let cluster = stage.cluster.in_namespace("trial").await?;
        let (targets_before, in_clouds_before) = (targets(stage).await?, stage.clouds.leftovers().await);
        Ok(Self { cluster, stage, targets_before, in_clouds_before })
    }

    /// Waits until every object is ready and no cloud or target has been written for a while. Returns their number.
    pub async fn settle(&self) -> Result<usize> {
        let start = Instant::now();
        let (mut last, mut since) = (None, start);
        loop {
            self.stage.check()?;
            let objects = list(&self.cluster, T::KINDS).await?;
            let unready: Vec<_> = objects.iter().filter(|(_, object)| !T::is_ready(object)).collect();
            let state = Some((targets(self.stage).await?, self.stage.clouds.writes().len()));
            if !unready.is_empty() || state != last {
                (last, since) = (state, Instant::now());
            }
            if since.elapsed() > QUIET {
                return Ok(objects.len());
            }
            if start.elapsed() > patience() * 3 {
                let lines: String =
                    unready.iter().map(|(name, object)| format!("\n{name}: {}", object["status"])).collect();
                bail!("the set did not settle, with {} objects not ready{lines}", unready.len());
            }
            tokio::time::sleep(QUIET / 12).await;
        }
    }

    /// Returns what an operator made or marked and is still there.
    pub async fn delete(&self) -> Result<Vec<String>> {
        for kind in T::KINDS {
            for object in self.cluster.list_everywhere(kind).await? {
                self.cluster.delete(kind, &path(&object)).await?;
            }
            let are_gone = async || Ok(self.cluster.list_everywhere(kind).await?.is_empty());
            eventually(&format!("every {kind} is gone"), are_gone).await?;
        }
        // The garbage collector and the clouds may still be at work. What they never finish is the answer.
        let _ = eventually("nothing is left", async || Ok(self.leftovers().await?.is_empty())).await;
        self.leftovers().await
    }

    async fn leftovers(&self) -> Result<Vec<String>> {
        let mut leftovers = self.stage.clouds.leftovers().await;
        leftovers.retain(|line| !self.in_clouds_before.contains(line));
        for (name, target) in targets(self.stage).await? {
            let mut managers = target["metadata"]["managedFields"].as_array().into_iter().flatten();
            let is_given =
                self.targets_before.contains_key(&name) || managers.any(|entry| entry["manager"] == "sandbox");
            match &target["metadata"]["finalizers"] {
                _ if !is_given => leftovers.push(name),
                Value::Null => {}
                finalizers => leftovers.push(format!("{finalizers} on {name}")),
            }
        }
        Ok(leftovers)
    }
}

/// Everything of the kinds that the operators make.
pub async fn targets<T: Trial>(stage: &Stage<T>) -> Result<BTreeMap<String, Value>> {
    let mut targets = list(&stage.cluster, &[&COMMON_TARGETS, T::TARGETS].concat()).await?;
    targets.retain(|_, target| target["metadata"]["namespace"] != "kube-system");
    Ok(targets)
}

async fn list(cluster: &Cluster, kinds: &[&str]) -> Result<BTreeMap<String, Value>> {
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
