use std::path::Path;

use anyhow::Result;

use crate::system::{Port, Process, Scratch, clean_command};
use crate::tools;

/// A moto server, which stops on drop. One serves any number of simulated AWS accounts.
pub struct Moto {
    _server: Process,
    port: Port,
    scratch: Scratch,
}

impl Moto {
    pub async fn start() -> Result<Self> {
        let (scratch, port) = (Scratch::new()?, Port::reserve()?);
        let mut command = clean_command(tools::python().await?, &scratch);
        command.args(["-I", "-m", "moto.server", "--host=127.0.0.1", &format!("--port={}", port.address().port())]);
        // Each new account would otherwise spend seconds loading machine images.
        command.env("MOTO_EC2_LOAD_DEFAULT_AMIS", "false").env("AWS_EC2_METADATA_DISABLED", "true");
        let server = Process::start("moto", command.current_dir(scratch.path()), &scratch)?;
        server.wait_until_ready(|| port.is_listening()).await?;
        Ok(Self { _server: server, port, scratch })
    }

    pub fn url(&self) -> String {
        self.port.http_url()
    }

    /// Holds the log.
    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }
}
