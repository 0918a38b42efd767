//! What a pass costs, what wakes it, and replies without end.

use std::convert::Infallible;
use std::net::Ipv4Addr;

use axum::Router;
use axum::body::Body;
use hawser_sandbox::ATLAS_SECRET;
use tokio::net::TcpListener;

use super::scene::*;

fn reads(t: &Scene, path_end: &str) -> usize {
    t.atlas().requests().iter().filter(|request| request.is("GET", path_end)).count()
}

#[tokio::test]
async fn an_endless_reply_fails_its_object_with_the_bound() -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let url = format!("http://{}", listener.local_addr()?);
    let endless = async || Body::from_stream(futures::stream::repeat(Ok::<_, Infallible>(" ".repeat(65_536))));
    tokio::spawn(axum::serve(listener, Router::new().fallback(endless)).into_future());
    let t = setup().env("HAWSER_ATLAS_DOMAIN", &url).start().await?;
    t.apply_object(manifest(PROJECT, "shop", json!({"name": "shop"}))).await?;
    t.wait_message(PROJECT, "shop", "Ready", "Atlas's reply is larger than hawser's limit of 16 MiB").await?;
    t.delete(PROJECT, "shop").await?;
    t.wait_gone(PROJECT, "shop").await
}

#[tokio::test]
async fn a_write_to_a_project_wakes_its_members_only_if_they_use_what_changed() -> Result<()> {
    let t = Scene::start().await?;
    t.set_password("first password").await?;
    t.establish(USER, "app", user("app")).await?;
    t.atlas().clear_requests();
    for number in 1..=5 {
        let entries = json!([{"ipAddress": format!("10.0.0.{number}")}]);
        t.change(PROJECT, "shop", json!({"projectIpAccessList": entries})).await?;
    }
    // The user's first pass may have come before the watch showed the project's id.
    assert!(reads(&t, "/admin/app") <= 1, "{}", reads(&t, "/admin/app"));

    t.patch(PROJECT, "shop", json!({"spec": {"connectionSecretRef": {"name": "other"}}})).await?;
    t.wait_told(USER, "app", "AtlasAPIAccessNotConfigured", "other does not exist").await?;
    t.change(PROJECT, "shop", json!({"connectionSecretRef": {"name": ATLAS_SECRET}})).await?;
    t.wait_ready(USER, "app").await.map(drop)
}

#[tokio::test]
async fn a_check_of_a_long_access_list_asks_about_a_few_entries() -> Result<()> {
    let t = Scene::of(setup().resync("200ms").flags(&["--atlas-pacing=on"])).await?;
    let entries: Vec<_> = (1..=30).map(|it| json!({"ipAddress": format!("10.0.0.{it}")})).collect();
    t.change(PROJECT, "shop", json!({"projectIpAccessList": entries})).await?;
    t.atlas().clear_requests();
    t.wait_reads("/accessList", 4).await?;
    let (statuses, passes) = (reads(&t, "/status"), reads(&t, "/accessList"));
    assert!(statuses <= 3 * (passes + 1), "{statuses} reads in {passes} passes");
    Ok(())
}

#[tokio::test]
async fn users_share_one_list_of_connection_secrets_and_find_those_from_before_a_restart() -> Result<()> {
    let t = Scene::of(setup().resync("300ms")).await?;
    t.atlas().seed_cluster(&t.project, "main", "M10")?;
    t.set_password("first password").await?;
    let audit = t.audit()?;
    for name in ["a", "b", "c"] {
        t.establish(USER, name, user(name)).await?;
    }
    t.wait_reads("/admin/a", 3).await?;
    let lists = audit.requests()?.into_iter().filter(|it| it.verb == "list" && it.uri.contains("project-id"));
    assert_eq!(lists.count(), 1);

    t.hawser.kill();
    t.atlas().delete(&t.path("clusters/main"))?;
    t.hawser.start()?;
    t.wait_gone("v1/Secret", "shop-main-b").await
}
