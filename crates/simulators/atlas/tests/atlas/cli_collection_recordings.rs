//! Compares the plain collections' answers with those that real Atlas gave MongoDB's command line.
//!
//! The requests were not recorded, so each is made from its answer.

use serde_json::{Value, json};

use crate::support::*;

/// What Atlas sets. Only their presence is compared.
const STAMPS: [&str; 5] = ["id", "groupId", "created", "updated", "notifierId"];
/// The simulator gives few links.
const NOT_SIMULATED: [&str; 1] = ["links"];

/// The value with each of its stamps set to `stamp`, or with none.
fn restamped(value: &Value, stamp: Option<&str>) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| restamped(item, stamp)).collect(),
        Value::Object(fields) => {
            let simulated = fields.iter().filter(|(name, _)| !NOT_SIMULATED.contains(&name.as_str()));
            let kept = simulated.filter_map(|(name, field)| {
                let field = if STAMPS.contains(&name.as_str()) { json!(stamp?) } else { restamped(field, stamp) };
                Some((name.clone(), field))
            });
            Value::Object(kept.collect())
        }
        scalar => scalar.clone(),
    }
}

fn comparable(answer: &Value) -> Value {
    restamped(answer, Some("present"))
}

fn request_for(answer: &Value) -> Value {
    restamped(answer, None)
}

/// Makes the recorded call at `path`, and returns the simulator's answer if it is the real one.
async fn replay(t: &Session, exchange: &Value, path: &str, body: &Value) -> Value {
    let answer = t.send_as(exchange["method"].as_str().unwrap(), path, "2023-01-01", body).await;
    assert_eq!(
        (json!(answer.status), comparable(&answer.body)),
        (exchange["status"].clone(), comparable(&exchange["response"])),
        "{}",
        exchange["source"]
    );
    answer.body
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn custom_roles() {
    let t = Session::start().await;
    let exchanges = recorded("custom-roles");
    assert_eq!(exchanges.len(), 7);
    let roles = "customDBRoles/roles";
    let role = format!("{roles}/{}", exchanges[0]["response"]["roleName"].as_str().unwrap());
    // The recorded list ends with the new role, after those that the project had before.
    let (_, earlier) = exchanges[1]["response"].as_array().unwrap().split_last().unwrap();
    for earlier_role in earlier {
        t.post(roles, earlier_role.clone()).await.ok();
    }
    for exchange in &exchanges {
        let real = &exchange["response"];
        let (path, body) = match exchange["method"].as_str().unwrap() {
            "POST" => (roles, request_for(real)),
            "PATCH" => (role.as_str(), with(request_for(real), json!({"roleName": null}))),
            _ if real.is_array() => (roles, Value::Null),
            _ => (role.as_str(), Value::Null),
        };
        replay(&t, exchange, path, &body).await;
    }
    t.assert_conforms();
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn alert_configurations() {
    let t = Session::start().await;
    let mut exchanges = recorded("alert-configurations");
    exchanges.retain(|exchange| exchange["call"].as_str().unwrap().contains("_groups_"));
    assert_eq!(exchanges.len(), 5);
    let request = |exchange: &Value| match exchange["method"].as_str() {
        Some("POST" | "PUT") => with(request_for(&exchange["response"]), json!({"matchers": null})),
        _ => Value::Null,
    };
    let created = replay(&t, &exchanges[0], "alertConfigs", &request(&exchanges[0])).await;
    let path = format!("alertConfigs/{}", created["id"].as_str().unwrap());
    for exchange in &exchanges[1..] {
        replay(&t, exchange, &path, &request(exchange)).await;
    }
    t.assert_conforms();
}

/// A page's integrations by type. Atlas lists them in an order of its own.
fn integrations_in(page: &Value) -> Vec<Value> {
    let mut integrations: Vec<Value> = page["results"].as_array().unwrap().iter().map(comparable).collect();
    integrations.sort_by_key(|integration| integration["type"].to_string());
    integrations
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn integrations() {
    let t = Session::start().await;
    let exchanges = recorded("integrations");
    for name in ["DATADOG", "OPS_GENIE", "PAGER_DUTY", "VICTOR_OPS", "WEBHOOK"] {
        // The first call on each type creates it.
        let exchange = exchanges.iter().find(|exchange| exchange["call"].as_str().unwrap().ends_with(name)).unwrap();
        let real = integrations_in(&exchange["response"]);
        let shown = real.iter().find(|integration| integration["type"] == name).unwrap();
        let body: Value = serde_json::from_str(&request_for(shown).to_string().replace('*', "a")).unwrap();
        let answer = t.post(&format!("integrations/{name}"), with(json!({}), body)).await;
        assert_eq!((json!(answer.status), integrations_in(&answer.body)), (exchange["status"].clone(), real), "{name}");
    }
    t.assert_conforms();
}
