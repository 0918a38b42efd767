//! Runs a pod's container as a plain process, since the sandbox has no kubelet.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use anyhow::Context;
use hawser_sandbox::Output;
use hawser_sandbox::system::{Process, Scratch};

use crate::support::*;

/// As under OpenShift: a user that the system does not know, in the root group.
const ARBITRARY_USER: u32 = 54_321;

pub struct Node {
    plane: Arc<ControlPlane>,
    cluster: Cluster,
    disk: Scratch,
    is_root: bool,
}

impl Node {
    /// Runs pods of the namespace of `cluster`.
    pub fn new(plane: &Arc<ControlPlane>, cluster: &Cluster) -> Result<Self> {
        let disk = Scratch::new()?;
        let is_root = disk.path().metadata()?.uid() == 0;
        if !is_root {
            // The test runner would hide eprintln.
            writeln!(std::io::stderr(), "note: not root, so the chart's pods run as this user, with no home folder")?;
        }
        let node = Self { plane: plane.clone(), cluster: cluster.clone(), disk, is_root };
        fs::set_permissions(node.disk.path(), Permissions::from_mode(0o755))?;
        fs::copy(HAWSER, node.path("hawser"))?;
        fs::set_permissions(node.path("hawser"), Permissions::from_mode(0o555))?;
        Ok(node)
    }

    pub async fn start(&self, deployment: &Value) -> Result<Process> {
        Process::start("pod", &mut self.command(deployment).await?, &self.disk)
    }

    /// Waits for a Job, runs it, and records how it ended.
    pub async fn run_job(&self, name: &str) -> Result<Output> {
        let is_new = |job: &Value| job["status"]["conditions"].is_null();
        let job = self.cluster.wait_for("batch/v1/Job", name, is_new).await?;
        let output = Process::run(&mut self.command(&job).await?, "", &self.disk).await?;
        let now = format!("{:.0}", jiff::Timestamp::now());
        let holds = |type_| json!({"type": type_, "status": "True"});
        let mut status = match output.status.success() {
            true => json!({"conditions": [holds("SuccessCriteriaMet"), holds("Complete")], "completionTime": now}),
            false => json!({"conditions": [holds("FailureTarget"), holds("Failed")]}),
        };
        status["startTime"] = json!(now);
        self.cluster.patch_status("batch/v1/Job", name, json!({"status": status})).await?;
        Ok(output)
    }

    /// The process gets the pod's arguments, variables and volumes, its account's token, and nothing else.
    async fn command(&self, workload: &Value) -> Result<Command> {
        let pod = &workload["spec"]["template"]["spec"];
        let container = &pod["containers"][0];
        let account = text(&pod["serviceAccountName"]);
        self.cluster.get("v1/ServiceAccount", account).await?;
        let identity = self.plane.service_account(self.cluster.namespace(), account).await?;

        let mut command = Command::new(self.path("hawser"));
        command.args(items(&container["args"]).map(text)).current_dir(self.disk.path()).env_clear();
        command.env("KUBECONFIG", self.write(&format!("{account}.kubeconfig"), identity.kubeconfig())?);
        command.env("TMPDIR", self.path("missing"));
        if self.is_root {
            command.uid(ARBITRARY_USER).gid(0);
        } else {
            command.env("HOME", self.path("missing"));
        }
        let mounts = self.mount(pod).await?;
        for variable in items(&container["env"]) {
            let value = text(&variable["value"]).to_owned();
            let moved = mounts.iter().fold(value, |value, (inside, outside)| value.replace(inside, outside));
            command.env(text(&variable["name"]), moved);
        }
        Ok(command)
    }

    /// Each mount's path in the container, and where its files are instead.
    async fn mount(&self, pod: &Value) -> Result<Vec<(String, String)>> {
        let mut mounts = Vec::new();
        for mount in items(&pod["containers"][0]["volumeMounts"]) {
            let name = text(&mount["name"]);
            let volume = items(&pod["volumes"]).find(|volume| volume["name"] == name).context("no such volume")?;
            let files = match volume["secret"]["secretName"].as_str() {
                Some(secret) => self.cluster.secret(secret).await?,
                None => self.cluster.config_map(text(&volume["configMap"]["name"])).await?,
            };
            fs::create_dir_all(self.path(name))?;
            fs::set_permissions(self.path(name), Permissions::from_mode(0o755))?;
            for (key, contents) in files {
                self.write(&format!("{name}/{key}"), &contents)?;
            }
            mounts.push((text(&mount["mountPath"]).to_owned(), self.path(name).display().to_string()));
        }
        Ok(mounts)
    }

    fn write(&self, name: &str, contents: &str) -> Result<PathBuf> {
        let path = self.disk.write(name, contents)?;
        fs::set_permissions(&path, Permissions::from_mode(0o644))?;
        Ok(path)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.disk.path().join(name)
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let log = fs::read_to_string(self.path("pod.log")).unwrap_or_default();
        eprintln!("The end of the pod's log:\n{}", Output::tail(&log));
    }
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
