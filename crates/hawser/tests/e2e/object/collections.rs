//! ObservedObjectCollections of both scopes.

use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use hawser_engine::{DELETION_POLICY, FIRST_WRITES, REQUIRE_APPROVAL};

use super::scene::*;
use crate::support::approval::*;
use crate::support::tenant::SHARED_INJECTED_IDENTITY;

const COLLECTION: &str = "kubernetes.crossplane.io/v1alpha1/ObservedObjectCollection";
const NAMESPACED_COLLECTION: &str = "kubernetes.m.crossplane.io/v1alpha1/ObservedObjectCollection";
const MEMBERSHIP: &str = "kubernetes.crossplane.io/owned-by-collection";
const MANAGER: &str = "kubernetes.crossplane.io/observed-object-collection-controller";

/// The collection `$NS`, of the ConfigMaps in the test's namespace that have the label `wanted`.
fn collection(kind: &str, spec: Value) -> Value {
    let selector = json!({"matchLabels": {"wanted": "yes"}});
    let config_kind = (kind == NAMESPACED_COLLECTION).then_some("ClusterProviderConfig");
    let usual = json!({
        "observeObjects": {"apiVersion": "v1", "kind": "ConfigMap", "namespace": "$NS", "selector": selector},
        "objectTemplate": {"metadata": {"labels": {"test": "$NS"}}},
        "providerConfigRef": merged(json!({"name": "$NS"}), json!({"kind": config_kind})),
    });
    resource(kind, "$NS", json!({"spec": merged(usual, spec)}))
}

fn wanted(name: &str) -> Value {
    merged(config_map(name, json!({"key": name})), json!({"metadata": {"labels": {"wanted": "yes"}}}))
}

fn name_of(resource: &Value) -> &str {
    resource["metadata"]["name"].as_str().unwrap()
}

/// Waits until the collection's Objects are ready and show just these resources. Returns them in that order.
async fn members(t: &Cluster, kind: &str, targets: &[&str]) -> Result<Vec<Value>> {
    let target = |member: &Value| member["status"]["atProvider"]["manifest"]["metadata"]["name"].to_string();
    let list = async || {
        let mut members = t.list(kind).await?;
        members.retain(|object| object["metadata"]["labels"][MEMBERSHIP] == t.namespace());
        members.sort_by_key(target);
        anyhow::Ok(members)
    };
    let expected = Vec::from_iter(targets.iter().map(|name| json!(name).to_string()));
    let are_there = async || Ok(Vec::from_iter(list().await?.iter().map(target)) == expected);
    eventually(&format!("the members are those of {targets:?}"), are_there).await?;
    list().await
}

