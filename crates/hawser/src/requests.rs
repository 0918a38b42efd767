//! Counts the requests to the cluster's API server, as client-go does.

use std::task::{Context, Poll};

use axum::http::{Request, Response};
use futures::FutureExt;
use futures::future::BoxFuture;
use hawser_engine::client_builder;
use kube::{Client, Config};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::registry::Registry;
use tower::Service;
use tower::layer::layer_fn;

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
        let builder = client_builder(config)?;
        Ok(builder.with_layer(&layer_fn(|inner| Counted { inner, requests: self.clone(), host: host.clone() })).build())
    }
}

struct Counted<S> {
    inner: S,
    requests: Requests,
    host: String,
}

impl<S, In, Out> Service<Request<In>> for Counted<S>
where
    S: Service<Request<In>, Response = Response<Out>, Future: Send + 'static>,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<S::Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<In>) -> Self::Future {
        let (Requests(requests), host, method) =
            (self.requests.clone(), self.host.clone(), request.method().to_string());
        Box::pin(self.inner.call(request).inspect(move |reply| {
            let code = reply.as_ref().map_or("<error>".to_owned(), |reply| reply.status().as_str().to_owned());
            requests.get_or_create(&[("code", code), ("host", host), ("method", method)]).inc();
        }))
    }
}
