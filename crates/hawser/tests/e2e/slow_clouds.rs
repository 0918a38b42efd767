//! Clouds whose replies begin at once and never end.

use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use futures::StreamExt;
use tokio::net::TcpListener;

use crate::support::*;

const BOUND: &str = "took longer than hawser's limit of 30 s";
const ONE_OBJECT_IN_EACH_CLOUD: &str = r"
apiVersion: atlas.mongodb.com/v1
kind: AtlasProject
metadata: {name: slow}
spec: {name: slow}
---
apiVersion: avo.openshift.io/v1alpha2
kind: VpcEndpoint
metadata: {name: slow}
spec:
  serviceName: com.amazonaws.vpce.us-east-1.vpce-svc-0123456789abcdef0
  vpc: {subnetIds: [subnet-0123456789abcdef0]}
  securityGroup: {}
---
apiVersion: compute.cnrm.cloud.google.com/v1beta1
kind: ComputeServiceAttachment
metadata: {name: slow}
spec:
  projectRef: {external: slow-project}
  location: us-central1
  connectionPreference: ACCEPT_AUTOMATIC
  targetServiceRef: {external: slow-ilb}
  natSubnets: [{external: slow-nat}]
";

/// Starts a server that answers every request with one byte a second, and returns its URL.
async fn start_dripping_server() -> Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let url = format!("http://{}", listener.local_addr()?);
    let drip = async || {
        Body::from_stream(futures::stream::repeat(" ").then(async |space| {
            tokio::time::sleep(Duration::from_secs(1)).await;
            Ok::<_, Infallible>(space)
        }))
    };
    tokio::spawn(axum::serve(listener, Router::new().fallback(drip)).into_future());
    Ok(url)
}

#[tokio::test]
async fn a_reply_that_drips_fails_its_object_with_the_bound_in_every_cloud() -> Result<()> {
    let url = start_dripping_server().await?;
    let t = hawser("atlas,vpc-endpoint,service-attachment")
        .atlas(simulated_atlas::Options::default())
        .aws(simulated_aws::Options::default())
        .google(simulated_google::Options::default())
        .env("HAWSER_ATLAS_DOMAIN", &url)
        .env("AWS_ENDPOINT_URL", &url)
        .env("AWS_MAX_ATTEMPTS", "1")
        .env("HAWSER_GCP_ENDPOINT", &url)
        .start()
        .await?;
    t.apply(ONE_OBJECT_IN_EACH_CLOUD).await?;
    for kind in ["AtlasProject", "VpcEndpoint"] {
        t.wait_message(kind, "slow", "Ready", BOUND).await?;
    }
    // An attachment's condition shows such a failure only from the fifth in a row.
    eventually("Google's answer is given up", async || Ok(t.hawser.log().contains(&format!("Google's answer {BOUND}"))))
        .await
}
