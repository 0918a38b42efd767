//! Counts the requests to the cluster's API server, as client-go does.

use axum::http::{Method, StatusCode};
use hawser_engine::counting_client_builder;
use kube::{Client, Config};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::registry::Registry;

#[derive(Clone, Default)]
pub struct Requests(Family<[(&'static str, String); 3], Counter>);

impl Requests {
    pub fn register(self, registry: &mut Registry) {
        registry.register("rest_client_requests", "Requests to the API server, by their final answer", self.0);
    }

    pub fn counted_client(&self, config: Config) -> kube::Result<Client> {
        // Without the rest of the authority, which can hold a password.
        let port = config.cluster_url.port().map(|port| format!(":{port}")).unwrap_or_default();
        let host = format!("{}{port}", config.cluster_url.host().unwrap_or_default());
        let requests = self.0.clone();
        let count = move |method: Method, status: Option<StatusCode>| {
            let code = status.map_or("<error>".to_owned(), |status| status.as_str().to_owned());
            requests.get_or_create(&[("code", code), ("host", host), ("method", method.to_string())]).inc();
        };
        Ok(counting_client_builder(config, count)?.build())
    }
}
