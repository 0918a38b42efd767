use super::scene::*;

#[tokio::test]
async fn a_value_reaches_a_config_map_and_a_secret_and_follows_its_source() -> Result<()> {
    let t = start(by_watch()).await?;
    let exported = export("port", ".spec.port").succeeds(&t).await?;
    export("address", r#""\(.spec.host):\(.spec.port)""#).to_secret().succeeds(&t).await?;
    assert_eq!(condition_types(&exported), [SYNCED]);
    assert_eq!(exported["metadata"]["finalizers"], Value::Null);
    assert_eq!(t.get("ConfigMap", "app").await?["data"], json!({"port": "5432"}));
    assert_eq!(t.secret("app").await?["address"], "db.example.com:5432");

    t.patch("Widget", "db", json!({"spec": {"port": 5433}})).await?;
    t.wait_value("ConfigMap", "app", "port", "5433").await?;
    t.wait_value("Secret", "app", "address", "db.example.com:5433").await?;
    assert_eq!(t.get(EXPORT, "port").await?["status"], exported["status"]);
    assert_eq!(t.events(EXPORT, "port").await?, []);
    Ok(())
}

#[tokio::test]
async fn only_the_key_is_written_and_a_blank_key_takes_the_exports_name() -> Result<()> {
    let t = start(by_watch()).await?;
    let owner = json!({"apiVersion": "exports.example.com/v1", "kind": "Widget", "name": "db",
        "uid": t.get("Widget", "db").await?["metadata"]["uid"]});
    let metadata = json!({"labels": {"a": "b"}, "annotations": {"c": "d"}, "ownerReferences": [owner]});
    let theirs = json!({"metadata": metadata, "data": {"theirs": "kept"}, "binaryData": {"blob": "/w=="}});
    let mut expected = t.patch("ConfigMap", "app", theirs).await?;

    export("port", ".spec.port").to("key", " ").to("namespace", "").succeeds(&t).await?;
    let written = t.get("ConfigMap", "app").await?;
    expected["data"][format!("{}.port", t.namespace())] = json!("5432");
    expected["metadata"]["resourceVersion"] = written["metadata"]["resourceVersion"].clone();
    assert_eq!(written, expected);
    Ok(())
}

#[tokio::test]
async fn settled_exports_write_nothing_in_a_resync_or_after_a_restart() -> Result<()> {
    let t = start(with_widgets().resync("200ms")).await?;
    export("port", ".spec.port").succeeds(&t).await?;
    export("empty", r#""""#).to_secret().succeeds(&t).await?;
    export("absent", ".spec.absent").fails(&t, RECOVERABLE, "PathNotFound").await?;
    export("lost", ".spec.port").to("name", "nowhere").fails(&t, RECOVERABLE, "TargetNotFound").await?;
    assert_eq!(t.secret("app").await?["empty"], "");

    let audit = t.audit()?;
    t.hawser.restart()?;
    let secret_reads =
        || Ok::<_, anyhow::Error>(audit.requests()?.iter().filter(|it| it.uri.ends_with("secrets/app")).count());
    eventually("the exports were checked again", async || Ok(secret_reads()? >= 3)).await?;
    assert_eq!(audit.writes()?.len(), 0);
    Ok(())
}

#[tokio::test]
async fn whatever_goes_the_last_value_stays() -> Result<()> {
    let t = start(by_watch()).await?;
    export("port", ".spec.port").succeeds(&t).await?;
    export("port", ".spec.port").to("key", "renamed").succeeds(&t).await?;
    export("port", ".spec.port").to_secret().succeeds(&t).await?;

    t.patch("Widget", "db", json!({"spec": {"port": null}})).await?;
    let message = failure(&t, "port", RECOVERABLE, "PathNotFound").await?;
    let waiting = format!("waiting for Widget {}/db to have a value at .spec.port", t.namespace());
    assert!(message.starts_with(&waiting), "{message}");
    t.delete("Widget", "db").await?;
    failure(&t, "port", RECOVERABLE, "SourceNotFound").await?;
    t.delete(EXPORT, "port").await?;
    t.wait_gone(EXPORT, "port").await?;

    assert_eq!(t.get("ConfigMap", "app").await?["data"], json!({"port": "5432", "renamed": "5432"}));
    assert_eq!(t.secret("app").await?["port"], "5432");
    Ok(())
}

#[tokio::test]
async fn a_bad_export_says_why_and_holds_up_no_other() -> Result<()> {
    let t = start(by_watch()).await?;
    t.apply("{apiVersion: services.k8s.aws/v1alpha1, kind: FieldExport, metadata: {name: bare}}").await?;
    assert!(failure(&t, "bare", TERMINAL, "InvalidSpec").await?.contains("spec"));
    for (bad, type_, reason, words) in [
        (export("syntax", ".spec["), TERMINAL, "InvalidPath", "unable to parse path: expected closing bracket at"),
        (export("unknown", "nope"), TERMINAL, "InvalidPath", "unable to execute query: function nope/0"),
        (export("index", ".spec.host.name"), TERMINAL, "QueryFailed", "unable to execute query: it indexes"),
        (export("sum", ".spec.host + 1"), TERMINAL, "QueryFailed", "unable to execute query: it calculates"),
        (export("version", ".a").from("apps/v1", "Deployment", "a"), TERMINAL, "InvalidSpec", "from.resource.group"),
        (
            export("case", ".spec.port").from("exports.example.com", "widget", "db"),
            RECOVERABLE,
            "SourceKindNotServed",
            "does not serve widget of exports.example.com",
        ),
        (
            export("name", ".spec.port").from("exports.example.com", "Widget", "db?watch=1#"),
            RECOVERABLE,
            "SourceNotFound",
            "/db?watch=1# does not exist",
        ),
        (export("key", ".spec.port").to("key", "two words"), RECOVERABLE, "WriteFailed", "a valid config key"),
    ] {
        let message = bad.fails(&t, type_, reason).await?;
        assert!(message.contains(words), "{message}");
    }
    export("port", ".spec.port").succeeds(&t).await?;

    let mended = export("syntax", ".spec.host").succeeds(&t).await?;
    assert_eq!(condition_types(&mended), [SYNCED]);
    t.patch("Widget", "db", json!({"spec": {"host": 1}})).await?;
    t.wait_value("ConfigMap", "app", "sum", "2").await?;
    Ok(())
}
