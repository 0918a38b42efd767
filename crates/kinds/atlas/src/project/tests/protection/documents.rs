use super::*;

const LOGINS: &str = r#"{"atype": "authenticate"}"#;

fn pem(body: &str) -> String {
    format!("-----BEGIN CERTIFICATE-----\n{body}\n-----END CERTIFICATE-----\n")
}

#[tokio::test]
async fn a_stated_switch_is_repaired_and_one_that_is_left_out_stays() {
    let mut scene = Scene::project(json!({"settings": {"isDataExplorerEnabled": false}})).await;
    assert_eq!(changes(&mut scene).await, ["update project settings"]);
    by_hand(&scene, "settings", json!({"isDataExplorerEnabled": true, "isSchemaAdvisorEnabled": false}));
    assert_eq!(changes(&mut scene).await, ["update project settings"]);
    assert_eq!(changes_after(&mut scene, json!({"settings": null})).await, NOTHING);
    let settings = in_atlas(&scene, "settings");
    assert_eq!([&settings["isDataExplorerEnabled"], &settings["isSchemaAdvisorEnabled"]], [false, false]);
    assert_costs_no_call(&mut scene).await;
}

#[tokio::test]
async fn auditing_is_switched_on_repaired_narrowed_and_switched_off_by_edits() {
    let mut scene = Scene::project(json!({"auditing": {"enabled": true, "auditAuthorizationSuccess": true}})).await;
    assert_eq!(changes(&mut scene).await, ["update auditing"]);
    by_hand(&scene, "auditLog", json!({"enabled": false}));
    assert_eq!(changes(&mut scene).await, ["update auditing"]);

    assert_eq!(changes_after(&mut scene, json!({"auditing": {"auditFilter": LOGINS}})).await, ["update auditing!"]);
    by_hand(&scene, "auditLog", json!({"auditFilter": "{\n  \"atype\":\"authenticate\"}"}));
    assert_eq!(changes(&mut scene).await, NOTHING, "the filter means the same");
    assert_eq!(changes_after(&mut scene, json!({"auditing": {"auditFilter": null}})).await, ["update auditing"]);
    assert_eq!(in_atlas(&scene, "auditLog")["auditFilter"], "{}");

    assert_eq!(changes_after(&mut scene, json!({"auditing": {"auditAuthorizationSuccess": null}})).await, NOTHING);
    assert_has(&remarks(&scene), "Atlas keeps recording permitted actions");
    assert_eq!(changes_after(&mut scene, json!({"auditing": {"enabled": false}})).await, ["update auditing!"]);
    assert_eq!(in_atlas(&scene, "auditLog")["enabled"], false);
    assert_eq!(changes_after(&mut scene, json!({"auditing": null})).await, NOTHING);
    assert_costs_no_call(&mut scene).await;
}

#[tokio::test]
async fn auditing_that_is_left_out_stays_on_until_an_edit_or_an_approval() {
    for omission in [json!({"auditing": null}), json!({"auditing": {"enabled": null}})] {
        for is_approved in [false, true] {
            let mut scene = Scene::project(json!({"auditing": {"enabled": true}})).await;
            changes(&mut scene).await;
            assert_eq!(changes_after(&mut scene, omission.clone()).await, NOTHING);
            assert_has(&remarks(&scene), "spec.auditing.enabled is left out, and Atlas keeps auditing on");
            let ending = match is_approved {
                true => approved_changes(&mut scene).await,
                false => changes_after(&mut scene, json!({"auditing": {"enabled": false}})).await,
            };
            assert_eq!(ending, ["update auditing!"]);
            assert_eq!(remarks(&scene), "");
        }
    }
}

#[tokio::test]
async fn adopting_never_makes_atlas_record_less() {
    let less = json!({"enabled": true, "auditAuthorizationSuccess": false, "auditFilter": LOGINS});
    for auditing in [json!({}), json!({"enabled": false}), less] {
        let mut scene = Scene::project(json!({"auditing": auditing})).await;
        by_hand(&scene, "auditLog", json!({"enabled": true, "auditAuthorizationSuccess": true}));
        assert_eq!(changes(&mut scene).await, NOTHING, "{auditing}");
        assert_has(&remarks(&scene), "Atlas keeps");
        assert_eq!(approved_changes(&mut scene).await, ["update auditing!"]);
    }
}

