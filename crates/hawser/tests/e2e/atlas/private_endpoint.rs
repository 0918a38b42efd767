//! AtlasPrivateEndpoint, with no AWS behind it. The private-database example joins the two.

use super::scene::*;

const OTHER: &str = "vpce-0fedcba9876543210";
const PENDING: &str = "PrivateEndpointConfigurationPending";

#[tokio::test]
async fn an_endpoint_brings_its_private_string_to_the_status_and_the_secret() -> Result<()> {
    let t = Scene::start().await?;
    t.set_password("first password").await?;
    t.declare(DEPLOYMENT, "main", replica_set("main")).await?;
    t.declare(USER, "app", user("app")).await?;
    t.declare(LINK, "link", link(&[])).await?;
    let pending = t.wait_told(LINK, "link", PENDING, "").await?;
    assert!(pending["status"]["serviceName"].as_str().unwrap().starts_with("com.amazonaws.vpce.us-east-1."));
    assert_eq!(condition(&pending, "PrivateEndpointServiceReady").status, "True");
    t.wait_exists("v1/Secret", "shop-main-app").await?;
    t.wait_ready(DEPLOYMENT, "main").await?;

    // The string comes one step after the endpoint, when nothing in Kubernetes changes any more.
    t.atlas().hold();
    t.patch(LINK, "link", json!({"spec": link(&[ENDPOINT])})).await?;
    t.wait_told(LINK, "link", "PrivateEndpointUpdating", ENDPOINT).await?;
    t.atlas().advance().await;
    let ready = t.wait_ready(LINK, "link").await?;
    assert_eq!(ready["status"]["endpoints"], json!([{"ID": ENDPOINT, "InterfaceStatus": "AVAILABLE"}]));
    t.wait_reads("/clusters/main", 3).await?;
    t.atlas().release();
    let srv = |it: &Value| it["status"]["connectionStrings"]["privateEndpoint"][0]["srvConnectionString"].clone();
    let private = srv(&t.wait_for(DEPLOYMENT, "main", |it| srv(it).is_string()).await?);
    let with_login = private.as_str().unwrap().replace("://", "://app:first%20password@");
    t.wait_value("Secret", "shop-main-app", "connectionStringPrivateSrv", &with_login).await?;

    t.change(LINK, "link", json!({"supportedRegions": ["eu-west-1", "us-east-1"]})).await?;
    let service = format!("privateEndpoint/AWS/endpointService/{}", ready["status"]["serviceId"].as_str().unwrap());
    assert_eq!(t.atlas().get(&t.path(&service))?["supportedRemoteRegions"], json!(["EU_WEST_1"]));

    t.atlas().clear_requests();
    let bare = manifest(LINK, "link", with(link(&[]), json!({"awsConfiguration": null})));
    t.kubectl(&["replace", "--filename=-"], &bare.to_string()).await?.success()?;
    t.wait_told(LINK, "link", PENDING, "").await?;
    assert_eq!(t.take_writes(), [""; 0]);
    t.remove(LINK, "link").await?;
    assert_eq!(t.take_writes(), [format!("DELETE {service}/endpoint/{ENDPOINT}"), format!("DELETE {service}")]);
    Ok(())
}

#[tokio::test]
async fn two_objects_share_a_service_and_the_last_to_go_deletes_it() -> Result<()> {
    let t = Scene::start().await?;
    let first = t.establish(LINK, "first", link(&[ENDPOINT])).await?;
    let second = t.establish(LINK, "second", with(link(&[OTHER]), json!({"region": "US_EAST_1"}))).await?;
    assert_eq!(first["status"]["serviceId"], second["status"]["serviceId"]);
    t.remove(LINK, "first").await?;
    let left = ["project shop", "endpoint service shop/US_EAST_1", &format!("private endpoint shop/{OTHER}")];
    assert_eq!(t.atlas().leftovers().await, left);

    // An endpoint may be gone by the time that it is read, though the service has just listed it.
    t.atlas().inject(Fault::error(404, "PRIVATE_ENDPOINT_NOT_FOUND").method("GET").path_ends_with(OTHER));
    t.remove(LINK, "second").await?;
    assert_eq!(t.atlas().leftovers().await, ["project shop"]);
    Ok(())
}

#[tokio::test]
async fn an_endpoint_that_two_objects_list_is_removed_by_the_last_of_them() -> Result<()> {
    let t = Scene::start().await?;
    t.establish(LINK, "first", link(&[ENDPOINT, OTHER])).await?;
    t.establish(LINK, "second", link(&[ENDPOINT, OTHER])).await?;
    t.atlas().clear_requests();
    t.change(LINK, "first", link(&[ENDPOINT])).await?;
    assert_eq!(t.take_writes(), [""; 0]);
    t.remove(LINK, "second").await?;
    assert!(matches!(&t.atlas().writes()[..], [only] if only.is("DELETE", OTHER)));
    t.remove(LINK, "first").await?;
    assert_eq!(t.atlas().leftovers().await, ["project shop"]);
    Ok(())
}

