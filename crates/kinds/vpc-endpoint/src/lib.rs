//! VpcEndpoint: an AWS PrivateLink endpoint with its security group and DNS name.
//!
//! Two small kinds come with it. VpcEndpointAcceptance accepts endpoints on the provider's side, and
//! VpcEndpointTemplate keeps one VpcEndpoint for each hosted control plane.

mod acceptance;
#[expect(clippy::duplicated_attributes, reason = "printer columns repeat their type")]
mod api;
mod aws;
mod credentials;
mod endpoint;
mod model;
mod openshift;
mod problem;
mod settings;
mod template;

use std::sync::Arc;

use hawser_engine::{Controller, Definition, Family, Setup};
pub use settings::VpcEndpointFlags;

use crate::acceptance::Acceptances;
use crate::credentials::Gateway;
use crate::endpoint::Endpoints;
use crate::template::Templates;

impl Family for VpcEndpointFlags {
    const NAME: &'static str = "vpc-endpoint";

    fn definitions() -> Vec<Definition> {
        vec![Definition::of::<Endpoints>(), Definition::of::<Acceptances>(), Definition::of::<Templates>()]
    }

    fn controllers(self, setup: &mut Setup) -> Vec<Controller> {
        let settings = Arc::new(self.completed(&setup.namespace));
        let gateway = Arc::new(Gateway::new(settings.clone(), setup.cloud_calls.clone()));
        vec![
            Controller::new(Endpoints::new(settings.clone(), gateway.clone(), &mut setup.registry)),
            Controller::new(Acceptances { gateway }),
            Controller::new(Templates { settings }),
        ]
    }
}
