//! The client's types against what real Atlas answered MongoDB's command line.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Page;
use super::custom_roles::DatabaseRole;
use super::private_link::Service;
use super::projects::Group;
use super::teams::{Assignment, Person, Team};
use super::users::Profile;
use crate::api::AccessEntry;
use crate::testing::from;

/// Decodes an answer, or each item of a list, and checks that `fields` come through as they are.
fn assert_keeps<T: DeserializeOwned + Serialize>(answer: &Value, fields: &[&str]) {
    let items = match answer {
        Value::Array(items) => items.clone(),
        _ if answer["results"].is_array() => from::<Page<Value>>(answer.clone()).results,
        _ => vec![answer.clone()],
    };
    assert!(!items.is_empty(), "{answer}");
    let unless_empty = |value: &Value| if *value == json!([]) { Value::Null } else { value.clone() };
    for mut item in items {
        let kept = json!(from::<T>(item.clone()));
        // The client keeps a service's name in one field for AWS and Azure.
        if let Some(name) = item.get("privateLinkServiceName").cloned() {
            item["endpointServiceName"] = name;
        }
        for field in fields {
            assert_eq!(unless_empty(&kept[field]), unless_empty(&item[field]), "{field} of {item}");
        }
    }
}

#[test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
fn every_recorded_role_and_team_is_understood() {
    let folder = format!("{}/clouds/atlas-cli", std::env::var("HAWSER_REFERENCE_DIR").unwrap());
    let mut understood = 0;
    for topic in ["custom-roles", "teams", "team-users", "project-teams"] {
        let text = std::fs::read(format!("{folder}/{topic}.json")).unwrap();
        for exchange in serde_json::from_slice::<Vec<Value>>(&text).unwrap() {
            let (call, answer) = (exchange["call"].as_str().unwrap(), &exchange["response"]);
            match call.split('_').skip(3).collect::<Vec<_>>()[..] {
                _ if exchange["method"] == "DELETE" => continue,
                ["groups"] => continue,
                ["groups", _, "customDBRoles", ..] => {
                    assert_keeps::<DatabaseRole>(answer, &["roleName", "actions", "inheritedRoles"]);
                }
                ["groups", _, "teams", ..] => assert_keeps::<Assignment>(answer, &["teamId"]),
                ["orgs", .., "users"] => assert_keeps::<Person>(answer, &["id", "username"]),
                ["orgs", _, "teams", ..] => assert_keeps::<Team>(answer, &["id", "name"]),
                _ => panic!("{call} is not expected"),
            }
            understood += 1;
        }
    }
    assert_eq!(understood, 24);
}

#[test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
fn every_recorded_project_entry_user_and_service_is_understood() {
    let folder = format!("{}/clouds/atlas-cli", std::env::var("HAWSER_REFERENCE_DIR").unwrap());
    let mut understood = 0;
    for topic in ["projects", "access-lists", "database-users", "private-endpoints"] {
        let text = std::fs::read(format!("{folder}/{topic}.json")).unwrap();
        for exchange in serde_json::from_slice::<Vec<Value>>(&text).unwrap() {
            let (call, answer) = (exchange["call"].as_str().unwrap(), &exchange["response"]);
            let below_project: Vec<_> = call.split('_').skip(5).collect();
            match below_project[..] {
                // hawser reads no answer to a deletion, and makes neither of these calls.
                _ if exchange["method"] == "DELETE" => continue,
                ["users"] | ["privateEndpoint", "regionalMode"] => continue,
                [] => assert_keeps::<Group>(answer, &["id", "name", "tags"]),
                ["accessList", ..] => {
                    assert_keeps::<AccessEntry>(answer, &["cidrBlock", "ipAddress", "comment", "deleteAfterDate"]);
                }
                ["databaseUsers", ..] => assert_keeps::<Profile>(
                    answer,
                    &["roles", "scopes", "labels", "deleteAfterDate", "awsIAMType", "oidcAuthType", "x509Type"],
                ),
                ["privateEndpoint", ..] => assert_keeps::<Service>(
                    answer,
                    &[
                        "id",
                        "cloudProvider",
                        "regionName",
                        "status",
                        "errorMessage",
                        "endpointServiceName",
                        "privateLinkServiceResourceId",
                        "serviceAttachmentNames",
                        "supportedRemoteRegions",
                        "portMappingEnabled",
                    ],
                ),
                _ => panic!("{call} is not expected"),
            }
            understood += 1;
        }
    }
    assert_eq!(understood, 44);
}

#[test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
fn every_recorded_alert_and_integration_is_understood_and_its_masked_values_are_dropped() {
    let answers = |topic: &str, call: &str| -> Vec<Value> {
        let file = format!("{}/clouds/atlas-cli/{topic}.json", std::env::var("HAWSER_REFERENCE_DIR").unwrap());
        let exchanges: Vec<Value> = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        let wanted = exchanges.iter().filter(|it| it["call"].as_str().unwrap().ends_with(call));
        wanted.map(|it| it["response"].clone()).collect()
    };
    let created = answers("alert-configurations", "_alertConfigs").remove(0);
    let (id, alert) = from::<super::alerts::Reply>(created.clone()).tidied();
    assert_eq!((json!(id), json!(alert.notifications)), (created["id"].clone(), created["notifications"].clone()));
    assert!(alert.notifications[0].others.is_empty(), "{alert:?}");

    let listed =
        super::integrations::by_type(from::<Page<_>>(answers("integrations", "_integrations").remove(0)).results);
    assert!(listed.len() == 5 && !format!("{listed:?}").contains('*'), "{listed:?}");
    assert_eq!(json!(listed["VICTOR_OPS"].fields), json!({"routingKey": "test"}));
    assert_eq!(Vec::from_iter(&listed["WEBHOOK"].hidden), ["secret", "url"]);
}
