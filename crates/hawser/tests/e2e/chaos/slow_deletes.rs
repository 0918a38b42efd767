//! An admission webhook that makes objects vanish under hawser's creates.
//!
//! The API server sees that an object has no finalizer, then asks its webhooks, and then removes the object, even if a
//! finalizer has come meanwhile. That moment is usually too short to be met by chance.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::serve::Listener;
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::CertifiedKey;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::PrivatePkcs8KeyDer;
use tokio_rustls::server::TlsStream;

use crate::support::*;

/// Holds the delay in milliseconds.
const LABEL: &str = "deletion-delay";

/// A deletion that finds no finalizer on this object will take `delay` to remove it.
pub fn delay_deletion(manifest: &mut Value, delay: Duration) {
    manifest["metadata"]["labels"][LABEL] = json!(delay.as_millis().to_string());
}

/// Serves for as long as the runtime lasts.
pub async fn install(cluster: &Cluster) -> Result<()> {
    let CertifiedKey { cert, signing_key } = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])?;
    let tls = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![cert.der().clone()], PrivatePkcs8KeyDer::from(signing_key.serialize_der()).into())?;
    let listener = TlsListener(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?, Arc::new(tls).into());
    let webhook = json!({
        "name": "slow-deletes.sandbox.hawser.dev",
        "clientConfig": {
            "url": format!("https://{}/", listener.local_addr()?),
            "caBundle": BASE64_STANDARD.encode(cert.pem()),
        },
        "rules": [{"operations": ["DELETE"], "apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"]}],
        "objectSelector": {"matchExpressions": [{"key": LABEL, "operator": "Exists"}]},
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "timeoutSeconds": 30,
    });
    tokio::spawn(axum::serve(listener, Router::new().fallback(review)).into_future());
    let configuration = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": "slow-deletes"},
        "webhooks": [webhook],
    });
    cluster.apply_object(configuration).await.map(drop)
}

async fn review(Json(review): Json<Value>) -> Json<Value> {
    let (request, metadata) = (&review["request"], &review["request"]["oldObject"]["metadata"]);
    let millis = metadata["labels"][LABEL].as_str().and_then(|millis| millis.parse().ok());
    if let Some(millis) = millis.filter(|_| metadata["finalizers"].is_null() && metadata["deletionTimestamp"].is_null())
    {
        tokio::time::sleep(Duration::from_millis(millis)).await;
    }
    let response = json!({"uid": request["uid"], "allowed": true});
    Json(json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}))
}

struct TlsListener(TcpListener, TlsAcceptor);

impl Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            let (connection, peer) = Listener::accept(&mut self.0).await;
            if let Ok(connection) = self.1.accept(connection).await {
                return (connection, peer);
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.0.local_addr()
    }
}
