//! What Atlas does in a cloud for a private endpoint.

use crate::{AwsPrivateLink, api::common::Cloud};

/// The name that the cloud gave a new service, or the cloud's objection.
pub type Outcome = Result<Option<String>, String>;

#[derive(Clone)]
pub struct Errand {
    pub service_id: String,
    pub cloud: Cloud,
    /// As the cloud spells it.
    pub region: String,
    pub service_name: Option<String>,
    pub task: Task,
}

#[derive(Clone)]
pub enum Task {
    Publish,
    Accept { endpoint_id: String },
    Withdraw,
}

impl Errand {
    pub async fn run(&self, aws: &dyn AwsPrivateLink) -> anyhow::Result<Option<String>> {
        match (&self.task, &self.service_name) {
            (Task::Publish, _) => return aws.publish(&self.region).await.map(Some),
            (Task::Accept { endpoint_id }, Some(name)) => aws.accept(&self.region, name, endpoint_id).await?,
            (Task::Withdraw, Some(name)) => aws.withdraw(&self.region, name).await?,
            // The service was never published.
            (_, None) => {}
        }
        Ok(None)
    }
}
