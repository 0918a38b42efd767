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

    t.change(LINK, "link", json!({"supportedRegions": ["eu-west-1"]})).await?;
    let service = format!("privateEndpoint/AWS/endpointService/{}", ready["status"]["serviceId"].as_str().unwrap());
    assert_eq!(t.atlas().get(&t.path(&service))?["supportedRemoteRegions"], json!(["eu-west-1"]));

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
    t.wait_told(LINK, "alias", "PrivateEndpointServiceFailedToCreate", "as Atlas lists it: US_EAST_2").await?;
    t.atlas().fail_endpoint(&t.project, "group", "no such rule")?;
    t.wait_told(LINK, "google", "PrivateEndpointFailedToConfigure", "FAILED: no such rule").await?;
    for name in ["alias", "azure", "google"] {
        t.remove(LINK, name).await?;
    }
    assert_eq!(t.atlas().leftovers().await, ["project shop"]);
    Ok(())
}
