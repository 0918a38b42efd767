//! Patches, and the finalizers that referents carry.

use super::scene::*;

fn pin(object: &Value) -> String {
    format!("kubernetes.crossplane.io/referred-by-object-{}", uid(object))
}

#[tokio::test]
async fn patches_keep_their_types_and_apply_in_order() -> Result<()> {
    let t = start(by_watch("object")).await?;
    t.put(local("v1/Service", "source", json!({"spec": {"ports": [{"port": 5432}], "selector": {"app": "db"}}})))
        .await?;
    t.put(config_map("names", json!({"other": "x"}))).await?;
    let shadowed = json!({"dependsOn": {"name": "absent"}});
    let references = json!([
        patch_from("Service", "source", "spec.ports[0].port", "spec.ports[0].port"),
        merged(shadowed, json!({"patchesFrom": at("Service", "source", json!({"fieldPath": "spec.selector"}))})),
        {},
        patch_from("ConfigMap", "names", "data.app", "spec.selector.app"),
        {"patchesFrom": {"name": "$NS-a", "fieldPath": "metadata.name"}, "toFieldPath": "metadata.labels['a.io/own']"},
    ]);
    let manifest = local("v1/Service", "a", json!({"spec": {"selector": {"replaced": "whole"}}}));
    let spec = merged(keeping(manifest), json!({"references": references}));
    t.refused("a", spec, "waiting for ConfigMap $NS/names to have a value at data.app (data.app: no such field)")
        .await?;

    t.patch("ConfigMap", "names", json!({"data": {"app": "later"}})).await?;
    let ready = t.wait_ready(OBJECT, "$NS-a").await?;
    let target = t.get("Service", "a").await?;
    assert_eq!(
        (&target["spec"]["ports"][0]["port"], &target["spec"]["selector"]),
        (&json!(5432), &json!({"app": "later"}))
    );
    assert_eq!(target["metadata"]["labels"]["a.io/own"], ready["metadata"]["name"]);
    assert_eq!(finalizers(&ready), [FINALIZER]);
    assert_eq!(condition(&ready, "Ready").message, "hawser does not act on spec.references[1].dependsOn");
    Ok(())
}

#[tokio::test]
async fn finalizers_follow_the_list_across_a_restart_whatever_the_policy() -> Result<()> {
    let t = start(hawser("object")).await?;
    for name in ["a", "first", "second"] {
        t.put(config_map(name, json!({}))).await?;
    }
    let spec = |name| json!({"managementPolicies": ["Observe"], "references": [{"dependsOn": at("ConfigMap", name, json!({}))}]});
    let ready = t.settle("a", spec("first")).await?;
    assert_eq!(finalizers(&t.get("ConfigMap", "first").await?), [pin(&ready)]);

    t.hawser.kill();
    t.put(object("a", spec("second"))).await?;
    t.hawser.start()?;
    t.wait_ready(OBJECT, "$NS-a").await?;
    assert!(finalizers(&t.get("ConfigMap", "first").await?).is_empty());
    assert_eq!(finalizers(&t.get("ConfigMap", "second").await?), [pin(&ready)]);

    // A referent that was forced away neither unsays readiness nor holds up the deletion.
    t.delete("ConfigMap", "second").await?;
    t.patch("ConfigMap", "second", json!({"metadata": {"finalizers": null}})).await?;
    let bereft = t.wait_message(OBJECT, "$NS-a", "Synced", "does not exist").await?;
    assert_eq!(condition(&bereft, "Ready").status, "True");
    t.delete("ConfigMap", "a").await?;
    t.wait_condition(OBJECT, "$NS-a", "Ready", "False").await?;
    t.remove("a").await
}

