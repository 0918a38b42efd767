//! Whose turn it is.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::peers::{Peer, Tuning};
use crate::stage::Stage;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Contender {
    Hawser,
    Peer(Tuning),
}

impl Contender {
    pub fn start<P: Peer>(self, stage: &Stage<P>) -> Result<()> {
        match self {
            Self::Hawser => {
                // The sandbox shortens it for tests.
                stage.hawser.unset_env("HAWSER_RETRY_INTERVAL");
                stage.hawser.start()
            }
            Self::Peer(tuning) => stage.start_peer(tuning),
        }
    }

    pub async fn stop<P: Peer>(self, stage: &Stage<P>) -> Result<()> {
        match self {
            Self::Hawser => stage.hawser.stop().await.map(drop),
            Self::Peer(_) => stage.stop_peer().await,
        }
    }

    pub fn process_id<P: Peer>(self, stage: &Stage<P>) -> Result<u32> {
        match self {
            Self::Hawser => stage.hawser.process_id(),
            Self::Peer(_) => stage.peer_process_id(),
        }
    }

    /// Its name in the audit log.
    pub fn user<P: Peer>(self, stage: &Stage<P>) -> String {
        match self {
            Self::Hawser => stage.hawser.user(),
            Self::Peer(_) => stage.peer_identity.user().to_owned(),
        }
    }
}
