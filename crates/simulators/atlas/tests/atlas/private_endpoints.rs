use std::sync::Arc;

use anyhow::ensure;
use parking_lot::Mutex;
use serde_json::{Value, json};
use simulated_atlas::{AwsFuture, AwsPrivateLink, Options};

use crate::support::*;

const ENDPOINT: &str = "vpce-0123456789abcdef0";
const OTHER_ENDPOINT: &str = "vpce-fffffffffffffffff";
const SERVICE_NAME: &str = "com.amazonaws.vpce.us-east-1.vpce-svc-0123456789abcdef0";

/// An AWS account with one region and one endpoint.
#[derive(Default)]
pub struct Account {
    published: Mutex<Vec<String>>,
}

impl AwsPrivateLink for Account {
    fn publish<'a>(&'a self, region: &'a str) -> AwsFuture<'a, String> {
        Box::pin(async move {
            ensure!(region == "us-east-1", "no region {region}");
            self.published.lock().push(SERVICE_NAME.into());
            Ok(SERVICE_NAME.into())
        })
    }

    fn accept<'a>(&'a self, _: &'a str, service_name: &'a str, endpoint_id: &'a str) -> AwsFuture<'a, ()> {
        Box::pin(async move {
            ensure!((service_name, endpoint_id) == (SERVICE_NAME, ENDPOINT), "no endpoint {endpoint_id}");
            Ok(())
        })
    }

    fn withdraw<'a>(&'a self, _: &'a str, service_name: &'a str) -> AwsFuture<'a, ()> {
        self.published.lock().retain(|name| name != service_name);
        Box::pin(async { Ok(()) })
    }
}

/// Creates a service, lets it settle and returns its path.
async fn service(t: &Session, cloud: &str, region: &str) -> String {
    let created =
        t.post("privateEndpoint/endpointService", json!({"providerName": cloud, "region": region})).await.ok();
    assert_eq!(created["status"], "INITIATING");
    t.atlas.advance().await;
    format!("privateEndpoint/{cloud}/endpointService/{}", created["id"].as_str().unwrap())
}

async fn connect(t: &Session, service: &str, endpoint: Value) {
    t.post(&format!("{service}/endpoint"), endpoint).await.ok();
    t.atlas.advance().await;
}

async fn private_strings(t: &Session) -> Value {
    t.main().await["connectionStrings"]["privateEndpoint"].take()
}

#[tokio::test]
async fn a_region_has_one_service_which_outlives_its_endpoints() {
    let t = Session::start().await;
    let path = service(&t, "AWS", "us-east-1").await;
    let again = t.post("privateEndpoint/endpointService", json!({"providerName": "AWS", "region": "US_EAST_1"})).await;
    again.refused(409, "PRIVATE_ENDPOINT_SERVICE_ALREADY_EXISTS_FOR_REGION");
    let remote = json!({"cloudProvider": "AWS", "supportedRemoteRegions": ["US_WEST_2"]});
    t.patch(&path.replace("/AWS", ""), remote).await.ok();
    connect(&t, &path, json!({"id": ENDPOINT})).await;
    let listed = &t.get("privateEndpoint/AWS/endpointService").await.ok()[0];
    assert_eq!([&listed["interfaceEndpoints"][0], &listed["supportedRemoteRegions"][0]], [ENDPOINT, "US_WEST_2"]);
    assert_eq!(
        t.atlas.leftovers().await[1..],
        ["endpoint service shop/US_EAST_1", &format!("private endpoint shop/{ENDPOINT}")]
    );
    t.delete(&path).await.refused(400, "CANNOT_DELETE_PRIVATE_ENDPOINT_SERVICE_WITH_ENDPOINTS");
    for doomed in [&format!("{path}/endpoint/{ENDPOINT}"), &path] {
        t.delete(doomed).await.ok();
        t.get(doomed).await.ok();
        t.atlas.advance().await;
    }
    t.get(&path).await.refused(404, "PRIVATE_ENDPOINT_SERVICE_NOT_FOUND");
    t.assert_conforms();
}

#[tokio::test]
async fn a_private_string_follows_an_endpoint_in_every_region() {
    let t = Session::start().await;
    let west = region(json!({"regionName": "US_WEST_2", "priority": 6, "electableSpecs": {"nodeCount": 2}}));
    t.post("clusters", replica_set(&[region(json!({})), west])).await.ok();
    for (region, id) in [("us-east-1", ENDPOINT), ("us-west-2", OTHER_ENDPOINT)] {
        connect(&t, &service(&t, "AWS", region).await, json!({"id": id})).await;
        assert_eq!(private_strings(&t).await, Value::Null);
    }
    t.atlas.advance().await;
    let route = private_strings(&t).await[0].take();
    assert!(route["srvConnectionString"].as_str().unwrap().starts_with("mongodb+srv://main-pl-0."));
    assert_eq!(
        route["endpoints"][1],
        json!({"endpointId": OTHER_ENDPOINT, "providerName": "AWS", "region": "US_WEST_2"})
    );
    t.atlas.seed_cluster(&t.project, "free", "M0").unwrap();
    assert_eq!(t.get("clusters/free").await.ok()["connectionStrings"].get("privateEndpoint"), None);
    t.atlas.fail_endpoint(&t.project, ENDPOINT, "gone").unwrap();
    assert_eq!(private_strings(&t).await, Value::Null);
    t.assert_conforms();
}

