//! S3, whose endpoints differ from all others in their names and their private DNS.

use simulated_aws::NewService;

use super::scene::*;
use crate::support::*;

const S3: &str = "com.amazonaws.us-east-1.s3";

async fn scene() -> Result<Scene> {
    let s = Scene::start(setup()).await?;
    let private_dns_name = Some("s3.us-east-1.amazonaws.com".into());
    s.provider.publish_service(NewService { name: Some(S3.into()), private_dns_name, ..NewService::default() });
    Ok(s)
}

#[tokio::test]
async fn its_record_is_known_as_the_objects_own_after_the_endpoint_has_gone() -> Result<()> {
    let s = scene().await?;
    let status = s.settle("files", merged(named("files"), json!({"serviceName": S3}))).await?;
    s.hawser.kill();
    s.aws().ec2("DeleteVpcEndpoints", &[("VpcEndpointId.1", text(&status["vpcEndpointId"]))]).await?;
    eventually("the endpoint has gone", async || Ok(s.aws().endpoints().await?.is_empty())).await?;
    s.delete(KIND, "files").await?;
    s.hawser.start()?;
    s.wait_gone(KIND, "files").await?;
    s.remove_all(&[]).await
}

#[tokio::test]
async fn private_dns_needs_no_gateway_endpoint() -> Result<()> {
    let s = scene().await?;
    s.settle("files", json!({"serviceName": S3, "enablePrivateDns": true})).await?;
    assert!(s.endpoint().await?.private_dns_enabled);
    Ok(())
}
