//! A TCP relay whose open connections can be dropped in silence, as a load balancer or a firewall does, or cut.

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
    switches: Arc<Mutex<Switches>>,
    _listening: AbortOnDropHandle<()>,
}

/// Each connection has a copy, from when it was accepted.
#[derive(Clone, Default)]
struct Switches {
    silence: CancellationToken,
    cut: CancellationToken,
}

impl Blackhole {
    /// Passes bytes to `upstream` and back. It does not end TLS, so the server's own certificate holds.
    pub async fn start(upstream: SocketAddr) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (address, switches) = (listener.local_addr()?, Arc::<Mutex<Switches>>::default());
        let current = switches.clone();
        let listening = tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let Switches { silence, cut } = current.lock().clone();
                tokio::spawn(async move { cut.run_until_cancelled(relay(client, upstream, silence)).await });
            }
        });
        Ok(Self { address, switches, _listening: AbortOnDropHandle::new(listening) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// From now on the open connections carry nothing, and stay open until the client gives up. New ones work.
    pub fn silence_open_connections(&self) {
        std::mem::take(&mut self.switches.lock().silence).cancel();
    }

    /// Closes the open connections, and each new one at once, until [`Self::reconnect`].
    pub fn cut(&self) {
        self.switches.lock().cut.cancel();
    }

    pub fn reconnect(&self) {
        let mut switches = self.switches.lock();
        if switches.cut.is_cancelled() {
            switches.cut = CancellationToken::new();
        }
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
