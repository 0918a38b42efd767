//! `hawser import atlas`: manifests for what a project has in Atlas. It only reads.

mod manifests;
mod settings;

use manifests::Import;

use crate::client::{self, Api};

/// Adds all that the project has, area by area.
async fn read_parts(import: &mut Import, api: &Api) -> client::Result<()> {
    settings::add(import, api).await?;
    Ok(())
}
