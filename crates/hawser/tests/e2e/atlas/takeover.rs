//! Objects as the Go operator leaves them, under hawser's CRDs and under its own.

use hawser_sandbox::ATLAS_SECRET;

use super::scene::*;

const THEN: &str = "2024-01-01T00:00:00Z";
const LAST_APPLIED: &str = "/metadata/annotations/mongodb.com~1last-applied-configuration";

/// Stores a ready object `shop` with the finalizer, and with any last-applied spec that has Go's zero values.
async fn leave_behind(t: &Test, kind: &str, spec: Value, zeros: Option<Value>, status: Value) -> Result<Value> {
    let marks = json!({"metadata": {"finalizers": ["mongodbatlas/finalizer"]}});
    let stored = t.apply_object(with(manifest(kind, "shop", spec), marks)).await?;
    let applied = zeros.map(|zeros| with(stored["spec"].clone(), zeros).to_string());
    let annotations = json!({"mongodb.com/last-applied-configuration": applied});
    t.patch(kind, "shop", json!({"metadata": {"annotations": annotations}})).await?;
    let conditions =
        ["Ready", "TheirOwnReady"].map(|it| json!({"type": it, "status": "True", "lastTransitionTime": THEN}));
    t.patch_status(
        kind,
        "shop",
        json!({"status": with(status, json!({"conditions": conditions, "observedGeneration": 1}))}),
    )
    .await
}

/// Fills Atlas and the namespace, and returns the objects.
async fn go_operator_has_run(t: &Test) -> Result<Vec<Value>> {
    let (atlas, id) = (t.atlas(), t.atlas().seed_project("shop")?);
    atlas.seed_cluster(&id, "main", "M10")?;
    atlas.seed_user(&id, "app", "first password")?;
    for network in ["10.0.0.0/8", "192.168.0.0/16"] {
        atlas.seed_access_list_entry(&id, network)?;
    }
    let role = json!({"roleName": "r", "inheritedRoles": [{"role": "read", "db": "shop"}]});
    atlas.post(&format!("groups/{id}/customDBRoles/roles"), role)?;
    let services = format!("groups/{id}/privateEndpoint");
    let service =
        atlas.post(&format!("{services}/endpointService"), json!({"providerName": "AWS", "region": "US_EAST_1"}))?;
    let service = service["id"].as_str().unwrap();
    atlas.post(&format!("{services}/AWS/endpointService/{service}/endpoint"), json!({"id": ENDPOINT}))?;

    let strings = atlas.get(&format!("groups/{id}/clusters/main"))?["connectionStrings"].take();
    let login =
        |pointer| strings.pointer(pointer).and_then(Value::as_str).unwrap().replace("://", "://app:first%20password@");
    let connection = json!({
        "username": "app",
        "password": "first password",
        "connectionStringStandard": login("/standard"),
        "connectionStringStandardSrv": login("/standardSrv"),
        "connectionStringPrivate": login("/privateEndpoint/0/connectionString"),
        "connectionStringPrivateSrv": login("/privateEndpoint/0/srvConnectionString"),
        "connectionStringPrivateShard": "",
    });
    let labels = json!({"atlas.mongodb.com/project-id": id, "atlas.mongodb.com/cluster-name": "main"});
    t.apply_object(with(secret("shop-main-app", connection), json!({"metadata": {"labels": labels}}))).await?;
    let password = t.apply_object(secret("password", json!({"password": "first password"}))).await?;

    let roles = json!([{"name": "r", "inheritedRoles": [{"name": "read", "database": "shop"}]}]);
    let project = json!({"name": "shop", "projectIpAccessList": [{"cidrBlock": "10.0.0.0/8"}], "customRoles": roles});
    let reader = with(user("app"), json!({"roles": [{"databaseName": "admin", "roleName": "readAnyDatabase"}]}));
    let in_project = json!({"projectRef": {"namespace": ""}});
    let no_backup = with(in_project.clone(), json!({"backupRef": {"name": "", "namespace": ""}}));
    let project_status = json!({"id": id, "customRoles": [{"name": "r", "status": "OK"}]});
    let user_status = json!({"name": "app", "passwordVersion": password["metadata"]["resourceVersion"]});
    let link_status = json!({"serviceId": service, "endpoints": [{"ID": ENDPOINT, "InterfaceStatus": "AVAILABLE"}]});
    Ok(vec![
        leave_behind(t, PROJECT, project, Some(json!({"maintenanceWindow": {}})), project_status).await?,
        leave_behind(t, DEPLOYMENT, replica_set("main"), Some(no_backup), json!({"stateName": "IDLE"})).await?,
        leave_behind(t, USER, reader, Some(in_project), user_status).await?,
        // It keeps no last-applied spec of a private endpoint.
        leave_behind(t, LINK, link(&[ENDPOINT]), None, link_status).await?,
    ])
}

