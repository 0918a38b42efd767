use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result};
use tokio::net::TcpSocket;

/// A reserved loopback port. It refuses connections until a server listens on it.
///
/// The socket stays bound without listening. Linux then gives the port to nobody who asks for a free one, yet lets a
/// server that names it and sets `SO_REUSEADDR` (as Go, Python and tokio do) listen there. So there is no race to lose.
pub struct Port {
    address: SocketAddr,
    _reservation: TcpSocket,
}

impl Port {
    pub fn reserve() -> Result<Self> {
        let socket = TcpSocket::new_v4()?;
        socket.set_reuseaddr(true)?;
        socket.bind((Ipv4Addr::LOCALHOST, 0).into()).context("no free port on 127.0.0.1")?;
        Ok(Self { address: socket.local_addr()?, _reservation: socket })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn http_url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub(crate) async fn is_listening(&self) -> bool {
        tokio::net::TcpStream::connect(self.address).await.is_ok()
    }
}
