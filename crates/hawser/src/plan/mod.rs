//! `hawser plan`: the operator's own observe and plan, with no apply.

mod approval;
mod dependents;
mod help;
mod incomplete;
mod intended;
mod markdown;
mod merge;
mod object_text;
mod outlook;
mod pauses;
mod policies;
mod previews;
mod prune;
mod report;
mod text;
mod unchecked;
mod unknown_ids;
mod unserved;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::ArgMatches;
use dependents::Dependents;
use hawser_engine::{Address, Controller, Engine, Reader, ResourceWrite, TypeRef, WriteEffect};
use hawser_manifests::{Manifest, ReadError};
use hawser_validate::Catalog;
pub use help::{DETAILS, EXAMPLES};
use intended::{Applier, Content, Intended, Mode};
use k8s_openapi::api::core::v1::Namespace;
use kube::api::ObjectMeta;
use outlook::Outlook;
use policies::Policies;
use previews::{CausedWrite, Previews, is_left_to_go_operator};
use prune::Prune;
use report::{FailOn, Report};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
pub use text::write_step;

use crate::arguments::Usage;
use crate::resource::address_of;
use crate::scope::{self, Scope};
use crate::terminal;

const ATLAS_PROJECT: &str = "AtlasProject";

#[derive(clap::Args)]
#[group(id = "plan")]
pub struct Flags {
    /// Files, folders, or - for standard input [default: the live objects]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Plan the removal of the manifests' objects
    #[arg(long, requires = "paths", conflicts_with = "server_side")]
    delete: bool,

    /// The manifests as they were. Also plan the removal of what they have and PATH lacks, as a prune would. May be
    /// repeated
    #[arg(long, value_name = "OLD", requires = "paths", conflicts_with = "delete")]
    base: Vec<PathBuf>,

    /// Merge as `kubectl apply --server-side --force-conflicts` does
    ///
    /// Without it, manifests are merged as `kubectl apply` does, which drops a field only if kubectl's last-applied
    /// annotation has it.
    #[arg(long, requires = "paths")]
    server_side: bool,

    /// The field manager for --server-side. Name that of the tool which applies your manifests
    #[arg(long, value_name = "NAME", default_value = "kubectl")]
    field_manager: String,

    /// The namespace of manifests that name none [default: the context's]
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,

    /// Exit with 0 even if there are fields that hawser does not act on, or objects that it does not serve
    #[arg(long)]
    accept_unserved: bool,

    /// What makes the exit code 1
    #[arg(long, value_name = "WHAT", default_value = "changes")]
    fail_on: FailOn,

    /// The form of the output
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,

