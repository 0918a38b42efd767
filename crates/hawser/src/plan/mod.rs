//! `hawser plan`: the operator's own observe and plan, with no apply.

mod intended;
mod merge;
mod report;
mod text;
mod unserved;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::ArgMatches;
use futures::{StreamExt, stream};
use hawser_engine::{Address, Controller, Engine, Overlay, Reader, Settings, TypeRef};
use intended::{Intended, Mode};
use report::{ObjectPlan, Report};
use serde_json::Value;

use crate::cli::Output;
use crate::resource::address_of;
use crate::scope::{self, Scope};
use crate::{families, terminal};

const OBJECTS_AT_ONCE: usize = 8;

pub const EXAMPLES: &str = "\
Exits with 0 when nothing would change, 1 when something would, and 2 on an error.

Examples:
  hawser plan manifests/            what applying these would do
  hawser plan --delete manifests/   what deleting them would do
  helm template shop | hawser plan -
  hawser plan                       what hawser would do to the cluster as it is, as before a takeover";

#[derive(clap::Args)]
#[group(id = "plan")]
pub struct Flags {
    /// Files, folders, or - for standard input [default: the live objects]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Plan the removal of the manifests' objects
    #[arg(long, requires = "paths", conflicts_with = "server_side")]
    delete: bool,

    /// Merge as `kubectl apply --server-side --force-conflicts` does
    #[arg(long, requires = "paths")]
    server_side: bool,

    /// The field manager for --server-side
    #[arg(long, value_name = "NAME", default_value = "kubectl")]
    field_manager: String,

    /// The namespace of manifests that name none [default: the context's]
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,

    /// Exit with 0 even if there are fields that hawser does not act on, or objects that it does not serve
    #[arg(long)]
    accept_unserved: bool,

    /// The form of the output
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Output,

    #[command(flatten)]
    scope: scope::Flags,
}

pub async fn run(flags: Flags, family_flags: &ArgMatches) -> Result<ExitCode> {
    let manifests = (!flags.paths.is_empty()).then(|| hawser_manifests::read(&flags.paths)).transpose()?;
    let Scope { client, controllers, settings, mut setup } = flags.scope.open(family_flags).await?;
    let engine = Engine::new(client.clone(), &families::definitions(), settings.clone(), &mut setup.registry);
    let reader = engine.reader();

    let (intended, unserved) = match manifests {
        Some(manifests) => {
            let mode = match (flags.delete, flags.server_side) {
                (true, _) => Mode::Delete,
                (_, true) => Mode::ServerSide { manager: flags.field_manager },
                _ => Mode::Apply,
            };
            let namespace = flags.namespace.unwrap_or_else(|| client.default_namespace().to_owned());
            (intended::of(&manifests, &mode, &namespace, &reader, &client).await, Vec::new())
        }
        None => {
            let unserved = unserved::find(&client, &reader, &controllers, &settings).await?;
            (live_objects(&reader, &controllers, &settings).await?, unserved)
        }
    };
    let total = intended.len();
    let objects = preview_all(&engine, &controllers, intended).await;
    let report = Report::new(total - objects.len(), objects, unserved);
    match flags.output {
        Output::Text => terminal::print(&text::render(&report, flags.accept_unserved)?)?,
        Output::Json => terminal::print_json(&report)?,
    }
    Ok(report.exit_code(flags.accept_unserved).into())
}

async fn live_objects(reader: &Reader, controllers: &[Controller], settings: &Settings) -> Result<Vec<Intended>> {
    let (namespace, labels) = (settings.watch_namespace.as_deref(), settings.watch_label_selector.as_deref());
    let mut all = Vec::new();
    for controller in controllers {
        let type_ = TypeRef::preferred(&controller.group, &controller.kind);
        let listed = reader
            .list_once::<Value>(&type_, namespace, labels)
            .await
            .with_context(|| format!("cannot list {type_}"))?;
        let objects = listed.into_option().unwrap_or_default();
        all.extend(
            objects.into_iter().map(|object| Intended { address: address_of(&object), object: Ok(Some(object)) }),
        );
    }
    Ok(all)
}

/// Leaves out sound manifests of kinds that no chosen controller serves. The others see them all the same.
async fn preview_all(engine: &Arc<Engine>, controllers: &[Controller], intended: Vec<Intended>) -> Vec<ObjectPlan> {
    let mut overlay = Overlay::default();
    for Intended { address, object } in &intended {
        if let Ok(Some(object)) = object {
            overlay.insert(address.clone(), object);
        }
    }
    let overlay = Arc::new(overlay);
    let preview = async |Intended { address, object }| {
        let preview = match (object, serving(controllers, &address)) {
            (Err(problem), _) => Err(problem),
            (Ok(_), None) => return None,
            (Ok(None), Some(_)) => return Some(ObjectPlan::absent(&address)),
            (Ok(Some(object)), Some(controller)) => controller.preview(engine, &overlay, object).await,
        };
        Some(ObjectPlan::new(&address, preview))
    };
    stream::iter(intended).map(preview).buffered(OBJECTS_AT_ONCE).filter_map(std::future::ready).collect().await
}

fn serving<'a>(controllers: &'a [Controller], address: &Address) -> Option<&'a Controller> {
    controllers.iter().find(|it| it.group == address.type_.group && it.kind == address.type_.kind)
}
