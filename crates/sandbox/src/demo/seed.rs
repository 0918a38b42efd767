//! What the clouds hold before an example is applied. The names are fixed, so that examples are plain manifests.

use anyhow::Result;
use simulated_google::Google;

use crate::{Clouds, Moto};

const GOOGLE_PROJECT: &str = "sandbox-project";
const GOOGLE_REGION: &str = "us-central1";

pub(super) async fn clouds(_moto: &Moto) -> Result<Clouds> {
    Ok(Clouds { google: Some(google().await?) })
}

async fn google() -> Result<Google> {
    let google = Google::start(simulated_google::Options::default()).await?;
    google.add_subnetwork(GOOGLE_PROJECT, GOOGLE_REGION, "psc-nat");
    google.add_forwarding_rule(GOOGLE_PROJECT, GOOGLE_REGION, "orders-ilb");
    Ok(google)
}
