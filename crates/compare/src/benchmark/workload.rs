//! The Objects that every entrant serves, and the check of its work.

use std::collections::HashSet;
use std::ops::Range;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use hawser_sandbox::{Cluster, condition, is_ready};
use kube::api::{Api, DynamicObject, Patch, PatchParams, PostParams};
use kube::runtime::{WatchStreamExt, watcher};
use serde_json::{Value, json};

use super::process::processor_seconds;
use super::traffic::PATIENCE;
use crate::peers::{Peer, ProviderKubernetes};
use crate::stage::Stage;

pub const OBJECT: &str = "kubernetes.crossplane.io/v1alpha2/Object";
pub const USAGE: &str = "kubernetes.crossplane.io/v1alpha1/ProviderConfigUsage";
pub const FINALIZER: &str = "finalizer.managedresource.crossplane.io";
pub const NAMESPACE: &str = "workload";
/// The key of each target that updates and drift change.
pub const KEY: &str = "release";
pub const FIRST: &str = "1";
const REQUESTS_AT_ONCE: usize = 16;

pub struct Workload {
    pub count: usize,
    pub cluster: Cluster,
}

/// In seconds.
pub struct Times {
    /// From the first change to any Object until the last is Ready.
    pub wall: f64,
    pub control_plane: f64,
}

impl Workload {
    /// Stores the Objects that `object` gives for the numbers below `count`.
    pub async fn store(stage: &Stage<ProviderKubernetes>, count: usize, object: fn(usize) -> Value) -> Result<Self> {
        let cluster = stage.cluster.in_namespace(NAMESPACE).await?;
        create_all(&cluster.within(OBJECT).await?, (0..count).map(object)).await?;
        Ok(Self { count, cluster })
    }

    /// Sets [`KEY`] in the manifests of some Objects.
    pub async fn edit(&self, numbers: Range<usize>, value: &str) -> Result<()> {
        let objects = self.cluster.within(OBJECT).await?;
        let patch = Patch::Merge(json!({ "spec": { "forProvider": { "manifest": { "data": { KEY: value } } } } }));
        concurrently(numbers, async |number| {
            objects.patch_metadata(&name(number), &PatchParams::default(), &patch).await?;
            Ok(())
        })
        .await
    }

    /// Measures until every Object is Ready. `begin` sets the work going.
    pub async fn time<P: Peer>(&self, stage: &Stage<P>, begin: impl Future<Output = Result<()>>) -> Result<Times> {
        let mut changes = changes(&self.cluster, OBJECT).await?;
        let before = control_plane_seconds(stage)?;
        let (mut first, mut ready) = (None, HashSet::new());
        let finish = async {
            while ready.len() < self.count {
                let object = changes.try_next().await?.context("the watch on Objects ended")?;
                first.get_or_insert_with(Instant::now);
                if condition(&object.data, "Ready").status == "True" {
                    ready.insert(object.metadata.name);
                }
            }
            first.map(|first| first.elapsed()).context("there are no Objects")
        };
        let ended = tokio::try_join!(begin, stage.unless_broken(PATIENCE, finish));
        let ((), time) = ended.with_context(|| format!("{} of {} Objects are Ready", ready.len(), self.count))?;
        Ok(Times { wall: time.as_secs_f64(), control_plane: control_plane_seconds(stage)? - before })
    }

    /// Fails unless every Object is Ready and held, and has its usage and a target that matches its manifest.
    pub async fn verify(&self) -> Result<()> {
        let (objects, targets) = (self.cluster.list(OBJECT).await?, self.cluster.list("v1/ConfigMap").await?);
        let counts = [objects.len(), targets.len(), self.cluster.list(USAGE).await?.len()];
        ensure!(counts == [self.count; 3], "there are {counts:?} Objects, targets and usages, not {}", self.count);
        for (object, target) in objects.iter().zip(&targets) {
            let (name, wanted) = (&object["metadata"]["name"], &object["spec"]["forProvider"]["manifest"]["data"]);
            ensure!(is_ready(object) && condition(object, "Synced").status == "True", "{name}: {}", object["status"]);
            ensure!(object["metadata"]["finalizers"] == json!([FINALIZER]), "{name} lacks its finalizer");
            ensure!(target["metadata"]["name"] == *name && target["data"] == *wanted, "{name} has the target {target}");
            ensure!(object["status"]["atProvider"]["manifest"]["data"] == *wanted, "{name} shows an old target");
        }
        Ok(())
    }
}

fn control_plane_seconds<P>(stage: &Stage<P>) -> Result<f64> {
    stage.plane.process_ids().into_iter().map(processor_seconds).sum()
}

/// An Object that wants one small ConfigMap.
pub fn config_map_object(number: usize) -> Value {
    let data = json!({ KEY: FIRST, "host": format!("{}.example.com", name(number)), "port": "443" });
    object(&name(number), json!({ "apiVersion": "v1", "kind": "ConfigMap", "data": data }))
}

/// Of one length, so that lists come in the order of the numbers.
pub fn name(number: usize) -> String {
    format!("item-{number:05}")
}

pub fn object(name: &str, mut manifest: Value) -> Value {
    manifest["metadata"] = json!({ "name": name, "namespace": NAMESPACE });
    json!({
        "apiVersion": "kubernetes.crossplane.io/v1alpha2",
        "kind": "Object",
        "metadata": { "name": name },
        "spec": { "watch": true, "forProvider": { "manifest": manifest } },
    })
}

pub async fn create_all(api: &Api<DynamicObject>, resources: impl Iterator<Item = Value>) -> Result<()> {
    concurrently(resources, async |resource| {
        api.create(&PostParams::default(), &serde_json::from_value(resource)?).await?;
        Ok(())
    })
    .await
}

pub async fn concurrently<T>(items: impl Iterator<Item = T>, work: impl AsyncFn(T) -> Result<()>) -> Result<()> {
    stream::iter(items.map(Ok)).try_for_each_concurrent(REQUESTS_AT_ONCE, |item| work(item)).await
}

/// Every later version of every resource of a kind.
pub async fn changes(cluster: &Cluster, kind: &str) -> Result<BoxStream<'static, watcher::Result<DynamicObject>>> {
    let mut events = watcher(cluster.within(kind).await?, watcher::Config::default()).boxed();
    while !matches!(events.try_next().await?, Some(watcher::Event::InitDone)) {}
    Ok(events.applied_objects().boxed())
}