#[tokio::test]
async fn it_follows_another_cluster_by_watch_and_its_objects_go_with_it_unless_kept() -> Result<()> {
    let t = start(by_watch("object")).await?;
    add_config(&t, "remote", t.plane.superuser("collector")?.kubeconfig(), Value::Null).await?;
    t.put(wanted("a")).await?;
    t.put(config_map("b", json!({}))).await?;
    let with_note = json!({"objectTemplate": {"metadata": {"annotations": {"note": "1"}}}});
    t.put(collection(COLLECTION, merged(with_note, through("remote")))).await?;
    let ready = t.wait_ready(COLLECTION, "$NS").await?;
    assert_eq!(ready["status"]["membershipLabel"], json!({MEMBERSHIP: t.namespace()}));
    let first = members(&t, OBJECT, &["a"]).await?.remove(0);
    assert_eq!(first["metadata"]["annotations"]["note"], "1");
    let why = t.hawser.run(&["why", &format!("object.kubernetes.crossplane.io/{}", name_of(&first))], "").await?;
    assert!(why.stdout.contains("ObservedObjectCollection"), "{why:?}");

    t.put(wanted("b")).await?;
    t.patch("ConfigMap", "a", json!({"metadata": {"labels": {"wanted": null}}})).await?;
    let member = members(&t, OBJECT, &["b"]).await?.remove(0);
    let name = name_of(&member);
    t.patch(OBJECT, name, json!({"spec": {"managementPolicies": ["Observe", "Update"]}})).await?;
    t.wait_for(OBJECT, name, |it| it["spec"]["managementPolicies"] == json!(["Observe"])).await?;

    // A list that fails says nothing about the matches.
    t.put(collection(COLLECTION, json!({"observeObjects": {"kind": "Unknown"}}))).await?;
    t.wait_message(COLLECTION, "$NS", "Synced", "does not serve").await?;
    assert_eq!(uid(&t.get(OBJECT, name).await?), uid(&member));

    t.put(collection(COLLECTION, json!({}))).await?;
    annotate(&t, COLLECTION, "$NS", DELETION_POLICY, Some("keep")).await?;
    let kept = t.wait_for(OBJECT, name, |it| it["metadata"]["ownerReferences"].is_null()).await?;
    assert_eq!(kept["metadata"]["annotations"]["note"], Value::Null);
    assert_eq!(kept["spec"]["providerConfigRef"]["name"], t.namespace());
    t.delete(COLLECTION, "$NS").await?;

    t.put(collection(COLLECTION, json!({}))).await?;
    let adopted = t.wait_for(OBJECT, name, |it| it["metadata"]["ownerReferences"].is_array()).await?;
    assert_eq!(uid(&adopted), uid(&member));
    t.delete(COLLECTION, "$NS").await?;
    members(&t, OBJECT, &[]).await?;
    assert!(!t.lacks("ConfigMap", "a").await? && !t.lacks("ConfigMap", "b").await?);
    Ok(())
}

/// Leaves a collection of the Namespace `default` and its member as provider-kubernetes does. Returns the member.
async fn settle_as_the_peer(t: &Test, kind: &str, member_kind: &str) -> Result<Value> {
    let selector = json!({"matchLabels": {"wanted": null, "kubernetes.io/metadata.name": "default"}});
    let criteria = json!({"observeObjects": {"kind": "Namespace", "namespace": null, "selector": selector}});
    t.put(collection(kind, criteria)).await?;
    let then = "2026-01-01T00:00:00Z";
    let status = json!({"membershipLabel": {MEMBERSHIP: t.namespace()}, "conditions": [
        {"type": "Synced", "status": "True", "reason": "ReconcileSuccess", "lastTransitionTime": then},
        {"type": "Ready", "status": "True", "reason": "Available", "lastTransitionTime": then},
    ]});
    let stored = t.patch_status(kind, "$NS", json!({"status": status})).await?;
    let owner = json!({"apiVersion": stored["apiVersion"], "kind": stored["kind"], "name": "$NS", "uid": uid(&stored)});
    let manifest = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "default", "namespace": ""}});
    let fields = json!({
        "metadata": {"labels": {MEMBERSHIP: "$NS", "test": "$NS"}, "ownerReferences": [owner]},
        "spec": {
            "managementPolicies": ["Observe"],
            "providerConfigRef": stored["spec"]["providerConfigRef"],
            "forProvider": {"manifest": manifest},
            "readiness": {},
        },
    });
    let member = resource(member_kind, "$NS-c7c6a57", fields).to_string();
    let manager = format!("--field-manager={MANAGER}");
    t.kubectl(&["apply", "--server-side", &manager, "--filename=-"], &member).await?.success()?;
    t.get(member_kind, "$NS-c7c6a57").await
}

