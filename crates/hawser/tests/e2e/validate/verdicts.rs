//! The schema verdict beside that of a strict dry run on the real API server.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, bail};
use futures::{StreamExt, TryStreamExt, stream};
use hawser_validate::Catalog;
use kube::api::PostParams;
use kube::core::Request;

use super::mutate::Mutator;
use super::*;
use crate::registry;

const MUTANTS: usize = 2000;

/// One served version of one CRD.
struct Served {
    plural: String,
    namespaced: bool,
    schema: Value,
}

type Type = (String, String);

fn type_of(object: &Value) -> Type {
    let text = |field: &str| object[field].as_str().unwrap_or_default().to_owned();
    (text("apiVersion"), text("kind"))
}

fn served() -> BTreeMap<Type, Served> {
    let mut served = BTreeMap::new();
    for crd in registry::kinds().iter().map(|definition| (definition.crd)().spec) {
        for version in crd.versions.iter().filter(|version| version.served) {
            let schema = json!(version.schema)["openAPIV3Schema"].take();
            let entry = Served { plural: crd.names.plural.clone(), namespaced: crd.scope == "Namespaced", schema };
            served.insert((format!("{}/{}", crd.group, version.name), crd.names.kind.clone()), entry);
        }
    }
    served
}

/// The manifests of served kinds, in no namespace and under names that no other test takes.
fn seeds(paths: &[PathBuf], served: &BTreeMap<Type, Served>) -> Result<Vec<Value>> {
    let mut seeds: Vec<_> = hawser_manifests::read(paths)?.into_iter().map(|manifest| manifest.value).collect();
    seeds.retain(|seed| served.contains_key(&type_of(seed)));
    for (number, seed) in seeds.iter_mut().enumerate() {
        json_patch::merge(seed, &json!({"metadata": {"name": format!("mutant-{number}"), "namespace": null}}));
    }
    Ok(seeds)
}

/// What would be stored, or why not.
async fn dry_run(t: &Test, served: &Served, object: &Value) -> Result<Result<Value, String>> {
    let namespace = if served.namespaced { format!("namespaces/{}/", t.namespace()) } else { String::new() };
    let url = format!("/apis/{}/{namespace}{}", type_of(object).0, served.plural);
    let mut request = Request::new(url).create(&PostParams::default(), serde_json::to_vec(object)?)?;
    *request.uri_mut() = format!("{}?dryRun=All&fieldValidation=Strict", request.uri().path()).parse()?;
    match t.client().request(request).await {
        Ok(stored) => Ok(Ok(stored)),
        Err(kube::Error::Api(status)) if matches!(status.code, 400 | 422) => Ok(Err(status.message)),
        Err(error) => bail!("{error} for {object}"),
    }
}

/// The first objection of `hawser validate` to the schema of each object, by its index.
fn objections(objects: &[Value]) -> Result<BTreeMap<usize, Value>> {
    let report = report(&objects.iter().map(|object| format!("{object}\n")).collect::<String>())?;
    assert_eq!(report["checked"], objects.len());
    let mut objections = BTreeMap::new();
    for finding in findings_of(&report).filter(|finding| finding["origin"] != "controller") {
        let line = finding["line"].as_u64().context("a finding has no line")?;
        objections.entry(line as usize - 1).or_insert_with(|| json!([finding["path"], finding["message"]]));
    }
    Ok(objections)
}

/// `HAWSER_TEST_SEED` tries other mutants.
async fn compare(seeds: &[Value], served: &BTreeMap<Type, Served>) -> Result<()> {
    let t = hawser("field-export").stopped().start().await?;
    let random = std::env::var("HAWSER_TEST_SEED").map_or(Ok(1), |seed| seed.parse())?;
    let mut mutator = Mutator(fastrand::Rng::with_seed(random));
    let mutant = |seed: &Value| mutator.mutate(seed, &served[&type_of(seed)].schema);
    let objects: Vec<_> = seeds.iter().cloned().chain(seeds.iter().cycle().take(MUTANTS).map(mutant)).collect();

    let (objections, catalog) = (objections(&objects)?, Catalog::new(registry::kinds()));
    let runs = stream::iter(&objects).map(|object| dry_run(&t, &served[&type_of(object)], object));
    let verdicts: Vec<_> = runs.buffered(4).try_collect().await?;
    let mut differences = Vec::new();
    for (index, (object, verdict)) in objects.iter().zip(&verdicts).enumerate() {
        let mut filled = object.clone();
        catalog.fill_defaults(&mut filled);
        // The API server rewrites the metadata of an embedded resource.
        let spec = |object: &Value| {
            let mut spec = object["spec"].clone();
            spec.pointer_mut("/forProvider/manifest")
                .into_iter()
                .for_each(|manifest| manifest["metadata"] = Value::Null);
            spec
        };
        let difference = match (verdict, objections.get(&index)) {
            (Ok(stored), None) if spec(stored) != spec(&filled) => format!("stored as {}", stored["spec"]),
            (Ok(_), Some(objection)) => format!("only we refuse: {objection}"),
            (Err(refusal), None) => format!("only the server refuses: {refusal}"),
            _ => continue,
        };
        differences.push(format!("{difference:.600}\n    {:.1500}", object.to_string()));
    }
    assert!(
        differences.is_empty(),
        "{} differ:\n{}",
        differences.len(),
        differences[..differences.len().min(8)].join("\n")
    );

    let refused = verdicts.iter().filter(|verdict| verdict.is_err()).count();
    println!("{} verdicts agree, {refused} of them refusals", verdicts.len());
    assert!(verdicts[..seeds.len()].iter().all(Result::is_ok), "a seed is invalid");
    assert!((MUTANTS / 4..MUTANTS * 3 / 4).contains(&refused), "{refused} refusals test only one side");
    Ok(())
}

#[tokio::test]
async fn no_verdict_or_default_differs_from_the_api_servers() -> Result<()> {
    let served = served();
    let seeds = seeds(&[examples(), every_kind()], &served)?;
    assert_eq!(seeds.iter().map(type_of).collect::<BTreeSet<_>>(), served.keys().cloned().collect());
    compare(&seeds, &served).await
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn nor_on_manifests_that_others_wrote() -> Result<()> {
    let folder = PathBuf::from(std::env::var("HAWSER_REFERENCE_DIR").context("HAWSER_REFERENCE_DIR is not set")?);
    let served = served();
    compare(&seeds(&[folder.join("examples")], &served)?, &served).await
}

/// A mutant is too unlikely to show that one is missing.
#[test]
fn the_crds_use_no_string_format_that_validate_does_not_know() {
    fn formats(schema: &Value) -> Vec<&str> {
        let own = schema["format"].as_str().filter(|_| schema["type"] == "string");
        schema.as_object().into_iter().flat_map(|inner| inner.values()).flat_map(formats).chain(own).collect()
    }
    for (type_, Served { schema, .. }) in served() {
        assert!(formats(&schema).iter().all(|format| matches!(*format, "cidr" | "date-time")), "{type_:?}");
    }
}
