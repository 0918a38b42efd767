//! AtlasProject and its IP access list.

use super::scene::*;

fn networks(t: &Scene) -> Result<Vec<Value>> {
    let list = t.atlas().get(&t.path("accessList"))?;
    Ok(list["results"].as_array().into_iter().flatten().map(|entry| entry["cidrBlock"].clone()).collect())
}

#[tokio::test]
async fn a_project_is_adopted_by_name_and_then_followed_by_id() -> Result<()> {
    let t = Scene::of(setup().resync("200ms")).await?;
    let id = t.atlas().seed_project("R&D (old)")?;
    assert_eq!(t.establish(PROJECT, "old", json!({"name": "R&D (old)"})).await?["status"]["id"], id);

    t.atlas().patch(&format!("groups/{id}"), json!({"name": "renamed"}))?;
    t.atlas().inject(Fault::error(401, "NOT_IN_GROUP").path_ends_with(&id).always());
    t.wait_told(PROJECT, "old", "AtlasAPIAccessNotConfigured", "NOT_IN_GROUP").await?;
    t.atlas().clear_faults();
    assert_eq!(t.wait_ready(PROJECT, "old").await?["status"]["id"], id);
    t.stays_quiet().await?;
    assert_eq!(t.take_writes(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn the_access_list_is_shared_with_others_and_repaired() -> Result<()> {
    let t = Scene::of(hawser("atlas").atlas(Options { max_page_size: 2, ..options() }).resync("200ms")).await?;
    t.atlas().seed_access_list_entry(&t.project, "192.168.0.0/16")?;
    t.atlas().hold();
    let expired = json!({"ipAddress": "10.9.9.9", "deleteAfterDate": "2001-01-01T00:00:00Z"});
    let entries = json!([{"ipAddress": "10.0.0.1"}, {"cidrBlock": "10.1.0.0/16", "comment": "VPN"}, expired]);
    t.patch(PROJECT, "shop", json!({"spec": {"projectIpAccessList": entries}})).await?;
    t.wait_reason(PROJECT, "shop", "IPAccessListReady", "ProjectIPAccessListNotActive").await?;
    t.atlas().release();
    assert_eq!(t.wait_ready(PROJECT, "shop").await?["status"]["expiredIpAccessList"], json!([expired]));
    assert_eq!(networks(&t)?, ["10.0.0.1/32", "10.1.0.0/16", "192.168.0.0/16"]);
    t.stays_quiet().await?;
    assert_eq!(t.take_writes(), ["POST accessList"]);

    t.atlas().delete(&t.path("accessList/10.0.0.1"))?;
    eventually("the entry is back", async || Ok(networks(&t)?.len() == 3)).await?;
    t.atlas().fail_access_list_entry(&t.project, "10.1.0.0/16")?;
    t.wait_told(PROJECT, "shop", "ProjectIPAccessListNotCreatedInAtlas", "10.1.0.0/16").await?;

    let ready = t.change(PROJECT, "shop", json!({"projectIpAccessList": null})).await?;
    assert_eq!(condition(&ready, "IPAccessListReady"), Condition::default());
    assert_eq!(networks(&t)?, ["192.168.0.0/16"]);
    assert_eq!(
        t.take_writes(),
        ["POST accessList", "DELETE accessList/10.0.0.1%2F32", "DELETE accessList/10.1.0.0%2F16"]
    );
    Ok(())
}

#[tokio::test]
async fn an_entry_is_removed_even_if_its_spec_never_became_ready() -> Result<()> {
    let t = Scene::start().await?;
    t.atlas().hold();
    t.patch(PROJECT, "shop", json!({"spec": {"projectIpAccessList": [{"cidrBlock": "0.0.0.0/0"}]}})).await?;
    t.wait_told(PROJECT, "shop", "ProjectIPAccessListNotActive", "0.0.0.0/0").await?;
    t.change(PROJECT, "shop", json!({"projectIpAccessList": null})).await?;
    assert_eq!(networks(&t)?, [""; 0]);
    Ok(())
}

#[tokio::test]
async fn a_field_that_is_not_implemented_is_named_and_causes_no_call() -> Result<()> {
    let t = Scene::start().await?;
    let ready = t.change(PROJECT, "shop", json!({"auditing": {"enabled": true}, "maintenanceWindow": {}})).await?;
    assert_eq!(condition(&ready, "Ready").message, "hawser does not act on spec.auditing");
    assert_eq!(t.wait_event(PROJECT, "shop", "FieldsNotActedOn").await?.type_.as_deref(), Some("Warning"));
    assert!(t.atlas().requests().iter().all(|request| request.method == "GET" && request.path.ends_with(&t.project)));
    Ok(())
}
