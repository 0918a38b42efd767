//! `hawser plan` persists nothing, and the operator then does what it said.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::*;

/// Sorted lines like `VpcEndpoint shop/payments: create security group x`, with the loss of a destructive step.
type Steps = Vec<String>;

/// A plan cannot name a connection Secret before it knows the project's name, so neither side does.
static CONNECTION_SECRET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(AtlasDatabaseUser .*: create) (connection Secret for cluster|Secret) \S+").unwrap()
});

fn steps(lines: impl Iterator<Item = (String, String, Value)>) -> Steps {
    let line = |(object, step, loss): (String, String, Value)| {
        let loss = loss.as_str().map(|loss| format!(" (loss: {loss})")).unwrap_or_default();
        CONNECTION_SECRET.replace(&format!("{object}: {step}{loss}"), "$1 a connection Secret").into_owned()
    };
    let mut steps: Steps = lines.filter(|(_, step, _)| !step.starts_with("record ")).map(line).collect();
    steps.sort();
    steps
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn planned(plan: &Value) -> Steps {
    let all = items(&plan["objects"]).flat_map(|object| items(&object["steps"]).map(move |step| (object, step)));
    steps(all.map(|(object, step)| {
        let namespace = object["namespace"].as_str().map(|namespace| format!("{namespace}/")).unwrap_or_default();
        let object = format!("{} {namespace}{}", text(&object["kind"]), text(&object["name"]));
        (object, format!("{} {}", text(&step["verb"]), text(&step["resource"])), step["loss"].clone())
    }))
}

pub fn taken(log: &str) -> Steps {
    let lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    steps(lines.filter(|line| !line["fields"].is_null()).map(|line| {
        let object = format!("{} {}", text(&line["span"]["kind"]), text(&line["span"]["object"]));
        (object, text(&line["message"]).to_owned(), line["loss"].clone())
    }))
}

impl World {
    /// Plans with the operator stopped, and checks that nothing was written anywhere.
    pub async fn dry_plan(&self, args: &[&str]) -> Result<(i32, Value)> {
        self.demo.hawser.kill();
        let (audit, writes) = (self.demo.plane.audit(&self.demo.hawser.user())?, self.cloud_writes());
        let plan = self.json(&[&["plan"], args].concat()).await?;
        assert!(!audit.requests()?.is_empty());
        assert_eq!(
            (audit.writes()?.iter().map(ToString::to_string).collect(), self.cloud_writes()),
            (Vec::<String>::new(), writes)
        );
        Ok(plan)
    }
}

#[tokio::test]
async fn a_settled_example_has_an_empty_plan_however_it_is_applied() -> Result<()> {
    let world = World::start("quickstart").await?;
    let (code, plan) = world.dry_plan(&[&world.example]).await?;
    assert_eq!(code, 1, "{plan:#}");
    world.on_example(&["apply"]).await?;
    world.demo.hawser.start()?;
    world.settle().await?;
    assert_eq!(taken(&world.demo.hawser.log()), planned(&plan));
    for args in [&[][..], &[&*world.example], &["--server-side", &world.example]] {
        let (code, plan) = world.dry_plan(args).await?;
        assert_eq!(code, 0, "{plan:#}");
    }

    let (code, plan) = world.dry_plan(&["--delete", &world.example]).await?;
    assert!(code == 1 && plan["summary"]["destructive"].as_u64() > Some(0), "{plan:#}");
    assert!(items(&plan["objects"]).all(|object| object["state"] != "paused"), "{plan:#}");
    let overview = world.run_kubectl(&["get", "hawser", "--all-namespaces", "--output=name"], "").await?;
    assert_eq!(overview.lines().count(), items(&plan["objects"]).count(), "{overview}");
    Ok(())
}

const UNSERVED: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: atlasdatafederations.atlas.mongodb.com}
spec:
  group: atlas.mongodb.com
  scope: Namespaced
  names: {kind: AtlasDataFederation, plural: atlasdatafederations}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
";

#[tokio::test]
async fn a_takeover_plan_passes_only_when_it_saw_everything_and_nothing_is_left_unserved() -> Result<()> {
    let world = World::start("quickstart").await?;
    world.on_example(&["apply"]).await?;
    world.settle().await?;
    world.demo.hawser.stop().await?;

    world.apply(UNSERVED).await?;
    world
        .apply("{apiVersion: atlas.mongodb.com/v1, kind: AtlasDataFederation, metadata: {name: lake, namespace: shop}}")
        .await?;
    world.patch("AtlasProject", "shop/shop", json!({"spec": {"integrations": [{"type": "FLOWDOCK"}]}})).await?;
    let output = world.hawser(&["plan"]).await?;
    assert_eq!(output.status.code(), Some(1), "{}", output.stdout);
    for expected in
        ["? hawser does not act on spec.integrations[0]", "? AtlasDataFederation shop/lake", "1 field and 1 object"]
    {
        assert!(output.stdout.contains(expected), "{}", output.stdout);
    }
    world.hawser(&["plan", "--accept-unserved"]).await?.success()?;
    world.hawser(&["plan", "--fail-on=destructive"]).await?.success()?;

    // Work under way elsewhere must not turn a failed read into mere waiting.
    world.patch("ConfigMap", "shop/app-config", json!({"data": null})).await?;
    world.atlas().inject(simulated_atlas::Fault::server_error().always());
    world.aws().allow_only([""; 0]);
    world
        .google()
        .inject(simulated_google::Matching::any().always(), simulated_google::Fault::http(503, "backendError", "down"));
    let (code, plan) = world.json(&["plan", "--accept-unserved"]).await?;
    let failed: Vec<_> =
        items(&plan["objects"]).filter(|it| it["state"] == "error").map(|it| it["kind"].as_str().unwrap()).collect();
    assert_eq!(
        (code, BTreeSet::from_iter(failed)),
        (2, ["AtlasDeployment", "AtlasProject", "ComputeServiceAttachment", "VpcEndpoint"].into()),
        "{plan:#}"
    );
    Ok(())
}
