//! Endpoint services take a region by its cloud's name or by Atlas's, and show Atlas's.

use crate::{
    api::common::Cloud,
    error::{Refusal, Result},
};

/// The regions that the simulator has, by Atlas's name and the cloud's. It refuses the others.
const REGIONS: [(Cloud, &str, &str); 24] = [
    (Cloud::Aws, "AP_NORTHEAST_1", "ap-northeast-1"),
    (Cloud::Aws, "AP_SOUTH_1", "ap-south-1"),
    (Cloud::Aws, "AP_SOUTHEAST_1", "ap-southeast-1"),
    (Cloud::Aws, "AP_SOUTHEAST_2", "ap-southeast-2"),
    (Cloud::Aws, "CA_CENTRAL_1", "ca-central-1"),
    (Cloud::Aws, "EU_CENTRAL_1", "eu-central-1"),
    (Cloud::Aws, "EU_NORTH_1", "eu-north-1"),
    (Cloud::Aws, "EU_WEST_1", "eu-west-1"),
    (Cloud::Aws, "EU_WEST_2", "eu-west-2"),
    (Cloud::Aws, "SA_EAST_1", "sa-east-1"),
    (Cloud::Aws, "US_EAST_1", "us-east-1"),
    (Cloud::Aws, "US_EAST_2", "us-east-2"),
    (Cloud::Aws, "US_WEST_1", "us-west-1"),
    (Cloud::Aws, "US_WEST_2", "us-west-2"),
    (Cloud::Azure, "ASIA_SOUTH_EAST", "southeastasia"),
    (Cloud::Azure, "EUROPE_NORTH", "northeurope"),
    (Cloud::Azure, "EUROPE_WEST", "westeurope"),
    (Cloud::Azure, "US_EAST", "eastus"),
    (Cloud::Azure, "US_EAST_2", "eastus2"),
    (Cloud::Gcp, "CENTRAL_US", "us-central1"),
    (Cloud::Gcp, "EASTERN_US", "us-east1"),
    (Cloud::Gcp, "US_EAST_4", "us-east4"),
    (Cloud::Gcp, "WESTERN_EUROPE", "europe-west1"),
    (Cloud::Gcp, "WESTERN_US", "us-west1"),
];

#[derive(Clone, Copy, PartialEq)]
pub struct Region {
    pub in_atlas: &'static str,
    pub in_cloud: &'static str,
}

impl Region {
    pub fn named(cloud: Cloud, name: &str) -> Result<Self> {
        let found =
            REGIONS.iter().find(|(of, in_atlas, in_cloud)| *of == cloud && [*in_atlas, *in_cloud].contains(&name));
        let (_, in_atlas, in_cloud) =
            found.ok_or_else(|| Refusal::new(400, "INVALID_REGION", format!("No region {name} exists.")))?;
        Ok(Self { in_atlas, in_cloud })
    }
}
