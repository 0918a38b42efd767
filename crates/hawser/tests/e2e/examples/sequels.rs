//! A plan goes on to the objects that its steps make or delete.

use super::*;

const CONFIG: &str = "
apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: $NS}
spec: {credentials: {source: InjectedIdentity}}
";

const WRAPPER: &str = "
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: $NS, labels: {test: $NS}}
spec:
  providerConfigRef: {name: $NS}
  references: []
  forProvider:
    manifest:
      apiVersion: atlas.mongodb.com/v1
      kind: AtlasProject
      metadata:
        name: shop
        namespace: $NS
        labels: {test: $NS}
        annotations: {mongodb.com/atlas-resource-policy: delete}
      spec: {name: shop}
";

async fn start() -> Result<Test> {
    let t = hawser("object,atlas").atlas(Default::default()).start().await?;
    t.apply(CONFIG).await?;
    Ok(t)
}

/// The whole plan, and its part for the project.
async fn plan(t: &Test, flags: &[&str], manifest: &str) -> Result<(Value, Value)> {
    let args = [&["plan", "-o", "json", "-"], flags].concat();
    let output = t.hawser.run(&args, &manifest.replace("$NS", t.namespace())).await?;
    let plan: Value = serde_json::from_str(&output.stdout).context(output.stderr)?;
    let project = items(&plan["objects"]).find(|object| object["kind"] == "AtlasProject").cloned();
    let project = project.with_context(|| format!("no project in {plan:#}"))?;
    Ok((plan, project))
}

fn verbs(object: &Value) -> Vec<&str> {
    items(&object["steps"]).filter_map(|step| step["verb"].as_str()).filter(|verb| *verb != "record").collect()
}

#[tokio::test]
async fn the_cloud_steps_of_a_wrapped_object_are_shown() -> Result<()> {
    let t = start().await?;
    let (_, project) = plan(&t, &[], WRAPPER).await?;
    assert_eq!((verbs(&project), &project["through"]["kind"]), (vec!["create"], &json!("Object")));

    t.apply(WRAPPER).await?;
    t.wait_ready("AtlasProject", "shop").await?;
    let opened =
        WRAPPER.replace("spec: {name: shop}", "spec: {name: shop, projectIpAccessList: [{cidrBlock: 10.0.0.0/8}]}");
    let (_, project) = plan(&t, &[], &opened).await?;
    assert!(project["steps"].to_string().contains("10.0.0.0/8"), "{project:#}");

    for (manifest, cause) in
        [(WRAPPER, "Object"), ("{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}", "Namespace")]
    {
        let (_, project) = plan(&t, &["--delete"], manifest).await?;
        assert_eq!((verbs(&project), &project["through"]["kind"]), (vec!["delete"], &json!(cause)));
    }
    Ok(())
}

const PATCHED: &str = "
apiVersion: v1
kind: Secret
metadata: {name: source, namespace: $NS}
data: {token: aGlkZGVu}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: $NS, labels: {test: $NS}}
spec:
  providerConfigRef: {name: $NS}
  forProvider:
    manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: target, namespace: $NS}, data: {token: none}}
  references:
  - patchesFrom: {apiVersion: v1, kind: Secret, namespace: $NS, name: source, fieldPath: data.token}
";

