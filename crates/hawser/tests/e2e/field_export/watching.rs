use hawser_sandbox::faults::FaultProxy;

use super::scene::*;

#[tokio::test]
async fn an_export_may_come_before_its_kind_its_source_its_value_and_its_target() -> Result<()> {
    let t = by_watch().flags(&["--export-source-kinds=Gadget.$NS.example.com"]).start().await?;
    let (group, early) = ("$NS.example.com", export("id", ".status.id").to_secret());
    early.from(group, "Gadget", "late").fails(&t, RECOVERABLE, "SourceKindNotServed").await?;

    t.apply(&crd(group, "Gadget", "Namespaced")).await?;
    failure(&t, "id", RECOVERABLE, "SourceNotFound").await?;
    t.apply(&resource(group, "Gadget", "late", json!({}))).await?;
    failure(&t, "id", RECOVERABLE, "PathNotFound").await?;
    t.patch_status("Gadget", "late", json!({"status": {"id": "g-1"}})).await?;
    assert!(failure(&t, "id", RECOVERABLE, "TargetNotFound").await?.contains("unable to get existing secret"));
    assert_eq!(t.find("v1/Secret", "app").await?, None);
    t.apply(TARGETS).await?;
    t.wait_value("Secret", "app", "id", "g-1").await?;

    t.delete("CustomResourceDefinition", "gadgets.$NS.example.com").await?;
    t.wait_gone("CustomResourceDefinition", "gadgets.$NS.example.com").await?;
    t.wait_condition(EXPORT, "id", RECOVERABLE, "True").await?;
    t.apply(&crd(group, "Gadget", "Namespaced")).await?;
    t.apply(&resource(group, "Gadget", "late", json!({}))).await?;
    t.patch_status("Gadget", "late", json!({"status": {"id": "g-2"}})).await?;
    t.wait_value("Secret", "app", "id", "g-2").await?;
    Ok(())
}

#[tokio::test]
async fn a_key_that_is_edited_or_removed_is_put_back() -> Result<()> {
    let t = start(by_watch()).await?;
    export("port", ".spec.port").succeeds(&t).await?;
    for edit in [json!("1"), Value::Null] {
        t.patch("ConfigMap", "app", json!({"data": {"port": edit}})).await?;
        t.wait_value("ConfigMap", "app", "port", "5432").await?;
    }

    t.delete("ConfigMap", "app").await?;
    assert!(failure(&t, "port", RECOVERABLE, "TargetNotFound").await?.contains("unable to get existing configmap"));
    t.apply(TARGETS).await?;
    t.wait_value("ConfigMap", "app", "port", "5432").await?;
    Ok(())
}

#[tokio::test]
async fn a_change_to_one_key_makes_no_other_export_read_its_source() -> Result<()> {
    let t = start(by_watch().stopped()).await?;
    t.apply(&widget("busy", json!({"port": 1}))).await?;
    t.hawser.start()?;
    export("plain", ".spec.host").succeeds(&t).await?;
    export("program", ".spec.port + 1").succeeds(&t).await?;
    export("waiting", ".spec.absent | .").fails(&t, RECOVERABLE, "PathNotFound").await?;
    export("busy", ".spec.port").from("exports.example.com", "Widget", "busy").succeeds(&t).await?;

    let audit = t.audit()?;
    let reads = |resource: &str, name: &str| {
        let requests = audit.requests()?;
        let gets = requests.iter().filter(|it| it.verb == "get" && it.target.resource == resource);
        anyhow::Ok(gets.filter(|it| it.target.name == name).count())
    };
    t.patch("Widget", "busy", json!({"spec": {"port": 2}})).await?;
    t.wait_value("ConfigMap", "app", "busy", "2").await?;
    eventually("every export has looked at its key", async || Ok(reads("configmaps", "app")? >= 4)).await?;
    assert_eq!(reads("widgets", "db")?, 0);

    // An export that has skipped its source still hears of both ends.
    t.patch("ConfigMap", "app", json!({"data": {"plain": "edited"}})).await?;
    t.wait_value("ConfigMap", "app", "plain", "db.example.com").await?;
    t.patch("Widget", "db", json!({"spec": {"port": 1, "absent": "here"}})).await?;
    t.wait_value("ConfigMap", "app", "program", "2").await?;
    t.wait_value("ConfigMap", "app", "waiting", "here").await?;
    Ok(())
}

