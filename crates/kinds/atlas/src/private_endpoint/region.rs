//! A region has two names, its cloud's and Atlas's. Atlas takes either for an endpoint service, and shows its own.
//!
//! The lists go stale as regions open, so a name that is not in them is only a doubt.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::api::Cloud;

/// Atlas's names. Where the cloud's name differs by more than case and punctuation, it follows a slash.
const AWS: &str = "AF_SOUTH_1 AP_EAST_1 AP_EAST_2 AP_NORTHEAST_1 AP_NORTHEAST_2 AP_NORTHEAST_3 AP_SOUTH_1 AP_SOUTH_2
    AP_SOUTHEAST_1 AP_SOUTHEAST_2 AP_SOUTHEAST_3 AP_SOUTHEAST_4 AP_SOUTHEAST_5 AP_SOUTHEAST_6 AP_SOUTHEAST_7
    CA_CENTRAL_1 CA_WEST_1 CN_NORTH_1 CN_NORTHWEST_1 EU_CENTRAL_1 EU_CENTRAL_2 EU_NORTH_1 EU_SOUTH_1 EU_SOUTH_2
    EU_WEST_1 EU_WEST_2 EU_WEST_3 IL_CENTRAL_1 ME_CENTRAL_1 ME_SOUTH_1 MX_CENTRAL_1 SA_EAST_1 US_EAST_1 US_EAST_2
    US_GOV_EAST_1 US_GOV_WEST_1 US_WEST_1 US_WEST_2";
const AZURE: &str = "ASIA_EAST/eastasia ASIA_SOUTH_EAST/southeastasia AUSTRALIA_CENTRAL AUSTRALIA_CENTRAL_2
    AUSTRALIA_EAST AUSTRALIA_SOUTH_EAST BRAZIL_SOUTH BRAZIL_SOUTHEAST CANADA_CENTRAL CANADA_EAST CHILE_CENTRAL
    CHINA_EAST CHINA_NORTH EUROPE_NORTH/northeurope EUROPE_WEST/westeurope FRANCE_CENTRAL FRANCE_SOUTH GERMANY_NORTH
    GERMANY_WEST_CENTRAL INDIA_CENTRAL/centralindia INDIA_SOUTH/southindia INDIA_WEST/westindia INDONESIA_CENTRAL
    ISRAEL_CENTRAL ITALY_NORTH JAPAN_EAST JAPAN_WEST KOREA_CENTRAL KOREA_SOUTH MALAYSIA_WEST MEXICO_CENTRAL
    NEW_ZEALAND_NORTH NORWAY_EAST NORWAY_WEST POLAND_CENTRAL QATAR_CENTRAL SOUTH_AFRICA_NORTH SOUTH_AFRICA_WEST
    SPAIN_CENTRAL SWEDEN_CENTRAL SWEDEN_SOUTH SWITZERLAND_NORTH SWITZERLAND_WEST UAE_CENTRAL UAE_NORTH UK_SOUTH UK_WEST
    US_CENTRAL/centralus US_EAST/eastus US_EAST_2/eastus2 US_GOV_ARIZONA US_GOV_TEXAS US_GOV_VIRGINIA
    US_NORTH_CENTRAL/northcentralus US_SOUTH_CENTRAL/southcentralus US_WEST/westus US_WEST_2/westus2 US_WEST_3/westus3
    US_WEST_CENTRAL/westcentralus";
const GCP: &str = "AFRICA_SOUTH_1 ASIA_EAST_2 ASIA_NORTHEAST_2 ASIA_NORTHEAST_3 ASIA_SOUTH_1 ASIA_SOUTH_2
    ASIA_SOUTHEAST_2 AUSTRALIA_SOUTHEAST_1 AUSTRALIA_SOUTHEAST_2 CENTRAL_US/us-central1 CENTRAL_US_AW
    EASTERN_ASIA_PACIFIC/asia-east1 EASTERN_US/us-east1 EASTERN_US_AW EUROPE_CENTRAL_2 EUROPE_NORTH_1 EUROPE_SOUTHWEST_1
    EUROPE_WEST_2 EUROPE_WEST_3 EUROPE_WEST_4 EUROPE_WEST_6 EUROPE_WEST_8 EUROPE_WEST_9 EUROPE_WEST_10 EUROPE_WEST_12
    MIDDLE_EAST_CENTRAL_1/me-central1 MIDDLE_EAST_CENTRAL_2/me-central2 MIDDLE_EAST_WEST_1/me-west1
    NORTH_AMERICA_NORTHEAST_1 NORTH_AMERICA_NORTHEAST_2 NORTH_AMERICA_SOUTH_1 NORTHEASTERN_ASIA_PACIFIC/asia-northeast1
    SOUTH_AMERICA_EAST_1 SOUTH_AMERICA_WEST_1 SOUTHEASTERN_ASIA_PACIFIC/asia-southeast1 US_EAST_4 US_EAST_4_AW US_EAST_5
    US_EAST_5_AW US_SOUTH_1 US_SOUTH_1_AW US_WEST_2 US_WEST_2_AW US_WEST_3 US_WEST_3_AW US_WEST_4 US_WEST_4_AW
    WESTERN_EUROPE/europe-west1 WESTERN_US/us-west1 WESTERN_US_AW";

/// Atlas's name for a region in either spelling. One that is not known is put in Atlas's style.
pub fn in_atlas(cloud: Cloud, name: &str) -> String {
    known(cloud, name).map_or_else(|| name.to_uppercase().replace('-', "_"), str::to_owned)
}

pub fn is_known(cloud: Cloud, name: &str) -> bool {
    known(cloud, name).is_some()
}

/// One text for all the spellings of a region.
pub fn key(cloud: Cloud, name: &str) -> String {
    known(cloud, name).map_or_else(|| letters_and_digits(name), str::to_owned)
}

pub fn same(cloud: Cloud, one: &str, other: &str) -> bool {
    key(cloud, one) == key(cloud, other)
}

fn known(cloud: Cloud, name: &str) -> Option<&'static str> {
    static TABLES: LazyLock<[BTreeMap<String, &str>; 3]> = LazyLock::new(|| [AWS, AZURE, GCP].map(by_spelling));
    let [aws, azure, gcp] = &*TABLES;
    let regions = match cloud {
        Cloud::Aws => aws,
        Cloud::Azure => azure,
        Cloud::Gcp => gcp,
    };
    regions.get(&letters_and_digits(name)).copied()
}

/// Atlas's name for each spelling in one of the lists above.
fn by_spelling(regions: &'static str) -> BTreeMap<String, &'static str> {
    let mut names = BTreeMap::new();
    for region in regions.split_whitespace() {
        let in_atlas = region.split_once('/').map_or(region, |(first, _)| first);
        for spelling in region.split('/') {
            names.entry(letters_and_digits(spelling)).or_insert(in_atlas);
        }
    }
    names
}

fn letters_and_digits(name: &str) -> String {
    name.replace(['-', '_'], "").to_uppercase()
}
