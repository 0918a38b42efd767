use super::*;
use crate::client::BLANK;

const AWS: &str = "update encryption with AWS KMS";
const GOOGLE: &str = "update encryption with Google Cloud KMS";

fn aws_key() -> Value {
    json!({"awsKms": {"enabled": true, "region": "US_EAST_1", "secretRef": {"name": "kms"}}})
}

fn set_google_secret(scene: &mut Scene, version: &str, credential: &str) {
    scene.around.insert_secret("kms", &[("KeyVersionResourceID", version), ("ServiceAccountKey", credential)]);
}

async fn with_google_key() -> Scene {
    let key = json!({"googleCloudKms": {"enabled": true, "secretRef": {"name": "kms"}}});
    let mut scene = Scene::project(json!({"encryptionAtRest": key})).await;
    set_google_secret(&mut scene, "versions/1", "hush-1");
    scene
}

fn set_google_key_by_hand(scene: &Scene, version: &str) {
    let key = json!({"enabled": true, "keyVersionResourceID": version, "serviceAccountKey": "theirs"});
    by_hand(scene, "encryptionAtRest", json!({"googleCloudKms": key}));
}

fn google_key(scene: &Scene) -> Value {
    let key = &scene.atlas.configuration(scene.api.project_id()).unwrap()["encryptionAtRest"]["googleCloudKms"];
    json!([key["keyVersionResourceID"], key["serviceAccountKey"]])
}

#[tokio::test]
async fn a_role_and_its_key_need_only_the_arn_and_are_applied_as_planned() {
    for role_id in [&[("RoleID", ARN)][..], &[]] {
        let fields = json!({"cloudProviderIntegrations": [{"providerName": "AWS"}], "encryptionAtRest": aws_key()});
        let mut scene = Scene::project(fields).await;
        scene.around.insert_secret("kms", &[&[("CustomerMasterKeyID", "hush-key\n")][..], role_id].concat());
        assert_has(&problem(&mut scene).await, "waiting for the iamAssumedRoleArn");

        scene.edit(json!({"cloudProviderIntegrations": [{"providerName": "AWS", "iamAssumedRoleArn": ARN}]}));
        scene.observe().await.unwrap();
        let planned: Vec<_> = scene.plan().steps.into_iter().map(|it| it.intent).filter(Intent::is_change).collect();
        scene.atlas.inject(Fault::error(400, "CANNOT_ASSUME_ROLE").method("PATCH"));
        pass(&mut scene).await;
        let held_up = [format!("(update cloud provider role {ARN})"), format!("({AWS})")];
        assert_eq!(told(&scene.plan())[..2], held_up, "an approval lasts only while its steps are in the plan");

        let played = settle(&mut scene).await;
        assert_eq!((&played.outcome, Vec::from_iter(played.writes().cloned())), (&Outcome::Ready, planned));
        assert!(!format!("{played:?}").contains("hush"), "{played:?}");
        assert_eq!(in_atlas(&scene, "encryptionAtRest")["awsKms"]["customerMasterKeyID"], "hush-key");
    }
}

#[tokio::test]
async fn an_aws_key_moves_to_another_role_only_when_its_secret_says_so() {
    let mut scene = Scene::project(json!({"encryptionAtRest": aws_key()})).await;
    scene.around.insert_secret("kms", &[("CustomerMasterKeyID", "key")]);
    assert_has(&problem(&mut scene).await, "the AWS key needs a cloud provider role");
    scene.around.insert_secret("kms", &[("CustomerMasterKeyID", "key"), ("RoleID", ARN)]);
    assert_has(&problem(&mut scene).await, "no authorized role matches the key RoleID");
    scene.atlas.seed_access_role(scene.api.project_id(), ARN).unwrap();
    assert_eq!(changes(&mut scene).await, [AWS]);

    let other = scene.atlas.seed_access_role(scene.api.project_id(), &format!("{ARN}-2")).unwrap();
    scene.around.insert_secret("kms", &[("CustomerMasterKeyID", "key")]);
    assert_eq!(changes(&mut scene).await, NOTHING);
    scene.around.insert_secret("kms", &[("CustomerMasterKeyID", "key"), ("RoleID", &other)]);
    assert_eq!(changes(&mut scene).await, [AWS]);
    let keys = &scene.atlas.configuration(scene.api.project_id()).unwrap()["encryptionAtRest"];
    assert_eq!(keys["awsKms"]["roleId"], json!(other));
}

