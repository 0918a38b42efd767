use anyhow::{Result, bail};
use hawser_sandbox::Cluster;

use super::Trial;
use crate::peers::ProviderKubernetes;
use crate::stage::Stage;

impl Trial for ProviderKubernetes {
    const KINDS: &[&str] = &[];

    async fn create(_stage: &Stage<Self>, _set: &Cluster) -> Result<()> {
        bail!("there is no set of objects for this peer yet")
    }

    async fn edit(_stage: &Stage<Self>, _set: &Cluster) -> Result<()> {
        bail!("there are no edits for this peer yet")
    }
}
