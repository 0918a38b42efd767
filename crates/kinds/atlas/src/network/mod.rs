//! Network peering: AtlasNetworkContainer, AtlasNetworkPeering, and a project's `networkPeers`.
//!
//! A *container* is Atlas's own network in one [place](place::Place). A *peer* joins it to one of the user's networks,
//! its [remote](remote) side. Atlas allows one container in a place and one peer between two networks, so both can
//! always be found again without their ids.

pub mod container;
pub mod inline;
pub mod peer;
pub mod peering;
pub mod place;
mod remote;
#[cfg(test)]
pub mod tests;

/// The condition of an AtlasNetworkPeering, and of a project's `networkPeers`.
pub const PEER_CONDITION: &str = "NetworkPeerReady";
