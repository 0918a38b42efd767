//! Objects that ask for too much. Each gets a condition and can be deleted, and the others are served meanwhile.

use hawser_sandbox::faults::{HostileServer, Hostility};
use serde_json::Map;

use super::scene::*;

#[tokio::test]
async fn a_long_refusal_of_a_secret_is_cut_and_quotes_no_value() -> Result<()> {
    let t = start(hawser("object")).await?;
    // The server quotes each key, and so each value.
    let entry = |number: usize| (format!("hunter{number}@"), json!(format!("hunter{number}")));
    let values: Map<String, Value> = (0..1500).map(entry).collect();
    let refused = t.refused("keys", keeping(secret("keys", values.into())), "create failed").await?;
    let message = condition(&refused, "Synced").message;
    assert!(message.contains("[redacted]") && message.ends_with("..."), "{message}");
    assert!(!message.contains("hunt"), "{message}");
    t.settle("other", json!({})).await?;
    t.remove("keys").await
}

#[tokio::test]
async fn patches_that_pad_past_the_bound_are_refused_and_the_target_is_still_deleted() -> Result<()> {
    let t = start(hawser("object")).await?;
    t.put(config_map("source", json!({"key": "value"}))).await?;
    t.settle("a", json!({})).await?;
    let padding =
        |number| patch_from("ConfigMap", "source", "data.key", &format!("data.k{number}{}", "[1024]".repeat(62)));
    let spec = json!({"references": Vec::from_iter((0..250).map(padding))});
    t.refused("a", spec, "the manifest with its patches is larger than hawser's limit of 3 MiB").await?;
    t.remove("a").await?;
    assert!(t.lacks("ConfigMap", "a").await? && finalizers(&t.get("ConfigMap", "source").await?).is_empty());
    Ok(())
}

#[tokio::test]
async fn connection_details_have_one_bound_and_each_source_is_read_once() -> Result<()> {
    let t = start(hawser("object")).await?;
    t.put(config_map("source", json!({"key": "x".repeat(100_000)}))).await?;
    let detail = |number| {
        at("ConfigMap", "source", json!({"fieldPath": "data.key", "toConnectionSecretKey": format!("k{number}")}))
    };
    let (spec, audit) = (json!({"connectionDetails": Vec::from_iter((0..1000).map(detail))}), t.audit()?);
    t.refused("a", spec, "connection details: their total is larger than hawser's limit of 3 MiB").await?;
    let reads = audit.requests()?.iter().filter(|it| it.target.name == "source").count();
    assert!(reads < 10, "{reads} reads");
    t.remove("a").await?;
    assert!(t.lacks("ConfigMap", "a").await?);
    Ok(())
}

#[tokio::test]
async fn an_object_with_more_referents_than_the_bound_can_be_deleted() -> Result<()> {
    let t = start(hawser("object")).await?;
    t.settle("a", json!({})).await?;
    let reference = |number| json!({"dependsOn": at("ConfigMap", &format!("source-{number}"), json!({}))});
    let spec = json!({"references": Vec::from_iter((0..1200).map(reference))});
    t.refused("a", spec, "hawser's limit of 500 resources").await?;
    t.remove("a").await?;
    assert!(t.lacks("ConfigMap", "a").await?);
    Ok(())
}

#[tokio::test]
async fn a_thousand_steps_that_wait_for_nothing_hold_up_no_other_object() -> Result<()> {
    let t = start(hawser("object")).await?;
    t.settle("a", json!({})).await?;
    // No request can be made for such a referent.
    let referents = (0..5000).map(|number| json!({"apiVersion": "", "kind": "", "name": number.to_string()}));
    let memo = json!({"referents": Vec::from_iter(referents)}).to_string();
    t.patch(OBJECT, &id("a"), json!({"metadata": {"annotations": {"hawser.dev/state": memo}}})).await?;
    let steps_taken = || t.hawser.log().matches("this Object no longer needs it").count();
    eventually("the steps have begun", async || Ok(steps_taken() > 0)).await?;
    t.settle("other", json!({})).await?;
    assert!(steps_taken() < 1000);
    Ok(())
}

#[tokio::test]
async fn a_manifest_too_large_to_copy_into_the_status_gets_a_condition() -> Result<()> {
    let t = start(hawser("object")).await?;
    t.put(object("a", keeping(config_map("a", json!({"key": "x".repeat(800_000)}))))).await?;
    t.wait_for(OBJECT, "$NS-a", |it| it["status"]["conditions"].to_string().contains("large")).await?;
    assert!(!t.lacks("ConfigMap", "a").await?);
    t.remove("a").await?;
    assert!(t.lacks("ConfigMap", "a").await?);
    Ok(())
}

