//! An https server that a tenant's provider config can name, and that answers badly.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::CertifiedKey;
use rustls::ServerConfig;
use rustls::crypto::aws_lc_rs;
use rustls::pki_types::PrivatePkcs8KeyDer;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy, sink};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_util::task::AbortOnDropHandle;

/// The reply has no length, so it lasts until the connection closes.
const HEAD: &[u8] = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\nconnection: close\r\n\r\n";

/// How every request is answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hostility {
    /// With 200, and a body that never ends.
    Endless,
    /// With 200, and one more byte each second.
    Dripping,
    /// Not at all.
    Hanging,
}

/// Takes no new connection once it is dropped.
pub struct HostileServer {
    url: String,
    certificate: String,
    connections: Arc<Connections>,
    _listening: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct Connections {
    open: AtomicUsize,
    most: AtomicUsize,
}

impl HostileServer {
    pub async fn start(hostility: Hostility) -> Result<Self> {
        let CertifiedKey { cert, signing_key } = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])?;
        let tls = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![cert.der().clone()], PrivatePkcs8KeyDer::from(signing_key.serialize_der()).into())?;
        let tls = TlsAcceptor::from(Arc::new(tls));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (url, connections) = (format!("https://{}", listener.local_addr()?), Arc::<Connections>::default());
        let counted = connections.clone();
        let listening = tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let (tls, counted) = (tls.clone(), counted.clone());
                tokio::spawn(async move {
                    let open = counted.open.fetch_add(1, Ordering::Relaxed) + 1;
                    counted.most.fetch_max(open, Ordering::Relaxed);
                    // It ends in an error, when the client gives up.
                    answer(client, tls, hostility).await.ok();
                    counted.open.fetch_sub(1, Ordering::Relaxed);
                });
            }
        });
        Ok(Self { url, certificate: cert.pem(), connections, _listening: AbortOnDropHandle::new(listening) })
    }

    /// A kubeconfig that trusts this server. hawser makes one client for each different `token`.
    pub fn kubeconfig(&self, token: &str) -> String {
        let authority = BASE64_STANDARD.encode(&self.certificate);
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "hostile", "cluster": {"server": self.url, "certificate-authority-data": authority}}],
            "users": [{"name": "tenant", "user": {"token": token}}],
            "contexts": [{"name": "hostile", "context": {"cluster": "hostile", "user": "tenant"}}],
            "current-context": "hostile",
        });
        kubeconfig.to_string()
    }

    pub fn open_connections(&self) -> usize {
        self.connections.open.load(Ordering::Relaxed)
    }

    /// The most connections that have been open at one time.
    pub fn most_connections(&self) -> usize {
        self.connections.most.load(Ordering::Relaxed)
    }
}

async fn answer(client: TcpStream, tls: TlsAcceptor, hostility: Hostility) -> std::io::Result<()> {
    let mut client = tls.accept(client).await?;
    client.read_u8().await?;
    let (piece, pause) = match hostility {
        Hostility::Endless => (vec![b' '; 64 * 1024], Duration::ZERO),
        Hostility::Dripping => (vec![b' '], Duration::from_secs(1)),
        Hostility::Hanging => return copy(&mut client, &mut sink()).await.map(drop),
    };
    client.write_all(HEAD).await?;
    loop {
        client.write_all(&piece).await?;
        client.flush().await?;
        tokio::time::sleep(pause).await;
    }
}