#[tokio::test]
async fn azure_and_google_have_shapes_of_their_own() {
    let group = "/subscriptions/00000000-0000-4000-8000-000000000000/resourceGroups/shop";
    let azure_id = format!("{group}/providers/Microsoft.Network/privateEndpoints/db");
    let azure = json!({"id": azure_id, "privateEndpointIPAddress": "10.0.0.4"});
    let rules = json!([{"endpointName": "db-0", "ipAddress": "10.0.0.4"}]);
    let google = json!({"endpointGroupName": "db", "gcpProjectId": "shop", "endpoints": rules});
    for (cloud, [own_name, atlas_name], published, endpoint, id) in [
        ("AZURE", ["eastus2", "US_EAST_2"], "/privateLinkServiceName", azure, azure_id.as_str()),
        ("GCP", ["us-central1", "CENTRAL_US"], "/serviceAttachmentNames/49", google, "db"),
    ] {
        let t = Session::start().await;
        t.post("clusters", replica_set(&[region(json!({"providerName": cloud, "regionName": atlas_name}))])).await.ok();
        let path = service(&t, cloud, own_name).await;
        connect(&t, &path, endpoint).await;
        assert!(t.get(&path).await.ok().pointer(published).is_some_and(Value::is_string));
        assert_eq!(t.get(&format!("{path}/endpoint/{}", id.replace('/', "%2F"))).await.ok()["status"], "AVAILABLE");
        t.atlas.advance().await;
        assert_eq!(private_strings(&t).await[0]["endpoints"][0]["endpointId"], id);
        t.assert_conforms();
    }
}

#[tokio::test]
async fn a_port_mapped_service_runs_beside_a_legacy_one_and_names_an_endpoint_after_its_rule() {
    let t = Session::start().await;
    service(&t, "GCP", "us-central1").await;
    let port_mapped = json!({"providerName": "GCP", "region": "us-central1", "portMappingEnabled": true});
    let created = t.post("privateEndpoint/endpointService", port_mapped.clone()).await.ok();
    assert_eq!(created["regionName"], "CENTRAL_US");
    let again = t.post("privateEndpoint/endpointService", port_mapped).await;
    again.refused(409, "PRIVATE_ENDPOINT_SERVICE_ALREADY_EXISTS_FOR_REGION");
    t.atlas.advance().await;
    let path = format!("privateEndpoint/GCP/endpointService/{}", created["id"].as_str().unwrap());
    let rule = json!({"endpointName": "rule", "ipAddress": "10.0.0.4"});
    let group = |rules| json!({"endpointGroupName": "group", "gcpProjectId": "shop", "endpoints": rules});
    t.post(&format!("{path}/endpoint"), group(json!([rule, rule]))).await.invalid("endpoints");
    connect(&t, &path, group(json!([rule]))).await;
    assert_eq!(t.get(&path).await.ok()["endpointGroupNames"], json!(["rule"]));
    t.assert_conforms();
}

#[tokio::test]
async fn a_region_must_exist_and_a_remote_one_be_another_in_atlas_spelling() {
    let t = Session::start().await;
    let create = async |region: &str, remote: &str| {
        let body = json!({"providerName": "AWS", "region": region, "supportedRemoteRegions": [remote]});
        t.post("privateEndpoint/endpointService", body).await
    };
    create("US_WSET_2", "EU_WEST_1").await.refused(400, "INVALID_REGION");
    create("us-west-2", "eu-west-1").await.invalid("supportedRemoteRegions");
    create("us-west-2", "US_WEST_2").await.invalid("supportedRemoteRegions");
    create("us-west-2", "EU_WEST_1").await.ok();
}

#[tokio::test]
async fn aws_names_the_service_and_judges_the_endpoints() {
    let account = Arc::new(Account::default());
    let t = Session::with(Options { aws: Some(account.clone()), ..Options::default() }).await;
    let failed = t.get(&service(&t, "AWS", "eu-west-1").await).await.ok();
    assert_eq!([&failed["status"], &failed["errorMessage"]], ["FAILED", "no region eu-west-1"]);
    let path = service(&t, "AWS", "US_EAST_1").await;
    assert_eq!(t.get(&path).await.ok()["endpointServiceName"], SERVICE_NAME);
    for (id, status) in [(ENDPOINT, "AVAILABLE"), (OTHER_ENDPOINT, "REJECTED")] {
        connect(&t, &path, json!({"id": id})).await;
        let endpoint = format!("{path}/endpoint/{id}");
        assert_eq!(t.get(&endpoint).await.ok()["connectionStatus"], status);
        t.delete(&endpoint).await.ok();
    }
    t.atlas.advance().await;
    t.delete(&path).await.ok();
    assert_eq!(*account.published.lock(), [SERVICE_NAME]);
    t.atlas.advance().await;
    assert!(account.published.lock().is_empty());
    t.assert_conforms();
}

#[tokio::test]
async fn an_endpoint_needs_a_well_formed_id_and_an_available_service() {
    let t = Session::start().await;
    let path = service(&t, "AWS", "us-east-1").await;
    let endpoints = format!("{path}/endpoint");
    t.post(&endpoints, json!({"id": "vpce-1"})).await.invalid("id");
    t.atlas.fail_endpoint_service(&t.project, path.rsplit('/').next().unwrap(), "no capacity").unwrap();
    t.post(&endpoints, json!({"id": ENDPOINT})).await.refused(400, "PRIVATE_ENDPOINT_SERVICE_NOT_READY");
}
