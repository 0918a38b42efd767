//! `hawser plan` foresees every step that the operator then takes.

use simulated_aws::NewService;

use super::associations::{Partner, associating};
use super::scene::*;
use crate::support::*;

/// Each step but bookkeeping, like `create record db.example.internal: it names the endpoint`.
async fn planned(s: &Scene, flags: &[&str], manifest: &Value) -> Result<Vec<String>> {
    let args = [&["plan", "-o", "json", "--namespace", s.namespace(), "-"], flags].concat();
    s.forget_calls();
    let output = s.hawser.run(&args, &manifest.to_string()).await?;
    assert!(output.status.code() == Some(1) && s.writes().is_empty(), "{}{}", output.stdout, output.stderr);
    let plan: Value = serde_json::from_str(&output.stdout)?;
    let steps = plan["objects"][0]["steps"].as_array().unwrap().iter().filter(|step| step["verb"] != "record");
    Ok(sorted(steps.map(|it| format!("{} {}: {}", text(&it["verb"]), text(&it["resource"]), text(&it["reason"])))))
}

fn taken(log: &str) -> Vec<String> {
    let lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let steps = lines.filter(|line| line["fields"].is_string() && !text(&line["message"]).starts_with("record on"));
    sorted(steps.map(|line| format!("{}: {}", text(&line["message"]), text(&line["reason"]))))
}

#[tokio::test]
async fn from_the_first_step_of_a_new_endpoint_to_the_last_of_its_deletion() -> Result<()> {
    let service = NewService { private_dns_name: Some("api.provider.example".into()), ..NewService::default() };
    let s = Scene::offering(setup().flags(&["--log-format=json"]), service).await?;
    let partner = Partner::seed(&s, "partner").await?;
    let with_zone = merged(merged(named("db"), associating(&[&partner])), discovering());
    for (changes, steps) in [(with_zone, 10), (json!({"enablePrivateDns": true}), 4)] {
        let manifest = s.manifest("db", changes);
        let (plan, earlier) = (planned(&s, &[], &manifest).await?, s.hawser.log().len());
        s.apply(&manifest.to_string()).await?;
        s.ready("db").await?;
        assert_eq!((plan.len(), &plan), (steps, &taken(&s.hawser.log()[earlier..])));

        let (plan, earlier) = (planned(&s, &["--delete"], &manifest).await?, s.hawser.log().len());
        s.remove_all(&["db"]).await?;
        assert_eq!(plan, taken(&s.hawser.log()[earlier..]));
    }
    Ok(())
}

/// The Go operator lets namesakes in two namespaces share an endpoint and a group.
#[tokio::test]
async fn what_namesakes_share_is_deleted_only_if_both_are() -> Result<()> {
    let s = Scene::start(setup().all_namespaces()).await?;
    let status = s.settle("db", json!({})).await?;
    s.hawser.stop().await?;
    let other = s.in_namespace("$NS-other").await?;
    let [first, second] = [s.namespace(), other.namespace()].map(|namespace| {
        let metadata = json!({"namespace": namespace, "labels": {"test": s.namespace()}, "finalizers": [FINALIZER]});
        merged(s.manifest("db", json!({})), json!({"metadata": metadata})).to_string()
    });
    other.apply(&second).await?;
    other.patch_status(KIND, "db", json!({"status": status})).await?;

    for (manifests, are_deleted) in [(format!("{first}\n---\n{second}"), true), (first, false), (second, false)] {
        let plan = s.hawser.run(&["plan", "--delete", "-"], &manifests).await?;
        assert_ne!(plan.status.code(), Some(2), "{}{}", plan.stdout, plan.stderr);
        for id in [&status["vpcEndpointId"], &status["securityGroupId"]] {
            assert_eq!(plan.stdout.contains(&format!("({})", text(id))), are_deleted, "{}", plan.stdout);
        }
    }
    Ok(())
}