#[tokio::test]
async fn the_periodic_check_finds_a_change_that_no_watch_reported() -> Result<()> {
    let t = start(by_watch().resync("200ms").stopped()).await?;
    let proxy = FaultProxy::start(&t).await?;
    t.hawser.start()?;
    export("port", ".spec.port").succeeds(&t).await?;
    export("waiting", ".spec.late").fails(&t, RECOVERABLE, "PathNotFound").await?;
    proxy.watches().hide_events();
    t.patch("Widget", "db", json!({"spec": {"port": 1, "late": "here"}})).await?;
    t.wait_value("ConfigMap", "app", "port", "1").await?;
    t.wait_value("ConfigMap", "app", "waiting", "here").await?;
    t.stays_quiet().await
}

#[tokio::test]
async fn a_busy_source_is_not_slowed_down_like_a_fight_over_the_key() -> Result<()> {
    let t = start(by_watch()).await?;
    t.patch("Secret", "app", json!({"stringData": {"tracked": "has a writer"}})).await?;
    export("plain", ".spec.port").succeeds(&t).await?;
    export("secret", ".spec.port").to_secret().succeeds(&t).await?;
    for port in 1..=8 {
        t.patch("Widget", "db", json!({"spec": {"port": port}})).await?;
        t.wait_value("ConfigMap", "app", "plain", &port.to_string()).await?;
        t.wait_value("Secret", "app", "secret", &port.to_string()).await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_chain_settles_from_its_far_end() -> Result<()> {
    let t = start(by_watch().flags(&["--export-source-kinds=ConfigMap,Widget.exports.example.com"])).await?;
    let relay = |name, path| export(name, path).from("", "ConfigMap", "app");
    relay("third", ".data.second").to_secret().fails(&t, RECOVERABLE, "PathNotFound").await?;
    relay("second", ".data.first").fails(&t, RECOVERABLE, "PathNotFound").await?;
    export("first", ".spec.host").apply(&t).await?;
    t.wait_value("Secret", "app", "third", "db.example.com").await?;
    Ok(())
}

#[tokio::test]
async fn a_source_is_read_in_its_groups_preferred_version() -> Result<()> {
    let t = start(by_watch().flags(&["--export-source-kinds=Gizmo.$NS.example.com"])).await?;
    let mut definition: Value = serde_json::from_str(&crd("$NS.example.com", "Gizmo", "Namespaced"))?;
    let stored = definition["spec"]["versions"][0].clone();
    let served = |name| json!({"name": name, "served": true, "storage": false, "schema": stored["schema"]});
    definition["spec"]["versions"] = json!([served("v3alpha1"), stored, served("v2")]);
    t.apply(&definition.to_string()).await?;
    t.apply(&resource("$NS.example.com", "Gizmo", "a", json!({}))).await?;
    export("version", ".apiVersion").from("$NS.example.com", "Gizmo", "a").apply(&t).await?;
    t.wait_value("ConfigMap", "app", "version", "$NS.example.com/v2").await?;
    Ok(())
}

#[tokio::test]
async fn following_a_secret_never_lists_the_clusters_secrets() -> Result<()> {
    let t = start(by_watch()).await?;
    let audit = t.audit()?;
    export("port", ".spec.port").to_secret().succeeds(&t).await?;
    let of_secrets = |verb| {
        let requests = audit.requests()?.into_iter().filter(|it| it.verb == verb && it.target.resource == "secrets");
        anyhow::Ok(requests.map(|it| it.uri).collect::<Vec<_>>())
    };
    eventually("the watch is recorded", async || Ok(!of_secrets("watch")?.is_empty())).await?;
    assert!(of_secrets("list")?.iter().all(|uri| uri.ends_with("limit=1")), "{:?}", of_secrets("list"));
    Ok(())
}

fn heap_kib(t: &Test) -> Result<usize> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", t.hawser.process_id()?))?;
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    Ok(line.trim_end_matches("kB").trim().parse()?)
}

#[tokio::test]
async fn other_secrets_pass_through_the_watch_and_are_not_kept() -> Result<()> {
    const BULK_KIB: usize = 200;
    const SECRETS: usize = 40;
    // Every other hawser on a shared control plane would see them too.
    let t = start(by_watch().private()).await?;
    export("port", ".spec.port").to_secret().succeeds(&t).await?;
    let bulk = "x".repeat(BULK_KIB << 10);
    let heap_after = async |numbers: std::ops::Range<usize>| {
        for number in numbers {
            let metadata = json!({"name": format!("other-{number}"), "annotations": {"bulk": bulk}});
            t.apply_object(json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata})).await?;
        }
        // This edit comes behind them on the same watch.
        t.patch("Secret", "app", json!({"data": {"port": null}})).await?;
        t.wait_value("Secret", "app", "port", "5432").await?;
        heap_kib(&t)
    };
    // The first few make the buffers grow.
    let (before, after) = (heap_after(0..10).await?, heap_after(10..10 + SECRETS).await?);
    assert!(after < before + SECRETS * BULK_KIB / 2, "from {before} KiB to {after} KiB");
    Ok(())
}
