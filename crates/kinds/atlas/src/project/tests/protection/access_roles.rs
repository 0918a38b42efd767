use super::*;

const OTHER: &str = "arn:aws:iam::123456789012:role/other";

fn roles(arns: &[Option<&str>]) -> Value {
    let entries: Value = arns.iter().map(|arn| json!({"providerName": "AWS", "iamAssumedRoleArn": arn})).collect();
    json!({"cloudProviderIntegrations": entries})
}

fn published(scene: &Scene, field: &str) -> Vec<Value> {
    let items = status(scene)["cloudProviderIntegrations"].as_array().cloned().unwrap_or_default();
    items.iter().map(|item| item[field].clone()).collect()
}

fn count_in_atlas(scene: &Scene) -> usize {
    in_atlas(scene, "cloudProviderAccess")["awsIamRoles"].as_array().unwrap().len()
}

#[tokio::test]
async fn each_entry_keeps_its_external_id_through_a_lost_reply_and_a_failure() {
    let mut scene = Scene::project(roles(&[None, None])).await;
    scene.atlas.inject(Fault::lost_reply().method("POST"));
    pass(&mut scene).await;
    assert_has(&problem(&mut scene).await, "waiting for the iamAssumedRoleArn of cloud provider role number 1");
    let external_ids = published(&scene, "atlasAssumedRoleExternalId");
    assert_eq!(published(&scene, "status"), ["CREATED", "CREATED"]);

    scene.edit(roles(&[Some("not an ARN"), Some(OTHER)]));
    assert_has(&problem(&mut scene).await, "CANNOT_ASSUME_ROLE");
    assert_eq!(published(&scene, "status"), ["FAILED_TO_AUTHORIZE", "AUTHORIZED"]);
    let changes = changes_after(&mut scene, roles(&[Some(ARN), Some(OTHER)])).await;
    assert_eq!(changes, [format!("update cloud provider role {ARN}")]);
    assert_eq!(changes_after(&mut scene, roles(&[None, Some(OTHER)])).await, NOTHING, "an omitted ARN loses nothing");
    assert_eq!((published(&scene, "atlasAssumedRoleExternalId"), count_in_atlas(&scene)), (external_ids, 2));
}

#[tokio::test]
async fn a_role_goes_only_once_its_successor_is_authorized_and_other_peoples_stay() {
    let mut scene = Scene::project(roles(&[Some(ARN)])).await;
    for arn in [ARN, "arn:aws:iam::123456789012:role/theirs"] {
        scene.atlas.seed_access_role(scene.api.project_id(), arn).unwrap();
    }
    assert_eq!(changes(&mut scene).await, NOTHING);

    scene.edit(roles(&[Some(OTHER)]));
    scene.atlas.inject(Fault::error(400, "CANNOT_ASSUME_ROLE").method("PATCH"));
    pass(&mut scene).await;
    assert_eq!(count_in_atlas(&scene), 3);
    let expected = [format!("update cloud provider role {OTHER}"), format!("delete cloud provider role {ARN}!")];
    assert_eq!(changes(&mut scene).await, expected);
    assert_eq!((published(&scene, "iamAssumedRoleArn"), count_in_atlas(&scene)), (vec![json!(OTHER)], 2));
}

#[tokio::test]
async fn a_list_that_is_left_out_or_renamed_removes_nothing() {
    let mut scene = Scene::project(roles(&[Some(ARN)])).await;
    changes(&mut scene).await;
    let entries = &roles(&[Some(ARN)])["cloudProviderIntegrations"];
    let renamed = json!({"cloudProviderIntegrations": null, "cloudProviderAccessRoles": entries});
    assert_eq!(changes_after(&mut scene, renamed).await, NOTHING);
    assert_eq!(changes_after(&mut scene, json!({"cloudProviderAccessRoles": null})).await, NOTHING);
    assert_has(&remarks(&scene), ARN);
    assert!(published(&scene, "roleId").is_empty(), "or the Go operator would remove the role");
    assert_eq!(changes_after(&mut scene, roles(&[])).await, [format!("delete cloud provider role {ARN}!")]);
    assert_costs_no_call(&mut scene).await;
}

#[tokio::test]
async fn a_role_stays_while_a_key_uses_it_or_another_object_lists_it() {
    let mut scene = Scene::project(roles(&[Some(ARN), Some(OTHER)])).await;
    changes(&mut scene).await;
    let role = &published(&scene, "roleId")[0];
    let key = json!({"enabled": true, "region": "US_EAST_1", "customerMasterKeyID": "key", "roleId": role});
    by_hand(&scene, "encryptionAtRest", json!({"awsKms": key}));
    add_rival(&mut scene, roles(&[Some(OTHER)]));
    scene.edit(roles(&[]));
    assert_has(&problem(&mut scene).await, "is not removed while Atlas uses it for \"ENCRYPTION_AT_REST\"");
    by_hand(&scene, "encryptionAtRest", json!({"awsKms": {"enabled": false}}));
    assert_eq!(changes(&mut scene).await, [format!("delete cloud provider role {ARN}!")]);
}

#[tokio::test]
async fn a_role_that_the_list_lacks_is_made_again_unless_it_is_brand_new() {
    for (created, creates) in [(NOW, 0), ("2029-01-01T00:00:00Z", 1)] {
        let mut scene = Scene::project(roles(&[Some(ARN)])).await;
        let status = json!({"cloudProviderIntegrations": [{"roleId": "unlisted", "createdDate": created}]});
        scene.test_object = scene.test_object.clone().with(json!({"status": status}));
        pass(&mut scene).await;
        assert_eq!(count_in_atlas(&scene), creates);
    }
}

#[tokio::test]
async fn a_held_spec_claims_no_role() {
    let mut scene = Scene::project(roles(&[Some(ARN)])).await;
    scene.atlas.seed_access_role(scene.api.project_id(), ARN).unwrap();
    scene.observe().await.unwrap();
    scene.test_object = scene.test_object.clone().held::<Project>(&scene.part);
    assert_eq!(changes_after(&mut scene, roles(&[])).await, NOTHING);
}

#[tokio::test]
async fn only_aws_is_possible() {
    let mut scene = Scene::project(json!({"cloudProviderAccessRoles": [{"providerName": "AZURE"}]})).await;
    assert_eq!(problem(&mut scene).await, "InvalidSpec: spec.cloudProviderAccessRoles[0].providerName: must be AWS");
}

#[tokio::test]
async fn a_create_that_may_have_worked_is_repeated_only_once_the_list_has_had_time_to_show_it() {
    let mut scene = Scene::project(roles(&[Some(ARN)])).await;
    scene.atlas.clear_requests();
    scene.atlas.inject(Fault::error(400, "NO").method("POST"));
    pass(&mut scene).await;
    scene.atlas.inject(Fault::server_error().method("POST"));
    assert_has(&problem(&mut scene).await, "Atlas answered 500");
    assert_has(&problem(&mut scene).await, "waiting for Atlas to list the role");
    assert_eq!(sent(&scene, "POST"), 2, "only a refusal is repeated at once");

    for annotation in scene.test_object.metadata.annotations.as_mut().unwrap().values_mut() {
        *annotation = annotation.replace(NOW, "2029-12-31T23:58:00Z");
    }
    changes(&mut scene).await;
    assert_eq!(count_in_atlas(&scene), 1);
}
