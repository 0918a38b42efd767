//! Namespaced Objects, written by a user who has rights in one namespace only, against a hawser that has all.

use super::scene::*;
use crate::support::tenant::{SHARED_INJECTED_IDENTITY, tenant_with};

const TENANT_CONFIG: &str = "kubernetes.m.crossplane.io/v1alpha1/ProviderConfig";
const ROLE: &str = "rbac.authorization.k8s.io/v1/Role";
const BINDING: &str = "rbac.authorization.k8s.io/v1/RoleBinding";

const VAULT: &str =
    "{apiVersion: v1, kind: Secret, metadata: {name: keys, namespace: $NS-vault}, stringData: {value: precious}}";

struct Tenancy {
    t: Test,
    tenant: Cluster,
}

impl Tenancy {
    async fn start(setup: Setup) -> Result<Self> {
        let t = setup.start().await?;
        t.in_namespace("$NS-vault").await?;
        t.apply(&[SHARED_INJECTED_IDENTITY, VAULT].join("---\n")).await?;
        let tenant =
            tenant_with(&t, &["{apiGroups: [kubernetes.m.crossplane.io], resources: ['*'], verbs: ['*']}"]).await?;
        Ok(Self { t, tenant })
    }

    async fn put(&self, name: &str, spec: Value) -> Result<()> {
        self.tenant.put(namespaced(name, spec)).await
    }

    async fn settle(&self, name: &str, spec: Value) -> Result<Value> {
        self.put(name, spec).await?;
        self.tenant.wait_ready(NAMESPACED_OBJECT, name).await
    }

    async fn refused(&self, name: &str, spec: Value, text: &str) -> Result<()> {
        self.put(name, spec).await?;
        self.says(name, text).await
    }

    async fn says(&self, name: &str, text: &str) -> Result<()> {
        let seen = self.tenant.wait_message(NAMESPACED_OBJECT, name, "Synced", text).await?.to_string();
        assert!(!seen.contains("precious") && !seen.contains("cHJlY2lvdXM"), "{seen}");
        Ok(())
    }
}

fn namespaced(name: &str, spec: Value) -> Value {
    let spec = merged(
        json!({"providerConfigRef": {"kind": "ClusterProviderConfig", "name": "$NS"}}),
        with_manifest(name, spec),
    );
    local(NAMESPACED_OBJECT, name, json!({"metadata": {"labels": {"test": "$NS"}}, "spec": spec}))
}

fn own_config(name: &str) -> Value {
    json!({"providerConfigRef": {"kind": "ProviderConfig", "name": name}})
}

fn in_vault(fields: Value) -> Value {
    merged(at("Secret", "keys", fields), json!({"namespace": "$NS-vault"}))
}

fn vault_secret(name: &str) -> Value {
    resource("v1/Secret", name, json!({"metadata": {"namespace": "$NS-vault"}}))
}

fn role(name: &str, group: &str, resources: &[&str], verbs: &[&str]) -> Value {
    resource(ROLE, name, json!({"rules": [{"apiGroups": [group], "resources": resources, "verbs": verbs}]}))
}

fn binding(name: &str, kind: &str, role: &str) -> Value {
    let account = json!({"kind": "ServiceAccount", "name": "hawser-export", "namespace": "$NS"});
    resource(
        BINDING,
        name,
        json!({"roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": kind, "name": role}, "subjects": [account]}),
    )
}

/// Gives a role to the tenant's export account.
async fn grant(by: &Cluster, namespace: &str, role: Value) -> Result<()> {
    let name = role["metadata"]["name"].as_str().unwrap();
    for resource in [role.clone(), binding(name, "Role", name)] {
        by.put(merged(resource, json!({"metadata": {"namespace": namespace}}))).await?;
    }
    Ok(())
}

