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

use hawser_engine::{Controller, Definition, Family, Setup};
use url::Url;

use crate::google::Compute;
use crate::kind::Attachments;

#[derive(clap::Args)]
pub struct ServiceAttachmentFlags {
    /// The base URL of Google's Compute Engine API, without /compute/v1
    #[arg(long, value_name = "URL", default_value = "https://compute.googleapis.com/", value_parser = endpoint)]
    gcp_endpoint: Url,
}

impl Family for ServiceAttachmentFlags {
    const NAME: &'static str = "service-attachment";
    const RETIRES_PEER: bool = false;

    fn definitions() -> Vec<Definition> {
        vec![Definition::of::<Attachments>()]
    }

    fn controllers(self, setup: &mut Setup) -> Vec<Controller> {
        vec![Controller::new(Attachments(Compute::new(self.gcp_endpoint, setup.cloud_calls.clone())))]
    }
}

fn endpoint(text: &str) -> Result<Url, &'static str> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or("expected an http or https URL")
}