async fn takes_over(setup: Setup) -> Result<Test> {
    let t = setup.resync("300ms").stopped().start().await?;
    let objects = go_operator_has_run(&t).await?;
    let connection = t.get("v1/Secret", "shop-main-app").await?;
    t.hawser.start()?;
    for before in &objects {
        let kind = before["kind"].as_str().unwrap();
        let after = t.wait_condition(kind, "shop", "ValidationSucceeded", "True").await?;
        for kept in ["/spec", "/status/customRoles", "/status/conditions/1", "/status/conditions/0/lastTransitionTime"]
        {
            assert_eq!(after.pointer(kept), before.pointer(kept), "{kind} {kept}");
        }
        let applied = after.pointer(LAST_APPLIED);
        assert!(applied.is_some() && (kind == LINK || applied == before.pointer(LAST_APPLIED)), "{kind}: {applied:?}");
    }
    t.stays_quiet().await?;
    assert_eq!((t.atlas().writes(), t.get("v1/Secret", "shop-main-app").await?), (vec![], connection));

    t.patch(PROJECT, "shop", json!({"spec": {"projectIpAccessList": []}})).await?;
    t.wait_ready(PROJECT, "shop").await?;
    assert!(matches!(&t.atlas().writes()[..], [only] if only.is("DELETE", "/10.0.0.0%2F8")));
    t.patch(LINK, "shop", json!({"spec": {"awsConfiguration": []}})).await?;
    t.wait_reason(LINK, "shop", "Ready", "PrivateEndpointConfigurationPending").await?;
    assert!(matches!(&t.atlas().writes()[..], [_, second] if second.is("DELETE", ENDPOINT)));
    for kind in [DEPLOYMENT, USER, LINK] {
        t.delete(kind, "shop").await?;
        t.wait_gone(kind, "shop").await?;
    }
    let leftovers = ["project shop", "access-list entry shop/192.168.0.0/16", "custom role shop/r"];
    assert_eq!(t.atlas().leftovers().await, leftovers);
    Ok(t)
}

/// Also shows that uninstalling the old operator's CRDs destroys nothing and traps nothing.
async fn takes_over_under(crds: Crds) -> Result<()> {
    let t = takes_over(setup().private_with_crds(crds)).await?;
    t.apply(&manifest(DEPLOYMENT, "new", replica_set("new")).to_string()).await?;
    t.wait_ready(DEPLOYMENT, "new").await?;
    t.atlas().clear_requests();
    for crd in ["atlasprojects.atlas.mongodb.com", "atlasdeployments.atlas.mongodb.com"] {
        t.delete("CustomResourceDefinition", crd).await?;
        t.wait_gone("CustomResourceDefinition", crd).await?;
    }
    assert_eq!(t.atlas().writes(), []);
    t.delete("v1/Secret", ATLAS_SECRET).await?;
    t.wait_gone("v1/Secret", ATLAS_SECRET).await
}

#[tokio::test]
async fn ready_objects_are_taken_over_with_no_write() -> Result<()> {
    takes_over(setup()).await.map(drop)
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn the_baseline_crds_are_served() -> Result<()> {
    takes_over_under(peer_crds("baseline")?).await
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn the_current_crds_are_served() -> Result<()> {
    takes_over_under(peer_crds("current")?).await
}
