use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use anyhow::Context;

use super::acquiring::take_over;
use super::references::{install_referent_kinds, linking, refer};
use super::scene::*;
use crate::support::front::{Parts, StatusCode, start_behind_front};

const CRD: &str = "computeserviceattachments.compute.cnrm.cloud.google.com";

async fn assert_deleting_the_crd_keeps_the_attachments(t: &Scene) -> Result<()> {
    let before = t.google().leftovers().await;
    assert!(!before.is_empty());
    t.google().clear_requests();
    t.delete("CustomResourceDefinition", CRD).await?;
    t.wait_gone("CustomResourceDefinition", CRD).await?;
    assert_eq!((t.writes(), t.google().leftovers().await), (vec![], before));
    Ok(())
}

#[tokio::test]
async fn crds_may_come_late_and_go_again_without_harm_to_an_attachment() -> Result<()> {
    let t = Scene::of(setup().private()).await?;
    let by_name = spec(json!({"natSubnets": [{"name": "nat"}]}));
    t.declare("a", by_name.clone()).await?;
    t.wait_told("a", "DependencyNotFound", "reference ComputeSubnetwork $NS/nat is not found").await?;
    install_referent_kinds(&t).await?;
    refer(&t, "ComputeSubnetwork", "nat", linking(&t.network_for("a").nat_subnets[0])).await?;
    let id = t.wait_ready(KIND, "a").await?["status"]["id"].clone();

    let mut crd = t.get("CustomResourceDefinition", CRD).await?;
    assert_deleting_the_crd_keeps_the_attachments(&t).await?;

    (crd["metadata"], crd["status"]) = (json!({"name": CRD}), Value::Null);
    t.apply(&crd.to_string()).await?;
    t.declare("a", by_name).await?;
    assert_eq!(t.wait_ready(KIND, "a").await?["status"]["id"], id);
    assert_eq!(t.writes(), []);
    Ok(())
}

#[tokio::test]
async fn a_deletion_waits_while_the_crd_cannot_be_read() -> Result<()> {
    let t = Scene::of(setup().stopped()).await?;
    let (refusing, refusals) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicUsize::new(0)));
    let (is_refusing, count) = (refusing.clone(), refusals.clone());
    let hiding_the_crd = move |request: Parts| {
        let refuses = is_refusing.load(SeqCst) && request.uri.path().ends_with(CRD);
        count.fetch_add(refuses.into(), SeqCst);
        std::future::ready(refuses.then_some(StatusCode::FORBIDDEN))
    };
    start_behind_front(&t, hiding_the_crd).await?;
    t.establish("a", json!({})).await?;
    refusing.store(true, SeqCst);
    t.delete(KIND, "a").await?;
    eventually("hawser has asked three times", async || Ok(refusals.load(SeqCst) >= 3)).await?;
    assert_eq!((t.writes(), &t.get(KIND, "a").await?["metadata"]["finalizers"]), (vec![], &json!(FINALIZERS)));

    refusing.store(false, SeqCst);
    t.wait_gone(KIND, "a").await?;
    t.assert_cloud_is_empty().await;
    Ok(())
}

async fn serves_config_connectors_crd(age: &str) -> Result<()> {
    let reference = std::env::var("HAWSER_REFERENCE_DIR").context("HAWSER_REFERENCE_DIR is not set")?;
    let crd = std::fs::read_to_string(format!("{reference}/schemas/gcp/computeserviceattachments.{age}.yaml"))?;
    let t = Scene::of(setup().private_with_crds(Crds::Yaml(crd)).resync("200ms").stopped()).await?;
    take_over(&t).await?;

    t.google().configure(|options| options.next_id = u64::MAX);
    t.establish("a", json!({})).await?;
    t.change("a", json!({"description": "new"})).await?;
    t.stays_quiet().await?;
    let settled = t.get(KIND, "a").await?;
    assert_eq!(settled["status"]["observedGeneration"], settled["metadata"]["generation"]);
    assert_eq!(settled["status"]["pscServiceAttachmentId"], json!({"high": t.live("a")?.psc_id_high}));
    t.remove("a").await?;
    assert_eq!(t.writes(), [(Call::Patch, 200), (Call::Delete, 200)]);

    assert_deleting_the_crd_keeps_the_attachments(&t).await
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn the_baseline_crd_with_no_status_subresource_is_served() -> Result<()> {
    serves_config_connectors_crd("baseline").await
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn the_current_crd_is_served() -> Result<()> {
    serves_config_connectors_crd("current").await
}
