//! VpcEndpoint: an AWS PrivateLink endpoint with its security group and DNS name.

use hawser_engine::{Controller, Definition, Family, Setup};

#[derive(clap::Args)]
pub struct VpcEndpointFlags {}

impl Family for VpcEndpointFlags {
    const NAME: &'static str = "vpc-endpoint";

    fn definitions() -> Vec<Definition> {
        Vec::new()
    }

    fn controllers(self, _setup: &mut Setup) -> Vec<Controller> {
        Vec::new()
    }
}
