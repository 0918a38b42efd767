//! ComputeServiceAttachment: publishes a service through Google's Private Service Connect.

mod aliases;
mod api;
mod check;
mod desired;
mod google;
mod kind;
mod link;
mod memo;
mod observe;
mod pause;
mod plan;
mod references;
mod report;
mod stakes;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use hawser_cloud::web_address;
use hawser_engine::{Family, Registration, Setup};
use url::Url;

use crate::google::Compute;
use crate::kind::Attachments;

#[derive(clap::Args)]
pub struct ServiceAttachmentFlags {
    /// The base URL of Google's Compute Engine API, without /compute/v1
    #[arg(long, value_name = "URL", default_value = "https://compute.googleapis.com/", value_parser = web_address)]
    gcp_endpoint: Url,
}

impl Family for ServiceAttachmentFlags {
    type Shared = Arc<Compute>;

    const NAME: &'static str = "service-attachment";
    const RETIRES_OPERATOR: bool = false;

    fn kinds() -> Vec<Registration<Arc<Compute>>> {
        vec![Registration::served(|compute: &Arc<Compute>| Attachments(compute.clone()))]
    }

    fn into_shared(self, setup: &mut Setup) -> Arc<Compute> {
        Arc::new(Compute::new(self.gcp_endpoint, setup.cloud_calls.clone()))
    }
}
