//! A TCP relay whose open connections can be dropped in silence, as a load balancer or a firewall does.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::io::{copy, copy_bidirectional, sink};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

/// Takes no new connection once it is dropped.
pub struct Blackhole {
    address: SocketAddr,
    /// Cancelled to silence the connections that are open.
    silence: Arc<Mutex<CancellationToken>>,
    _listening: AbortOnDropHandle<()>,
}

impl Blackhole {
    /// Passes bytes to `upstream` and back. It does not end TLS, so the server's own certificate holds.
    pub async fn start(upstream: SocketAddr) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (address, silence) = (listener.local_addr()?, Arc::<Mutex<CancellationToken>>::default());
        let current = silence.clone();
        let listening = tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, upstream, current.lock().clone()));
            }
        });
        Ok(Self { address, silence, _listening: AbortOnDropHandle::new(listening) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// From now on the open connections carry nothing, and stay open until the client gives up. New ones work.
    pub fn silence_open_connections(&self) {
        std::mem::take(&mut *self.silence.lock()).cancel();
    }
}

async fn relay(mut client: TcpStream, upstream: SocketAddr, silence: CancellationToken) -> std::io::Result<()> {
    let mut server = TcpStream::connect(upstream).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    if silence.run_until_cancelled(copy_bidirectional(&mut client, &mut server)).await.is_none() {
        drop(server);
        copy(&mut client, &mut sink()).await?;
    }
    Ok(())
}
