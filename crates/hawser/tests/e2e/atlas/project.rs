//! AtlasProject and its IP access list.

use jiff::{SignedDuration, Timestamp};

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

    let omitted = t.change(PROJECT, "shop", json!({"projectIpAccessList": null})).await?;
    assert!(condition(&omitted, "Ready").message.contains("still admits 10.0.0.1/32, 10.1.0.0/16"), "{omitted}");
    t.stays_quiet().await?;
    let ready = t.change(PROJECT, "shop", json!({"projectIpAccessList": []})).await?;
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
    t.change(PROJECT, "shop", json!({"projectIpAccessList": []})).await?;
    assert_eq!(networks(&t)?, [""; 0]);
    Ok(())
}

fn admitting(entries: Value) -> Value {
    json!({"name": "shop", "projectIpAccessList": entries})
}

#[tokio::test]
async fn a_permanent_entry_goes_at_a_date_that_is_added_later() -> Result<()> {
    let t = Scene::start().await?;
    t.change(PROJECT, "shop", admitting(json!([{"ipAddress": "10.0.0.1"}, {"ipAddress": "10.0.0.2"}]))).await?;
    t.atlas().clear_requests();
    let soon = format!("{:.0}", Timestamp::now() + SignedDuration::from_secs(3));
    let entries = json!([{"ipAddress": "10.0.0.1", "deleteAfterDate": "2001-01-01"}, {"ipAddress": "10.0.0.2", "deleteAfterDate": soon}]);
    t.patch(PROJECT, "shop", json!({"spec": admitting(entries.clone())})).await?;
    t.wait_for(PROJECT, "shop", |it| it["status"]["expiredIpAccessList"] == entries).await?;
    assert_eq!(t.take_writes(), ["DELETE accessList/10.0.0.1%2F32", "DELETE accessList/10.0.0.2%2F32"]);
    Ok(())
}

#[tokio::test]
async fn an_entry_that_runs_out_in_atlas_is_made_permanent_if_the_spec_has_no_date() -> Result<()> {
    let t = Scene::start().await?;
    let tomorrow = Timestamp::now() + SignedDuration::from_hours(24);
    t.atlas().post(&t.path("accessList"), json!([{"ipAddress": "10.0.0.1", "deleteAfterDate": tomorrow}]))?;
    t.change(PROJECT, "shop", admitting(json!([{"ipAddress": "10.0.0.1"}]))).await?;
    assert_eq!(t.atlas().get(&t.path("accessList/10.0.0.1"))?.get("deleteAfterDate"), None);
    Ok(())
}

#[tokio::test]
async fn while_one_entry_is_pending_the_others_are_not_asked_about() -> Result<()> {
    let t = Scene::start().await?;
    let entries = |count: u8| admitting((1..=count).map(|it| json!({"ipAddress": format!("10.0.0.{it}")})).collect());
    t.change(PROJECT, "shop", entries(4)).await?;
    t.atlas().hold();
    t.patch(PROJECT, "shop", json!({"spec": entries(5)})).await?;
    t.wait_told(PROJECT, "shop", "ProjectIPAccessListNotActive", "10.0.0.5/32").await?;
    t.wait_reads("10.0.0.5%2F32/status", 2).await?;
    t.atlas().clear_requests();
    t.wait_reads("10.0.0.5%2F32/status", 3).await?;
    let others = t.atlas().requests().into_iter().filter(|it| it.is("GET", "/status") && !it.path.contains("10.0.0.5"));
    assert_eq!(others.count(), 0);
    Ok(())
}

#[tokio::test]
async fn two_objects_share_entries_and_the_last_to_list_one_removes_it() -> Result<()> {
    let t = Scene::start().await?;
    let noted = |comment: &str| admitting(json!([{"ipAddress": "10.0.0.1", "comment": comment}]));
    t.change(PROJECT, "shop", noted("office")).await?;
    t.atlas().clear_requests();
    t.declare(PROJECT, "twin", noted("home")).await?;
    t.wait_told(PROJECT, "twin", "Conflict", "/shop asks for other values").await?;
    t.change(PROJECT, "twin", noted("office")).await?;
    t.change(PROJECT, "shop", admitting(json!([]))).await?;
    assert_eq!(t.take_writes(), [""; 0]);
    t.change(PROJECT, "twin", admitting(json!([]))).await?;
    assert_eq!(t.take_writes(), ["DELETE accessList/10.0.0.1%2F32"]);
    Ok(())
}

#[tokio::test]
async fn a_project_that_the_credentials_cannot_see_does_not_pass_for_deleted() -> Result<()> {
    let t = Scene::start().await?;
    t.atlas().inject(Fault::error(401, "NOT_IN_GROUP").path_ends_with(&t.project).always());
    t.delete(PROJECT, "shop").await?;
    t.wait_message(PROJECT, "shop", "Ready", "cannot see Atlas project shop").await?;
    t.atlas().clear_faults();
    t.wait_gone(PROJECT, "shop").await?;
    assert_eq!(t.atlas().leftovers().await, [""; 0]);
    Ok(())
}

#[tokio::test]
async fn a_field_that_has_no_effect_is_named_and_causes_no_write() -> Result<()> {
    let t = Scene::start().await?;
    let ready =
        t.change(PROJECT, "shop", json!({"integrations": [{"type": "FLOWDOCK"}], "maintenanceWindow": {}})).await?;
    assert_eq!(condition(&ready, "Ready").message, "hawser does not act on spec.integrations[0]");
    assert_eq!(t.wait_event(PROJECT, "shop", "FieldsNotActedOn").await?.type_.as_deref(), Some("Warning"));
    let usual_reads = [t.project.as_str(), "/accessList", "/databaseUsers", "/integrations"];
    assert!(t.atlas().requests().iter().all(|request| usual_reads.iter().any(|path| request.is("GET", path))));
    Ok(())
}

#[tokio::test]
async fn what_others_have_added_is_named_and_left_alone() -> Result<()> {
    let t = Scene::of(setup().resync("200ms")).await?;
    t.set_password("first password").await?;
    t.establish(USER, "app", user("app")).await?;
    t.atlas().seed_access_list_entry(&t.project, "192.168.0.0/16")?;
    t.atlas().seed_user(&t.project, "intern", "their password")?;
    let entries = r#"access list entries that no object lists are left alone (1): "192.168.0.0/16""#;
    let users = r#"database users that no object lists are left alone (1): "admin/intern""#;
    let is_named = |it: &Value| condition(it, "Ready").message == format!("{entries}; {users}");
    t.wait_for(PROJECT, "shop", is_named).await?;
    assert_eq!(t.wait_event(PROJECT, "shop", "UnlistedDatabaseUsers").await?.type_.as_deref(), Some("Normal"));
    assert!(t.hawser.run(&["plan"], "").await?.success()?.contains(users));

    assert!(is_named(&t.change(PROJECT, "shop", admitting(json!([{"ipAddress": "10.0.0.1"}]))).await?));
    t.remove(USER, "app").await?;
    t.stays_quiet().await?;
    assert!(!format!("{:?}", t.events(PROJECT, "shop").await?).contains("admin/app"));
    assert_eq!(t.take_writes(), ["POST databaseUsers", "POST accessList", "DELETE databaseUsers/admin/app"]);

    t.atlas().inject(Fault::error(403, "FORBIDDEN").path_ends_with("/databaseUsers").always());
    t.wait_message(PROJECT, "shop", "Ready", "cannot tell whether others have added database users").await?;
    assert_eq!(condition(&t.get(PROJECT, "shop").await?, "Ready").status, "True");
    Ok(())
}