#[tokio::test]
async fn a_manifest_that_is_too_deep_gets_a_condition() -> Result<()> {
    let t = start(hawser("object")).await?;
    let nested = |levels: usize| (0..levels).fold(json!(1), |inner, _| json!([inner]));
    // The first is too deep only with what the status adds.
    for (name, levels) in [("deep", 94), ("deeper", 119)] {
        t.settle(name, json!({})).await?;
        t.patch(OBJECT, &id(name), json!({"spec": keeping(json!({"extra": nested(levels)}))})).await?;
        t.wait_message(OBJECT, &id(name), "Synced", "limit of 100 levels").await?;
        t.remove(name).await?;
        assert!(t.lacks("ConfigMap", name).await?);
    }
    Ok(())
}

#[tokio::test]
async fn an_endless_reply_fails_only_its_own_object() -> Result<()> {
    let t = start(hawser("object")).await?;
    let server = HostileServer::start(Hostility::Endless).await?;
    add_config(&t, "endless", &server.kubeconfig("token"), Value::Null).await?;
    t.refused("a", through("endless"), "larger than hawser's limit of 4 MiB").await?;
    t.settle("other", json!({})).await?;
    t.remove("a").await
}

/// How many sockets hawser has open. Each watch is one.
fn sockets(t: &Test) -> Result<usize> {
    let descriptors = std::fs::read_dir(format!("/proc/{}/fd", t.hawser.process_id()?))?;
    let files = descriptors.filter_map(|descriptor| std::fs::read_link(descriptor.ok()?.path()).ok());
    Ok(files.filter(|file| file.to_string_lossy().starts_with("socket:")).count())
}

#[tokio::test]
async fn replaced_kubeconfigs_leave_no_watches_while_an_object_fails() -> Result<()> {
    const ROTATIONS: usize = 20;
    let t = start(hawser("object")).await?;
    let rotate = async |number: usize| -> Result<()> {
        let user = format!("{}-rotation-{number}", t.namespace());
        let audit = t.plane.audit(&user)?;
        add_config(&t, "remote", t.plane.superuser(&user)?.kubeconfig(), Value::Null).await?;
        eventually("the new credentials are in use", async || Ok(!audit.writes()?.is_empty())).await
    };
    let invalid = keeping(config_map("a", json!({"not a key": "value"})));
    t.put(object("a", merged(invalid, through("remote")))).await?;
    rotate(0).await?;
    let before = sockets(&t)?;
    for number in 1..=ROTATIONS {
        rotate(number).await?;
    }
    eventually("the old connections are closed", async || Ok(sockets(&t)? < before + ROTATIONS / 2)).await
}

#[tokio::test]
async fn a_line_separator_reaches_the_target_with_the_spaces_around_it() -> Result<()> {
    const TEXT: &str = "a \u{2028} b";
    let t = start(hawser("object").resync("200ms")).await?;
    t.settle("a", json!({})).await?;
    // A merge patch is read as JSON. An apply is read as YAML, which would fold the text before hawser saw it.
    t.patch(OBJECT, "$NS-a", json!({"spec": keeping(json!({"data": {"key": TEXT}}))})).await?;
    t.wait_value("ConfigMap", "a", "key", TEXT).await?;
    t.stays_quiet().await
}

#[tokio::test]
async fn objects_on_one_referent_do_not_conflict_over_its_finalizers() -> Result<()> {
    let t = start(hawser("object").stopped()).await?;
    t.put(config_map("source", json!({}))).await?;
    let names = Vec::from_iter((0..30).map(|number| format!("user-{number}")));
    for name in &names {
        t.put(object(name, json!({"references": [{"dependsOn": at("ConfigMap", "source", json!({}))}]}))).await?;
    }
    let audit = t.audit()?;
    t.hawser.start()?;
    for name in &names {
        t.wait_ready(OBJECT, &id(name)).await?;
    }
    assert_eq!(finalizers(&t.get("ConfigMap", "source").await?).len(), names.len());
    for name in &names {
        t.delete(OBJECT, &id(name)).await?;
    }
    t.wait_for("ConfigMap", "source", |source| finalizers(source).is_empty()).await?;
    let patches = Vec::from_iter(audit.writes()?.into_iter().filter(|it| it.target.name == "source"));
    assert!(!patches.is_empty() && patches.iter().all(|it| it.response.code == 200), "{patches:#?}");
    Ok(())
}
