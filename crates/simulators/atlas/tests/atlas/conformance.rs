//! Shows that the check against the API description can fail.

use serde_json::{Value, json};
use simulated_atlas::{Atlas, Options};

use crate::support::*;

async fn checked() -> Session {
    let t = Session::with(Options { description: Some(reference("openapi.json")), ..Options::default() }).await;
    t.atlas.seed_cluster(&t.project, "main", "M10").unwrap();
    t
}

#[track_caller]
fn assert_found(t: &Session, finding: &str) {
    let violations = t.atlas.violations();
    assert!(violations.iter().any(|violation| violation.contains(finding)), "{finding} is not in {violations:#?}");
}

#[tokio::test]
async fn a_missing_description_is_named() {
    let started = Atlas::start(Options { description: Some("no/such/file.json".into()), ..Options::default() }).await;
    assert!(started.err().unwrap().to_string().contains("no/such/file.json"));
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn undescribed_paths_versions_and_parameters_are_found() {
    for (path, version, finding) in [
        ("clusters/main/snapshots", "2024-08-05", "no such operation"),
        ("clusters", "2024-10-23", "no version 2024-10-23"),
        ("clusters", "2023-02-01", "version 2023-02-01 ends on 2027-07-01"),
        ("clusters?limit=5", "2024-08-05", "unknown query parameter limit"),
        ("clusters?itemsPerPage=501", "2024-08-05", "parameter itemsPerPage"),
        ("clusters/no_underscores", "2024-08-05", "parameter clusterName"),
    ] {
        let t = checked().await;
        t.send_as("GET", path, version, &Value::Null).await;
        assert_found(&t, finding);
    }
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn undescribed_request_bodies_are_found() {
    for (body, finding) in [
        (json!({"diskSizeGB": 10}), "diskSizeGB"),
        (json!({"paused": null}), "request/paused"),
        (json!({"tags": [{"key": "a"}]}), "request/tags/0"),
        (topology(&[region(json!({"regionName": "ATLANTIS"}))]), "regionConfigs/0/regionName"),
        (topology(&[region(json!({"backingProviderName": "AWS"}))]), "backingProviderName"),
        (topology(&[region(json!({"electableSpecs": {"nodes": 3}}))]), "regionConfigs/0/electableSpecs"),
        (topology(&[region(json!({"autoScaling": {"compute": {"maxInstanceSize": "XL"}}}))]), "maxInstanceSize"),
    ] {
        let t = checked().await;
        t.patch("clusters/main", body).await;
        assert_found(&t, finding);
    }
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn an_undescribed_answer_is_found() {
    let t = checked().await;
    t.main().await;
    t.assert_conforms();
    t.atlas.set_cluster_state(&t.project, "main", Some("NAPPING")).unwrap();
    t.main().await;
    assert_found(&t, "answer/stateName");
}