#[tokio::test]
async fn within_its_namespace_a_tenant_needs_no_grant_and_names_no_namespace() -> Result<()> {
    let s = Tenancy::start(hawser("object").resync("200ms")).await?;
    s.settle("first", keeping(json!({"apiVersion": "v1", "kind": "ConfigMap", "data": {"key": "1"}}))).await?;
    let spec = json!({
        "references": [{"patchesFrom": {"name": "first", "fieldPath": "status.atProvider.manifest.data.key"}, "toFieldPath": "data.key"}],
        "connectionDetails": [{"apiVersion": "v1", "kind": "ConfigMap", "name": "second", "fieldPath": "data.key", "toConnectionSecretKey": "k"}],
        "writeConnectionSecretToRef": {"name": "out"},
    });
    let ready = s.settle("second", spec).await?;
    assert_eq!(s.t.secret("out").await?["k"], "1");
    let usage = s.t.get("kubernetes.m.crossplane.io/v1alpha1/ProviderConfigUsage", uid(&ready)).await?;
    assert_eq!(usage["metadata"]["labels"]["crossplane.io/provider-config-kind"], "ClusterProviderConfig");
    s.t.wait_for(SHARED_CONFIG, "$NS", |it| it["status"]["users"] == 2).await?;
    let event = s.t.wait_event(NAMESPACED_OBJECT, "second", "CreatedExternalResource").await?;
    assert_eq!(event.reporting_component.unwrap(), "managed/object.kubernetes.m.crossplane.io");
    s.refused(
        "kind",
        json!({"providerConfigRef": {"kind": "Other"}}),
        "must be ClusterProviderConfig or ProviderConfig",
    )
    .await?;
    s.t.stays_quiet().await?;

    s.t.delete("Namespace", "$NS").await?;
    s.t.wait_gone("Namespace", "$NS").await
}

#[tokio::test]
async fn no_route_leads_out_of_the_namespace() -> Result<()> {
    let s = Tenancy::start(hawser("object")).await?;
    let untouched = s.t.get("Secret", "$NS-vault/keys").await?;
    s.tenant.put(config_map("where", json!({"namespace": "$NS-vault"}))).await?;
    let observing = |manifest| merged(keeping(manifest), json!({"managementPolicies": ["Observe"]}));
    let moved = json!({"references": [patch_from("ConfigMap", "where", "data.namespace", "metadata.namespace")]});
    let keys = "get Secret $NS-vault/keys";
    let cases = [
        ("observe", observing(vault_secret("keys")), keys),
        ("absent", keeping(vault_secret("absent")), "get Secret $NS-vault/absent"),
        ("patched", merged(keeping(secret("keys", json!({}))), moved), keys),
        ("copy", json!({"references": [{"patchesFrom": in_vault(json!({"fieldPath": "data.value"}))}]}), keys),
        ("pin", json!({"references": [{"dependsOn": in_vault(json!({}))}]}), keys),
        (
            "detail",
            json!({"connectionDetails": [in_vault(json!({"fieldPath": "data.value", "toConnectionSecretKey": "k"}))]}),
            keys,
        ),
        ("namespace", keeping(local("v1/Namespace", "$NS-vault", json!({}))), "get Namespace $NS-vault"),
        (
            "object",
            keeping(merged(object("x", json!({})), json!({"metadata": {"namespace": "$NS"}}))),
            "get Object $NS-x",
        ),
        ("config", keeping(local(SHARED_CONFIG, "$NS", json!({}))), "get ClusterProviderConfig $NS"),
        ("quota", keeping(local("v1/ResourceQuota", "q", json!({}))), "create ResourceQuota $NS/q"),
    ];
    for (name, spec, needed) in cases {
        s.refused(name, spec, &format!("let the service account $NS/hawser-export {needed}")).await?;
    }
    s.settle("wrapper", keeping(namespaced("wrapped", observing(vault_secret("keys"))))).await?;
    s.says("wrapped", keys).await?;

    // A deletion takes a patched identity from the annotation, which the tenant can write.
    let forged = json!({"target": {"apiVersion": "v1", "kind": "Secret", "namespace": "$NS-vault", "name": "keys"}});
    let metadata = json!({"finalizers": [FINALIZER], "annotations": {"hawser.dev/state": forged.to_string()}});
    s.tenant.patch(NAMESPACED_OBJECT, "patched", json!({"metadata": metadata})).await?;
    s.tenant.delete(NAMESPACED_OBJECT, "patched").await?;
    s.tenant.wait_reason(NAMESPACED_OBJECT, "patched", "Ready", "Deleting").await?;
    s.says("patched", keys).await?;
    assert_eq!(s.t.get("Secret", "$NS-vault/keys").await?, untouched);

    s.t.hawser.set_flags(&["--trust-namespaced-objects"]);
    s.t.hawser.restart()?;
    s.t.wait_ready(NAMESPACED_OBJECT, "absent").await.map(drop)
}