#[tokio::test]
async fn an_endpoint_that_was_left_behind_is_named_and_is_not_the_one_that_a_secret_offers() -> Result<()> {
    let t = Scene::start().await?;
    t.atlas().seed_cluster(&t.project, "main", "M10")?;
    t.set_password("first password").await?;
    t.establish(LINK, "old", link(&[OTHER])).await?;
    t.declare(USER, "app", user("app")).await?;
    let has = |key: &'static str| move |secret: &Value| secret["data"][key].as_str().is_some_and(|it| !it.is_empty());
    t.wait_for("v1/Secret", "shop-main-app", has("connectionStringPrivateSrv")).await?;
    t.annotate(LINK, "old", POLICY, None).await?;
    t.remove(LINK, "old").await?;

    let ready = t.establish(LINK, "new", link(&[ENDPOINT])).await?;
    assert!(condition(&ready, "Ready").message.contains(OTHER), "{ready}");
    t.wait_for("v1/Secret", "shop-main-app", has("connectionStringPrivateSrv1")).await?;
    let route = t.atlas().get(&t.path("clusters/main"))?["connectionStrings"]["privateEndpoint"][1].take();
    assert_eq!(route["endpoints"][0]["endpointId"], ENDPOINT);
    let host = route["srvConnectionString"].as_str().unwrap().trim_start_matches("mongodb+srv://");
    assert!(t.secret("shop-main-app").await?["connectionStringPrivateSrv"].ends_with(host));

    // The way to remove it that the message gives.
    t.change(LINK, "new", link(&[ENDPOINT, OTHER])).await?;
    assert_eq!(condition(&t.change(LINK, "new", link(&[ENDPOINT])).await?, "Ready").message, "");
    assert!(!t.atlas().leftovers().await.concat().contains(OTHER));
    Ok(())
}

#[tokio::test]
async fn a_legacy_and_a_port_mapped_service_run_side_by_side() -> Result<()> {
    let t = Scene::start().await?;
    let google = |name: &str, is_port_mapped: Option<bool>| {
        let group =
            json!({"groupName": name, "projectId": "mine", "endpoints": [{"name": name, "ipAddress": "10.0.0.5"}]});
        let spec = json!({"projectRef": {"name": "shop"}, "provider": "GCP", "region": "us-east4", "gcpConfiguration": [group]});
        with(spec, json!({"portMappingEnabled": is_port_mapped}))
    };
    let legacy = t.establish(LINK, "legacy", google("old", None)).await?;
    let mapped = t.establish(LINK, "mapped", google("new", Some(true))).await?;
    assert_ne!(legacy["status"]["serviceId"], mapped["status"]["serviceId"]);
    t.remove(LINK, "legacy").await?;
    assert_eq!(t.atlas().leftovers().await[1..], ["endpoint service shop/US_EAST_4", "private endpoint shop/new"]);
    Ok(())
}

#[tokio::test]
async fn azure_and_google_publish_their_own_names_and_report_failures() -> Result<()> {
    let t = Scene::of(setup().resync("200ms")).await?;
    let id = "/subscriptions/00000000-0000-4000-8000-000000000000/resourceGroups/g/providers/Microsoft.Network/privateEndpoints/e";
    let project = json!({"projectRef": {"name": "shop"}});
    let azure = json!({"provider": "AZURE", "region": "US_EAST_2", "azureConfiguration": [{"id": id, "ipAddress": "10.0.0.4"}]});
    let group =
        json!({"groupName": "group", "projectId": "mine", "endpoints": [{"name": "rule", "ipAddress": "10.0.0.5"}]});
    let google =
        json!({"provider": "GCP", "region": "us-central1", "portMappingEnabled": true, "gcpConfiguration": [group]});
    t.declare(LINK, "google", with(project.clone(), google)).await?;
    let azure = t.establish(LINK, "azure", with(project.clone(), azure)).await?["status"].take();
    assert!(azure["resourceId"].as_str().unwrap().ends_with(azure["serviceName"].as_str().unwrap()));
    let google = t.wait_ready(LINK, "google").await?["status"].take();
    assert_eq!(google["serviceAttachmentNames"].as_array().map(Vec::len), Some(1));
    assert_eq!(google["endpoints"][0]["gcpForwardingRules"], json!([{"name": "rule", "status": "AVAILABLE"}]));
    t.stays_quiet().await?;
    assert_eq!(t.take_writes().len(), 4);

    t.declare(LINK, "alias", with(project, json!({"provider": "AZURE", "region": "eastus2"}))).await?;
    assert_eq!(t.wait_told(LINK, "alias", PENDING, "").await?["status"]["serviceId"], azure["serviceId"]);
    t.atlas().fail_endpoint(&t.project, "rule", "no such rule")?;
    t.wait_told(LINK, "google", "PrivateEndpointFailedToConfigure", "FAILED: no such rule").await?;
    for name in ["alias", "azure", "google"] {
        t.remove(LINK, name).await?;
    }
    assert_eq!(t.atlas().leftovers().await, ["project shop"]);
    Ok(())
}
