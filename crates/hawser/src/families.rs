//! The kinds that this binary serves.

use anyhow::{Result, bail};
use clap::{ArgMatches, Command};
use hawser_engine::confined::Evaluator;
use hawser_engine::{Controller, Definition, Family, Setup};

const FAMILIES: &[Wiring] = &[
    Wiring::of::<hawser_atlas::AtlasFlags>(),
    Wiring::of::<hawser_field_export::FieldExportFlags>(),
    Wiring::of::<hawser_object::ObjectFlags>(),
    Wiring::of::<hawser_service_attachment::ServiceAttachmentFlags>(),
    Wiring::of::<hawser_vpc_endpoint::VpcEndpointFlags>(),
];

struct Wiring {
    name: &'static str,
    retires_peer: bool,
    evaluators: &'static [Evaluator],
    definitions: fn() -> Vec<Definition>,
    add_flags: fn(Command) -> Command,
    controllers: fn(&ArgMatches, &mut Setup) -> Result<Vec<Controller>, clap::Error>,
}

impl Wiring {
    const fn of<F: Family>() -> Self {
        Self {
            name: F::NAME,
            retires_peer: F::RETIRES_PEER,
            evaluators: F::EVALUATORS,
            definitions: F::definitions,
            add_flags: F::augment_args,
            controllers: |flags, setup| Ok(F::from_arg_matches(flags)?.controllers(setup)),
        }
    }
}

pub fn definitions() -> Vec<Definition> {
    FAMILIES.iter().flat_map(|family| (family.definitions)()).collect()
}

/// The API groups in which, after a takeover, no other operator is left.
pub fn retired_groups() -> Vec<String> {
    let retiring = FAMILIES.iter().filter(|family| family.retires_peer);
    retiring.flat_map(|family| (family.definitions)()).map(|definition| definition.group).collect()
}

pub fn evaluator(name: &str) -> Option<&'static Evaluator> {
    FAMILIES.iter().flat_map(|family| family.evaluators).find(|evaluator| evaluator.name == name)
}

/// Adds each family's flags under a heading of its own.
pub fn add_flags(command: Command) -> Command {
    // A flattened struct's doc comment would replace the command's.
    let (about, long_about) = (command.get_about().cloned(), command.get_long_about().cloned());
    let add = |command: Command, family: &Wiring| {
        (family.add_flags)(command.next_help_heading(format!("Options for {}", family.name)))
    };
    let command = FAMILIES.iter().fold(command, add).about(about.unwrap_or_default());
    long_about.into_iter().fold(command.long_about(None), Command::long_about)
}

/// The controllers named by family or by kind in `wanted`, or all when it is empty.
pub fn controllers(wanted: &[String], flags: &ArgMatches, setup: &mut Setup) -> Result<Vec<Controller>> {
    let mut all = Vec::new();
    for family in FAMILIES {
        all.extend((family.controllers)(flags, setup)?.into_iter().map(|controller| (family.name, controller)));
    }
    choose(wanted, all, |controller| &controller.kind)
}

/// The CRDs named by family or by kind in `wanted`, or all when it is empty.
pub fn chosen_definitions(wanted: &[String]) -> Result<Vec<Definition>> {
    let all = FAMILIES.iter().flat_map(|family| (family.definitions)().into_iter().map(|it| (family.name, it)));
    choose(wanted, all.collect(), |definition| &definition.kind)
}

fn choose<T>(wanted: &[String], mut all: Vec<(&str, T)>, kind: fn(&T) -> &str) -> Result<Vec<T>> {
    let names = |name: &String, (family, member): &(&str, T)| name == family || name.eq_ignore_ascii_case(kind(member));
    if let Some(unknown) = wanted.iter().find(|name| !all.iter().any(|member| names(name, member))) {
        let families: Vec<_> = FAMILIES.iter().map(|family| family.name).collect();
        bail!(crate::cli::Usage(format!(
            "invalid value '{unknown}' for '--controllers': use {}, or the name of a kind",
            families.join(", ")
        )));
    }
    all.retain(|member| wanted.is_empty() || wanted.iter().any(|name| names(name, member)));
    Ok(all.into_iter().map(|(_, member)| member).collect())
}
