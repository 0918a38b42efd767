//! AtlasSearchIndexConfig. Deployments apply it; its own loop only keeps it from being deleted while it is in use.

use hawser_engine::{Address, ClusterError, Invalid, Reader};

use super::check;
use crate::api::{AtlasSearchIndexConfig, SearchConfigSpec, SearchConfigStatus, SearchIndexSpec, TEXT_SEARCH};
use crate::backup_usage::Used;
use crate::deployment::Deployment;
use crate::lifecycle::{Lifecycle, Surroundings, claims};

impl Used for AtlasSearchIndexConfig {
    type Status = SearchConfigStatus;

    async fn users(&self, reader: &Reader) -> Result<Vec<String>, ClusterError> {
        let deployments = claims::addresses::<Lifecycle<Deployment>>(reader, &Address::of(self).to_string()).await?;
        Ok(deployments.iter().map(Address::to_string).collect())
    }

    fn status(_: Vec<String>) -> SearchConfigStatus {
        SearchConfigStatus::default()
    }

    fn check(&self) -> Vec<Invalid> {
        check::config(&self.spec)
    }
}

/// The configuration that a text index names.
pub fn address(index: &SearchIndexSpec, namespace: &str) -> Option<Address> {
    let search = index.search.as_ref().filter(|_| index.type_ == TEXT_SEARCH)?;
    search.search_configuration_ref.address::<AtlasSearchIndexConfig>(namespace)
}

/// The configuration at this address, or why it cannot be used.
pub fn read(address: &Address, around: &Surroundings) -> Result<SearchConfigSpec, String> {
    let config: AtlasSearchIndexConfig = around.get(address)?;
    match Invalid::summarize(&config.check()) {
        Some(faults) => Err(format!("{address}: {faults}")),
        None => Ok(config.spec),
    }
}
