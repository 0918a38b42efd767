//! Compares the answers about a project's settings and the organization's teams with those that real Atlas gave
//! MongoDB's command line.
//!
//! The requests were not recorded, so each is made from its answer.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::*;

/// What differs between two projects or two people. Only whether they are null is compared.
const VARYING: [&str; 15] = [
    "atlasAWSAccountArn",
    "atlasAssumedRoleExternalId",
    "created",
    "createdAt",
    "createdDate",
    "id",
    "lastAuth",
    "orgId",
    "projectId",
    "roleId",
    "roles",
    "teamId",
    "teamIds",
    "updatedDate",
    "updatedUser",
];
const RECORDED_ORG: &str = "a0123456789abcdef012345a";
/// Every recorded person has this name.
const PERSON: &str = "person@example.com";
/// The second member of the recorded team.
const RECORDED_COLLEAGUE: &str = "61dc5929ae95796dcd418d1d";
const COLLEAGUE: &str = "colleague@example.com";

fn comparable(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(comparable).collect(),
        Value::Object(fields) => {
            let compared =
                fields.iter().filter(|(name, field)| *name != "links" && (*name != "tags" || **field != json!([])));
            let plain = |(name, field): (&String, &Value)| match VARYING.contains(&name.as_str()) {
                true => (name.clone(), json!(field.is_null())),
                false => (name.clone(), comparable(field)),
            };
            compared.map(plain).collect()
        }
        name if name == COLLEAGUE => json!(PERSON),
        scalar => scalar.clone(),
    }
}

/// `ids` gives the simulator's id for each recorded one.
fn request(method: &str, path: &[&str], answer: &Value, ids: &BTreeMap<String, String>) -> Value {
    let without = |fields: &[&str]| with(with(json!({}), answer.clone()), fields.iter().map(|it| (*it, ())).collect());
    let roles = &answer["results"][0]["roleNames"];
    match (method, path) {
        ("GET" | "DELETE", _) => Value::Null,
        (_, ["groups"]) => json!({"name": answer["name"], "orgId": ids[RECORDED_ORG]}),
        (_, [.., "cloudProviderAccess"]) => json!({"providerName": "AWS"}),
        (_, [.., "maintenanceWindow"]) => json!({"dayOfWeek": 1, "hourOfDay": 1}),
        (_, ["groups", _, "teams"]) => {
            json!([{"teamId": ids[answer["results"][0]["teamId"].as_str().unwrap()], "roleNames": roles}])
        }
        (_, ["groups", _, "teams", _]) => json!({"roleNames": roles}),
        (_, [.., "users"]) => json!([{"id": ids[RECORDED_COLLEAGUE]}]),
        _ => without(&["id", "links", "projectId", "state", "updatedDate", "updatedUser", "configurationType"]),
    }
}

/// Returns how many answers were compared.
async fn replay(topic: &str) -> usize {
    let t = Session::start().await;
    t.atlas.seed_org_user(PERSON);
    let colleague = (RECORDED_COLLEAGUE.to_owned(), t.atlas.seed_org_user(COLLEAGUE));
    let mut ids = BTreeMap::from([(RECORDED_ORG.to_owned(), t.atlas.api_key().org_id), colleague]);
    let exchanges = recorded(topic);
    for exchange in &exchanges {
        let [method, call, media_type] =
            ["method", "call", "contentType"].map(|it| exchange[it].as_str().unwrap_or(""));
        let mut real = exchange["response"].clone();
        let segments: Vec<_> = call.split('_').skip(3).map(|it| ids.get(it).map_or(it, String::as_str)).collect();
        let (mut path, body) = (format!("/{}", segments.join("/")), request(method, &segments, &real, &ids));
        // The recordings list the first few of nine users.
        if let ["orgs", _, "users"] = segments[..] {
            path += &format!("?itemsPerPage={}", real["results"].as_array().unwrap().len());
            real["totalCount"] = json!(2);
        }
        if real["state"] == "ACTIVE" {
            t.atlas.advance().await;
        }
        let version = media_type.get(22..32).unwrap_or("2023-01-01");
        let answer = t.send_as(method, &path, version, &body).await;
        let expected = (exchange["status"].clone(), comparable(&real));
        assert_eq!((json!(answer.status), comparable(&answer.body)), expected, "{method} {call}");
        if let (Some(recorded), Some(simulated)) = (real["id"].as_str(), answer.body["id"].as_str()) {
            ids.insert(recorded.to_owned(), simulated.to_owned());
        }
    }
    // The command line still makes the older calls on a team's members.
    let mut violations = t.atlas.violations();
    violations.retain(|violation| !violation.ends_with("ends on 2027-07-01"));
    assert_eq!(violations, Vec::<String>::new());
    exchanges.len()
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn documents_and_access_roles() {
    for (topic, answers) in [
        ("access-roles", 3),
        ("auditing", 4),
        ("compliance-policy", 23),
        ("maintenance-window", 4),
        ("project-settings", 3),
    ] {
        assert_eq!(replay(topic).await, answers, "{topic}");
    }
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn teams() {
    for (topic, answers) in [("project-teams", 8), ("team-users", 8), ("teams", 8)] {
        assert_eq!(replay(topic).await, answers, "{topic}");
    }
}
