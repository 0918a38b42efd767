//! The tiers and regions that Atlas's API description listed in August 2026, and how tiers compare.
//!
//! Atlas adds to both, so a name that is missing here is never refused.

use crate::api::Cloud;

const AWS_TIERS: &str = "\
    M10 M20 M30 M40 M50 M60 M80 M100 M140 M200 M300 R40 R50 R60 R80 R200 R300 R400 R700 M40_NVME M50_NVME M60_NVME \
    M80_NVME M200_NVME M400_NVME M30_GEN_2 M40_GEN_2 M50_GEN_2 M60_GEN_2 M80_GEN_2 M140_GEN_2 M200_GEN_2 M300_GEN_2 \
    R40_GEN_2 R50_GEN_2 R60_GEN_2 R80_GEN_2 R200_GEN_2 R300_GEN_2 R400_GEN_2 R700_GEN_2 M40_NVME_GEN_2 \
    M50_NVME_GEN_2 M60_NVME_GEN_2 M80_NVME_GEN_2 M200_NVME_GEN_2 M400_NVME_GEN_2";
const AZURE_TIERS: &str = "\
    M10 M20 M30 M40 M50 M60 M80 M90 M200 R40 R50 R60 R80 R200 R300 R400 M60_NVME M80_NVME M200_NVME M300_NVME \
    M400_NVME M600_NVME";
const GCP_TIERS: &str = "\
    M10 M20 M30 M40 M50 M60 M80 M140 M200 M250 M300 M400 R40 R50 R60 R80 R200 R300 R400 R600 M30_GEN_2 M40_GEN_2 \
    M50_GEN_2 M60_GEN_2 M80_GEN_2 M140_GEN_2 M200_GEN_2 R40_GEN_2 R50_GEN_2 R60_GEN_2 R80_GEN_2 R200_GEN_2 \
    R300_GEN_2 R400_GEN_2";

/// Atlas's names. Where the cloud's name differs by more than case and punctuation, it follows a slash.
pub const AWS_REGIONS: &str = "AF_SOUTH_1 AP_EAST_1 AP_EAST_2 AP_NORTHEAST_1 AP_NORTHEAST_2 AP_NORTHEAST_3 AP_SOUTH_1
    AP_SOUTH_2 AP_SOUTHEAST_1 AP_SOUTHEAST_2 AP_SOUTHEAST_3 AP_SOUTHEAST_4 AP_SOUTHEAST_5 AP_SOUTHEAST_6 AP_SOUTHEAST_7
    CA_CENTRAL_1 CA_WEST_1 CN_NORTH_1 CN_NORTHWEST_1 EU_CENTRAL_1 EU_CENTRAL_2 EU_NORTH_1 EU_SOUTH_1 EU_SOUTH_2
    EU_WEST_1 EU_WEST_2 EU_WEST_3 IL_CENTRAL_1 ME_CENTRAL_1 ME_SOUTH_1 MX_CENTRAL_1 SA_EAST_1 US_EAST_1 US_EAST_2
    US_GOV_EAST_1 US_GOV_WEST_1 US_WEST_1 US_WEST_2";
pub const AZURE_REGIONS: &str = "ASIA_EAST/eastasia ASIA_SOUTH_EAST/southeastasia AUSTRALIA_CENTRAL AUSTRALIA_CENTRAL_2
    AUSTRALIA_EAST AUSTRALIA_SOUTH_EAST BRAZIL_SOUTH BRAZIL_SOUTHEAST CANADA_CENTRAL CANADA_EAST CHILE_CENTRAL
    CHINA_EAST CHINA_NORTH EUROPE_NORTH/northeurope EUROPE_WEST/westeurope FRANCE_CENTRAL FRANCE_SOUTH GERMANY_NORTH
    GERMANY_WEST_CENTRAL INDIA_CENTRAL/centralindia INDIA_SOUTH/southindia INDIA_WEST/westindia INDONESIA_CENTRAL
    ISRAEL_CENTRAL ITALY_NORTH JAPAN_EAST JAPAN_WEST KOREA_CENTRAL KOREA_SOUTH MALAYSIA_WEST MEXICO_CENTRAL
    NEW_ZEALAND_NORTH NORWAY_EAST NORWAY_WEST POLAND_CENTRAL QATAR_CENTRAL SOUTH_AFRICA_NORTH SOUTH_AFRICA_WEST
    SPAIN_CENTRAL SWEDEN_CENTRAL SWEDEN_SOUTH SWITZERLAND_NORTH SWITZERLAND_WEST UAE_CENTRAL UAE_NORTH UK_SOUTH UK_WEST
    US_CENTRAL/centralus US_EAST/eastus US_EAST_2/eastus2 US_GOV_ARIZONA US_GOV_TEXAS US_GOV_VIRGINIA
    US_NORTH_CENTRAL/northcentralus US_SOUTH_CENTRAL/southcentralus US_WEST/westus US_WEST_2/westus2 US_WEST_3/westus3
    US_WEST_CENTRAL/westcentralus";
