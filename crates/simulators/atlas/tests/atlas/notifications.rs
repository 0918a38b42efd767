//! Every type of integration and of an alert's notification, and the alerts of a new project.

use serde_json::{Value, json};

use crate::support::*;

const SECRET: &str = "hidden-0001";
const MASKED: &str = "*******0001";
const URL: &str = "https://example.com/hidden-0001";
const MASKED_URL: &str = "https://example.com/****0001";

fn alert(notification: Value) -> Value {
    json!({"eventTypeName": "NO_PRIMARY", "notifications": [notification]})
}

#[tokio::test]
async fn each_type_of_integration_hides_its_secrets() {
    let t = Session::start().await;
    for (kind, fields) in [
        ("DATADOG", json!({"apiKey": SECRET, "region": "EU"})),
        ("MICROSOFT_TEAMS", json!({"microsoftTeamsWebhookUrl": URL})),
        ("NEW_RELIC", json!({"accountId": "1", "licenseKey": SECRET, "readToken": SECRET, "writeToken": SECRET})),
        ("OPS_GENIE", json!({"apiKey": SECRET})),
        ("PAGER_DUTY", json!({"serviceKey": SECRET})),
        ("PROMETHEUS", json!({"enabled": true, "username": "a", "password": SECRET, "serviceDiscovery": "http"})),
        ("SLACK", json!({"apiToken": SECRET, "channelName": "ops", "teamName": "shop"})),
        ("VICTOR_OPS", json!({"apiKey": SECRET, "routingKey": "ops"})),
        ("WEBHOOK", json!({"url": URL, "secret": SECRET})),
    ] {
        let (path, body) = (format!("integrations/{kind}"), with(fields, json!({"type": kind})));
        assert!(!t.post(&path, body.clone()).await.ok().to_string().contains("hidden"), "{kind}");
        t.send_as_go_operator("PUT", &path, with(body.clone(), json!({"id": ""}))).await.ok();
        let kept = t.atlas.unmasked(&t.project, &path).unwrap();
        assert_eq!(with(kept.clone(), body), kept);
    }
    t.assert_conforms();
    t.put("integrations/WEBHOOK", json!({"type": "WEBHOOK", "url": URL, "region": "US"})).await.invalid("region");
}

#[tokio::test]
async fn each_type_of_notification_is_completed_and_masked() {
    let t = Session::start().await;
    let switches = json!({"emailEnabled": false, "smsEnabled": false});
    for (kind, fields, changes) in [
        ("DATADOG", json!({"datadogApiKey": SECRET}), json!({"datadogApiKey": MASKED, "datadogRegion": "US"})),
        ("EMAIL", json!({"emailAddress": "admin@example.com"}), json!({})),
        ("GROUP", json!({"roles": ["GROUP_OWNER"]}), switches.clone()),
        ("MICROSOFT_TEAMS", json!({"microsoftTeamsWebhookUrl": URL}), json!({"microsoftTeamsWebhookUrl": MASKED_URL})),
        (
            "OPS_GENIE",
            json!({"opsGenieApiKey": SECRET, "opsGenieRegion": "EU"}),
            json!({"opsGenieApiKey": MASKED, "intervalMin": null}),
        ),
        ("ORG", json!({"roles": ["ORG_OWNER"]}), switches.clone()),
        (
            "PAGER_DUTY",
            json!({"serviceKey": SECRET}),
            json!({"serviceKey": MASKED, "region": "US", "intervalMin": null}),
        ),
        ("SLACK", json!({"apiToken": SECRET, "channelName": "ops"}), json!({"apiToken": MASKED})),
        ("SMS", json!({"mobileNumber": "2125550123"}), json!({})),
        ("TEAM", json!({"teamId": "0123456789abcdef01234567"}), switches.clone()),
        ("USER", json!({"username": "admin@example.com"}), switches.clone()),
        (
            "VICTOR_OPS",
            json!({"victorOpsApiKey": SECRET, "victorOpsRoutingKey": SECRET}),
            json!({"victorOpsApiKey": MASKED, "victorOpsRoutingKey": MASKED, "intervalMin": null}),
        ),
        ("WEBHOOK", json!({"webhookUrl": URL}), json!({"webhookUrl": MASKED_URL})),
    ] {
        let sent = with(fields, json!({"typeName": kind, "intervalMin": 5}));
        let expected = with(with(sent.clone(), changes), json!({"delayMin": 0}));
        let with_blanks = with(json!({"apiToken": "", "serviceKey": "", "smsEnabled": false}), sent.clone());
        let ours = t.post("alertConfigs", alert(sent)).await.ok();
        for created in [ours, t.send_as_go_operator("POST", "alertConfigs", alert(with_blanks)).await.ok()] {
            assert_eq!(with(created["notifications"][0].clone(), json!({"notifierId": null})), expected);
        }
    }
    t.assert_conforms();
}

#[tokio::test]
async fn a_replaced_notification_needs_its_secret_again_or_its_id() {
    let t = Session::start().await;
    let slack = json!({"typeName": "SLACK", "channelName": "ops"});
    let created = t.post("alertConfigs", alert(with(slack.clone(), json!({"apiToken": SECRET})))).await.ok();
    let path = format!("alertConfigs/{}", created["id"].as_str().unwrap());
    t.put(&path, alert(slack.clone())).await.refused(400, "MISSING_ATTRIBUTE");
    t.put(&path, alert(with(slack, json!({"notifierId": created["notifications"][0]["notifierId"]})))).await.ok();
    assert_eq!(t.atlas.unmasked(&t.project, &path).unwrap()["notifications"][0]["apiToken"], SECRET);
    t.assert_conforms();
}

#[tokio::test]
async fn default_alerts_can_be_declined_and_are_no_leftovers() {
    let t = Session::start().await;
    let defaults = t.get("alertConfigs").await.ok();
    assert_eq!(defaults["totalCount"], 3);
    assert_eq!(t.atlas.leftovers().await, ["project shop"]);
    let untouched = t.atlas.configuration(&t.project).unwrap();
    assert_eq!(untouched["alert configuration"], json!([]));
    t.delete(&format!("alertConfigs/{}", defaults["results"][0]["id"].as_str().unwrap())).await.ok();
    assert_ne!(t.atlas.configuration(&t.project).unwrap(), untouched);

    let bare = json!({"name": "bare", "orgId": t.atlas.api_key().org_id, "withDefaultAlertsSettings": false});
    let bare = t.post("/groups", bare).await.ok();
    assert_eq!(t.get(&format!("/groups/{}/alertConfigs", bare["id"].as_str().unwrap())).await.ok()["totalCount"], 0);
    t.assert_conforms();
}
