//! Finds the cluster as kubectl does.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use hawser_engine::ClusterError;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use kube::{Client, Config};
use tokio::time::timeout;

use crate::requests::Requests;

const FIRST_CONTACT: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
#[group(id = "connection")]
pub struct Flags {
    /// Path of a kubeconfig [default: $KUBECONFIG, then ~/.kube/config, then the pod's service account]
    #[arg(long, value_name = "PATH")]
    kubeconfig: Option<PathBuf>,

    /// The kubeconfig's context to use [default: its current context]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

impl Flags {
    /// A client whose server has answered once.
    pub async fn connect(&self) -> Result<Client> {
        self.connect_counting(&Requests::default()).await
    }

    pub async fn connect_counting(&self, requests: &Requests) -> Result<Client> {
        let config = self.config().await?;
        let server = config.cluster_url.clone();
        let client = requests.counted_client(config).context("the kubeconfig cannot be used")?;
        let late = |_| ClusterError::Unreachable(format!("no answer within {FIRST_CONTACT:?}"));
        let answer = timeout(FIRST_CONTACT, client.list_core_api_versions()).await.map_err(late);
        match answer.and_then(|reply| reply.map_err(ClusterError::from)) {
            Ok(_) => Ok(client),
            Err(ClusterError::Unreachable(cause)) => Err(anyhow!("cannot reach the API server at {server}: {cause}")),
            Err(refusal) => Err(anyhow!("the API server at {server} refused the first request: {refusal}")),
        }
    }

    /// The kubeconfig, or else the pod's account. A named one that is broken is an error, lest another cluster be used.
    async fn config(&self) -> Result<Config> {
        let named = self.context.is_some() || std::env::var_os("KUBECONFIG").is_some_and(|paths| !paths.is_empty());
        let kubeconfig = match self.kubeconfig.as_ref().map_or_else(Kubeconfig::read, Kubeconfig::read_from) {
            Ok(kubeconfig) => kubeconfig,
            Err(KubeconfigError::ReadConfig(..) | KubeconfigError::FindPath) if !named && self.kubeconfig.is_none() => {
                return Config::incluster()
                    .map_err(|_| anyhow!("found no cluster: set KUBECONFIG or --kubeconfig, or run hawser in a pod"));
            }
            // The parser's message shows the lines around the fault, which can hold a token.
            Err(KubeconfigError::Parse(_)) => return Err(anyhow!("the kubeconfig is not valid YAML of that kind")),
            Err(error) => return Err(error.into()),
        };
        let options = KubeConfigOptions { context: self.context.clone(), ..Default::default() };
        Config::from_custom_kubeconfig(kubeconfig, &options).await.context("the kubeconfig cannot be used")
    }
}
