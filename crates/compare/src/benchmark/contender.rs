//! Whose turn it is.

use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::peers::{Peer, Tuning};
use crate::stage::Stage;

/// A column of the table.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Entrant {
    Hawser,
    PeerDefaults,
    PeerTuned,
    /// A bare client that sends only the writes that an Object needs
    Floor,
}

impl Entrant {
    pub fn contender(self) -> Option<Contender> {
        match self {
            Self::Hawser => Some(Contender::Hawser),
            Self::PeerDefaults => Some(Contender::Peer(Tuning::Defaults)),
            Self::PeerTuned => Some(Contender::Peer(Tuning::Best)),
            Self::Floor => None,
        }
    }
}

impl fmt::Display for Entrant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hawser => "hawser",
            Self::PeerDefaults => "peer, defaults",
            Self::PeerTuned => "peer, tuned",
            Self::Floor => "floor",
        })
    }
}

/// An entrant that is a process.
#[derive(Clone, Copy, Debug, PartialEq)]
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
