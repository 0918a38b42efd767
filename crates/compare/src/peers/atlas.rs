//! MongoDB's Atlas Kubernetes Operator.

use std::process::Command;

use anyhow::{Context, Result};
use hawser_sandbox::{ATLAS_SECRET, Clouds};
use simulated_atlas::{Atlas, Options};

use super::{Name, Peer, Tuning};
use crate::stage::{OPERATOR_NAMESPACE, Stage};

pub struct AtlasOperator;

impl AtlasOperator {
    /// A project that exists beforehand, for objects with an `externalProjectRef`.
    pub const GIVEN_PROJECT: &str = "partner";
}

impl Stage<AtlasOperator> {
    pub fn atlas(&self) -> Result<&Atlas> {
        self.clouds.atlas.as_ref().context("Atlas has not been started")
    }

    pub fn project_id(&self, name: &str) -> Result<String> {
        self.atlas()?.project_id(name).with_context(|| format!("Atlas has no project {name}"))
    }
}

impl Peer for AtlasOperator {
    const NAME: Name = Name::AtlasOperator;
    const CONTROLLERS: &str = "atlas";

    async fn clouds() -> Result<Clouds> {
        let mut clouds = Clouds::default();
        // The peer sends a free cluster's `autoScaling`, which the API description does not admit.
        let options = Options { description: None, accepts_peers: true, ..Options::default() };
        clouds.start_atlas(options).await?.seed_project(Self::GIVEN_PROJECT)?;
        Ok(clouds)
    }

    fn configure(command: &mut Command, stage: &Stage<Self>, tuning: Tuning) -> Result<()> {
        // Its help asks for a slash at the end, which v2.15.0 doubles in the address for tokens.
        command.arg(format!("--atlas-domain={}", stage.atlas()?.url()));
        command.arg(format!("--global-api-secret-name={ATLAS_SECRET}")).env("OPERATOR_NAMESPACE", OPERATOR_NAMESPACE);
        if tuning == Tuning::Best {
            command.env("MDB_MAX_CONCURRENT_RECONCILES", "50");
        }
        Ok(())
    }
}