#[tokio::test]
async fn one_objects_finalizer_on_a_referent_wakes_only_the_others_that_read_it() -> Result<()> {
    let t = start(by_watch("object")).await?;
    t.put(config_map("shared", json!({"region": "first"}))).await?;
    let patching = |from| json!({"references": [patch_from("ConfigMap", "shared", from, "data.copy")]});
    t.settle("content", patching("data.region")).await?;
    t.settle("version", patching("metadata.resourceVersion")).await?;

    let audit = t.audit()?;
    t.settle("newcomer", patching("data.region")).await?;
    t.remove("newcomer").await?;
    let shared = t.get("ConfigMap", "shared").await?;
    t.wait_value("ConfigMap", "version", "copy", version(&shared).as_str().unwrap_or_default()).await?;
    assert!(!audit.requests()?.iter().any(|request| request.target.name == "content"));

    t.patch("ConfigMap", "shared", json!({"data": {"region": "second"}})).await?;
    t.wait_value("ConfigMap", "content", "copy", "second").await.map(drop)
}

#[tokio::test]
async fn a_patched_name_decides_what_is_deleted_even_with_no_status() -> Result<()> {
    let t = start(hawser("object")).await?;
    for name in ["by-status", "by-memo"] {
        t.put(config_map(name, json!({"name": format!("{name}-real")}))).await?;
        t.settle(name, json!({"references": [patch_from("ConfigMap", name, "data.name", "metadata.name")]})).await?;
    }
    t.hawser.kill();
    // As provider-kubernetes leaves an Object, and as a crash before the first status does.
    t.patch(OBJECT, "$NS-by-status", json!({"metadata": {"annotations": {"hawser.dev/state": null}}})).await?;
    t.patch_status(OBJECT, "$NS-by-memo", json!({"status": null})).await?;
    for name in ["by-status", "by-memo"] {
        t.patch("ConfigMap", name, json!({"data": {"name": name}})).await?;
        t.delete(OBJECT, &id(name)).await?;
    }
    // A path that no longer parses does not make the unpatched name count.
    let broken = patch_from("ConfigMap", "by-status", "data..name", "metadata.name");
    t.patch(OBJECT, "$NS-by-status", json!({"spec": {"references": [broken]}})).await?;
    t.hawser.start()?;
    for name in ["by-status", "by-memo"] {
        t.wait_gone(OBJECT, &id(name)).await?;
        assert!(t.lacks("ConfigMap", &format!("{name}-real")).await?);
        assert!(finalizers(&t.get("ConfigMap", name).await?).is_empty());
    }
    Ok(())
}

#[tokio::test]
async fn an_object_that_never_reached_its_target_does_not_delete_it() -> Result<()> {
    let t = start(hawser("object")).await?;
    t.put(config_map("a", json!({"key": "theirs"}))).await?;
    t.refused("a", depending_on(&["absent"]), "Object $NS-absent does not exist").await?;
    t.remove("a").await?;
    assert_eq!(t.config_map("a").await?["key"], "theirs");
    Ok(())
}

#[tokio::test]
async fn a_kind_may_arrive_late_retire_a_version_and_go_early() -> Result<()> {
    let t = start(by_watch("object")).await?;
    let widget = |name| keeping(local("$NS.example.com/v1/Widget", name, json!({"spec": {"size": 1}})));
    for name in ["a", "b"] {
        t.refused(name, widget(name), "the cluster does not serve Widget").await?;
    }
    let version = |name, stored| {
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        json!({"name": name, "served": true, "storage": stored, "schema": schema})
    };
    let (crds, crd) = ("apiextensions.k8s.io/v1/CustomResourceDefinition", "widgets.$NS.example.com");
    let spec = json!({
        "group": "$NS.example.com", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [version("v1", false), version("v2", true)],
    });
    t.put(resource(crds, crd, json!({"spec": spec}))).await?;
    for name in ["a", "b"] {
        t.wait_ready(OBJECT, &id(name)).await?;
    }

    t.patch(crds, crd, json!({"spec": {"versions": [version("v2", true)]}})).await?;
    t.wait_message(OBJECT, "$NS-a", "Synced", "the cluster does not serve Widget").await?;
    t.remove("a").await?;
    assert!(t.lacks("$NS.example.com/v2/Widget", "a").await?);

    t.delete(crds, crd).await?;
    t.wait_gone(crds, crd).await?;
    t.remove("b").await
}
