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

impl World {
    /// Applies the private database with these fields merged into the spec of its VpcEndpoint.
    async fn apply_with_endpoint(&self, fields: Value) -> Result<()> {
        let manifests = hawser_manifests::read(&[std::path::PathBuf::from(&self.example)])?;
        let mut objects: Vec<Value> = manifests.into_iter().map(|manifest| manifest.value).collect();
        let maker = objects.iter_mut().find(|it| it["metadata"]["name"] == MAKER);
        json_patch::merge(&mut maker.context("no such Object")?["spec"]["forProvider"]["manifest"]["spec"], &fields);
        let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
        self.run_kubectl(&["apply", "--filename=-"], &list.to_string()).await.map(drop)
    }

    /// Waits until `why` ends with these words, whichever of the link's objects it is asked about.
    async fn wait_until_all_say(&self, root_cause: &str, words: &str) -> Result<()> {
        let maker = format!("object/{MAKER}");
        for asked in ["fieldexport/mongodb-uri", "atlasprivateendpoint/main", "object/shop-endpoint-id", &maker] {
            let why = async || self.hawser(&["why", "-n", "shop", asked]).await.map(|output| output.stdout);
            let said = eventually("why names the cause", async || {
                Ok(why().await?.split_once(root_cause).is_some_and(|(_, rest)| rest.contains(words)))
            });
            let said = said.await;
            said.context(why().await?)?;
        }
        Ok(())
    }
}

/// The Object that makes the private database's VpcEndpoint.
const MAKER: &str = "shop-endpoint";

#[tokio::test]
async fn it_blames_the_failing_member_of_a_two_way_link() -> Result<()> {
    let world = World::start("private-database").await?;
    world.apply_with_endpoint(json!({"region": "us-east-1"})).await?;
    world.wait_until_all_say("Root cause: Object shop-endpoint: ", "region cannot be combined").await?;
    let live_plan = world.hawser(&["plan"]).await?.stdout;
    assert!(live_plan.contains("error: the cluster would refuse its VpcEndpoint"), "{live_plan}");

    world.apply_with_endpoint(json!({"vpc": {"subnetTags": [{"key": "none", "value": "such"}]}})).await?;
    let (root_cause, advice) = ("Root cause: VpcEndpoint shop/shop-atlas: NoSubnets", "by Object shop-endpoint, edit");
    world.wait_until_all_say(root_cause, advice).await?;
    let own = world.hawser(&["why", "-n", "shop", "vpcendpoint/shop-atlas"]).await?.stdout;
    assert!(own.contains(root_cause), "{own}");
    Ok(())
}

const HOLDER: &str = "
apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: $NS}
spec: {credentials: {source: InjectedIdentity}}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: $NS}
spec:
  providerConfigRef: {name: $NS}
  references:
  - dependsOn: {apiVersion: services.k8s.aws/v1alpha1, kind: FieldExport, namespace: $NS, name: port}
  forProvider:
    manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: made, namespace: $NS}}
";

#[tokio::test]
async fn it_names_the_object_that_holds_up_a_deletion() -> Result<()> {
    let t = hawser("object").start().await?;
    t.apply(OBJECTS).await?;
    t.apply(HOLDER).await?;
    t.wait_ready("Object", "$NS").await?;
    t.delete("FieldExport", "port").await?;
    let said = t.hawser.run(&["why", "-n", t.namespace(), "fieldexport/port"], "").await?.stdout;
    assert!(said.contains(&format!("What to do: Delete Object {}, or remove", t.namespace())), "{said}");

    t.delete("Object", "$NS").await?;
    t.wait_gone("FieldExport", "port").await
}
