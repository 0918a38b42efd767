//! What each management policy allows, and that no client widens one by accident.

use futures::future::try_join_all;
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, PostParams};

use super::scene::*;

fn listing(letters: &str) -> Value {
    let actions = ["Observe", "Create", "Update", "Delete", "*"];
    json!(Vec::from_iter(actions.into_iter().filter(|action| letters.contains(&action[..1]))))
}

/// Which of create, update and delete hawser does under `spec`.
async fn actions_under(t: &Test, name: &str, spec: Value) -> Result<String> {
    t.put(object(name, spec)).await?;
    let first = t.wait_for(OBJECT, &id(name), |it| !condition(it, "Synced").status.is_empty()).await?;
    let creates = !t.lacks("ConfigMap", name).await?;
    if !creates {
        let synced = condition(&first, "Synced");
        assert_eq!((&*synced.status, &*synced.message), ("False", "observe failed: external resource does not exist"));
    }

    t.put(config_map(name, json!({"key": "theirs", "marker": "set"}))).await?;
    let seen =
        t.wait_for(OBJECT, &id(name), |it| it["status"]["atProvider"]["manifest"]["data"]["marker"] == "set").await?;
    assert_eq!(condition(&seen, "Ready").status, "True", "{name}");
    let updates = t.config_map(name).await?["key"] == "value";

    t.remove(name).await?;
    let done = [(creates, 'C'), (updates, 'U'), (t.lacks("ConfigMap", name).await?, 'D')];
    Ok(done.into_iter().filter_map(|(did, letter)| did.then_some(letter)).collect())
}

#[tokio::test]
async fn each_policy_does_what_it_lists_and_no_more() -> Result<()> {
    let t = start(by_watch("object")).await?;
    t.wait_ready(CONFIG, "$NS").await?;
    let audit = t.audit()?;
    let list = |letters| json!({"managementPolicies": listing(letters)});
    let orphaning = |spec| merged(spec, json!({"deletionPolicy": "Orphan"}));
    let cases = [
        ("all", list("*"), "CUD"),
        ("all-orphan", orphaning(json!({})), "CU"),
        ("cud-orphan", orphaning(list("OCUD")), "CUD"),
        ("cu", list("OCU"), "CU"),
        ("cd", list("OCD"), "CD"),
        ("c", list("OC"), "C"),
        ("u", list("OU"), "U"),
        ("look-delete", list("OD"), "D"),
        ("look", list("O"), ""),
        ("look-old", json!({"managementPolicy": "Observe"}), ""),
        ("look-mixed", merged(list("*"), json!({"managementPolicy": "Observe"})), ""),
        ("look-orphan", orphaning(json!({"managementPolicy": "ObserveDelete"})), ""),
    ];
    let done = try_join_all(cases.iter().map(|(name, spec, _)| actions_under(&t, name, spec.clone()))).await?;
    assert_eq!(done, cases.map(|(.., expected)| expected));

    let requests = audit.requests()?;
    let applies = requests.iter().filter(|it| it.verb == "patch" && it.target.resource == "configmaps");
    let to_observed: Vec<_> =
        applies.filter(|it| it.target.name.starts_with("look")).map(ToString::to_string).collect();
    assert_eq!(to_observed, [""; 0], "not even a dry run");
    t.wait_event(OBJECT, "$NS-look-mixed", "ManagementPoliciesDiffer").await.map(drop)
}

#[tokio::test]
async fn an_update_does_not_bring_back_a_target_that_vanishes_under_it() -> Result<()> {
    let t = start(hawser("object")).await?;
    t.put(config_map("a", json!({"key": "theirs"}))).await?;
    let cluster = Cluster::clone(&t);
    let deleting_first = move |request: Parts| {
        let cluster = cluster.clone();
        async move {
            if request.method == Method::PATCH && !request.uri.to_string().contains("dryRun") {
                cluster.delete("ConfigMap", "a").await.unwrap();
            }
            None
        }
    };
    add_config(&t, "front", &front(&t, deleting_first).await?, Value::Null).await?;
    let spec = merged(through("front"), json!({"managementPolicies": listing("OU")}));
    t.refused("a", spec, "external resource does not exist").await?;
    t.wait_event(OBJECT, "$NS-a", "CannotUpdateExternalResource").await?;
    assert!(t.lacks("ConfigMap", "a").await?);
    Ok(())
}

