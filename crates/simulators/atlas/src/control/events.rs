use anyhow::Result;
use serde_json::json;

use crate::{Atlas, api::Cluster, call::decode, clock::Pace};

/// What Atlas does by itself. `project` is always a project's id.
impl Atlas {
    /// Keeps every slow state, present and future, from ending until [`release`](Self::release).
    pub fn hold(&self) {
        let mut pace = self.shared.pace.lock();
        self.shared.organization.lock().settle(self.shared.tick(*pace));
        *pace = Pace::Held;
    }

    /// Lets slow states end again.
    pub fn release(&self) {
        *self.shared.pace.lock() = Pace::Running;
    }

    /// Ends each present slow state now, held or not. Most changes take one such step. An upgrade from Flex takes two
    /// and one from `M0` three; a private connection string follows one step after its endpoint.
    pub async fn advance(&self) {
        self.shared.catch_up(Pace::Forced).await;
    }

    /// Moves the electable and read-only nodes of every shard to a tier, whatever the autoscaling settings say.
    pub fn autoscale_tier(&self, project: &str, cluster: &str, tier: &str) -> Result<()> {
        let tier = decode(&json!(tier))?;
        self.edit_cluster(project, cluster, |cluster| cluster.shards.iter_mut().for_each(|shard| shard.resize(&tier)))
    }

    /// Moves the analytics nodes of every shard to a tier.
    pub fn autoscale_analytics_tier(&self, project: &str, cluster: &str, tier: &str) -> Result<()> {
        let tier = decode(&json!(tier))?;
        self.edit_cluster(project, cluster, |cluster| {
            cluster.shards.iter_mut().for_each(|shard| shard.resize_analytics(&tier))
        })
    }

    /// Pins the feature compatibility version, so that a major upgrade can be taken back.
    pub fn pin_version(&self, project: &str, cluster: &str) -> Result<()> {
        self.edit_cluster(project, cluster, |cluster| cluster.settings.pin_version())
    }

    /// Gives every node a disk of this size, and raises the tiers and autoscaling bounds that cannot hold it.
    pub fn autoscale_disk(&self, project: &str, cluster: &str, gigabytes: f64) -> Result<()> {
        self.edit_cluster(project, cluster, |cluster| {
            cluster.shards.iter_mut().for_each(|shard| shard.resize_disk(gigabytes))
        })
    }

    /// Shows this `stateName`, such as `REPAIRING`, in place of the cluster's own, until called with `None`.
    pub fn set_cluster_state(&self, project: &str, cluster: &str, state: Option<&str>) -> Result<()> {
        self.edit_cluster(project, cluster, |cluster| cluster.shown_state = state.map(String::from))
    }

    /// Makes an access-list entry `FAILED`.
    pub fn fail_access_list_entry(&self, project: &str, entry: &str) -> Result<()> {
        Ok(self.shared.current().project(project)?.access_list.fail(entry)?)
    }

    /// Makes an endpoint service `FAILED`.
    pub fn fail_endpoint_service(&self, project: &str, service_id: &str, message: &str) -> Result<()> {
        Ok(self.shared.current().project(project)?.private_link.fail_service(service_id, message)?)
    }

    /// Makes a private endpoint `REJECTED` on AWS, and `FAILED` elsewhere.
    pub fn fail_endpoint(&self, project: &str, endpoint_id: &str, message: &str) -> Result<()> {
        Ok(self.shared.current().project(project)?.private_link.fail_endpoint(endpoint_id, message)?)
    }

    fn edit_cluster(&self, project: &str, name: &str, edit: impl FnOnce(&mut Cluster)) -> Result<()> {
        edit(self.shared.current().project(project)?.cluster(name)?);
        Ok(())
    }
}
