//! `hawser crds`.

use anyhow::Result;

use crate::{families, terminal};

pub fn print() -> Result<()> {
    let mut text = String::new();
    for definition in families::definitions() {
        text += "---\n";
        text += &serde_saphyr::to_string(&(definition.crd)())?;
    }
    Ok(terminal::print(&text)?)
}
