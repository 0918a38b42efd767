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

use hawser_engine::{Family, Registration, Setup};
pub use settings::VpcEndpointFlags;

use crate::acceptance::Acceptances;
use crate::credentials::Gateway;
use crate::endpoint::{Endpoints, Metrics};
use crate::settings::Settings;
use crate::template::Templates;

/// What the AWS kinds are built from.
pub struct Shared {
    settings: Arc<Settings>,
    gateway: Arc<Gateway>,
    metrics: Arc<Metrics>,
}

impl Family for VpcEndpointFlags {
    type Shared = Shared;

    const NAME: &'static str = "vpc-endpoint";

    fn kinds() -> Vec<Registration<Shared>> {
        vec![
            Registration::served(|it: &Shared| {
                Endpoints::new(it.settings.clone(), it.gateway.clone(), it.metrics.clone())
            }),
            Registration::served(|it: &Shared| Acceptances { gateway: it.gateway.clone() }),
            Registration::served(|it: &Shared| Templates { settings: it.settings.clone() }),
        ]
    }

    fn into_shared(self, setup: &mut Setup) -> Shared {
        let settings = Arc::new(self.completed(&setup.namespace));
        let gateway = Arc::new(Gateway::new(settings.clone(), setup.cloud_calls.clone()));
        Shared { settings, gateway, metrics: Arc::new(Metrics::register(&mut setup.registry)) }
    }
}
