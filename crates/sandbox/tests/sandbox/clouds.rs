use anyhow::{Context, Result};
use hawser_sandbox::{ATLAS_SECRET, eventually};
use serde_json::json;
use simulated_aws::EndpointState;

use crate::harness::environment;
use crate::stand_in;

#[tokio::test]
async fn hawser_is_given_each_cloud_that_was_started() -> Result<()> {
    let t = stand_in("").atlas(Default::default()).aws(Default::default()).google(Default::default()).start().await?;
    let env = environment(&t).await?;
    assert_eq!(env["HAWSER_ATLAS_DOMAIN"], t.atlas().url());
    assert_eq!(env["AWS_ENDPOINT_URL"], t.aws().url());
    assert_eq!(env["AWS_ACCESS_KEY_ID"], t.aws().access_key().id);
    assert_eq!(env["HAWSER_GCP_ENDPOINT"], t.google().url());
    assert_eq!(std::fs::read_to_string(&env["GOOGLE_APPLICATION_CREDENTIALS"])?, t.google().service_account_key());
    let secret = format!("{}/{ATLAS_SECRET}", env["HAWSER_OPERATOR_NAMESPACE"]);
    assert_eq!(t.secret(&secret).await?["privateApiKey"], t.atlas().api_key().private_key);
    Ok(())
}

#[tokio::test]
async fn atlas_publishes_its_service_in_aws_and_accepts_the_endpoint_there() -> Result<()> {
    let t = stand_in("").atlas(Default::default()).aws(Default::default()).start().await?;
    let (atlas, aws) = (t.atlas(), t.aws());
    let links = format!("groups/{}/privateEndpoint", atlas.seed_project("shop")?);
    let created =
        atlas.post(&format!("{links}/endpointService"), json!({"providerName": "AWS", "region": "US_EAST_1"}))?;
    let service = format!("{links}/AWS/endpointService/{}", created["id"].as_str().context("no id")?);
    atlas.advance().await;
    let published = atlas.get(&service)?;
    let name = published["endpointServiceName"].as_str().context("no service name")?;

    let vpc = aws.seed_vpc("10.0.0.0/16", &[]).await?;
    let subnet = aws.seed_subnet(&vpc, "us-east-1a", &[]).await?;
    let endpoint = aws.seed_endpoint(&vpc, name, &[&subnet], &[], &[]).await?;
    assert_eq!(aws.endpoint_state(&endpoint), Some(EndpointState::PendingAcceptance));
    atlas.post(&format!("{service}/endpoint"), json!({"id": endpoint}))?;
    let accepted = async || {
        atlas.advance().await;
        Ok(aws.endpoint_state(&endpoint) == Some(EndpointState::Available))
    };
    eventually("Atlas has accepted the endpoint", accepted).await
}
