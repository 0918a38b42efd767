//! AtlasIPAccessList.

use hawser_sandbox::ATLAS_SECRET;

use super::scene::*;
use crate::support::front::{Parts, StatusCode, start_behind_front};

const LIST: &str = "AtlasIPAccessList";

async fn start(resync: &str) -> Result<Scene> {
    Scene::of(setup().resync(resync)).await
}

fn entries(networks: &[&str]) -> Value {
    networks.iter().map(|network| json!({"cidrBlock": network})).collect()
}

fn list(networks: &[&str]) -> Value {
    json!({"projectRef": {"name": "shop"}, "entries": entries(networks)})
}

fn admitted(t: &Scene) -> Result<Vec<Value>> {
    let list = t.atlas().get(&t.path("accessList"))?;
    Ok(list["results"].as_array().into_iter().flatten().map(|entry| entry["cidrBlock"].clone()).collect())
}

#[tokio::test]
async fn a_list_removes_only_its_own_entries_and_names_those_that_it_leaves_open() -> Result<()> {
    let t = start("200ms").await?;
    t.atlas().seed_access_list_entry(&t.project, "192.168.0.0/16")?;
    let ready = t.establish(LIST, "office", list(&["10.1.0.0/16"])).await?;
    assert_eq!(ready["status"]["entries"], json!([{"entry": "10.1.0.0/16", "status": "ACTIVE"}]));
    assert_eq!(condition(&ready, "IPAccessListReady").status, "True");
    t.change(LIST, "office", list(&["10.2.0.0/16"])).await?;
    t.stays_quiet().await?;
    t.remove(LIST, "office").await?;
    assert_eq!(
        t.take_writes(),
        ["POST accessList", "POST accessList", "DELETE accessList/10.1.0.0%2F16", "DELETE accessList/10.2.0.0%2F16"]
    );

    t.establish(LIST, "kept", list(&["192.168.0.0/16"])).await?;
    t.wait_event(LIST, "kept", "Adopted").await?;
    t.annotate(LIST, "kept", POLICY, Some("keep")).await?;
    t.remove(LIST, "kept").await?;
    let told = t.wait_event(LIST, "kept", "LeftInAtlas").await?.message.unwrap_or_default();
    assert!(told.contains("192.168.0.0/16"), "{told}");
    assert_eq!(t.take_writes(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn an_entry_stays_while_any_list_or_the_project_names_it() -> Result<()> {
    let t = start("1h").await?;
    let [moved, inline, shared] = ["10.1.0.0/16", "10.2.0.0/16", "10.3.0.0/16"];
    t.change(PROJECT, "shop", json!({"projectIpAccessList": entries(&[moved, inline])})).await?;
    t.establish(LIST, "first", list(&[moved, inline, shared])).await?;
    let by_id = json!({"projectRef": null, "externalProjectRef": {"id": t.project}, "connectionSecret": {"name": ATLAS_SECRET}});
    t.establish(LIST, "second", with(list(&[shared]), by_id)).await?;

    t.change(PROJECT, "shop", json!({"projectIpAccessList": entries(&[inline])})).await?;
    assert_eq!(admitted(&t)?, [moved, inline, shared]);
    t.remove(LIST, "first").await?;
    assert_eq!(admitted(&t)?, [inline, shared]);
    t.remove(LIST, "second").await?;
    assert_eq!(admitted(&t)?, [inline]);
    Ok(())
}

#[tokio::test]
async fn a_project_gives_way_to_a_list_and_is_deleted_after_it() -> Result<()> {
    let t = start("1h").await?;
    let noted = |comment: &str| json!([{"cidrBlock": "10.1.0.0/16", "comment": comment}]);
    t.change(PROJECT, "shop", json!({"projectIpAccessList": noted("inline")})).await?;
    t.establish(LIST, "office", with(list(&[]), json!({"entries": noted("standalone")}))).await?;
    t.wait_told(PROJECT, "shop", "Conflict", "/office asks for other values").await?;
    assert_eq!(t.atlas().get(&t.path("accessList"))?["results"][0]["comment"], "standalone");

    t.delete(PROJECT, "shop").await?;
    t.wait_told(PROJECT, "shop", "ProjectBeingConfiguredInAtlas", LIST).await?;
    t.remove(LIST, "office").await?;
    t.wait_gone(PROJECT, "shop").await
}

#[tokio::test]
async fn a_project_and_its_list_wake_each_other_only_by_their_specs() -> Result<()> {
    let t = start("1h").await?;
    t.establish(LIST, "office", list(&["10.1.0.0/16"])).await?;
    t.change(LIST, "office", list(&["10.2.0.0/16"])).await?;
    t.change(PROJECT, "shop", json!({"tags": [{"key": "team", "value": "shop"}]})).await?;
    let reads = |path_end: &str| t.atlas().requests().iter().filter(|request| request.is("GET", path_end)).count();
    let let_passes_end = || tokio::time::sleep(std::time::Duration::from_secs(1));
    let_passes_end().await;

    // Each pass of either kind reads the access list, and only a project's reads the users.
    t.atlas().clear_requests();
    t.annotate(LIST, "office", "example.com/note", Some("written")).await?;
    let_passes_end().await;
    assert_eq!(reads("/databaseUsers"), 0, "the list woke the project");

    t.atlas().clear_requests();
    t.annotate(PROJECT, "shop", "example.com/note", Some("written")).await?;
    let_passes_end().await;
    assert_eq!(reads("/accessList"), reads("/databaseUsers"), "the project woke the list");
    assert_eq!(condition(&t.get(PROJECT, "shop").await?, "Ready").message, "");
    Ok(())
}

#[tokio::test]
async fn a_project_that_cannot_read_the_lists_says_so_and_removes_no_entry() -> Result<()> {
    let t = start("1h").await?;
    t.establish(LIST, "office", list(&["10.1.0.0/16"])).await?;
    t.hawser.kill();
    let refuse_lists = |request: Parts| async move {
        request.uri.path().ends_with("/atlasipaccesslists").then_some(StatusCode::FORBIDDEN)
    };
    start_behind_front(&t, refuse_lists).await?;
    t.wait_message(PROJECT, "shop", "Ready", "cannot tell whether others have added access list entries").await?;
    t.wait_ready(PROJECT, "shop").await?;

    // The project once listed the entry that the list has now.
    t.take_writes();
    let applied = json!({"name": "shop", "projectIpAccessList": entries(&["10.1.0.0/16"])}).to_string();
    let metadata = json!({"annotations": {"mongodb.com/last-applied-configuration": applied}});
    t.patch(PROJECT, "shop", json!({"metadata": metadata, "spec": {"projectIpAccessList": []}})).await?;
    t.wait_reason(PROJECT, "shop", "Ready", "InternalError").await?;
    assert_eq!(t.take_writes(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn a_deletion_waits_for_a_project_that_may_be_the_same_and_spares_what_its_list_names() -> Result<()> {
    let t = start("1h").await?;
    let project = json!({"name": format!("{}-moving", t.namespace())});
    let in_project = |networks: &[&str]| with(list(networks), json!({"projectRef": {"name": "moving"}}));
    let id = t.establish(PROJECT, "moving", project.clone()).await?["status"]["id"].take();
    t.establish(LIST, "office", in_project(&["10.1.0.0/16", "10.2.0.0/16"])).await?;
    t.take_writes();

    // No operator serves this namespace.
    let elsewhere = t.in_namespace("$NS-new").await?;
    elsewhere.apply_object(manifest(PROJECT, "moving", project)).await?;
    elsewhere.apply_object(manifest(LIST, "office", in_project(&["10.1.0.0/16"]))).await?;
    t.delete(LIST, "office").await?;
    t.wait_told(LIST, "office", "ProjectNotReady", "-new/moving is ready or gone").await?;
    assert_eq!(t.take_writes(), [""; 0]);

    elsewhere.patch_status(PROJECT, "moving", json!({"status": {"id": id, "conditions": []}})).await?;
    t.wait_gone(LIST, "office").await?;
    let writes = t.take_writes();
    assert!(matches!(&writes[..], [only] if only.starts_with("DELETE") && only.contains("10.2.0.0")), "{writes:?}");
    Ok(())
}