#[tokio::test]
async fn another_filter_in_atlas_is_replaced_only_by_an_edit_or_an_approval() {
    let wider = json!({"enabled": true, "auditFilter": r#"{"atype": {"$in": ["authenticate", "dropUser"]}}"#});
    let mut scene = Scene::project(json!({"auditing": {"enabled": true, "auditFilter": LOGINS}})).await;
    by_hand(&scene, "auditLog", wider.clone());
    assert_eq!(changes(&mut scene).await, NOTHING, "on adoption");
    assert_has(&remarks(&scene), "Atlas keeps another audit filter");
    assert_eq!(approved_changes(&mut scene).await, ["update auditing!"]);

    by_hand(&scene, "auditLog", wider);
    assert_eq!(changes(&mut scene).await, NOTHING, "on drift");
    let edit = json!({"auditing": {"auditFilter": r#"{"atype": "dropUser"}"#}});
    assert_eq!(changes_after(&mut scene, edit).await, ["update auditing!"]);
}

#[tokio::test]
async fn the_go_operators_empty_blocks_are_off_and_ready() {
    let mut scene = Scene::project(json!({"auditing": {}, "regionalizedPrivateEndpoint": {}})).await;
    as_the_go_operator_left_it(&mut scene, &["AuditingReady", "RegionalizedPrivateEndpointReady"], json!({}));
    assert_eq!(changes(&mut scene).await, NOTHING);
    let conditions = status(&scene)["conditions"].to_string();
    assert_has(&conditions, "AuditingReady");
    assert_has(&conditions, "RegionalizedPrivateEndpointReady");

    by_hand(&scene, "auditLog", json!({"enabled": true}));
    by_hand(&scene, "privateEndpoint/regionalMode", json!({"enabled": true}));
    assert_eq!(changes(&mut scene).await, NOTHING);
    assert_has(&remarks(&scene), "Atlas keeps private endpoints regionalized");
}

#[tokio::test]
async fn what_another_object_states_is_not_left_over() {
    let fields = json!({"auditing": {"enabled": true}, "maintenanceWindow": {"dayOfWeek": 2}});
    let mut scene = Scene::project(fields.clone()).await;
    changes(&mut scene).await;
    add_rival(&mut scene, fields);
    scene.edit(json!({"auditing": null, "maintenanceWindow": null}));
    assert_eq!(approved_changes(&mut scene).await, NOTHING);
}

#[tokio::test]
async fn the_regional_mode_is_destructive_both_ways_and_stays_when_left_out() {
    let mode = |enabled| json!({"regionalizedPrivateEndpoint": {"enabled": enabled}});
    let change = ["update regionalized private endpoints!"];
    let mut scene = Scene::project(mode(true)).await;
    assert_eq!(changes(&mut scene).await, change);
    assert_eq!(status(&scene)["regionalizedPrivateEndpoint"], json!({"enabled": true}));
    assert_eq!(changes_after(&mut scene, mode(false)).await, change);
    assert_eq!(changes_after(&mut scene, mode(true)).await, change);
    assert_eq!(changes_after(&mut scene, json!({"regionalizedPrivateEndpoint": null})).await, NOTHING);
    assert_costs_no_call(&mut scene).await;
}

async fn trusting(body: &str) -> Scene {
    let mut scene = Scene::project(json!({"x509CertRef": {"name": "ca"}})).await;
    scene.around.insert_secret("ca", &[("ca.crt", &pem(body)), ("other", "value")]);
    scene
}

#[tokio::test]
async fn an_authority_follows_its_secret_and_outlasts_its_reference() {
    let mut scene = trusting("first").await;
    assert_eq!(changes(&mut scene).await, ["update X.509 certificate authority"]);
    assert_eq!(status(&scene)["authModes"], json!(["SCRAM", "X509"]));
    scene.around.insert_secret("ca", &[("bundle.pem", &(pem("first") + &pem("second")))]);
    assert_eq!(changes(&mut scene).await, ["update X.509 certificate authority"]);
    scene.around.insert_secret("ca", &[("ca.crt", &pem("second"))]);
    assert_eq!(changes(&mut scene).await, ["update X.509 certificate authority!"]);

    assert_eq!(changes_after(&mut scene, json!({"x509CertRef": null})).await, NOTHING);
    assert_has(&remarks(&scene), "spec.x509CertRef is left out");
    assert_eq!(status(&scene)["authModes"], json!(["SCRAM"]), "or the Go operator would remove it");
    assert_eq!(approved_changes(&mut scene).await, ["delete X.509 certificate authority!"]);
    assert_costs_no_call(&mut scene).await;
}

#[tokio::test]
async fn an_authority_that_somebody_else_set_is_not_replaced() {
    let theirs = json!({"customerX509": {"cas": pem("theirs")}});
    let mut scene = trusting("ours").await;
    by_hand(&scene, "userSecurity", theirs.clone());
    assert_eq!(changes(&mut scene).await, NOTHING);
    assert_has(&remarks(&scene), "Atlas keeps another X.509 authority");
    assert_eq!(status(&scene)["authModes"], json!(["SCRAM"]));
    assert_eq!(approved_changes(&mut scene).await, ["update X.509 certificate authority!"]);

    by_hand(&scene, "userSecurity", theirs);
    assert_eq!(changes(&mut scene).await, NOTHING);
    scene.test_object.metadata.annotations = None;
    assert_eq!(changes(&mut scene).await, NOTHING, "after kubectl replace");
    scene.atlas.delete(&path(&scene, "userSecurity/customerX509")).unwrap();
    assert_eq!(changes(&mut scene).await, ["update X.509 certificate authority"]);
}

#[tokio::test]
async fn a_secret_that_holds_no_certificate_is_named_and_neither_quoted_nor_sent() {
    let private = "-----BEGIN PRIVATE KEY-----\nhush\n-----END PRIVATE KEY-----";
    for (values, named) in [
        (&[("ca.crt", "hush")][..], "is not a certificate in PEM form"),
        (&[("tls.key", private)], "holds a private key"),
        (&[("a", "hush"), ("b", "hush")], "has no value for ca.crt"),
    ] {
        let mut scene = trusting("unused").await;
        scene.around.insert_secret("ca", values);
        let problem = problem(&mut scene).await;
        assert_has(&problem, named);
        assert!(!problem.contains("hush") && sent(&scene, "PATCH") == 0, "{problem}");
    }
}
