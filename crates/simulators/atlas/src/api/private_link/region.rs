//! Endpoint services take a region by its cloud's name or by Atlas's; clusters take only Atlas's.

use crate::api::common::Cloud;

/// Common regions whose two names differ by more than case and punctuation.
const ALIASES: [(Cloud, &str, &str); 8] = [
    (Cloud::Azure, "EASTUS", "US_EAST"),
    (Cloud::Azure, "EASTUS2", "US_EAST_2"),
    (Cloud::Azure, "NORTHEUROPE", "EUROPE_NORTH"),
    (Cloud::Azure, "WESTEUROPE", "EUROPE_WEST"),
    (Cloud::Gcp, "US_CENTRAL1", "CENTRAL_US"),
    (Cloud::Gcp, "US_EAST1", "EASTERN_US"),
    (Cloud::Gcp, "US_EAST4", "US_EAST_4"),
    (Cloud::Gcp, "EUROPE_WEST1", "WESTERN_EUROPE"),
];

pub fn upper_case(name: &str) -> String {
    name.to_uppercase().replace('-', "_")
}

pub fn lower_case(name: &str) -> String {
    name.to_lowercase().replace('_', "-")
}

/// Both names are in upper case.
pub fn same(cloud: Cloud, one: &str, other: &str) -> bool {
    one == other || ALIASES.contains(&(cloud, one, other)) || ALIASES.contains(&(cloud, other, one))
}