#[tokio::test]
async fn an_invalid_or_empty_policy_stops_everything_until_it_is_mended() -> Result<()> {
    let t = start(hawser("object")).await?;
    for (name, letters, event) in
        [("invalid", "OUD", "CannotUseInvalidManagementPolicy"), ("empty", "", "ReconciliationPaused")]
    {
        t.settle(name, json!({})).await?;
        t.put(object(name, json!({"managementPolicies": listing(letters)}))).await?;
        t.wait_event(OBJECT, &id(name), event).await?;
        t.delete(OBJECT, &id(name)).await?;
        let seen = t.wait_for(OBJECT, &id(name), |it| condition(it, "Synced").observed_generation == Some(3)).await?;
        assert_eq!((&*condition(&seen, "Synced").status, finalizers(&seen)), ("False", vec![FINALIZER]));

        t.patch(OBJECT, &id(name), json!({"spec": {"managementPolicies": ["Observe"]}})).await?;
        t.wait_gone(OBJECT, &id(name)).await?;
        assert!(!t.lacks("ConfigMap", name).await?);
    }
    Ok(())
}

fn allowed(spec: &Value) -> Vec<&'static str> {
    let single = spec["managementPolicy"].as_str().unwrap_or("Default");
    let lists = |action: &str| {
        spec["managementPolicies"].as_array().is_none_or(|it| it.iter().any(|it| it == action || it == "*"))
    };
    ["Create", "Update", "Delete"]
        .into_iter()
        .filter(|it| lists(it) && (single == "Default" || single.contains(it)))
        .collect()
}

#[tokio::test]
async fn a_client_that_knows_one_version_cannot_widen_a_policy() -> Result<()> {
    let t = hawser("object").stopped().start().await?;
    let singles =
        [Value::Null, json!("Default"), json!("ObserveCreateUpdate"), json!("ObserveDelete"), json!("Observe")];
    let lists = [Value::Null, listing("*"), listing("O"), listing("OCU"), listing("OD"), listing("OU"), listing("")];
    let (mut admitted, mut refused) = (0, 0);
    for (index, (single, list)) in singles.iter().flat_map(|it| lists.iter().map(move |list| (it, list))).enumerate() {
        let (name, policies) = (index.to_string(), json!({"managementPolicy": single, "managementPolicies": list}));
        t.put(object(&name, merged(json!({}), policies.clone()))).await?;
        for (version, unknown) in [("v1alpha1", "managementPolicies"), ("v1alpha2", "managementPolicy")] {
            let kind = GroupVersionKind::gvk("kubernetes.crossplane.io", version, "Object");
            let api = Api::<DynamicObject>::all_with(t.client(), &ApiResource::from_gvk(&kind));
            let mut read = api.get(&format!("{}-{name}", t.namespace())).await?;
            assert_eq!(allowed(&read.data["spec"]), allowed(&policies), "{policies} as {version}");
            read.data["spec"].as_object_mut().unwrap().remove(unknown);
            let dry_run = PostParams { dry_run: true, ..Default::default() };
            match api.replace(read.metadata.name.as_ref().unwrap(), &dry_run, &read).await {
                Ok(stored) => {
                    assert_eq!(allowed(&stored.data["spec"]), allowed(&policies), "{policies} through {version}");
                    admitted += 1;
                }
                Err(error) => {
                    assert!(error.to_string().contains(&format!("dropping {unknown} would allow more")), "{error}");
                    refused += 1;
                }
            }
        }
    }
    assert!(admitted > 0 && refused > 0);

    // Removing a version's own field is how one asks for full management.
    t.put(object("freed", json!({"managementPolicies": ["Observe"]}))).await?;
    t.put(object("freed", json!({}))).await
}
