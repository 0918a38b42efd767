use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use simulated_atlas::{Fault, Options};
use tokio::time::{sleep, timeout};

use crate::{private_endpoints::Account, support::*};

const PATIENCE: Duration = Duration::from_secs(60);

#[tokio::test]
async fn a_call_is_answered_in_its_own_version_and_refuses_older_ones() {
    let t = Session::start().await;
    let later = t.request("GET", "clusters", "2025-03-12", &Value::Null).send().await.unwrap();
    assert_eq!(later.headers()["content-type"], "application/vnd.atlas.2024-08-05+json");
    for (path, version) in [("clusters", "2023-02-01"), ("flexClusters", "2024-08-05"), ("accessList", "newest")] {
        t.send_as("GET", path, version, &Value::Null).await.refused(406, "INVALID_VERSION_DATE");
    }
    let untyped = t.request("POST", "accessList", "2023-01-01", &Value::Null).body("[]");
    Answer::read(untyped.send().await.unwrap()).await.refused(415, "UNSUPPORTED_MEDIA_TYPE");
    t.get("serverless").await.refused(404, "RESOURCE_NOT_FOUND");
}

#[tokio::test]
async fn pages_are_capped_and_linked() {
    let t = Session::with(Options { max_page_size: 2, ..Options::default() }).await;
    for name in ["a", "b", "c"] {
        t.atlas.seed_cluster(&t.project, name, "M10").unwrap();
    }
    for (number, names, has_next) in [(1, &["a", "b"][..], true), (2, &["c"], false), (3, &[], false)] {
        let page = t.get(&format!("clusters?itemsPerPage=500&pageNum={number}")).await.ok();
        assert_eq!(
            page["results"].as_array().unwrap().iter().map(|item| item["name"].as_str().unwrap()).collect::<Vec<_>>(),
            names
        );
        assert_eq!(page["links"].as_array().unwrap().iter().any(|link| link["rel"] == "next"), has_next);
        assert_eq!(page["totalCount"], 3);
    }
    assert_eq!(t.atlas.get(&format!("groups/{}/clusters", t.project)).unwrap()["results"][2]["name"], "c");
    t.assert_conforms();
}

#[tokio::test]
async fn a_fault_meets_only_its_requests_and_only_so_often() {
    let t = Session::start().await;
    t.atlas
        .inject(Fault::error(402, "NO_PAYMENT_INFORMATION_FOUND").method("POST").path_ends_with("/clusters").times(2));
    t.atlas.inject(Fault::server_error().path_contains("another-project"));
    let cluster = replica_set(&[region(json!({}))]);
    t.get("clusters").await.ok();
    for _ in 0..2 {
        t.post("clusters", cluster.clone()).await.refused(402, "NO_PAYMENT_INFORMATION_FOUND");
    }
    t.post("clusters", cluster.clone()).await.ok();
    let writes = t.atlas.writes();
    assert_eq!(
        writes.iter().map(|write| (write.status, write.faulted)).collect::<Vec<_>>(),
        [(402, true), (402, true), (201, false)]
    );
    assert_eq!((&writes[2].body, writes[2].version.as_deref()), (&cluster, Some("2024-10-23")));
    assert_eq!(t.atlas.pending_faults(), 1);
    t.assert_conforms();
}

#[tokio::test]
async fn faults_can_be_bare_or_name_a_time_to_wait() {
    let t = Session::start().await;
    for (fault, status, wait, has_code) in [
        (Fault::bare(404), 404, None, false),
        (Fault::rate_limited(Some(7)), 429, Some("7"), true),
        (Fault::rate_limited(None), 429, None, true),
        (Fault::unavailable(Some(1)), 503, Some("1"), true),
    ] {
        t.atlas.inject(fault);
        let response = t.request("GET", "clusters", "2024-08-05", &Value::Null).send().await.unwrap();
        assert_eq!(response.headers().get("retry-after").map(|value| value.to_str().unwrap()), wait);
        let answer = Answer::read(response).await;
        assert_eq!((answer.status, answer.body["errorCode"].is_string()), (status, has_code));
    }
    t.assert_conforms();
}

#[tokio::test]
async fn a_request_whose_reply_is_lost_takes_effect() {
    let t = Session::with_cluster("M10").await;
    t.atlas.inject(Fault::lost_reply());
    t.request("DELETE", "clusters/main", "2023-02-01", &Value::Null).send().await.unwrap_err();
    assert_eq!(t.main().await["stateName"], "DELETING");
}

#[tokio::test]
async fn a_slow_state_ends_by_itself_unless_held() {
    let t = Session::with(Options { transition: Duration::from_millis(1), ..Options::default() }).await;
    t.post("clusters", replica_set(&[region(json!({}))])).await.ok();
    sleep(Duration::from_millis(10)).await;
    assert_eq!(t.main().await["stateName"], "CREATING");
    t.atlas.release();
    assert_eq!(t.main().await["stateName"], "IDLE");
}

#[tokio::test]
async fn the_server_stops_when_dropped() {
    let shared = Arc::new(Account::default());
    drop(Session::with(Options { aws: Some(shared.clone()), ..Options::default() }).await);
    // The server holds the options for as long as it runs.
    let stopped = async {
        while Arc::strong_count(&shared) > 1 {
            sleep(Duration::from_millis(5)).await;
        }
    };
    timeout(PATIENCE, stopped).await.unwrap();
}

#[tokio::test]
async fn lagging_reads_hide_a_write_that_other_writes_meet() {
    let t = Session::with(Options { read_lag: Duration::from_hours(1), ..Options::default() }).await;
    let create = async || t.post("clusters", replica_set(&[region(json!({}))])).await;
    create().await.ok();
    t.get("clusters/main").await.refused(404, "CLUSTER_NOT_FOUND");
    t.get("accessList").await.ok();
    create().await.refused(400, "DUPLICATE_CLUSTER_NAME");
    assert_eq!((t.atlas.cluster(&t.project, "main").is_some(), t.atlas.stale_reads()), (true, 1));
    t.atlas.end_read_lag();
    t.delete("clusters/main").await.ok();
    assert_eq!(t.main().await["stateName"], "CREATING");
    t.atlas.end_read_lag();
    assert_eq!(t.main().await["stateName"], "DELETING");
}
