//! The simulated clouds, and how hawser finds them.

use anyhow::Result;
use simulated_google::Google;

use crate::{Cluster, Operator};

/// The simulators that were started. They stop on drop.
#[derive(Default)]
pub struct Clouds {
    pub google: Option<Google>,
}

impl Clouds {
    /// Gives hawser the address of each simulator and the credentials for it.
    pub async fn connect(&self, hawser: &Operator, cluster: &Cluster) -> Result<()> {
        hawser.set_env("HAWSER_OPERATOR_NAMESPACE", cluster.namespace());
        if let Some(google) = &self.google {
            let key = hawser.scratch().write("google.json", google.service_account_key())?;
            hawser.set_env("GOOGLE_APPLICATION_CREDENTIALS", key);
            hawser.set_env("HAWSER_GCP_ENDPOINT", google.url());
        }
        Ok(())
    }

    /// What exists now and was not seeded, one line each.
    pub async fn leftovers(&self) -> Vec<String> {
        let mut leftovers = Vec::new();
        if let Some(google) = &self.google {
            leftovers.extend(google.leftovers().await);
        }
        leftovers
    }

    /// The requests and answers that broke an API description.
    pub fn violations(&self) -> Vec<String> {
        self.google.iter().flat_map(Google::violations).collect()
    }
}
