use anyhow::Result;
use hawser_sandbox::{Cluster, ControlPlane, Crds};
use serde_json::json;

use crate::{config_map, stand_in};

#[tokio::test]
async fn objects_are_written_and_read_by_kind_and_name() -> Result<()> {
    let t = stand_in("atlas").start().await?;
    t.apply("# nothing\n---\n{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {home: $NS}}").await?;
    assert_eq!(t.secret("a").await?["home"], t.namespace());
    t.patch("Secret", "$NS/a", json!({"stringData": {"home": "$NS-2"}})).await?;
    t.wait_value("Secret", "a", "home", "$NS-2").await?;
    assert_eq!(t.kubectl(&["get", "secrets", "-o", "name"], "").await?.success()?, "secret/a\n");
    assert!(t.list("Deployment").await?.is_empty());
    t.delete("Secret", "a").await?;
    assert_eq!(t.find("Secret", "a").await?, None);
    Ok(())
}

#[tokio::test]
async fn events_are_those_of_the_one_object() -> Result<()> {
    let t = stand_in("atlas").start().await?;
    for (name, about) in [("first", "a"), ("second", "b")] {
        let about = json!({"kind": "ConfigMap", "name": about, "namespace": t.namespace()});
        let event = json!({
            "apiVersion": "v1", "kind": "Event", "metadata": {"name": name},
            "involvedObject": about, "reason": "Seen", "message": name,
        });
        t.apply_object(event).await?;
    }
    assert_eq!(t.wait_event("ConfigMap", "a", "Seen").await?.message.as_deref(), Some("first"));
    assert_eq!(t.events("ConfigMap", "b").await?.len(), 1);
    Ok(())
}

#[tokio::test]
async fn rbac_denies_until_a_role_grants() -> Result<()> {
    let t = stand_in("atlas").start().await?;
    let account = t.acting_as(&t.plane.service_account(t.namespace(), "robot").await?).await?;
    let tenants = [t.as_user("tenant").await?, account];
    for tenant in &tenants {
        let refusal = tenant.apply(&config_map("a")).await.unwrap_err().to_string();
        assert!(refusal.contains("forbidden"), "{refusal}");
    }
    t.kubectl(&["create", "role", "writer", "--verb=create,patch", "--resource=configmaps"], "").await?.success()?;
    let binding = ["create", "rolebinding", "writer", "--role=writer", "--user=tenant", "--serviceaccount=$NS:robot"];
    t.kubectl(&binding, "").await?.success()?;
    for tenant in &tenants {
        hawser_sandbox::eventually("the role applies", async || Ok(tenant.apply(&config_map("a")).await.is_ok()))
            .await?;
        assert!(tenant.list("v1/Secret").await.is_err());
    }
    Ok(())
}

#[tokio::test]
async fn garbage_and_namespaces_are_collected() -> Result<()> {
    let t = stand_in("atlas").start().await?;
    t.apply("{apiVersion: services.k8s.aws/v1alpha1, kind: FieldExport, metadata: {name: owner}}").await?;
    t.apply(&config_map("owned")).await?;
    let uid = &t.get("FieldExport", "owner").await?["metadata"]["uid"];
    let owner = json!({"apiVersion": "services.k8s.aws/v1alpha1", "kind": "FieldExport", "name": "owner", "uid": uid});
    t.patch("ConfigMap", "owned", json!({"metadata": {"ownerReferences": [owner]}})).await?;
    t.delete("FieldExport", "owner").await?;
    t.wait_gone("ConfigMap", "owned").await?;
    t.delete("Namespace", "$NS").await?;
    t.wait_gone("Namespace", "$NS").await
}

#[tokio::test]
async fn objects_outlast_the_api_server_but_nothing_outlasts_the_control_plane() -> Result<()> {
    let plane = ControlPlane::start(&Crds::None).await?;
    Cluster::connect(plane.admin()).await?.apply(&config_map("kept")).await?;
    plane.restart_api_server().await?;
    assert_eq!(Cluster::connect(plane.admin()).await?.config_map("kept").await?["home"], "default");

    let folder = plane.folder().to_owned();
    assert!(crate::leftovers::processes_using(&folder)?.len() >= 3);
    drop(plane);
    assert!(!folder.exists());
    assert_eq!(crate::leftovers::processes_using(&folder)?, Vec::<String>::new());
    Ok(())
}
