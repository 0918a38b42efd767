//! `hawser crds`.

mod apply;
mod survey;

use anyhow::Result;

use crate::{connection, families, terminal};

pub const EXAMPLES: &str = "Examples:
  hawser crds > crds.yaml
  hawser crds --apply
  hawser crds --apply --controllers atlas,object,vpc-endpoint   # leave ACK's and Config Connector's alone";

#[derive(clap::Args)]
#[group(id = "crds")]
pub struct Flags {
    /// Install or upgrade them in the cluster, unless that would lose a stored field or version
    #[arg(long)]
    apply: bool,

    #[arg(help = format!("Whose CRDs: any of {}, or single kinds [default: all]", families::listed()))]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    controllers: Vec<String>,

    #[command(flatten)]
    connection: connection::Flags,
}

pub async fn run(flags: Flags) -> Result<()> {
    let crds: Vec<_> = families::choose(&flags.controllers, |_| true)?.iter().map(|it| (it.crd)()).collect();
    if flags.apply {
        return apply::apply(flags.connection.connect().await?, crds).await;
    }
    let mut text = String::new();
    for crd in crds {
        text += "---\n";
        text += &serde_saphyr::to_string(&crd)?;
    }
    Ok(terminal::print(&text)?)
}
