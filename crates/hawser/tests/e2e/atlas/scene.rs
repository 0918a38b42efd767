//! What the Atlas tests share: a hawser, a project, and short ways to declare things in it.

use std::ops::Deref;
use std::time::Duration;

use anyhow::Context;
pub use simulated_atlas::{Fault, Options};

pub use crate::support::*;

pub const PROJECT: &str = "AtlasProject";
pub const DEPLOYMENT: &str = "AtlasDeployment";
pub const USER: &str = "AtlasDatabaseUser";
pub const LINK: &str = "AtlasPrivateEndpoint";
pub const ENDPOINT: &str = "vpce-0123456789abcdef0";
pub const POLICY: &str = "mongodb.com/atlas-resource-policy";

pub fn options() -> Options {
    Options { transition: Duration::from_millis(50), ..Options::default() }
}

pub fn setup() -> Setup {
    hawser("atlas").atlas(options())
}

/// A test in which the AtlasProject `shop` is ready, and Atlas's log of requests is empty.
pub struct Scene {
    test: Test,
    /// The project's id.
    pub project: String,
}

impl Scene {
    pub async fn start() -> Result<Self> {
        Self::of(setup()).await
    }

    pub async fn of(setup: Setup) -> Result<Self> {
        let mut scene = Self { test: setup.start().await?, project: String::new() };
        let ready = scene.establish(PROJECT, "shop", json!({"name": "shop"})).await?;
        scene.project = ready["status"]["id"].as_str().context("the project has no id")?.to_owned();
        scene.atlas().clear_requests();
        Ok(scene)
    }

    pub async fn declare(&self, kind: &str, name: &str, spec: Value) -> Result<()> {
        self.apply(&manifest(kind, name, spec).to_string()).await
    }

    /// Declares an object and waits until it is ready.
    pub async fn establish(&self, kind: &str, name: &str, spec: Value) -> Result<Value> {
        self.declare(kind, name, spec).await?;
        self.wait_ready(kind, name).await
    }

    /// Merges `spec` into the object's and waits until it is ready again.
    pub async fn change(&self, kind: &str, name: &str, spec: Value) -> Result<Value> {
        self.patch(kind, name, json!({"spec": spec})).await?;
        self.wait_ready(kind, name).await
    }

    pub async fn annotate(&self, kind: &str, name: &str, key: &str, value: Option<&str>) -> Result<Value> {
        self.patch(kind, name, json!({"metadata": {"annotations": {key: value}}})).await
    }

    /// Deletes an object and waits until it is gone.
    pub async fn remove(&self, kind: &str, name: &str) -> Result<()> {
        self.delete(kind, name).await?;
        self.wait_gone(kind, name).await
    }

    /// Waits until the object is not ready for this reason, with `text` in the message.
    pub async fn wait_told(&self, kind: &str, name: &str, reason: &str, text: &str) -> Result<Value> {
        let is_told = |ready: Condition| ready.reason == reason && ready.message.contains(text);
        self.wait_for(kind, name, |object| is_told(condition(object, "Ready"))).await
    }

    /// Makes or edits the Secret `password`.
    pub async fn set_password(&self, password: &str) -> Result<Value> {
        self.apply_object(secret("password", json!({"password": password}))).await
    }

    /// Waits for so many more reads of a path that ends so, which shows that passes have gone by.
    pub async fn wait_reads(&self, path_end: &str, more: usize) -> Result<()> {
        let reads = || self.atlas().requests().iter().filter(|request| request.is("GET", path_end)).count();
        let goal = reads() + more;
        eventually(&format!("{path_end} is read again"), async || Ok(reads() >= goal)).await
    }

    /// The API path of something in the project, for the simulator's `get`, `post`, `patch` and `delete`.
    pub fn path(&self, below: &str) -> String {
        format!("groups/{}/{below}", self.project)
    }

    /// Takes the writes since the last call, like `PATCH clusters/main`. A path outside the project starts `groups`.
    pub fn take_writes(&self) -> Vec<String> {
        let writes = self.atlas().writes();
        self.atlas().clear_requests();
        let short = |path: &str| path.replace("/api/atlas/v2/", "").replace(&self.path(""), "");
        writes.iter().map(|write| format!("{} {}", write.method, short(&write.path))).collect()
    }
}

impl Deref for Scene {
    type Target = Test;

    fn deref(&self) -> &Test {
        &self.test
    }
}

/// An object with the `delete` resource policy.
pub fn manifest(kind: &str, name: &str, spec: Value) -> Value {
    let metadata = json!({"name": name, "annotations": {POLICY: "delete"}});
    json!({"apiVersion": "atlas.mongodb.com/v1", "kind": kind, "metadata": metadata, "spec": spec})
}

/// `base` with `edits` merged into it, where `null` removes a field.
pub fn with(mut base: Value, edits: Value) -> Value {
    json_patch::merge(&mut base, &edits);
    base
}

/// The spec of a three-node M10 in AWS `US_EAST_1`, in the project `shop`.
pub fn replica_set(name: &str) -> Value {
    let region = json!({
        "providerName": "AWS", "regionName": "US_EAST_1", "priority": 7,
        "electableSpecs": {"instanceSize": "M10", "nodeCount": 3},
    });
    json!({
        "projectRef": {"name": "shop"},
        "deploymentSpec": {"name": name, "replicationSpecs": [{"regionConfigs": [region]}]},
    })
}

/// The spec of a user in the project `shop`, whose password is in the Secret `password`.
pub fn user(name: &str) -> Value {
    let roles = json!([{"roleName": "readWrite", "databaseName": "shop"}]);
    json!({"projectRef": {"name": "shop"}, "username": name, "passwordSecretRef": {"name": "password"}, "roles": roles})
}

/// The spec of a service in AWS `us-east-1` with these endpoints, in the project `shop`.
pub fn link(endpoints: &[&str]) -> Value {
    let endpoints: Vec<_> = endpoints.iter().map(|id| json!({"id": id})).collect();
    json!({"projectRef": {"name": "shop"}, "provider": "AWS", "region": "us-east-1", "awsConfiguration": endpoints})
}

/// A Secret that is labelled for Atlas.
pub fn secret(name: &str, values: Value) -> Value {
    let metadata = json!({"name": name, "labels": {"atlas.mongodb.com/type": "credentials"}});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": values})
}

/// The Go operator's CRDs, with its `baseline` or `current` AtlasDeployment.
pub fn peer_crds(age: &str) -> Result<Crds> {
    let reference = std::env::var("HAWSER_REFERENCE_DIR").context("HAWSER_REFERENCE_DIR is not set")?;
    let others = ["projects", "databaseusers", "privateendpoints", "backupschedules", "backuppolicies"];
    let files = others.map(|kind| format!("{kind}.current")).into_iter().chain([format!("deployments.{age}")]);
    let read = |file| std::fs::read_to_string(format!("{reference}/schemas/atlas/atlas{file}.yaml"));
    Ok(Crds::Yaml(files.map(read).collect::<Result<Vec<_>, _>>()?.join("\n---\n")))
}
