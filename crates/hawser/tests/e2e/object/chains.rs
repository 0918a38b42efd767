//! Chains and cycles, made and deleted in every order.

use futures::future::try_join_all;

use super::scene::*;

const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

fn copying(from: &str) -> Value {
    let source = json!({"name": id(from), "fieldPath": "status.atProvider.manifest.data.key"});
    json!({"references": [{"patchesFrom": source, "toFieldPath": "data.key"}]})
}

async fn wait_all_gone(t: &Test, names: &[impl AsRef<str>]) -> Result<()> {
    for name in names.iter().map(AsRef::as_ref) {
        t.wait_gone(OBJECT, &id(name)).await?;
        assert!(t.lacks("ConfigMap", name).await?, "{name}");
    }
    Ok(())
}

async fn chain(t: &Test, number: usize) -> Result<()> {
    let names = [0, 1, 2].map(|link| format!("c{number}-{link}"));
    let head = |value| keeping(config_map(&names[0], json!({"key": value})));
    for link in ORDERS[number] {
        t.put(object(&names[link], if link == 0 { head("first") } else { copying(&names[link - 1]) })).await?;
        t.wait_for(OBJECT, &id(&names[link]), |it| it["status"]["conditions"].is_array()).await?;
    }
    t.wait_value("ConfigMap", &names[2], "key", "first").await?;
    t.put(object(&names[0], head("second"))).await?;
    t.wait_value("ConfigMap", &names[2], "key", "second").await?;

    let mut tail_is_deleted = false;
    for link in ORDERS[(number + 1) % ORDERS.len()] {
        t.delete(OBJECT, &id(&names[link])).await?;
        tail_is_deleted |= link == 2;
        if !tail_is_deleted {
            t.wait_message(OBJECT, &id(&names[link]), "Ready", "waiting for the Objects that refer to this one")
                .await?;
            assert!(!t.lacks("ConfigMap", &names[link]).await?);
        }
    }
    wait_all_gone(t, &names).await
}

#[tokio::test]
async fn a_chain_settles_and_goes_in_any_order_with_dependants_first() -> Result<()> {
    let t = start(by_watch("object")).await?;
    try_join_all((0..ORDERS.len()).map(|number| chain(&t, number))).await.map(drop)
}

#[tokio::test]
async fn a_chain_through_field_exports_settles_and_goes_in_any_order() -> Result<()> {
    let t = start(by_watch("object,field-export").flags(&["--export-source-kinds=ConfigMap"])).await?;
    let run = async |number: usize| {
        let [head, middle, tail] = ["head", "middle", "tail"].map(|name| format!("{name}-{number}"));
        let export = json!({"spec": {
            "from": {"resource": {"group": "", "kind": "ConfigMap", "name": head}, "path": ".data.key"},
            "to": {"kind": "configmap", "name": middle, "key": "copy"},
        }});
        let links = [
            object(&head, json!({})),
            local("services.k8s.aws/v1alpha1/FieldExport", &middle, export),
            object(&tail, json!({"references": [patch_from("ConfigMap", &middle, "data.copy", "data.key")]})),
        ];
        for link in ORDERS[number] {
            t.put(links[link].clone()).await?;
        }
        t.settle(&middle, keeping(config_map(&middle, json!({"own": "1"})))).await?;
        t.wait_ready(OBJECT, &id(&tail)).await?;
        t.put(object(&head, keeping(config_map(&head, json!({"key": "changed"}))))).await?;
        t.wait_value("ConfigMap", &tail, "key", "changed").await?;

        t.delete(OBJECT, &id(&middle)).await?;
        for link in ORDERS[number].map(|link| &links[link]) {
            t.delete(link["kind"].as_str().unwrap(), link["metadata"]["name"].as_str().unwrap()).await?;
        }
        t.wait_gone("FieldExport", &middle).await?;
        wait_all_gone(&t, &[head, middle, tail]).await
    };
    try_join_all((0..ORDERS.len()).map(run)).await.map(drop)
}

#[tokio::test]
async fn why_follows_a_missing_referent_to_the_object_that_would_make_it() -> Result<()> {
    let t = start(by_watch("object")).await?;
    t.refused("maker", json!({"references": [patch_from("ConfigMap", "seed", "data.key", "data.key")]}), "seed")
        .await?;
    t.refused("user", json!({"references": [patch_from("ConfigMap", "maker", "data.key", "data.key")]}), "maker")
        .await?;
    let root = format!("objects.kubernetes.crossplane.io/{}-user", t.namespace());
    let tree = t.hawser.run(&["why", &root], "").await?.stdout;
    assert!(tree.contains(&format!("{}-maker", t.namespace())) && tree.contains("seed"), "{tree}");
    Ok(())
}

#[tokio::test]
async fn a_cycle_is_named_and_any_member_can_be_deleted() -> Result<()> {
    let t = start(by_watch("object")).await?;
    t.settle("a", json!({})).await?;
    t.settle("b", depending_on(&["a"])).await?;
    t.settle("c", depending_on(&["b"])).await?;
    // A paused member cannot take back the finalizer that it set before the cycle closed.
    t.patch(OBJECT, "$NS-b", json!({"metadata": {"annotations": {"crossplane.io/paused": "true"}}})).await?;
    t.wait_reason(OBJECT, "$NS-b", "Synced", "ReconcilePaused").await?;
    let ready = t.settle("a", depending_on(&["c"])).await?;
    assert_eq!(finalizers(&ready).len(), 2);
    t.wait_message(OBJECT, "$NS-a", "ReferenceCycle", "$NS-a -> $NS-c -> $NS-b -> $NS-a").await?;
    t.wait_event(OBJECT, "$NS-c", "ReferenceCycle").await?;
    t.remove("a").await?;
    t.wait_condition(OBJECT, "$NS-c", "ReferenceCycle", "").await?;

    t.put(object("x", copying("y"))).await?;
    t.refused("y", copying("x"), "the references form a cycle: $NS-y -> $NS-x -> $NS-y").await?;
    t.remove("x").await?;
    t.remove("y").await
}

#[tokio::test]
async fn data_that_loops_through_targets_is_no_cycle_and_no_deadlock() -> Result<()> {
    let t = start(by_watch("object")).await?;
    let loops = [("left", "right"), ("right", "left"), ("own", "own")];
    for (name, _) in loops {
        t.put(config_map(name, json!({"seed": name}))).await?;
    }
    for (name, source) in loops {
        let spec = json!({"references": [patch_from("ConfigMap", source, "data.seed", "data.key")]});
        assert_eq!(condition(&t.settle(name, spec).await?, "ReferenceCycle").status, "");
        assert_eq!(t.config_map(name).await?["key"], source);
    }
    for (name, _) in loops {
        t.delete(OBJECT, &id(name)).await?;
    }
    wait_all_gone(&t, &loops.map(|(name, _)| name)).await
}
