//! Whole imports against the simulator. Each area's own tests show that its manifests plan no change.

use hawser_test_kit::settle;
use serde_json::{Value, json};
use simulated_atlas::{Atlas, Fault, Options};

use super::*;
use crate::client::{BLANK, Pacing};
use crate::lifecycle::Outcome;
use crate::passes::Simulated;
use crate::private_endpoint::PrivateEndpoint;

/// A simulator, and the id of an empty project in it that has no alerts.
async fn with_project(name: &str) -> (Atlas, String) {
    let atlas = Atlas::start(Options::default()).await.unwrap();
    let project = json!({"name": name, "orgId": atlas.api_key().org_id, "withDefaultAlertsSettings": false});
    atlas.post("groups", project).unwrap();
    let id = atlas.project_id(name).unwrap();
    (atlas, id)
}

fn key(variables: &[(&str, &str)]) -> Result<Option<AtlasKey>, ImportError> {
    AtlasKey::from_environment(|name| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned()))
}

fn api_key(atlas: &Atlas) -> AtlasKey {
    let simulated_atlas::ApiKey { public_key, private_key, .. } = atlas.api_key();
    let variables = [("MONGODB_ATLAS_PUBLIC_API_KEY", &*public_key), ("MONGODB_ATLAS_PRIVATE_API_KEY", &*private_key)];
    key(&variables).unwrap().unwrap()
}

fn request(project: &str) -> ImportRequest {
    ImportRequest { project: project.to_owned(), ..ImportRequest::default() }
}

async fn run(atlas: &Atlas, request: ImportRequest, key: &AtlasKey) -> Result<Imported, String> {
    let atlas_domain = atlas.url().parse().unwrap();
    let access = AtlasAccess { atlas_domain, atlas_pacing: Pacing::Auto, global_api_secret_name: String::new() };
    let imported = request.run(&access, key).await.map_err(|error| error.to_string());
    assert_eq!((atlas.writes().len(), atlas.violations()), (0, Vec::new()));
    imported
}

async fn import(atlas: &Atlas, request: ImportRequest) -> Imported {
    run(atlas, request, &api_key(atlas)).await.unwrap()
}

fn of_kind(imported: &Imported, kind: &str) -> Vec<Value> {
    let objects: Vec<Value> = serde_saphyr::from_multiple(&imported.manifests).unwrap();
    objects.into_iter().filter(|object| object["kind"] == kind).collect()
}

#[tokio::test]
async fn the_manifests_are_as_a_person_would_write_them() {
    let (atlas, project) = with_project("My Shop").await;
    atlas.patch(&format!("groups/{project}"), json!({"tags": [{"key": "live", "value": "no"}]})).unwrap();
    atlas.seed_cluster(&project, "Main", "FLEX").unwrap();
    atlas.seed_user(&project, "app_rw", "the-real-one").unwrap();
    let placed = ImportRequest { namespace: Some("shop".to_owned()), ..request("My Shop") };
    let imported = import(&atlas, placed).await;
    let (comments, documents) = imported.manifests.split_once("---\n").unwrap();
    assert_eq!(documents, include_str!("my_shop.yaml"));
    assert!(imported.is_whole && comments.contains("has not checked whether the namespace"), "{comments}");
}

