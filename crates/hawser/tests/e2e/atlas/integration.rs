//! An AtlasThirdPartyIntegration beside the list in its AtlasProject.

use super::scene::*;

const INTEGRATION: &str = "AtlasThirdPartyIntegration";

#[tokio::test]
async fn an_integration_moves_between_the_project_and_an_object_and_goes_with_the_last() -> Result<()> {
    let t = Scene::start().await?;
    t.apply_object(secret("key", json!({"password": "the-datadog-key", "apiKey": "the-datadog-key"}))).await?;
    let inline = json!({"integrations": [{"type": "DATADOG", "apiKeyRef": {"name": "key"}, "region": "EU"}]});
    let block = json!({"apiKeySecretRef": {"name": "key"}, "region": "EU"});
    let standalone = json!({"projectRef": {"name": "shop"}, "type": "DATADOG", "datadog": block});
    let without_updates = || Vec::from_iter(t.take_writes().into_iter().filter(|write| !write.starts_with("PUT")));

    t.change(PROJECT, "shop", inline).await?;
    let ready = t.establish(INTEGRATION, "first", standalone.clone()).await?;
    assert_eq!(ready["metadata"]["finalizers"], json!(["mongodb.com/finalizer"]));
    assert_eq!([condition(&ready, "State").reason, condition(&ready, "Ready").reason], ["Created", "Settled"]);
    t.remove(INTEGRATION, "first").await?;
    t.wait_event(INTEGRATION, "first", "HandedOver").await?;

    t.establish(INTEGRATION, "second", standalone).await?;
    t.wait_event(PROJECT, "shop", "LeftToOtherObject").await?;
    t.change(PROJECT, "shop", json!({"integrations": []})).await?;
    assert_eq!(without_updates(), ["POST integrations/DATADOG"]);

    t.remove(INTEGRATION, "second").await?;
    assert_eq!(without_updates(), ["DELETE integrations/DATADOG"]);
    Ok(())
}
