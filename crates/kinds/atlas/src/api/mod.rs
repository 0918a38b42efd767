//! The custom resources of `atlas.mongodb.com/v1`. Their doc comments become the CRDs' descriptions.

/// Declares structs in the JSON dialect of both the manifests and the Admin API: camel case, optional fields and
/// [`List`]s left out when unset, and an empty string the same as none, because Go programs write those back.
macro_rules! documents {
    ($($item:item)*) => {$(
        #[serde_with::apply(
            Option => #[serde(default, skip_serializing_if = "Option::is_none")],
            Option<String> => #[serde(deserialize_with = "crate::api::blank_as_unset")],
            List => #[serde(default, deserialize_with = "crate::api::null_as_empty")],
            List => #[serde(skip_serializing_if = "Vec::is_empty")],
        )]
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

mod alerts;
mod backup;
mod common;
mod compliance_policy;
mod custom_role;
mod deployment;
mod deployment_status;
mod flex;
mod integrations;
mod ip_access_list;
mod lenient;
mod mistakes;
mod network_container;
mod network_peering;
mod private_endpoint;
mod project;
mod project_network;
mod project_protection;
mod project_settings;
mod search;
mod team;
mod third_party_integration;
mod topology;
mod user;

pub use alerts::*;
pub use backup::*;
pub use common::*;
pub use compliance_policy::*;
pub use custom_role::*;
pub use deployment::*;
pub use deployment_status::*;
pub(crate) use documents;
pub use flex::*;
pub use integrations::*;
pub use ip_access_list::*;
pub use lenient::{Lenient, mistakes_in};
pub use network_container::*;
pub use network_peering::*;
pub use private_endpoint::*;
pub use project::*;
pub use project_network::*;
pub use project_protection::*;
pub use project_settings::*;
pub use search::*;
use serde::{Deserialize, Deserializer};
pub use team::*;
pub use third_party_integration::*;
pub use topology::*;
pub use user::*;

/// A list for which absent and empty mean the same.
pub type List<T> = Vec<T>;

pub fn blank_as_unset<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<String>::deserialize(deserializer)?.filter(|text| !text.is_empty()))
}

pub fn null_as_empty<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}
