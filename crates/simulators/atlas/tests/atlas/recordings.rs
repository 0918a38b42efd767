//! Sends the requests of real recorded sessions, and compares the answers with the real ones.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::*;

/// Only their presence is compared: ids, times, hosts, patch releases and wording.
const VARYING: [&str; 13] = [
    "id",
    "zoneId",
    "groupId",
    "createDate",
    "mongoURIUpdated",
    "mongoDBVersion",
    "detail",
    "standard",
    "standardSrv",
    "srvAddress",
    "mongoURI",
    "mongoURIWithOptions",
    "links",
];

/// Fields that Atlas gained or lost in the months between the recordings, or shows only at times. They are compared
/// where both sides have them.
const OPTIONAL: [&str; 9] = [
    "effectiveElectableSpecs",
    "effectiveReadOnlySpecs",
    "effectiveAnalyticsSpecs",
    "customOpensslCipherConfigTls13",
    "internalClusterRole",
    "useAwsTimeBasedSnapshotCopyForFastInitialSync",
    "predictiveEnabled",
    "awsPrivateLinkSrv",
    "diskWarmingMode",
];

#[derive(Deserialize)]
struct Recording {
    exchanges: Vec<Exchange>,
}

#[derive(Deserialize)]
struct Exchange {
    index: u32,
    method: String,
    path: String,
    version: String,
    #[serde(default)]
    request: Value,
    status: u16,
    #[serde(default)]
    response: Value,
}

pub fn flatten(path: String, value: &Value, leaves: &mut BTreeMap<String, Value>) {
    match value {
        _ if VARYING.iter().any(|field| path.ends_with(&format!("/{field}"))) => {
            drop(leaves.insert(path, json!("present")))
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| flatten(format!("{path}/{name}"), field, leaves))
        }
        Value::Array(items) if !items.is_empty() => {
            items.iter().enumerate().for_each(|(index, item)| flatten(format!("{path}/{index}"), item, leaves));
        }
        Value::Number(number) => drop(leaves.insert(path, json!(number.as_f64()))),
        Value::Null if path.is_empty() || path.contains("/autoScaling/") => {}
        _ => drop(leaves.insert(path, value.clone())),
    }
}

fn differences(exchange: &Exchange, answer: &Answer) -> Vec<String> {
    let [real, simulated] =
        [(exchange.status, &exchange.response), (answer.status, &answer.body)].map(|(status, body)| {
            let mut leaves = BTreeMap::from([("status".into(), json!(status))]);
            flatten(String::new(), body, &mut leaves);
            leaves
        });
    let paths: BTreeSet<_> = real.keys().chain(simulated.keys()).collect();
    let differing = paths.into_iter().filter_map(|path| {
        let (real, simulated) = (real.get(path), simulated.get(path));
        let excused = real.and(simulated).is_none() && path.split('/').any(|field| OPTIONAL.contains(&field));
        (real != simulated && !excused).then(|| format!("{path}: real {real:?}, simulated {simulated:?}"))
    });
    differing.collect()
}

/// `steps` are the exchanges before which a slow state had ended. `left_out` are those that the simulator cannot give.
async fn replay(name: &str, steps: &[u32], left_out: &[u32]) -> Vec<String> {
    let t = Session::start().await;
    let text = std::fs::read_to_string(reference(&format!("recorded/{name}.json"))).unwrap();
    let text = text.replace("{groupId}", &t.project).replace("{clusterName}", "main");
    let Recording { exchanges } = serde_json::from_str(&text).unwrap();
    assert!(exchanges.len() >= 10);
    for exchange in exchanges.iter().filter(|exchange| !left_out.contains(&exchange.index)) {
        if steps.contains(&exchange.index) {
            t.atlas.advance().await;
        }
        let path = exchange.path.trim_start_matches("/api/atlas/v2");
        let answer = t.send_as(&exchange.method, path, &exchange.version, &exchange.request).await;
        assert_eq!(differences(exchange, &answer), Vec::<String>::new(), "exchange {}", exchange.index);
    }
    t.atlas.violations()
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn replica_set() {
    assert_eq!(replay("replicaset", &[18, 59, 66, 96, 139], &[]).await, Vec::<String>::new());
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn sharded_across_two_clouds() {
    assert_eq!(replay("sharded", &[29, 85, 143], &[]).await, Vec::<String>::new());
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn global_with_autoscaling() {
    // Exchanges 28 and 30 are answers in retiring versions. Exchange 82 asks for one, and is refused.
    let violations = replay("geosharded-autoscaling", &[27, 81, 102], &[28, 30]).await;
    assert!(matches!(&violations[..], [only] if only.contains("version 2023-02-01 ends")), "{violations:?}");
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn upgrade_of_a_free_cluster() {
    // In exchange 71 Atlas had begun an update that no recorded request asked for.
    assert_eq!(replay("tenant-upgrade", &[2, 26, 27, 49, 96], &[71]).await, Vec::<String>::new());
}
