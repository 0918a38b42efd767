//! `hawser plan` persists nothing, and the operator then does what it said.

use std::collections::BTreeSet;

use super::*;

/// Like `VpcEndpoint shop/payments: create security group x`.
type Steps = BTreeSet<String>;

fn planned(plan: &Value) -> Steps {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let steps = items(&plan["objects"]).flat_map(|object| items(&object["steps"]).map(move |step| (object, step)));
    let line = |(object, step): (&Value, &Value)| {
        let namespace = object["namespace"].as_str().map(|namespace| format!("{namespace}/")).unwrap_or_default();
        format!(
            "{} {namespace}{}: {} {}",
            text(&object["kind"]),
            text(&object["name"]),
            text(&step["verb"]),
            text(&step["resource"])
        )
    };
    steps.filter(|(_, step)| step["verb"] != "record").map(line).collect()
}

fn taken(log: &str) -> Steps {
    let lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let steps = lines.filter(|line| !line["fields"].is_null());
    let steps = steps.map(|line| {
        format!("{} {}: {}", line["span"]["kind"], line["span"]["object"], line["message"]).replace('"', "")
    });
    steps.filter(|step| !step.contains(": record on ")).collect()
}

impl World {
    /// Plans with the operator stopped, and checks that nothing was written anywhere.
    async fn dry_plan(&self, args: &[&str]) -> Result<(i32, Value)> {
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

    /// The steps that the operator takes from its start until `settled`.
    async fn steps_until(&self, settled: impl Future<Output = Result<()>>) -> Result<Steps> {
        let earlier = self.demo.hawser.log().len();
        self.demo.hawser.start()?;
        settled.await?;
        Ok(taken(&self.demo.hawser.log()[earlier..]))
    }
}

fn kinds(steps: &Steps) -> BTreeSet<&str> {
    steps.iter().filter_map(|step| step.split(' ').next()).collect()
}

/// The quickstart with one edit to each kind.
fn edited(example: &str) -> Result<tempfile::TempDir> {
    let edits = [
        ("instanceSize: M10", "instanceSize: M20"),
        ("443", "8443"),
        ("connectionLimit: 5", "connectionLimit: 6"),
        ("toFieldPath: data.", "toFieldPath: data.new-"),
        ("key: ", "key: NEW_"),
    ];
    let folder = tempfile::tempdir()?;
    for file in std::fs::read_dir(example)? {
        let file = file?;
        let text = edits.iter().fold(std::fs::read_to_string(file.path())?, |text, (from, to)| text.replace(from, to));
        std::fs::write(folder.path().join(file.file_name()), text)?;
    }
    Ok(folder)
}

#[tokio::test]
async fn the_operator_does_what_the_plan_said_for_each_kind() -> Result<()> {
    let mut world = World::start("quickstart").await?;
    let edited = edited(&world.example)?;
    for (example, least_kinds) in [(world.example.clone(), 6), (edited.path().display().to_string(), 5)] {
        world.example = example;
        let (code, plan) = world.dry_plan(&[&world.example]).await?;
        assert_eq!((code, kinds(&planned(&plan)).len()), (1, least_kinds), "{plan:#}");
        world.on_example(&["apply"]).await?;
        assert_eq!(world.steps_until(world.settle()).await?, planned(&plan));
        for args in [&[][..], &[&*world.example], &["--server-side", &world.example]] {
            let (code, plan) = world.dry_plan(args).await?;
            assert_eq!(code, 0, "{plan:#}");
        }
    }

    let (code, plan) = world.dry_plan(&["--delete", &world.example]).await?;
    assert!(code == 1 && plan["summary"]["destructive"].as_u64() > Some(0), "{plan:#}");
    assert!(items(&plan["objects"]).all(|object| object["state"] != "paused"), "{plan:#}");
    // The namespace stays for now: deleting it would take the Object's target before the Object could.
    let kinds = "object,fieldexport,vpcendpoint,computeserviceattachment,atlasdeployment,atlasproject";
    world.run_kubectl(&["delete", "--wait=false", "--namespace=shop", "--all", kinds], "").await?;
    let gone = eventually("all are gone", async || {
        Ok(world.run_kubectl(&["get", "-A", "-o=name", kinds], "").await?.is_empty())
    });
    assert_eq!(world.steps_until(gone).await?, planned(&plan));
    Ok(())
}

const UNSERVED: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: atlasteams.atlas.mongodb.com}
spec:
  group: atlas.mongodb.com
  scope: Namespaced
  names: {kind: AtlasTeam, plural: atlasteams}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
";

#[tokio::test]
async fn a_takeover_plan_passes_only_when_it_saw_everything_and_nothing_is_left_unserved() -> Result<()> {
    let world = World::start("quickstart").await?;
    world.on_example(&["apply"]).await?;
    world.settle().await?;
    world.demo.hawser.stop().await?;

    world.apply(UNSERVED).await?;
    world.apply("{apiVersion: atlas.mongodb.com/v1, kind: AtlasTeam, metadata: {name: dbas, namespace: shop}}").await?;
    world.patch("AtlasProject", "shop/shop", json!({"spec": {"maintenanceWindow": {"dayOfWeek": 1}}})).await?;
    let output = world.hawser(&["plan"]).await?;
    assert_eq!(output.status.code(), Some(1), "{}", output.stdout);
    for expected in ["? hawser does not act on spec.maintenanceWindow", "? AtlasTeam shop/dbas", "1 field and 1 object"]
    {
        assert!(output.stdout.contains(expected), "{}", output.stdout);
    }
    world.hawser(&["plan", "--accept-unserved"]).await?.success()?;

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