#[tokio::test]
async fn a_takeover_writes_to_no_member_and_the_first_change_waits_for_approval_or_an_edit() -> Result<()> {
    // Objects are not served here, so any write to a member would be the collection's.
    let setup = hawser("ObservedObjectCollection").env("HAWSER_TRUST_NAMESPACED_OBJECTS", "true").resync("200ms");
    let t = start(setup.private_with_crds(Crds::Objects(own_crds()?)).stopped()).await?;
    t.apply(SHARED_INJECTED_IDENTITY).await?;
    let scopes = [(COLLECTION, OBJECT), (NAMESPACED_COLLECTION, NAMESPACED_OBJECT)];
    let mut before = Vec::new();
    for (kind, member_kind) in scopes {
        before.push(settle_as_the_peer(&t, kind, member_kind).await?);
    }
    // Kubernetes notes a creation to the second.
    tokio::time::sleep(Duration::from_millis(1100)).await;
    let plan = t.hawser.run(&["plan", "--controllers=object"], "").await?;
    assert!(plan.status.success(), "{plan:?}");
    t.hawser.start()?;
    for ((kind, member_kind), before) in scopes.into_iter().zip(&before) {
        let stored = t.wait_for(kind, "$NS", |it| it["status"]["observedGeneration"] == 1).await?;
        assert_eq!(stored["status"]["conditions"][1]["lastTransitionTime"], "2026-01-01T00:00:00Z");
        assert!(stored["metadata"]["annotations"][FIRST_WRITES].is_string() && finalizers(&stored).is_empty());
        assert_eq!(&t.get(member_kind, "$NS-c7c6a57").await?, before);
    }
    t.stays_quiet().await?;

    for (kind, member_kind) in scopes {
        t.delete(member_kind, "$NS-c7c6a57").await?;
        assert!(wait_held(&t, kind, "$NS").await?.steps[0].starts_with("create Object "));
        assert!(t.lacks(member_kind, "$NS-c7c6a57").await?);
    }
    approve_when_held(&t, COLLECTION, "$NS").await?;
    let edit = json!({"spec": {"objectTemplate": {"metadata": {"labels": {"edited": "yes"}}}}});
    t.patch(NAMESPACED_COLLECTION, "$NS", edit).await?;
    for ((_, member_kind), before) in scopes.into_iter().zip(&before) {
        let made = t.wait_exists(member_kind, "$NS-c7c6a57").await?;
        assert_eq!(made["metadata"]["ownerReferences"], before["metadata"]["ownerReferences"]);
        assert_eq!(made["metadata"]["managedFields"][0]["manager"], MANAGER);
        assert_eq!(made["spec"]["forProvider"], before["spec"]["forProvider"]);
    }
    Ok(())
}

/// This family's CRDs, without the category that marks them as hawser's.
fn own_crds() -> Result<Vec<Value>> {
    let printed = std::process::Command::new(HAWSER).args(["crds", "--controllers=object"]).env_clear().output()?;
    let crds: Vec<Value> = serde_saphyr::from_multiple(std::str::from_utf8(&printed.stdout)?)?;
    Ok(crds.into_iter().map(|crd| merged(crd, json!({"spec": {"names": {"categories": null}}}))).collect())
}

#[tokio::test]
async fn an_installation_without_the_crds_works_and_serves_them_once_they_come() -> Result<()> {
    let (late, early): (Vec<_>, Vec<_>) = own_crds()?.into_iter().partition(|crd| name_of(crd).starts_with("observed"));
    let t = start(hawser("object").private_with_crds(Crds::Objects(early))).await?;
    t.settle("a", keeping(wanted("a"))).await?;
    t.wait_ready(CONFIG, "$NS").await?;
    let object = format!("object/{}-a", t.namespace());
    for command in [&["plan"][..], &["status", "-A"], &["why", &object]] {
        t.hawser.run(command, "").await?.success()?;
    }
    for crd in late {
        t.put(crd).await?;
    }
    eventually("the kind is served", async || Ok(t.put(collection(COLLECTION, json!({}))).await.is_ok())).await?;
    members(&t, OBJECT, &["a"]).await.map(drop)
}

