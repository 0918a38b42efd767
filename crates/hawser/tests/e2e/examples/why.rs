//! `hawser why` as a user who may only read.

use super::*;

const OBJECTS: &str = "
apiVersion: v1
kind: Secret
metadata: {name: app}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: port}
spec:
  from: {resource: {group: '', kind: ConfigMap, name: source}, path: .data.port}
  to: {kind: secret, name: app}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules: [{apiGroups: ['', services.k8s.aws], resources: [configmaps, fieldexports], verbs: [get, list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects: [{kind: User, name: $NS-reader}, {kind: ServiceAccount, name: hawser-export, namespace: $NS}]
";

#[tokio::test]
async fn a_kind_with_no_readiness_can_still_be_failing() -> Result<()> {
    let t = hawser("object").stopped().start().await?;
    t.apply("{apiVersion: kubernetes.crossplane.io/v1alpha1, kind: ProviderConfig, metadata: {name: $NS}, spec: {credentials: {source: InjectedIdentity}}}").await?;
    let name = format!("providerconfig.kubernetes.crossplane.io/{}", t.namespace());
    t.hawser.run(&["why", &name], "").await?.success()?;
    let refusal = json!({"type": "Ready", "status": "False", "reason": "Invalid", "message": "no such source", "lastTransitionTime": "2026-01-01T00:00:00Z"});
    t.patch_status(
        "kubernetes.crossplane.io/v1alpha1/ProviderConfig",
        "$NS",
        json!({"status": {"observedGeneration": 1, "conditions": [refusal]}}),
    )
    .await?;
    let output = t.hawser.run(&["why", &name], "").await?;
    assert!(output.status.code() == Some(1) && output.stdout.contains("no such source"), "{}", output.stdout);
    Ok(())
}

#[tokio::test]
async fn it_names_what_is_missing_and_follows_it_with_read_access_to_one_namespace() -> Result<()> {
    let t = hawser("field-export").stopped().start().await?;
    t.apply(OBJECTS).await?;
    let reader = t.hawser.replica(&t.plane.user(&format!("{}-reader", t.namespace()))?)?;
    let why =
        async |more: &[&str]| reader.run(&[&["why", "-n", t.namespace(), "fieldexport/port"], more].concat(), "").await;
    let says = async |words: &str| {
        let said = eventually(words, async || Ok(why(&[]).await?.stdout.contains(words))).await;
        said.context(why(&[]).await.map(|output| output.stdout + &output.stderr)?)
    };
    says("What to do: Check that hawser is running").await?;

    t.hawser.start()?;
    says("Root cause: FieldExport").await?;
    says("/source  missing").await?;
    says("/app  unknown  you may not read it").await?;
    assert_eq!(why(&["--wait", "--timeout=1ms"]).await?.status.code(), Some(1));

    t.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: source}, data: {port: '5432'}}").await?;
    let followed = why(&["--wait", "--timeout=1m"]).await?.success()?;
    assert!(followed.ends_with("is waiting for nothing.\n"), "{followed}");
    Ok(())
}