    #[command(flatten)]
    scope: scope::Flags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

/// The two sides of a change.
struct Input {
    base: Vec<Manifest>,
    /// `None` for a plan of the live objects.
    manifests: Option<Vec<Manifest>>,
    mode: Mode,
    is_pruning: bool,
}

impl Input {
    fn read(flags: &Flags) -> Result<Self> {
        let is_pruning = !flags.base.is_empty();
        if is_pruning && flags.base.iter().chain(&flags.paths).filter(|path| path.as_os_str() == "-").count() > 1 {
            let problem = "standard input can be read only once; put the other manifests in a file";
            return Err(Usage(problem.to_owned()).into());
        }
        let base = read_manifests(&flags.base, true)?;
        let manifests = (!flags.paths.is_empty()).then(|| read_manifests(&flags.paths, is_pruning)).transpose()?;
        let mode = match (flags.delete, flags.server_side) {
            (true, _) => Mode::Delete,
            (false, true) => Mode::ServerSide { manager: flags.field_manager.clone() },
            (false, false) => Mode::Apply,
        };
        Ok(Self { base, manifests, mode, is_pruning })
    }
}

pub async fn run(flags: Flags, family_flags: &ArgMatches) -> Result<ExitCode> {
    let input = Input::read(&flags)?;
    let mut scope = flags.scope.open_to_preview(family_flags, &[]).await?;
    let engine =
        Engine::new(scope.client.clone(), &scope.definitions, scope.settings.clone(), &mut scope.setup.registry);
    let namespace = flags.namespace.unwrap_or_else(|| scope.client.default_namespace().to_owned());
    let report = plan(&input, &scope, &engine, &namespace, Policies::new(family_flags)).await?;
    match flags.output {
        Format::Text => terminal::print(&text::render(&report, flags.accept_unserved)?)?,
        Format::Markdown => terminal::print(&markdown::render(&report))?,
        Format::Json => terminal::print_json(&report)?,
    }
    Ok(report.exit_code(flags.fail_on, flags.accept_unserved).into())
}

async fn plan(
    input: &Input,
    scope: &Scope,
    engine: &Arc<Engine>,
    default_namespace: &str,
    policies: Policies,
) -> Result<Report> {
    let Scope { client, controllers, definitions, settings, .. } = scope;
    let (reader, is_deleting) = (engine.reader(), matches!(input.mode, Mode::Delete));
    let catalog = Catalog::new(definitions.clone());
    let mut applier = Applier { default_namespace, reader: &reader, client, catalog, base: HashMap::new() };
    let base = place_base(&mut applier, &input.base).await?;
    let (shard_namespace, shard_labels) = reader.shard();
    let live_in_shard = || live_objects(&reader, controllers, shard_namespace, shard_labels);

    let (mut intended, mut unserved) = match &input.manifests {
        Some(manifests) => (applier.manifests(manifests, &input.mode).await, Vec::new()),
        None if settings.canary => (live_in_shard().await?, Vec::new()),
        None => (live_in_shard().await?, unserved::find(scope, &reader).await?),
    };
    let deleted = intended.iter().filter(|_| is_deleting).map(|it| &it.address);
    let in_deleted_namespaces = in_namespaces(&reader, controllers, deleted).await?;
    let accepted = intended.iter().filter(|it| !matches!(it.content, Content::Refused(_)));
    let given: Vec<_> = accepted.map(|it| it.address.clone()).collect();
    let prune = Prune::add_to(&mut intended, base, &applier, controllers).await?;

    let may_reach_others = !is_deleting && intended.iter().any(|it| matches!(it.content, Content::Changed(_)));
    let live = if may_reach_others { live_in_shard().await? } else { Vec::new() };
    let (dependents, outlook, is_pruning) = (Dependents::new(&live, definitions), Outlook::default(), input.is_pruning);
    let mut previews = Previews { engine, controllers, applier: &applier, outlook, dependents, policies, is_pruning };
    let mut objects = previews.all(&intended, in_deleted_namespaces, input.manifests.is_some()).await;
    prune.mark(&mut objects);
    if !is_deleting && !settings.canary {
        unserved::add_written(&mut unserved, &given, &objects, scope);
    }
    let planned: HashSet<_> = objects.iter().map(|it| it.resource.clone()).collect();
    let skipped = intended.iter().filter(|it| !planned.contains(&it.resource())).count();
    Ok(Report::new(skipped, objects, unserved))
}

/// Gives the base to the applier, and returns where its objects are stored.
async fn place_base<'a>(applier: &mut Applier<'a>, base: &'a [Manifest]) -> Result<Vec<Address>> {
    let mut addresses = Vec::new();
    for manifest in base {
        let address = applier.address(manifest).await.with_context(|| format!("cannot look up {}", manifest.kind()))?;
        if applier.base.insert((&address).into(), &manifest.value).is_none() {
            addresses.push(address);
        }
    }
    Ok(addresses)
}

/// Either side of a pull request may be empty: it can add the first manifest, or remove the last.
fn read_manifests(paths: &[PathBuf], may_be_empty: bool) -> Result<Vec<Manifest>, ReadError> {
    match hawser_manifests::read(paths) {
        Err(ReadError::Empty(_)) if may_be_empty => Ok(Vec::new()),
        read => read,
    }
}

fn is_namespace(address: &Address) -> bool {
    address.is(&Address::cluster_wide::<Namespace>(&address.name))
}

fn metadata_of(object: &Value) -> ObjectMeta {
    ObjectMeta::deserialize(&object["metadata"]).unwrap_or_default()
}

async fn live_objects(
    reader: &Reader,
    controllers: &[Controller],
    namespace: Option<&str>,
    labels: Option<&str>,
) -> Result<Vec<Intended>> {
    let mut all = Vec::new();
    for controller in controllers {
        let type_ = TypeRef::preferred(&controller.definition.group, &controller.definition.kind);
        let unlisted = || format!("cannot list {type_}");
        let listed = reader.list_once::<Box<RawValue>>(&type_, namespace, labels).await.with_context(unlisted)?;
        for json in listed.into_option().unwrap_or_default() {
            let object: Value = serde_json::from_str(json.get()).with_context(unlisted)?;
            if !is_left_to_go_operator(reader, &object) {
                all.push(Intended::new(&address_of(&object), Content::live(&object)));
            }
        }
    }
    Ok(all)
}

/// The deletions of the objects in each deleted Namespace, whether the manifests name them or not.
async fn in_namespaces<'a>(
    reader: &Reader,
    controllers: &[Controller],
    deleted: impl Iterator<Item = &'a Address>,
) -> Result<Vec<CausedWrite>> {
    let mut all = Vec::new();
    for namespace in deleted.filter(|address| is_namespace(address)) {
        let listed = live_objects(reader, controllers, Some(&namespace.name), None).await?;
        let inside = listed.into_iter().map(|it| it.address).filter(|address| address.namespace.is_some());
        all.extend(inside.map(|address| (namespace.into(), ResourceWrite { address, effect: WriteEffect::Deleted })));
    }
    Ok(all)
}
