//! Objects as people write them: Deployments of about 4 KB, with references, over ten provider configs.

use anyhow::{Result, ensure};
use hawser_sandbox::{Cluster, condition, is_ready};
use serde_json::{Value, json};

use super::contender::Contender;
use super::measure::{Figures, Measure};
use super::objects::THOUSAND;
use super::process::{peak_mib, processor_seconds};
use super::traffic::Traffic;
use super::workload::{NAMESPACE, OBJECT, USAGE, Workload, create_all, name, object};
use crate::Lineup;
use crate::peers::ProviderKubernetes;
use crate::stage::{Stage, administrator};

const CONFIGS: usize = 10;
/// Each has a ConfigMap that all its Objects refer to.
const TEAMS: usize = 100;
const VARIABLES: usize = 28;
const IMAGE: &str = "spec.template.spec.containers[0].image";
const REGION: &str = "spec.template.spec.containers[0].env[0].value";

pub async fn run(lineup: &Lineup, contender: Contender) -> Result<Figures> {
    let stage = Stage::<ProviderKubernetes>::start(lineup).await?;
    let cluster = stage.cluster.in_namespace(NAMESPACE).await?;
    store_surroundings(&stage, &cluster).await?;
    let workload = Workload::store(&stage, THOUSAND, deployment_object).await?;
    let mut traffic = Traffic::from_now(&stage, contender)?;
    let wall_time = workload.time(&stage, async { contender.start(&stage) }).await?.wall;
    let process = contender.process_id(&stage)?;
    // One Object's finalizer on a shared referent can set off passes over the others, also after all are Ready.
    traffic.until_quiet().await?;
    let (operator_time, peak) = (processor_seconds(process)?, peak_mib(process)?);
    verify(&cluster).await?;
    Ok(vec![
        (Measure::PeakMemoryOfDeployments, peak),
        (Measure::OperatorTimeOfDeployments, operator_time),
        (Measure::WallTimeOfDeployments, wall_time),
    ])
}

/// Each config has a kubeconfig with an account of its own, as for another cluster. All lead to the one API server.
async fn store_surroundings(stage: &Stage<ProviderKubernetes>, cluster: &Cluster) -> Result<()> {
    for name in (0..CONFIGS).map(config) {
        let account = administrator(&name, &stage.plane, &stage.cluster).await?;
        let (metadata, data) = (json!({ "name": name }), json!({ "kubeconfig": account.kubeconfig() }));
        cluster
            .apply_object(json!({ "apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data }))
            .await?;
        let secret = json!({ "namespace": NAMESPACE, "name": name, "key": "kubeconfig" });
        let config = json!({
            "apiVersion": "kubernetes.crossplane.io/v1alpha1", "kind": "ProviderConfig", "metadata": metadata,
            "spec": { "credentials": { "source": "Secret", "secretRef": secret } },
        });
        cluster.apply_object(config).await?;
    }
    let config_map = |name: String, data| json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": name }, "data": data });
    let teams = (0..TEAMS).map(|number| config_map(team(number), json!({ "region": region(number) })));
    let releases = (0..THOUSAND).map(|number| config_map(name(number), json!({ "image": image(number) })));
    create_all(&cluster.within("v1/ConfigMap").await?, teams.chain(releases)).await
}

fn config(number: usize) -> String {
    format!("cluster-{}", number % CONFIGS)
}

fn team(number: usize) -> String {
    format!("team-{}", number % TEAMS)
}

fn region(number: usize) -> String {
    format!("region-of-{}", team(number))
}

fn image(number: usize) -> String {
    format!("registry.example.com/{}/{}:1.{number}.0", team(number), name(number))
}

fn deployment_object(number: usize) -> Value {
    let patch = |source: String, key: &str, to: &str| {
        let from = json!({
            "apiVersion": "v1", "kind": "ConfigMap", "namespace": NAMESPACE, "name": source,
            "fieldPath": format!("data.{key}"),
        });
        json!({ "patchesFrom": from, "toFieldPath": to })
    };
    let mut object = object(&name(number), deployment(number));
    object["spec"]["providerConfigRef"] = json!({ "name": config(number) });
    object["spec"]["references"] = json!([patch(name(number), "image", IMAGE), patch(team(number), "region", REGION)]);
    object
}

/// Its variables are random, so that the Objects are not so alike that they would compress to nothing.
fn deployment(number: usize) -> Value {
    let mut random = fastrand::Rng::with_seed(number as u64);
    let mut word = |length| String::from_iter(std::iter::repeat_with(|| random.lowercase()).take(length));
    let variables = (0..VARIABLES).map(|_| {
        json!({ "name": format!("APP_{}", word(14).to_uppercase()), "value": format!("https://{}.example.com/{}", word(12), word(20)) })
    });
    let variables: Vec<_> = [json!({ "name": "REGION", "value": "unset" })].into_iter().chain(variables).collect();
    let probe =
        |path| json!({ "httpGet": { "path": path, "port": "http" }, "initialDelaySeconds": 5, "periodSeconds": 10 });
    let container = json!({
        "name": "app",
        "image": "unset",
        "args": ["--listen=:8080", "--config=/etc/app/config.yaml"],
        "ports": [{ "name": "http", "containerPort": 8080 }, { "name": "metrics", "containerPort": 9090 }],
        "env": variables,
        "resources": { "requests": { "cpu": "100m", "memory": "128Mi" }, "limits": { "memory": "256Mi" } },
        "livenessProbe": probe("/healthz"),
        "readinessProbe": probe("/readyz"),
        "securityContext": { "allowPrivilegeEscalation": false, "capabilities": { "drop": ["ALL"] } },
        "volumeMounts": [{ "name": "config", "mountPath": "/etc/app" }, { "name": "scratch", "mountPath": "/tmp" }],
    });
    let labels = json!({ "app.kubernetes.io/name": name(number), "app.kubernetes.io/part-of": team(number) });
    let pod = json!({
        "containers": [container],
        "securityContext": { "runAsNonRoot": true, "seccompProfile": { "type": "RuntimeDefault" } },
        "volumes": [{ "name": "config", "configMap": { "name": name(number) } }, { "name": "scratch", "emptyDir": {} }],
    });
    json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "spec": { "replicas": 3, "selector": { "matchLabels": labels }, "template": { "metadata": { "labels": labels }, "spec": pod } },
    })
}

/// Fails unless every Object is Ready, has its usage and a Deployment with both patches, and holds its own referent.
async fn verify(cluster: &Cluster) -> Result<()> {
    let (objects, targets) = (cluster.list(OBJECT).await?, cluster.list("apps/v1/Deployment").await?);
    let counts = [objects.len(), targets.len(), cluster.list(USAGE).await?.len()];
    ensure!(counts == [THOUSAND; 3], "there are {counts:?} Objects, targets and usages, not {THOUSAND}");
    // The teams' come after these.
    let referents = cluster.list("v1/ConfigMap").await?;
    for (number, (object, target)) in objects.iter().zip(&targets).enumerate() {
        let (name, container) = (name(number), &target["spec"]["template"]["spec"]["containers"][0]);
        ensure!(is_ready(object) && condition(object, "Synced").status == "True", "{name}: {}", object["status"]);
        let is_patched = container["image"] == image(number) && container["env"][0]["value"] == region(number);
        ensure!(is_patched && container["env"][VARIABLES].is_object(), "{name} has the container {container}");
        ensure!(referents[number]["metadata"]["finalizers"].is_array(), "{name} does not hold its referent");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deployment_has_about_4_kb() {
        let bytes = deployment(7).to_string().len();
        assert!((3800..4300).contains(&bytes), "{bytes}");
    }
}