#[tokio::test]
async fn users_of_every_sort_are_imported_or_named() {
    let (atlas, project) = with_project("shop").await;
    let roles = json!([{"roleName": "read", "databaseName": "shop", "collectionName": "orders"}]);
    let external = json!({"databaseName": "$external", "roles": roles});
    let with_password = json!({"databaseName": "admin", "password": "the-real-one", "roles": roles});
    for (base, mut user) in [
        (&external, json!({"username": "arn:aws:iam::123456789012:role/app", "awsIAMType": "ROLE"})),
        (&external, json!({"username": "CN=staff", "ldapAuthType": "USER"})),
        (&with_password, json!({"username": "app", "scopes": [{"name": "lake", "type": "DATA_LAKE"}]})),
        (&with_password, json!({"username": "lost", "scopes": [{"name": "gone", "type": "CLUSTER"}]})),
        (&with_password, json!({"username": "a\nkind: Pod\u{2028}", "scopes": [{"name": "s", "type": "STREAM"}]})),
    ] {
        json_patch::merge(&mut user, base);
        atlas.post(&format!("groups/{project}/databaseUsers"), user).unwrap();
    }
    let imported = import(&atlas, request("shop")).await;
    let specs: Vec<_> = of_kind(&imported, "AtlasDatabaseUser").into_iter().map(|it| it["spec"].clone()).collect();
    let expected = json!([
        {
            "projectRef": {"name": "shop"}, "username": "arn:aws:iam::123456789012:role/app", "roles": roles,
            "databaseName": "$external", "awsIamType": "ROLE",
        },
        {
            "projectRef": {"name": "shop"}, "username": "app", "roles": roles,
            "scopes": [{"name": "lake", "type": "DATA_LAKE"}],
            "passwordSecretRef": {"name": "shop-app-password-imported"},
        },
    ]);
    assert_eq!(json!(specs), expected);
    assert_eq!(of_kind(&imported, "Secret")[0]["stringData"], json!({"password": BLANK}));
    for why in ["through LDAP", "a cluster \"gone\"", "of the type STREAM"] {
        assert!(!imported.is_whole && imported.report.contains(why), "{}", imported.report);
    }
}

#[test]
fn nothing_that_others_wrote_breaks_out_of_a_comment() {
    let mut import = Import::default();
    import.project.name = "a\nb".to_owned();
    import.cannot_express(format!("x\nkind: Pod\r---\u{85}a\u{2028}b\u{1b}[2J {}", "word ".repeat(50)));
    let imported = Imported::of(&import, &request("shop"));
    let (comments, _) = imported.manifests.split_once("\n---\n").unwrap();
    assert!(comments.lines().all(|line| line.starts_with('#') && line.len() < 120), "{comments}");
    assert!(comments.chars().all(|it| it == '\n' || matches!(it, ' '..='~')), "{comments:?}");
}

#[tokio::test]
async fn private_endpoints_of_every_cloud_are_adopted_as_they_are() {
    let azure_id = "/subscriptions/01234567-89ab-cdef-0123-456789abcdef/resourceGroups/shop/providers/\
        Microsoft.Network/privateEndpoints/atlas";
    let rule = json!({"endpointName": "rule", "ipAddress": "10.0.0.5"});
    let group = json!({"endpointGroupName": "group", "gcpProjectId": "shop-123456", "endpoints": [rule]});
    for (service, endpoint) in [
        (
            json!({"providerName": "AWS", "region": "us-east-1", "supportedRemoteRegions": ["EU_WEST_1"]}),
            json!({"id": "vpce-0123456789abcdef0"}),
        ),
        (
            json!({"providerName": "AZURE", "region": "US_EAST_2"}),
            json!({"id": azure_id, "privateEndpointIPAddress": "10.0.0.4"}),
        ),
        (json!({"providerName": "GCP", "region": "CENTRAL_US"}), group.clone()),
        (json!({"providerName": "GCP", "region": "CENTRAL_US", "portMappingEnabled": true}), group.clone()),
    ] {
        let mut scene = Simulated::<PrivateEndpoint>::start(json!({})).await;
        let below = format!("groups/{}/privateEndpoint", scene.api.project_id());
        let made = scene.atlas.post(&format!("{below}/endpointService"), service).unwrap();
        let [cloud, id] = ["cloudProvider", "id"].map(|field| made[field].as_str().unwrap());
        scene.atlas.post(&format!("{below}/{cloud}/endpointService/{id}/endpoint"), endpoint).unwrap();

        let imported = import(&scene.atlas, request("shop")).await;
        scene.edit(of_kind(&imported, "AtlasPrivateEndpoint")[0]["spec"].clone());
        assert_eq!(settle(&mut scene).await.outcome, Outcome::Ready, "{}", imported.manifests);
        assert_eq!((scene.atlas.writes().len(), &scene.notices[..]), (0, &[][..]), "{}", imported.manifests);
    }
}

