//! A loopback server in front of the API server, with which a test steps in just before a request arrives.

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::Request;
pub use axum::http::request::Parts;
pub use axum::http::{Method, StatusCode};
use axum::response::IntoResponse;
use tokio::net::TcpListener;

use super::*;

/// Returns a kubeconfig with no user. A request is passed on as the admin's, unless `step_in` gives a status.
pub async fn front<F>(t: &Test, step_in: impl Fn(Parts) -> F + Clone + Send + Sync + 'static) -> Result<String>
where
    F: Future<Output = Option<StatusCode>> + Send + 'static,
{
    let client = t.client();
    let answer = move |mut request: Parts, body: Bytes| async move {
        if let Some(status) = step_in(request.clone()).await {
            return status.into_response();
        }
        for header in ["authorization", "host"] {
            request.headers.remove(header);
        }
        client.send(Request::from_parts(request, body.into())).await.unwrap().map(Body::new)
    };
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
    Ok(kubeconfig(&t.plane, &url, Value::Null))
}

/// Starts a stopped hawser with its own connection going through a [`front`].
pub async fn start_behind_front<F>(t: &Test, step_in: impl Fn(Parts) -> F + Clone + Send + Sync + 'static) -> Result<()>
where
    F: Future<Output = Option<StatusCode>> + Send + 'static,
{
    t.hawser.set_env("KUBECONFIG", t.hawser.scratch().write("front.json", front(t, step_in).await?)?);
    t.hawser.start()
}

pub fn kubeconfig(plane: &ControlPlane, server: &str, user: Value) -> String {
    let mut kubeconfig: Value = serde_json::from_str(plane.admin().kubeconfig()).unwrap();
    kubeconfig["clusters"][0]["cluster"]["server"] = json!(server);
    kubeconfig["users"][0]["user"] = user;
    kubeconfig.to_string()
}