#[tokio::test]
async fn a_plan_shows_the_members_that_one_approval_then_makes() -> Result<()> {
    let t = start(hawser("object")).await?;
    t.put(wanted("a")).await?;
    t.put(wanted("b")).await?;
    let manifest =
        merged(collection(COLLECTION, json!({})), json!({"metadata": {"annotations": {REQUIRE_APPROVAL: "all"}}}));
    let plan = t.hawser.run(&["plan", "-"], &manifest.to_string().replace("$NS", t.namespace())).await?;
    t.put(manifest).await?;
    let hold = wait_held(&t, COLLECTION, "$NS").await?;
    assert!(hold.steps.len() == 2 && hold.steps.iter().all(|step| plan.stdout.contains(step)), "{hold:?} {plan:?}");
    members(&t, OBJECT, &[]).await?;
    let status = t.hawser.run(&["status", "-A"], "").await?;
    assert!(status.stdout.contains(&hold.steps[0]), "{status:?}");

    let target = format!("observedobjectcollection.kubernetes.crossplane.io/{}", t.namespace());
    t.hawser.run(&["approve", &target, "--yes"], "").await?.success()?;
    members(&t, OBJECT, &["a", "b"]).await.map(drop)
}

#[tokio::test]
async fn a_tenant_lists_beyond_its_namespace_only_with_a_grant_to_list_and_get() -> Result<()> {
    let t = hawser("object").flags(&["--retry-interval=100ms"]).start().await?;
    t.apply(SHARED_INJECTED_IDENTITY).await?;
    let vault = t.in_namespace("$NS-vault").await?;
    let in_vault = |resource| merged(resource, json!({"metadata": {"namespace": vault.namespace()}}));
    t.put(wanted("own")).await?;
    t.put(in_vault(wanted("precious"))).await?;
    t.put(collection(NAMESPACED_COLLECTION, json!({}))).await?;
    members(&t, NAMESPACED_OBJECT, &["own"]).await?;

    let grant = async |verbs: &[&str]| {
        let rules = json!([{"apiGroups": [""], "resources": ["configmaps"], "verbs": verbs}]);
        t.put(in_vault(resource("rbac.authorization.k8s.io/v1/Role", "read", json!({"rules": rules})))).await
    };
    let binding = json!({
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "read"},
        "subjects": [{"kind": "ServiceAccount", "name": "hawser-export", "namespace": "$NS"}],
    });
    t.put(in_vault(resource("rbac.authorization.k8s.io/v1/RoleBinding", "read", binding))).await?;
    let of_vault = || json!({"namespace": "$NS-vault"});
    for (verb, criteria, place) in [
        ("list", of_vault(), "every ConfigMap in the namespace"),
        ("list", json!({"namespace": null}), "every ConfigMap in all namespaces"),
        ("get", json!({"kind": "Namespace"}), "every Namespace in the cluster"),
        ("get", of_vault(), "every ConfigMap in the namespace"),
    ] {
        grant(&[verb]).await?;
        t.put(collection(NAMESPACED_COLLECTION, json!({"observeObjects": criteria}))).await?;
        let refused = t.wait_message(NAMESPACED_COLLECTION, "$NS", "Synced", place).await?;
        assert!(!refused.to_string().contains("precious"), "{refused}");
        members(&t, NAMESPACED_OBJECT, &["own"]).await?;
    }
    grant(&["list", "get"]).await?;
    members(&t, NAMESPACED_OBJECT, &["precious"]).await.map(drop)
}

#[tokio::test]
async fn too_many_matches_make_nothing_and_a_collection_never_matches_its_own_members() -> Result<()> {
    let t = start(hawser("object").resync("200ms")).await?;
    let creates = stream::iter(0..501).map(|number| t.put(wanted(&format!("n{number}"))));
    creates.buffer_unordered(16).try_collect::<Vec<()>>().await?;
    t.put(collection(COLLECTION, json!({}))).await?;
    t.wait_message(COLLECTION, "$NS", "Synced", "more resources match than hawser's limit of 500").await?;
    members(&t, OBJECT, &[]).await?;

    t.settle("a", json!({})).await?;
    let selector = json!({"matchLabels": {"wanted": null, "test": "$NS"}});
    let objects = json!({"apiVersion": "kubernetes.crossplane.io/v1alpha2", "kind": "Object", "selector": selector});
    t.put(collection(COLLECTION, json!({"observeObjects": objects}))).await?;
    members(&t, OBJECT, &[&format!("{}-a", t.namespace())]).await?;
    t.stays_quiet().await
}
