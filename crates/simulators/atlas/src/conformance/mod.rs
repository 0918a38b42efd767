//! Checks traffic against Atlas's OpenAPI description.

mod errata;
mod errata_of_configuration;
mod errata_of_peering_and_search;
mod schema;

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Context;
use jsonschema::Validator;
use parking_lot::Mutex;
use serde_json::{Value, json};

use self::schema::{Direction, Translator};
use crate::{
    Request,
    call::Reply,
    transport::{media_type, version_in},
};

/// Parsing and compiling are slow in a debug build, so all simulators of a process share the results.
static LOADED: Mutex<BTreeMap<PathBuf, Arc<Description>>> = Mutex::new(BTreeMap::new());

/// A file beside the description, with further operations.
const SUPPLEMENT: &str = "openapi-rest.json";

type Compiled = Arc<Result<Validator, String>>;

pub struct Description {
    document: Value,
    compiled: Mutex<HashMap<(String, Direction), Compiled>>,
}

fn read(path: &Path) -> anyhow::Result<Value> {
    let parse = || anyhow::Ok(serde_json::from_slice::<Value>(&fs::read(path)?)?);
    parse().with_context(|| format!("cannot read the Atlas API description {}", path.display()))
}

impl Description {
    pub fn load(path: &Path) -> anyhow::Result<Arc<Self>> {
        let mut loaded = LOADED.lock();
        if let Some(description) = loaded.get(path) {
            return Ok(description.clone());
        }
        let mut document = read(path)?;
        let supplement = path.with_file_name(SUPPLEMENT);
        if supplement.exists() {
            json_patch::merge(&mut document, &read(&supplement)?);
        }
        errata::apply(&mut document);
        errata_of_configuration::apply(&mut document);
        errata_of_peering_and_search::apply(&mut document);
        let description = Arc::new(Self { document, compiled: Mutex::default() });
        loaded.insert(path.into(), description.clone());
        Ok(description)
    }

    /// Everything that is wrong with a request, and with its answer if that is given. MongoDB's own operator
    /// sends much that the description forbids and Atlas accepts, so only the answers that it gets are checked.
    pub fn check(&self, request: &Request, reply: Option<&Reply>) -> Vec<String> {
        let mut findings = match self.operation(request) {
            None => vec!["no such operation".into()],
            Some((template, operation)) => {
                let mut findings = self.check_parameters(template, operation, request);
                findings.extend(self.check_exchange(operation, request, reply));
                findings
            }
        };
        findings.retain(|finding| finding.starts_with("answer") || !request.is_from_go_operator());
        findings.into_iter().map(|finding| format!("{} {}: {finding}", request.method, request.path)).collect()
    }

    /// Where several templates fit, the one with the fewest placeholders wins.
    fn operation(&self, request: &Request) -> Option<(&str, &Value)> {
        let fits = |template: &str| {
            template.split('/').count() == request.path.split('/').count()
                && template.split('/').zip(request.path.split('/')).all(|(part, sent)| {
                    part == sent || part.split_once('}').is_some_and(|(_, verb)| sent.ends_with(verb))
                })
        };
        let paths = self.document["paths"].as_object()?.iter().filter(|(template, _)| fits(template));
        paths
            .filter_map(|(template, item)| Some((template.as_str(), item.get(request.method.to_lowercase())?)))
            .min_by_key(|(template, _)| template.matches('{').count())
    }

    fn check_parameters(&self, template: &str, operation: &Value, request: &Request) -> Vec<String> {
        let declared = || {
            operation["parameters"].as_array().into_iter().flatten().map(|item| schema::resolve(&self.document, item))
        };
        let in_path = template.split('/').zip(request.path.split('/'));
        let in_path =
            in_path.filter_map(|(part, sent)| Some(("path", part.strip_prefix('{')?.strip_suffix('}')?, sent)));
        let in_query = request.query.iter().map(|(name, sent)| ("query", name.as_str(), sent.as_str()));
        let check = |(place, name, sent): (&str, &str, &str)| {
            let Some(parameter) = declared().find(|parameter| parameter["in"] == place && parameter["name"] == name)
            else {
                return vec![format!("unknown {place} parameter {name}")];
            };
            let schema = &parameter["schema"];
            let typed = (schema["type"] != "string").then(|| serde_json::from_str(sent).ok()).flatten();
            self.validate(
                schema,
                Direction::Request,
                &typed.unwrap_or_else(|| json!(sent)),
                &format!("parameter {name}"),
            )
        };
        in_path.chain(in_query).flat_map(check).collect()
    }

    fn check_exchange(&self, operation: &Value, request: &Request, reply: Option<&Reply>) -> Vec<String> {
        let Some(version) = &request.version else { return vec!["Accept names no version".into()] };
        let media_type = media_type(version);
        let success =
            operation["responses"].as_object().and_then(|all| all.iter().find(|(status, _)| status.starts_with('2')));
        let Some((status, content)) =
            success.and_then(|(status, answer)| Some((status, answer["content"].get(&media_type)?)))
        else {
            return vec![format!("no version {version}")];
        };
        let mut findings = Vec::new();
        findings.extend(content["x-sunset"].as_str().map(|date| format!("version {version} ends on {date}")));
        let expected = &operation["requestBody"]["content"][&media_type]["schema"];
        findings.extend(self.check_body(expected, Direction::Request, &request.body, "request"));
        if !expected.is_null() && request.header("content-type").and_then(version_in) != Some(version) {
            findings.push(format!("Content-Type is not {media_type}"));
        }
        match reply {
            None => {}
            // The description leaves out error statuses that the real service sends, so any is allowed.
            Some(Reply { status: 400.., body }) => {
                let error = json!({"$ref": "#/components/schemas/ApiError"});
                findings.extend(self.check_body(&error, Direction::Answer, body, "answer"));
            }
            Some(reply) if reply.status.to_string() != *status => {
                findings.push(format!("answered {}, not {status}", reply.status))
            }
            Some(reply) => {
                findings.extend(self.check_body(&content["schema"], Direction::Answer, &reply.body, "answer"))
            }
        }
        findings
    }

    fn check_body(&self, schema: &Value, direction: Direction, body: &Value, label: &str) -> Vec<String> {
        match (schema, body) {
            (Value::Null, Value::Null) => Vec::new(),
            (Value::Null, _) => vec![format!("the {label} should have no body")],
            _ => self.validate(schema, direction, body, label),
        }
    }

    fn validate(&self, schema: &Value, direction: Direction, value: &Value, label: &str) -> Vec<String> {
        let compile = || {
            let translated = Translator { document: &self.document, direction }.translate(schema);
            Arc::new(jsonschema::draft7::new(&translated).map_err(|error| error.to_string()))
        };
        let compiled = self.compiled.lock().entry((schema.to_string(), direction)).or_insert_with(compile).clone();
        match compiled.as_ref() {
            Ok(validator) => {
                validator.iter_errors(value).map(|error| format!("{label}{}: {error}", error.instance_path())).collect()
            }
            Err(error) => vec![format!("the schema of the {label} does not compile: {error}")],
        }
    }
}