#[tokio::test]
async fn a_grant_opens_just_its_verbs() -> Result<()> {
    let s = Tenancy::start(hawser("object")).await?;
    let allow = async |verbs: &[&str]| grant(&s.t, "$NS-vault", role("r", "", &["secrets"], verbs)).await;
    assert!(grant(&s.tenant, "$NS-vault", role("r", "", &["secrets"], &["get"])).await.is_err());
    allow(&["get"]).await?;
    s.settle("copy", json!({"references": [{"patchesFrom": in_vault(json!({"fieldPath": "data.value"}))}]})).await?;
    assert!(finalizers(&s.t.get("Secret", "$NS-vault/keys").await?).is_empty());

    s.refused("new", keeping(vault_secret("new")), "create Secret $NS-vault/new").await?;
    allow(&["get", "create"]).await?;
    s.t.wait_exists("Secret", "$NS-vault/new").await?;
    s.t.patch("Secret", "$NS-vault/new", json!({"metadata": {"labels": {"wakes": "its-object"}}})).await?;
    s.says("new", "patch Secret $NS-vault/new").await?;
    allow(&["get", "patch"]).await?;
    s.tenant.wait_condition(NAMESPACED_OBJECT, "new", "Synced", "True").await?;
    s.tenant.delete(NAMESPACED_OBJECT, "new").await?;
    s.says("new", "delete Secret $NS-vault/new").await?;
    allow(&["get", "delete"]).await?;
    s.tenant.wait_gone(NAMESPACED_OBJECT, "new").await?;
    assert!(s.t.lacks("Secret", "$NS-vault/new").await?);
    Ok(())
}

#[tokio::test]
async fn a_wrapped_role_or_binding_grants_nothing_that_the_tenant_lacks() -> Result<()> {
    let s = Tenancy::start(hawser("object")).await?;
    s.refused("role", keeping(role("loot", "", &["secrets"], &["get"])), "create Role $NS/loot").await?;
    s.refused("binding", keeping(binding("loot", "ClusterRole", "cluster-admin")), "create RoleBinding $NS/loot")
        .await?;

    // The tenant may write roles, so it can pass that on, and that is not enough.
    let rbac = |name, verbs| role(name, "rbac.authorization.k8s.io", &["roles", "rolebindings"], verbs);
    grant(&s.tenant, "$NS", rbac("writer", &["create", "patch"])).await?;
    s.says("role", "escalate Role $NS/loot").await?;
    s.says("binding", "bind ClusterRole cluster-admin").await?;
    let partial = resource(BINDING, "tenant", json!({"subjects": [{"kind": "User", "name": "friend"}]}));
    s.refused("partial", keeping(partial), "bind Role $NS/tenant").await?;
    assert!(grant(&s.tenant, "$NS", rbac("waiver", &["escalate", "bind"])).await.is_err());
    assert!(s.t.lacks(ROLE, "loot").await? && s.t.lacks(BINDING, "loot").await?);

    grant(&s.t, "$NS", rbac("waiver", &["escalate"])).await?;
    s.tenant.wait_ready(NAMESPACED_OBJECT, "role").await.map(drop)
}

