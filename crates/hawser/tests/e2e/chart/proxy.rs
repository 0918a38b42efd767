//! A company's proxy: it takes CONNECT, ends TLS with a private CA's certificate, and passes the bytes on.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Context;
use hawser_sandbox::system::Port;
use parking_lot::Mutex;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::PrivatePkcs8KeyDer;

use crate::support::*;

/// It serves until its runtime ends.
pub struct Proxy {
    pub url: String,
    pub ca_certificate: String,
    tls: TlsAcceptor,
    routes: Mutex<Vec<(Port, SocketAddr)>>,
    distrusted: Mutex<BTreeSet<String>>,
}

impl Proxy {
    pub async fn start() -> Result<Arc<Self>> {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "private CA");
        let (authority, key) = (CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?, KeyPair::generate()?);
        let certificate = CertificateParams::new(["localhost".to_owned()])?.signed_by(&key, &authority)?;
        let key = PrivatePkcs8KeyDer::from(key.serialize_der());
        let tls = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![certificate.into()], key.into())?;

        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let proxy = Arc::new(Self {
            url: format!("http://{}", listener.local_addr()?),
            ca_certificate: authority.pem(),
            tls: Arc::new(tls).into(),
            routes: Mutex::default(),
            distrusted: Mutex::default(),
        });
        let serving = proxy.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(serving.clone().tunnel(client));
            }
        });
        Ok(proxy)
    }

    /// An https URL for a plain server. Its port refuses connections, so it works only through the proxy.
    pub fn front(&self, url: &str) -> Result<String> {
        let (port, server) = (Port::reserve()?, url.trim_start_matches("http://").trim_end_matches('/').parse()?);
        let front = format!("https://{}", host(&port));
        self.routes.lock().push((port, server));
        Ok(front)
    }

    /// For how many of the fronts a client has broken off the TLS handshake.
    pub fn distrusted_fronts(&self) -> usize {
        self.distrusted.lock().len()
    }

    async fn tunnel(self: Arc<Self>, client: TcpStream) -> Result<()> {
        let (mut client, mut head) = (BufReader::new(client), String::new());
        while client.read_line(&mut head).await? > "\r\n".len() {}
        let wanted = head.strip_prefix("CONNECT ").and_then(|rest| rest.split(' ').next()).context("not CONNECT")?;
        let server = self.routes.lock().iter().find(|(port, _)| host(port) == wanted).context("no such front")?.1;
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        let Ok(mut client) = self.tls.accept(client).await else {
            self.distrusted.lock().insert(wanted.to_owned());
            return Ok(());
        };
        tokio::io::copy_bidirectional(&mut client, &mut TcpStream::connect(server).await?).await?;
        Ok(())
    }
}

fn host(port: &Port) -> String {
    format!("localhost:{}", port.address().port())
}
