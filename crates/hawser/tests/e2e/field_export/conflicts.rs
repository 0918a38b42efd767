use super::scene::*;

#[tokio::test]
async fn the_oldest_export_has_a_key_until_it_goes_or_aims_elsewhere() -> Result<()> {
    let t = start(by_watch()).await?;
    let contender = |name| export(name, &format!("\"from {name}\"")).to("key", "shared");
    contender("a").succeeds(&t).await?;
    for name in ["b", "c"] {
        let message = contender(name).fails(&t, RECOVERABLE, "KeyConflict").await?;
        assert!(message.contains(&format!("FieldExport {}/a writes key shared", t.namespace())), "{message}");
    }
    contender("d").to_secret().succeeds(&t).await?;
    assert_eq!(t.config_map("app").await?["shared"], "from a");

    t.delete(EXPORT, "a").await?;
    t.wait_value("ConfigMap", "app", "shared", "from b").await?;
    t.wait_message(EXPORT, "c", RECOVERABLE, "$NS/b").await?;
    contender("b").to("key", "own").apply(&t).await?;
    t.wait_value("ConfigMap", "app", "shared", "from c").await?;
    Ok(())
}

#[tokio::test]
async fn many_exports_fill_one_target_at_once_with_one_write_each() -> Result<()> {
    let t = start(by_watch().stopped()).await?;
    let names: Vec<_> = (0..20).map(|number| format!("key-{number}")).collect();
    for name in &names {
        export(name, ".spec.port").apply(&t).await?;
    }
    let audit = t.audit()?;
    t.hawser.start()?;
    for name in &names {
        t.wait_ready(EXPORT, name).await?;
    }
    assert_eq!(t.config_map("app").await?.len(), names.len());
    assert_eq!(audit.writes()?.iter().filter(|it| it.target.resource == "configmaps").count(), names.len());
    Ok(())
}

#[tokio::test]
async fn a_renamed_export_takes_over_its_key_with_no_write() -> Result<()> {
    let t = start(by_watch()).await?;
    export("before", ".spec.port").to("key", "shared").succeeds(&t).await?;
    let written = t.get("ConfigMap", "app").await?;
    export("later", ".spec.port").to("key", "shared").fails(&t, RECOVERABLE, "KeyConflict").await?;
    t.delete(EXPORT, "before").await?;
    t.wait_ready(EXPORT, "later").await?;
    assert_eq!(t.get("ConfigMap", "app").await?, written);
    Ok(())
}