#[tokio::test]
async fn a_wrapped_field_export_meets_its_own_guards() -> Result<()> {
    let s = Tenancy::start(hawser("object,field-export")).await?;
    s.t.put(secret("local", json!({"value": "precious"}))).await?;
    s.t.put(secret("out", json!({}))).await?;
    s.tenant.put(config_map("source", json!({}))).await?;
    grant(&s.tenant, "$NS", role("reader", "", &["configmaps"], &["get"])).await?;
    let export = |name: &str, namespace, (kind, source), to| {
        let from = json!({"resource": {"group": "", "kind": kind, "name": source}, "path": ".kind"});
        let spec = json!({"from": from, "to": merged(json!({"kind": "secret", "key": "value"}), to)});
        let metadata = json!({"namespace": namespace, "labels": {"test": "$NS"}});
        keeping(resource("services.k8s.aws/v1alpha1/FieldExport", name, json!({"metadata": metadata, "spec": spec})))
    };
    let planted = export("planted", "$NS-vault", ("Secret", "keys"), json!({"namespace": "$NS", "name": "out"}));
    s.refused("planted", planted, "get FieldExport $NS-vault/planted").await?;
    for (name, source, to, refusal) in [
        ("reads", ("Secret", "local"), json!({"name": "out"}), "hawser-export"),
        ("writes", ("ConfigMap", "source"), json!({"namespace": "$NS-vault", "name": "keys"}), "cross-namespace"),
    ] {
        s.settle(name, export(name, "$NS", source, to)).await?;
        s.t.wait_message("FieldExport", name, "ACK.ResourceSynced", refusal).await?;
    }
    assert!(s.t.secret("out").await?.is_empty());
    assert_eq!(s.t.secret("$NS-vault/keys").await?["value"], "precious");
    Ok(())
}

#[tokio::test]
async fn a_tenants_config_uses_only_its_own_secrets_even_when_wrapped() -> Result<()> {
    let s = Tenancy::start(hawser("object").flags(&["--allow-credential-plugins"])).await?;
    let (t, injected) = (&s.t, json!({"source": "InjectedIdentity"}));
    let plugin =
        kubeconfig(&t.plane, t.plane.url(), json!({"tokenFile": t.hawser.scratch().write("token", "precious")?}));
    t.put(secret("plugin", json!({"value": plugin}))).await?;
    t.put(secret("own", json!({"value": t.plane.user(&format!("{}-tenant", t.namespace()))?.kubeconfig()}))).await?;
    // An administrator's config has the same kubeconfig, and its client must not be shared.
    t.put(resource(SHARED_CONFIG, "$NS-plugin", json!({"spec": {"credentials": from_secret("plugin")}}))).await?;
    s.refused("shared", json!({"providerConfigRef": {"name": "$NS-plugin"}}), "observe failed").await?;

    let foreign = merged(from_secret("keys"), json!({"secretRef": {"namespace": "$NS-vault"}}));
    let cloud = merged(injected.clone(), json!({"type": "AWSWebIdentityCredentials"}));
    let cases = [
        ("injected", json!({"credentials": injected}), "may not use InjectedIdentity"),
        ("foreign", json!({"credentials": foreign}), "a Secret of another namespace"),
        (
            "file",
            json!({"credentials": {"source": "Filesystem", "fs": {"path": t.plane.admin().kubeconfig_path()}}}),
            "files",
        ),
        ("cloud", json!({"credentials": from_secret("own"), "identity": cloud}), "hawser's own cloud identity"),
        ("plugin", json!({"credentials": from_secret("plugin")}), "tokenFile, which a namespaced config may never do"),
        ("own", json!({"credentials": from_secret("own")}), r#"User "$NS-tenant" cannot get resource "secrets""#),
    ];
    for (name, spec, refusal) in cases {
        let config = local(TENANT_CONFIG, name, json!({"metadata": {"labels": {"test": "$NS"}}, "spec": spec}));
        s.settle(&format!("{name}-config"), keeping(config)).await?;
        s.refused(name, merged(keeping(vault_secret("keys")), own_config(name)), refusal).await?;
    }
    s.settle("allowed", own_config("own")).await?;
    t.wait_for(TENANT_CONFIG, "own", |it| it["status"]["users"] == 2).await?;

    // A trusted config gets hawser's connection, and with it the guard on targets.
    t.hawser.set_flags(&["--trust-namespaced-provider-configs"]);
    t.hawser.restart()?;
    s.says("injected", "get Secret $NS-vault/keys").await?;
    s.says("foreign", "not valid YAML").await
}