#[tokio::test]
async fn a_changed_secret_is_sent_and_a_key_that_was_rotated_in_atlas_stays() {
    let mut scene = with_google_key().await;
    scene.atlas.inject(Fault::lost_reply().method("PATCH"));
    pass(&mut scene).await;
    changes(&mut scene).await;
    set_google_secret(&mut scene, "versions/2", "hush-1");
    assert_eq!(changes(&mut scene).await, [format!("{GOOGLE}!")]);

    set_google_key_by_hand(&scene, "versions/3");
    assert_eq!(changes(&mut scene).await, NOTHING);
    assert_has(&remarks(&scene), "Atlas keeps its own keyVersionResourceID");
    set_google_secret(&mut scene, "versions/2", "hush-2");
    assert_eq!(changes(&mut scene).await, [GOOGLE]);
    assert_eq!(google_key(&scene), json!(["versions/3", "hush-2"]));

    by_hand(&scene, "encryptionAtRest", json!({"googleCloudKms": {"enabled": false}}));
    assert_eq!(changes(&mut scene).await, [GOOGLE]);
    scene.atlas.set_key_validity(scene.api.project_id(), "googleCloudKms", false).unwrap();
    assert_has(&problem(&mut scene).await, "ProjectEncryptionAtRestReady: Atlas reports that");
}

#[tokio::test]
async fn adopting_or_taking_over_replaces_no_key() {
    for (version, is_takeover) in [("versions/1", true), ("versions/9", true), ("versions/9", false)] {
        let mut scene = with_google_key().await;
        set_google_key_by_hand(&scene, version);
        if is_takeover {
            as_the_go_operator_left_it(&mut scene, &["EncryptionAtRestReady"], json!({}));
        }
        assert_eq!(changes(&mut scene).await, NOTHING);
        assert_eq!(approved_changes(&mut scene).await.len(), usize::from(version != "versions/1"));
    }
}

#[tokio::test]
async fn only_an_edit_to_false_switches_a_provider_off() {
    let off = json!({"encryptionAtRest": {"googleCloudKms": {"enabled": false}}});
    for omission in [Value::Null, json!({"googleCloudKms": null, "awsKms": {"enabled": false}})] {
        let mut scene = with_google_key().await;
        changes(&mut scene).await;
        assert_eq!(changes_after(&mut scene, json!({"encryptionAtRest": omission})).await, NOTHING);
        assert_has(&remarks(&scene), "googleCloudKms.enabled is left out");
        assert_eq!(changes_after(&mut scene, off.clone()).await, [format!("{GOOGLE}!")]);
        assert_eq!(scene.atlas.writes().pop().unwrap().body, off["encryptionAtRest"]);

        set_google_key_by_hand(&scene, "versions/1");
        assert_eq!(changes(&mut scene).await, NOTHING);
        assert_has(&remarks(&scene), "which no spec asked for");
    }
}

#[tokio::test]
async fn a_blank_is_never_sent_and_its_real_value_is() {
    let mut scene = with_google_key().await;
    set_google_key_by_hand(&scene, "versions/1");
    set_google_secret(&mut scene, "versions/1", BLANK);
    assert_eq!(changes(&mut scene).await, NOTHING);
    assert_has(&remarks(&scene), "these are blanks");
    set_google_secret(&mut scene, "versions/2", BLANK);
    assert_has(&problem(&mut scene).await, "is still a blank");
    set_google_secret(&mut scene, "versions/1", "hush-1");
    assert_eq!(changes(&mut scene).await, [GOOGLE]);
}

#[tokio::test]
async fn a_key_that_was_rotated_in_atlas_outlasts_edits_of_its_other_settings() {
    let mut scene = Scene::project(json!({"encryptionAtRest": aws_key()})).await;
    let role = scene.atlas.seed_access_role(scene.api.project_id(), ARN).unwrap();
    let other = scene.atlas.seed_access_role(scene.api.project_id(), &format!("{ARN}-2")).unwrap();
    scene.around.insert_secret("kms", &[("CustomerMasterKeyID", "old"), ("RoleID", ARN)]);
    assert_eq!(changes(&mut scene).await, [AWS]);
    let rotated = json!({"enabled": true, "region": "US_EAST_1", "customerMasterKeyID": "new", "roleId": role});
    by_hand(&scene, "encryptionAtRest", json!({"awsKms": rotated}));

    scene.around.insert_secret("kms", &[("CustomerMasterKeyID", "old")]);
    assert_eq!(changes(&mut scene).await, NOTHING);
    scene.around.insert_secret("kms", &[("CustomerMasterKeyID", "old"), ("RoleID", &other)]);
    assert_eq!(changes(&mut scene).await, [AWS]);
    assert_eq!(in_atlas(&scene, "encryptionAtRest")["awsKms"]["customerMasterKeyID"], "new");
    assert_has(&remarks(&scene), "Atlas keeps its own customerMasterKeyID for");
}
