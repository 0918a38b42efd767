//! Network containers, and the peering connections between them and the user's networks.

use reqwest::Method;
use serde::{Deserialize, Serialize};

use super::call::FIRST_VERSION;
use super::private_link::short_text;
use super::{Api, Call, Result, unless, unless_there};
use crate::api::{Cloud, List, documents};

const CONTAINERS: &str = "groups/{project}/containers";
const CONTAINER: &str = "groups/{project}/containers/{}";
const PEERS: &str = "groups/{project}/peers";
const PEER: &str = "groups/{project}/peers/{}";

const NO_PEER: &str = "PEER_NOT_FOUND";

documents! {
    /// What a client may say about a container. AWS and Azure each have their own field for the region.
    pub struct ContainerSettings {
        pub provider_name: Cloud,
        pub atlas_cidr_block: Option<String>,
        pub region_name: Option<String>,
        pub region: Option<String>,
        /// The regions that a small container on GCP is limited to.
        pub regions: List<String>,
    }

    /// The names in the cloud are known once the container is provisioned.
    pub struct Container {
        pub id: String,
        #[serde(flatten)]
        pub settings: ContainerSettings,
        pub provisioned: Option<bool>,
        pub vpc_id: Option<String>,
        pub azure_subscription_id: Option<String>,
        pub vnet_name: Option<String>,
        pub gcp_project_id: Option<String>,
        pub network_name: Option<String>,
    }
}

/// The user's side of a peer. Its fields tell the cloud, which Atlas's answers need not name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Remote {
    Aws {
        /// Atlas leaves it out of its answers when it is the container's region.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        accepter_region_name: Option<String>,
        aws_account_id: String,
        route_table_cidr_block: String,
        vpc_id: String,
    },
    Azure {
        azure_directory_id: String,
        azure_subscription_id: String,
        resource_group_name: String,
        vnet_name: String,
    },
    Gcp {
        gcp_project_id: String,
        network_name: String,
    },
}

/// Each cloud has its own fields for the state and the error.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Peer {
    pub id: String,
    pub container_id: String,
    #[serde(flatten)]
    pub remote: Remote,
    pub connection_id: Option<String>,
    pub status_name: Option<String>,
    pub status: Option<String>,
    #[serde(default, deserialize_with = "short_text")]
    pub error_state_name: Option<String>,
    #[serde(default, deserialize_with = "short_text")]
    pub error_state: Option<String>,
    #[serde(default, deserialize_with = "short_text")]
    pub error_message: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PeerBody<'a> {
    container_id: &'a str,
    provider_name: Cloud,
    #[serde(flatten)]
    remote: &'a Remote,
}

impl Container {
    pub fn is_provisioned(&self) -> bool {
        self.provisioned == Some(true)
    }
}

impl ContainerSettings {
    /// `None` on GCP.
    pub fn any_region(&self) -> Option<&str> {
        self.region_name.as_deref().or(self.region.as_deref())
    }
}

impl Remote {
    pub fn cloud(&self) -> Cloud {
        match self {
            Self::Aws { .. } => Cloud::Aws,
            Self::Azure { .. } => Cloud::Azure,
            Self::Gcp { .. } => Cloud::Gcp,
        }
    }

    fn body<'a>(&'a self, container_id: &'a str) -> PeerBody<'a> {
        PeerBody { container_id, provider_name: self.cloud(), remote: self }
    }
}

impl Peer {
    pub fn state(&self) -> Option<&str> {
        self.status_name.as_deref().or(self.status.as_deref())
    }

    pub fn error(&self) -> Option<&str> {
        self.error_state_name.as_deref().or(self.error_state.as_deref()).or(self.error_message.as_deref())
    }

    /// The peer as Atlas shows it once it has agreed to delete it.
    pub fn leaving(self) -> Self {
        match self.remote.cloud() {
            Cloud::Aws => Self { status_name: Some("TERMINATING".to_owned()), ..self },
            Cloud::Azure | Cloud::Gcp => Self { status: Some("DELETING".to_owned()), ..self },
        }
    }
}

impl Api {
    pub async fn containers(&self, cloud: Cloud) -> Result<Vec<Container>> {
        let call = Call::new("listContainers", Method::GET, FIRST_VERSION, CONTAINERS, &[]);
        self.fetch_all(call.query("providerName", cloud.as_str())).await
    }

    /// `None` when the container turns out to be there already.
    pub async fn create_container(&self, settings: &ContainerSettings) -> Result<Option<Container>> {
        let call = Call::new("createContainer", Method::POST, FIRST_VERSION, CONTAINERS, &[]);
        let is_it = |it: &Container| it.settings.any_region() == settings.any_region();
        let lookup = async { Ok(self.containers(settings.provider_name).await?.into_iter().find(is_it)) };
        unless_there(self.fetch(call.body(settings)).await, lookup).await
    }

    pub async fn update_container(&self, id: &str, settings: &ContainerSettings) -> Result<Container> {
        self.fetch(Call::new("updateContainer", Method::PATCH, FIRST_VERSION, CONTAINER, &[id]).body(settings)).await
    }

    pub async fn delete_container(&self, id: &str) -> Result<()> {
        let call = Call::new("deleteContainer", Method::DELETE, FIRST_VERSION, CONTAINER, &[id]);
        unless(&["CLOUD_PROVIDER_CONTAINER_NOT_FOUND"], self.send(call).await).map(drop)
    }

    pub async fn peers(&self, cloud: Cloud) -> Result<Vec<Peer>> {
        let call = Call::new("listPeers", Method::GET, FIRST_VERSION, PEERS, &[]);
        self.fetch_all(call.query("providerName", cloud.as_str())).await
    }

    pub async fn peer(&self, id: &str) -> Result<Option<Peer>> {
        unless(&[NO_PEER], self.fetch(Call::new("getPeer", Method::GET, FIRST_VERSION, PEER, &[id])).await)
    }

    /// `None` when the peer turns out to be there already, which `is_it` tells.
    pub async fn create_peer(
        &self,
        container_id: &str,
        remote: &Remote,
        is_it: impl Fn(&Peer) -> bool,
    ) -> Result<Option<Peer>> {
        let call = Call::new("createPeer", Method::POST, FIRST_VERSION, PEERS, &[]).body(remote.body(container_id));
        let lookup = async { Ok(self.peers(remote.cloud()).await?.into_iter().find(is_it)) };
        unless_there(self.fetch(call).await, lookup).await
    }

    pub async fn update_peer(&self, peer: &Peer, remote: &Remote) -> Result<Peer> {
        let call = Call::new("updatePeer", Method::PATCH, FIRST_VERSION, PEER, &[&peer.id]);
        self.fetch(call.body(remote.body(&peer.container_id))).await
    }

    pub async fn delete_peer(&self, id: &str) -> Result<()> {
        let call = Call::new("deletePeer", Method::DELETE, FIRST_VERSION, PEER, &[id]);
        unless(&[NO_PEER, "PEER_ALREADY_REQUESTED_DELETION"], self.send(call).await).map(drop)
    }
}