#[tokio::test]
async fn a_part_that_cannot_be_read_is_named_and_the_rest_is_imported() {
    let (atlas, project) = with_project("shop").await;
    atlas.seed_cluster(&project, "main", "M10").unwrap();
    atlas.seed_user(&project, "app", "the-real-one").unwrap();
    for path in ["/settings", "/processArgs"] {
        atlas.inject(Fault::error(401, "USER_UNAUTHORIZED").path_ends_with(path).always());
    }
    let imported = import(&atlas, request("shop")).await;
    for part in ["the project's settings", "the process arguments of cluster main"] {
        assert!(imported.report.contains(&format!("{part}: Atlas answered 401")), "{}", imported.report);
    }
    assert_eq!(["AtlasDeployment", "AtlasDatabaseUser"].map(|kind| of_kind(&imported, kind).len()), [1, 1]);
    assert!(!imported.is_whole);
}

#[tokio::test]
async fn names_make_way_for_what_the_namespace_holds() {
    let (atlas, project) = with_project("Shop").await;
    atlas.seed_user(&project, "app", "the-real-one").unwrap();
    let beside = async |in_atlas: &str| {
        let secrets = ["shop-app-password-imported".to_owned()].into();
        let occupants = Some(Occupants { secrets, projects: vec![("shop".to_owned(), in_atlas.to_owned())] });
        import(&atlas, ImportRequest { occupants, ..request("Shop") }).await
    };
    let again = beside("Shop").await;
    assert_eq!(of_kind(&again, "Secret")[0]["metadata"]["name"], "shop-app-password-imported-2");
    assert!(again.report.contains("AtlasProject shop manages this project already"), "{}", again.report);
    assert_eq!(of_kind(&beside("Another").await, "AtlasDatabaseUser")[0]["spec"]["projectRef"]["name"], "shop-2");

    let id = atlas.seed_project("商店").unwrap();
    let imported = import(&atlas, request("商店")).await;
    assert_eq!(of_kind(&imported, "AtlasProject")[0]["metadata"]["name"], format!("project-{id}"));
}

#[tokio::test]
async fn a_wrong_project_key_or_organization_is_told_apart() {
    let (atlas, _) = with_project("shop").await;
    let account = atlas.service_account();
    let failure = async |project, secret: &str, organization: &str| {
        let key = key(&[
            ("MONGODB_ATLAS_CLIENT_ID", &account.client_id),
            ("MONGODB_ATLAS_CLIENT_SECRET", secret),
            ("MONGODB_ATLAS_ORG_ID", organization),
        ]);
        run(&atlas, request(project), &key.unwrap().unwrap()).await.err().unwrap_or_default()
    };
    let secret = &account.client_secret;
    assert_eq!([failure("shop", secret, "").await, failure("shop", secret, &account.org_id).await], ["", ""]);
    assert!(failure("shpo", secret, "").await.ends_with(r#"see no project named "shpo"; they see "shop""#));
    assert!(failure("shop", secret, "other").await.contains("is in the organization"));
    let refusal = failure("shop", "hush-hush", "").await;
    assert!(
        refusal.starts_with("Atlas refuses the credentials in MONGODB_ATLAS_CLIENT_ID") && !refusal.contains("hush")
    );
}

#[test]
fn half_a_key_is_an_error_and_an_empty_variable_is_unset() {
    let half = key(&[("MONGODB_ATLAS_PUBLIC_KEY", "abcdefgh")]).err().unwrap().to_string();
    assert_eq!(half, "MONGODB_ATLAS_PUBLIC_KEY is set, and MONGODB_ATLAS_PRIVATE_API_KEY is not");
    assert!(key(&[("MONGODB_ATLAS_CLIENT_ID", ""), ("MONGODB_ATLAS_ORG_ID", "1")]).unwrap().is_none());
}
