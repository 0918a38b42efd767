//! `hawser crds`.

use std::io::{ErrorKind, Write};

use anyhow::Result;

use crate::families;

pub fn print() -> Result<()> {
    let mut text = String::new();
    for definition in families::definitions() {
        text += "---\n";
        text += &serde_saphyr::to_string(&(definition.crd)())?;
    }
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