pub const GCP_REGIONS: &str = "AFRICA_SOUTH_1 ASIA_EAST_2 ASIA_NORTHEAST_2 ASIA_NORTHEAST_3 ASIA_SOUTH_1 ASIA_SOUTH_2
    ASIA_SOUTHEAST_2 AUSTRALIA_SOUTHEAST_1 AUSTRALIA_SOUTHEAST_2 CENTRAL_US/us-central1 CENTRAL_US_AW
    EASTERN_ASIA_PACIFIC/asia-east1 EASTERN_US/us-east1 EASTERN_US_AW EUROPE_CENTRAL_2 EUROPE_NORTH_1 EUROPE_SOUTHWEST_1
    EUROPE_WEST_2 EUROPE_WEST_3 EUROPE_WEST_4 EUROPE_WEST_6 EUROPE_WEST_8 EUROPE_WEST_9 EUROPE_WEST_10 EUROPE_WEST_12
    MIDDLE_EAST_CENTRAL_1/me-central1 MIDDLE_EAST_CENTRAL_2/me-central2 MIDDLE_EAST_WEST_1/me-west1
    NORTH_AMERICA_NORTHEAST_1 NORTH_AMERICA_NORTHEAST_2 NORTH_AMERICA_SOUTH_1 NORTHEASTERN_ASIA_PACIFIC/asia-northeast1
    SOUTH_AMERICA_EAST_1 SOUTH_AMERICA_WEST_1 SOUTHEASTERN_ASIA_PACIFIC/asia-southeast1 US_EAST_4 US_EAST_4_AW US_EAST_5
    US_EAST_5_AW US_SOUTH_1 US_SOUTH_1_AW US_WEST_2 US_WEST_2_AW US_WEST_3 US_WEST_3_AW US_WEST_4 US_WEST_4_AW
    WESTERN_EUROPE/europe-west1 WESTERN_US/us-west1 WESTERN_US_AW";

/// The dedicated tiers of a cloud. Those of one class are in rising order.
pub fn tiers(cloud: Cloud) -> impl Iterator<Item = &'static str> + Clone {
    let names = match cloud {
        Cloud::Aws => AWS_TIERS,
        Cloud::Azure => AZURE_TIERS,
        Cloud::Gcp => GCP_TIERS,
    };
    names.split(' ')
}

pub fn regions(cloud: Cloud) -> impl Iterator<Item = &'static str> + Clone {
    let names = match cloud {
        Cloud::Aws => AWS_REGIONS,
        Cloud::Azure => AZURE_REGIONS,
        Cloud::Gcp => GCP_REGIONS,
    };
    names.split_whitespace().map(|region| region.split_once('/').map_or(region, |(in_atlas, _)| in_atlas))
}

/// Tiers such as M10, R40 and M100_NVME are ordered by their number.
pub fn size_number(tier: &str) -> Option<u32> {
    tier.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

/// What comes before and after the number: `M` or `R`, and `_NVME` or `_GEN_2`.
pub fn class(tier: &str) -> (&str, &str) {
    let (family, rest) = tier.split_at(tier.find(|c: char| c.is_ascii_digit()).unwrap_or_default());
    (family, rest.trim_start_matches(|c: char| c.is_ascii_digit()))
}

pub fn is_nvme(tier: &str) -> bool {
    tier.contains("_NVME")
}

/// Whether a tier has less than another. Of two with one number, the R class has half the processors.
pub fn is_smaller(tier: &str, than: &str) -> bool {
    let rank = |tier: &str| (size_number(tier), !tier.starts_with('R'), is_nvme(tier));
    rank(tier) < rank(than)
}

/// The smallest tier of `like`'s class that has at least `tier`'s number.
pub fn in_class_of<'a>(tier: &'a str, like: &'a str) -> &'a str {
    if class(tier) == class(like) {
        return tier;
    }
    let mut of_class = tiers(Cloud::Aws).filter(|other| class(other) == class(like));
    of_class.find(|other| size_number(other) >= size_number(tier)).unwrap_or(like)
}
