//! Readiness policies, and the limits on CEL.

use super::scene::*;

fn query(query: &str) -> Value {
    json!({"readiness": {"policy": "DeriveFromCelQuery", "celQuery": query}})
}

#[tokio::test]
async fn readiness_follows_the_targets_status_by_watch() -> Result<()> {
    let t = start(by_watch("object")).await?;
    let service = keeping(local("v1/Service", "s", json!({"spec": {"ports": [{"port": 80}]}})));
    let cases = [
        ("derived", json!({"readiness": {"policy": "DeriveFromObject"}}), "no Ready condition"),
        ("all", json!({"readiness": {"policy": "AllTrue"}}), "no conditions"),
        ("cel", query("size(object.status.conditions) + object.spec.ports[0].port == 82"), "no such key: conditions"),
    ];
    for (name, readiness, message) in &cases {
        t.put(object(name, merged(service.clone(), readiness.clone()))).await?;
        let waiting = t.wait_message(OBJECT, &id(name), "Ready", message).await?;
        assert_eq!(
            (&*condition(&waiting, "Ready").reason, &*condition(&waiting, "Synced").status),
            ("Unavailable", "True")
        );
    }

    let set = async |other| {
        let condition = |type_, status| json!({"type": type_, "status": status, "reason": "R", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"});
        t.patch_status(
            "Service",
            "s",
            json!({"status": {"conditions": [condition("Ready", "True"), condition("Other", other)]}}),
        )
        .await
    };
    set("True").await?;
    for (name, ..) in cases {
        t.wait_ready(OBJECT, &id(name)).await?;
    }
    set("False").await?;
    t.wait_message(OBJECT, "$NS-all", "Ready", r#"condition "Other" is not True"#).await?;

    let refusal = t.put(object("none", json!({"readiness": {"policy": "DeriveFromCelQuery"}}))).await.unwrap_err();
    assert!(refusal.to_string().contains("needs a celQuery"), "{refusal}");
    Ok(())
}

#[tokio::test]
async fn a_query_sees_doubles_and_why_tells_a_mistake_from_a_wait() -> Result<()> {
    let t = start(by_watch("object")).await?;
    let service = keeping(local("v1/Service", "s", json!({"spec": {"ports": [{"port": 3, "targetPort": 4}]}})));
    let asking = |text: &str| merged(service.clone(), query(&format!("object.spec.ports.all(p, {text})")));
    for (name, text) in [
        ("equal", "p.port == 3.0"),
        ("share", "p.port >= p.targetPort * 0.75"),
        ("ratio", "p.port / p.targetPort >= 0.5"),
        ("ints", "p.port == 3 && p.port - 1 > 0"),
        ("negated", "!!has(p.port)"),
    ] {
        t.settle(name, asking(text)).await?;
    }
    for (name, text, message, is_progress) in [
        ("unequal", "p.port != 3.0", "it is false", true),
        ("early", "p.nodePort > 0", "no such key: nodePort", true),
        ("types", "p.protocol > 1", "type error: `>` cannot take (string, int)", false),
        ("syntax", "p.port >", "line 1, column", false),
    ] {
        t.put(object(name, asking(text))).await?;
        t.wait_message(OBJECT, &id(name), "Ready", message).await?;
        let name = format!("object.kubernetes.crossplane.io/{}-{name}", t.namespace());
        let why = t.hawser.run(&["why", &name], "").await?.stdout;
        assert!(why.contains(message), "{why}");
        assert_eq!((why.contains("work in progress"), why.contains("failing")), (is_progress, !is_progress), "{why}");
    }
    Ok(())
}

#[tokio::test]
async fn runaway_queries_stop_while_other_objects_carry_on() -> Result<()> {
    let t = start(hawser("object")).await?;
    let nested =
        |inner: &str, wrap: &dyn Fn(String) -> String, times| (0..times).fold(inner.to_owned(), |it, _| wrap(it));
    let endless = nested("true", &|inner| format!("l.all(x, {inner})"), 7);
    let doubling = nested("['0123456789']", &|inner| format!("{inner}.map(s, s + s + s + s + s + s + s + s)"), 12);
    let lengthening = nested("[[1]]", &|inner| format!("{inner}.map(l, l + l + l + l + l + l + l + l)"), 12);
    let cases = [
        ("time", format!("[object.data.map(k, k)].all(l, {endless})"), "it ran for more than 1 s"),
        ("memory", format!("size({doubling}) > 0"), "64 MiB"),
        ("nesting", format!("{}true{}", "(".repeat(2000), ")".repeat(2000)), "nested more than 250 levels"),
        ("chain", "1+".repeat(2000) + "1 > 0", "nested more than 250 levels"),
        ("lists", format!("size({lengthening}) > 0"), "64 MiB"),
        ("length", "true && ".repeat(600) + "true", "longer than 4096 bytes"),
        ("syntax", "object.(".to_owned(), "line 1, column"),
    ];
    let keys: serde_json::Map<_, _> = (0..50).map(|key| (key.to_string(), json!(""))).collect();
    for (name, text, _) in &cases {
        let spec = merged(keeping(config_map(name, json!(keys))), query(text));
        t.put(object(name, spec)).await?;
    }
    t.settle("sound", query("object.data.key == 'value'")).await?;
    t.settle("deep", query(&nested("true", &|inner| format!("[1].all(x,{inner})"), 240))).await?;
    for (name, _, message) in &cases {
        let stopped = t.wait_message(OBJECT, &id(name), "Ready", message).await?;
        assert_eq!((&*condition(&stopped, "Ready").status, &*condition(&stopped, "Synced").status), ("False", "True"));
    }
    let threads = format!("/proc/{}/task", t.hawser.process_id()?);
    let children =
        |thread: std::fs::DirEntry| std::fs::read_to_string(thread.path().join("children")).unwrap_or_default();
    let is_alone = async || Ok(std::fs::read_dir(&threads)?.flatten().all(|thread| children(thread).is_empty()));
    eventually("no evaluator is left", is_alone).await?;
    t.remove("time").await
}