#[tokio::test]
async fn a_change_reaches_the_live_objects_that_read_it_and_no_secret_shows() -> Result<()> {
    let t = start().await?;
    t.apply(PATCHED).await?;
    t.wait_ready("Object", "$NS").await?;
    let (secret, object) = PATCHED.split_once("---").unwrap();
    let text = async |manifest: &str| t.hawser.run(&["plan", "-"], &manifest.replace("$NS", t.namespace())).await;
    assert!(text(secret).await?.success()?.starts_with("No changes"));

    let rotated = text(&secret.replace("aGlkZGVu", "bmV3ZXI=")).await?.stdout;
    assert!(rotated.contains("# through Secret") && rotated.contains("data.token: (secret) -> (secret)"), "{rotated}");

    let unreferring = format!("{}references: []", object.split("references:").next().unwrap());
    let dropped = text(&unreferring).await?.stdout;
    assert!(dropped.contains(r#"data.token: (secret) -> "none""#), "{dropped}");

    let labelled = "{apiVersion: v1, kind: ConfigMap, metadata: {name: target, namespace: $NS, labels: {new: label}}}";
    assert!(text(labelled).await?.success()?.starts_with("No changes"));
    Ok(())
}

#[tokio::test]
async fn a_target_that_cannot_be_read_is_an_error_whatever_else_changes() -> Result<()> {
    let t = start().await?;
    let unreachable = t.plane.admin().kubeconfig().replace(t.plane.url(), &t.plane.url().replace("https", "http"));
    t.apply_object(
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "far"}, "stringData": {"k": unreachable}}),
    )
    .await?;
    let far = CONFIG.replace("name: $NS", "name: $NS-far");
    t.apply(&far.replace("InjectedIdentity", "Secret, secretRef: {namespace: $NS, name: far, key: k}")).await?;
    let (whole, _) = plan(&t, &[], &format!("{WRAPPER}---{}", WRAPPER.replace("{name: $NS", "{name: $NS-far"))).await?;
    assert_eq!([&whole["objects"][0]["state"], &whole["objects"][1]["state"]], ["changes", "error"], "{whole:#}");
    Ok(())
}

#[tokio::test]
async fn a_new_kept_object_is_planned_while_another_holds_the_credentials() -> Result<()> {
    let t = start().await?;
    t.apply(WRAPPER).await?;
    t.wait_ready("AtlasProject", "shop").await?;
    let kept = "{apiVersion: atlas.mongodb.com/v1, kind: AtlasProject, metadata: {name: b, namespace: $NS, \
                annotations: {mongodb.com/atlas-resource-policy: keep}}, spec: {name: b}}";
    assert_eq!(verbs(&plan(&t, &[], kept).await?.1), ["create"]);
    Ok(())
}

#[tokio::test]
async fn a_wrapped_object_with_a_secret_or_unknown_value_is_waiting() -> Result<()> {
    let t = start().await?;
    let reference = "[{patchesFrom: {apiVersion: v1, kind: Secret, namespace: $NS, name: source, fieldPath: data.name}, toFieldPath: spec.name}]";
    let manifest = WRAPPER.replace("[]", reference);
    let (_, unknown) = plan(&t, &[], &manifest).await?;
    t.apply("{apiVersion: v1, kind: Secret, metadata: {name: source}, data: {name: aGlkZGVu}}").await?;
    let (whole, secret) = plan(&t, &[], &manifest).await?;
    assert_eq!([&unknown["state"], &secret["state"]], ["waiting"; 2]);
    assert!(!whole.to_string().contains("aGlkZGVu"), "{whole:#}");
    Ok(())
}

#[tokio::test]
async fn a_live_wrapped_object_keeps_its_own_plan_beside_an_unknown_value() -> Result<()> {
    let t = start().await?;
    t.apply(WRAPPER).await?;
    t.wait_ready("AtlasProject", "shop").await?;
    let reference = "[{patchesFrom: {apiVersion: v1, kind: ConfigMap, namespace: $NS, name: absent, fieldPath: data.name}, toFieldPath: spec.name}]";
    t.apply(&WRAPPER.replace("[]", reference)).await?;

    let plan: Value = serde_json::from_str(&t.hawser.run(&["plan", "-o", "json"], "").await?.stdout)?;
    let projects: Vec<_> = items(&plan["objects"]).filter(|object| object["kind"] == "AtlasProject").collect();
    assert_eq!(Vec::from_iter(projects.iter().map(|project| &project["state"])), ["unchanged"], "{plan:#}");
    Ok(())
}
