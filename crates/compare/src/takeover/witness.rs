//! Watches a change of operators for anything that it disturbs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt};
use hawser_sandbox::control_plane::audit::Audit;
use kube::runtime::{WatchStreamExt, watcher};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;

use super::set::{path, targets};
use super::{Findings, Trial};
use crate::stage::Stage;

pub struct Witness<'a, T> {
    stage: &'a Stage<T>,
    targets: BTreeMap<String, Value>,
    cloud_writes: usize,
    audit: Audit,
    flickers: Arc<Mutex<BTreeSet<String>>>,
    _watches: Vec<AbortOnDropHandle<()>>,
}

impl<'a, T: Trial> Witness<'a, T> {
    /// `user` is the operator that is about to start.
    pub async fn start(stage: &'a Stage<T>, user: &str) -> Result<Self> {
        let flickers = Arc::<Mutex<BTreeSet<String>>>::default();
        let mut watches = Vec::new();
        for kind in T::KINDS {
            let versions = watcher(stage.cluster.everywhere(kind).await?, watcher::Config::default());
            let (mut versions, flickers) = (versions.applied_objects().boxed(), flickers.clone());
            watches.push(AbortOnDropHandle::new(tokio::spawn(async move {
                loop {
                    match versions.try_next().await.map(|object| json!(object)) {
                        Ok(object) if T::is_ready(&object) => {}
                        Ok(object) => _ = flickers.lock().insert(format!("{kind} {} was not ready", path(&object))),
                        Err(error) => {
                            flickers.lock().insert(format!("the watch on {kind} broke: {error}"));
                            return;
                        }
                    }
                }
            })));
        }
        let (audit, cloud_writes) = (stage.plane.audit(user)?, stage.clouds.writes().len());
        Ok(Self { stage, targets: targets(stage).await?, cloud_writes, audit, flickers, _watches: watches })
    }

    pub async fn testify(self, operator: &str, findings: &mut Findings) -> Result<()> {
        let cloud_writes = self.stage.clouds.writes().split_off(self.cloud_writes);
        findings.faults.extend(cloud_writes.iter().map(|write| format!("{operator} wrote to {write}")));
        let now = targets(self.stage).await?;
        let names: BTreeSet<_> = now.keys().chain(self.targets.keys()).collect();
        let changed = names.into_iter().filter(|name| now.get(*name) != self.targets.get(*name));
        findings.faults.extend(changed.map(|name| format!("{name} changed under {operator}")));
        findings.faults.extend(self.flickers.lock().iter().cloned());

        let mut writes = BTreeMap::<String, usize>::new();
        for write in self.audit.writes()? {
            let resource = format!("{}/{}", write.target.resource, write.target.subresource);
            *writes.entry(resource.trim_end_matches('/').to_owned()).or_default() += 1;
        }
        findings.notes.push(format!("Kubernetes writes by {operator}: {writes:?}"));
        Ok(())
    }
}
