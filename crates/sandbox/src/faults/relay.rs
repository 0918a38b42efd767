//! One of the proxy's ports: it passes requests on, and applies faults.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::Result;
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{DefaultBodyLimit, State};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use http::header::TRANSFER_ENCODING;
use http::{HeaderMap, Method, StatusCode, Uri};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::refusal::refusal;
use super::upstream::Upstream;
use super::{Fault, Request, Server, Shared, Write};

struct Relay {
    server: Server,
    upstream: Upstream,
    shared: Arc<Shared>,
}

/// Returns the URL that stands for `upstream`.
pub(super) async fn serve(
    server: Server,
    upstream: Upstream,
    shared: Arc<Shared>,
    stop: CancellationToken,
) -> Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let url = format!("http://{}", listener.local_addr()?);
    let relay = Arc::new(Relay { server, upstream, shared });
    let router = Router::new().fallback(handle).layer(DefaultBodyLimit::disable()).with_state(relay);
    let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
    tokio::spawn(axum::serve(listener, router).with_graceful_shutdown(stop.cancelled_owned()).into_future());
    Ok(url)
}

async fn handle(
    State(relay): State<Arc<Relay>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    let request = Request { server: relay.server, method, uri, headers, body };
    relay.shared.wait_while_hung(relay.server).await;
    let _in_flight = relay.shared.in_flight.clone();
    let response = match request.is_write() {
        // A task of its own, so that the write is recorded even if hawser dies meanwhile.
        true => tokio::spawn(relay.write(request)).await.ok().flatten(),
        false => relay.read(&request).await,
    };
    response.unwrap_or_else(broken_connection)
}

/// No response means that the connection is to break.
impl Relay {
    async fn read(&self, request: &Request) -> Option<Response> {
        let response = self.forward(request).await?;
        Some(match request.is_watch() && response.status().is_success() {
            true => response.map(|events| self.shared.watches.clone().relay(events)),
            false => response,
        })
    }

    async fn write(self: Arc<Self>, mut request: Request) -> Option<Response> {
        let fault = {
            let mut state = self.shared.state.lock();
            state.tamper.inspect(|change| change(&mut request));
            state.spring(&request, false)
        };
        let mut write = Write { request, status: None, reply: String::new(), fault };
        let response = match fault {
            Some(Fault::Throttle) => Some(refusal(&write.request, StatusCode::TOO_MANY_REQUESTS)),
            Some(Fault::ServerError) => Some(refusal(&write.request, StatusCode::INTERNAL_SERVER_ERROR)),
            Some(_) => None,
            None => self.carry_out(&mut write).await,
        };
        if write.took_effect() {
            write.fault = self.shared.state.lock().spring(&write.request, true);
        }
        let fault = write.fault;
        if fault.is_some_and(Fault::kills) {
            self.shared.hawser.kill();
        }
        if fault == Some(Fault::HoldReply) {
            self.shared.hang(self.server);
        }
        self.record(write);
        match fault {
            Some(Fault::KillAfter | Fault::LoseReply) => return None,
            Some(Fault::HoldReply) => self.shared.wait_while_hung(self.server).await,
            _ => {}
        }
        response
    }

    async fn carry_out(&self, write: &mut Write) -> Option<Response> {
        let (mut head, body) = self.forward(&write.request).await?.into_parts();
        // The reply goes on in one piece, with a length.
        head.headers.remove(TRANSFER_ENCODING);
        write.status = Some(head.status);
        let body = to_bytes(body, usize::MAX).await.ok()?;
        write.reply = String::from_utf8_lossy(&body).into_owned();
        Some(Response::from_parts(head, body.into()))
    }

    async fn forward(&self, request: &Request) -> Option<Response> {
        let response = self.upstream.send(request).await.ok();
        self.shared.unanswered.fetch_add(usize::from(response.is_none()), Ordering::Relaxed);
        response
    }

    fn record(&self, write: Write) {
        let mut state = self.shared.state.lock();
        state.fired |= write.fault.is_some();
        state.writes.push(write);
    }
}

/// A body that fails at once makes the server close the connection before it has sent the head.
fn broken_connection() -> Response {
    Body::from_stream(futures::stream::iter([Err::<String, _>(io::Error::other("no reply"))])).into_response()
}
