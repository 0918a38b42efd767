//! Compares the simulator's answers with those that real Atlas gave MongoDB's command line.
//!
//! The requests were not recorded, so each is made from its answer: the fields that a client may set.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::*;

/// Only whether they are set is compared.
const VARYING: [&str; 9] = [
    "id",
    "orgId",
    "groupId",
    "created",
    "deleteAfterDate",
    "endpointServiceName",
    "privateLinkServiceName",
    "privateLinkServiceResourceId",
    "serviceAttachmentNames",
];
/// The project that the recorded users are in, which existed before the recording.
const GIVEN_PROJECT: &str = "b0123456789abcdef012345b";

fn comparable(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(comparable).collect(),
        Value::Object(fields) => {
            // The simulator gives few links, and shows an empty list of tags that Atlas shows only at times.
            let compared =
                fields.iter().filter(|(name, it)| *name != "links" && (*name != "tags" || **it != json!([])));
            let plain = |(name, field): (&String, &Value)| match VARYING.contains(&name.as_str()) {
                true => (name.clone(), json!(!field.is_null() && *field != json!([]))),
                false => (name.clone(), comparable(field)),
            };
            compared.map(plain).collect()
        }
        scalar => scalar.clone(),
    }
}

fn pick(answer: &Value, fields: &[&str]) -> Value {
    let mut picked: Value = fields.iter().filter_map(|field| Some((*field, answer.get(field)?.clone()))).collect();
    if let Some(date) = picked.get_mut("deleteAfterDate") {
        *date = json!(Timestamp::now() + SignedDuration::from_hours(1));
    }
    picked
}

fn request(t: &Session, method: &str, collection: &str, answer: &Value) -> Value {
    match (method, collection) {
        ("GET" | "DELETE", _) => Value::Null,
        ("POST", "") => with(pick(answer, &["name", "tags"]), json!({"orgId": t.atlas.api_key().org_id})),
        (_, "") => pick(answer, &["name", "tags"]),
        (_, "accessList") => json!([pick(&answer["results"][0], &["ipAddress", "comment", "deleteAfterDate"])]),
        (_, "databaseUsers") => {
            let user =
                pick(answer, &["username", "databaseName", "roles", "scopes", "deleteAfterDate", "oidcAuthType"]);
            with(
                user,
                json!({"groupId": t.project, "password": (answer["oidcAuthType"] == "NONE").then_some("long enough")}),
            )
        }
        _ if answer["enabled"].is_boolean() => answer.clone(),
        _ => json!({"providerName": answer["cloudProvider"], "region": answer["regionName"]}),
    }
}

/// Returns how many answers were compared.
async fn replay(topic: &str) -> usize {
    let t = Session::start().await;
    let (mut ids, mut compared) = (BTreeMap::from([(GIVEN_PROJECT.to_owned(), t.project.clone())]), 0);
    for exchange in recorded(topic) {
        let ([method, call], real) =
            (["method", "call"].map(|it| exchange[it].as_str().unwrap()), &exchange["response"]);
        let mut segments: Vec<_> =
            call.split('_').skip(3).map(|it| ids.get(it).map_or(it, |id| id).to_owned()).collect();
        let collection = segments.get(2).cloned().unwrap_or_default();
        let lists_other_peoples = real["totalCount"].as_u64() > Some(1) && collection != "accessList";
        if lists_other_peoples || collection == "users" {
            continue;
        }
        // The recording does not tell a slash in a username from one in the path.
        if collection == "databaseUsers" && segments.len() > 5 {
            let username = segments.split_off(4).join("%2F");
            segments.push(username);
        }
        if real["status"] == "AVAILABLE" {
            t.atlas.advance().await;
        }
        let (path, body) = (format!("/{}", segments.join("/")), request(&t, method, &collection, real));
        let answer = t.send_as(method, &path, "2023-01-01", &body).await;
        assert_eq!(
            (json!(answer.status), comparable(&answer.body)),
            (exchange["status"].clone(), comparable(real)),
            "{method} {call}"
        );
        if let (Some(recorded), Some(simulated)) = (real["id"].as_str(), answer.body["id"].as_str()) {
            ids.insert(recorded.to_owned(), simulated.to_owned());
        }
        compared += 1;
    }
    t.assert_conforms();
    compared
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn projects() {
    assert_eq!(replay("projects").await, 8);
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn access_lists() {
    assert_eq!(replay("access-lists").await, 9);
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn database_users() {
    assert_eq!(replay("database-users").await, 12);
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn private_endpoints() {
    assert_eq!(replay("private-endpoints").await, 25);
}
