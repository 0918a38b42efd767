//! The API server's verdict on creating a custom resource under strict field validation.

mod defaults;
mod formats;
mod keywords;
mod lists;
mod metadata;
mod names;
mod pruning;
mod rules;
mod structure;

use std::collections::HashSet;

use hawser_manifests::FieldPath;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, CustomResourceDefinitionVersion,
};
use serde_json::Value;

use crate::paths::blank_out;
use crate::problem::{Cause, Problem};
use keywords::Keywords;
use rules::Rules;
use structure::Structure;

/// One served version of a CRD.
pub struct Schema {
    pub version: String,
    pub namespaced: bool,
    /// Then a create ignores the status, once it has looked for unknown fields in it.
    has_status_subresource: bool,
    structure: Structure,
    keywords: Keywords,
    rules: Rules,
}

impl Schema {
    pub fn of_each_version(crd: &CustomResourceDefinition) -> Result<Vec<Self>, String> {
        let namespaced = crd.spec.scope == "Namespaced";
        crd.spec
            .versions
            .iter()
            .filter(|version| version.served)
            .map(|version| Self::new(version, namespaced))
            .collect()
    }

    fn new(version: &CustomResourceDefinitionVersion, namespaced: bool) -> Result<Self, String> {
        let structure = version.schema.as_ref().and_then(|schema| schema.open_api_v3_schema.clone());
        let structure = structure.ok_or("it has no schema")?;
        let json = serde_json::to_value(&structure).map_err(|error| error.to_string())?;
        Ok(Self {
            version: version.name.clone(),
            namespaced,
            has_status_subresource: version.subresources.as_ref().is_some_and(|all| all.status.is_some()),
            rules: Rules::compile(json.clone()),
            keywords: Keywords::compile(json)?,
            structure,
        })
    }

    pub fn fill_defaults(&self, object: &mut Value) {
        defaults::fill(&self.structure, object);
        metadata::fill_nulls(object);
    }

    /// Puts blanks in the place of what is missing or refused, so that the rest can be decoded and checked.
    pub fn repair(&self, object: &mut Value, problems: &[Problem]) {
        if problems.is_empty() {
            return;
        }
        let refused = problems.iter().filter(|problem| matches!(problem.cause, Cause::Type | Cause::Value));
        refused.for_each(|problem| blank_out(object, &problem.path));
        self.fill_defaults(object);
        defaults::stand_in(&self.structure, object);
    }

    /// Turns the object into what would be stored, and returns every reason to refuse it. `is_certain` is false for a
    /// problem that may come only from a value that is not known yet.
    pub fn admit(&self, object: &mut Value, is_certain: impl Fn(&Problem) -> bool) -> Vec<Problem> {
        let root = FieldPath::default();
        let mut problems = Vec::new();
        pruning::prune_resource(&self.structure, object, &mut problems);
        self.fill_defaults(object);
        if self.has_status_subresource {
            object.as_object_mut().and_then(|fields| fields.remove("status"));
        }

        metadata::check_root(object, self.namespaced, &mut problems);
        self.keywords.check(object, &root, &mut problems);
        structure::visit(&self.structure, object, &root, &mut |structure, value, path| {
            lists::check(structure, value, path, &mut problems);
            if structure::is_embedded(structure) {
                metadata::check_embedded(value, path, &mut problems);
            }
        });
        // A rule may assume the types and the required fields.
        if !problems.iter().any(|problem| matches!(problem.cause, Cause::Type | Cause::Missing) && is_certain(problem))
        {
            self.rules.check(object, &mut problems);
        }
        metadata::drop_server_fields(object);
        let mut seen = HashSet::new();
        problems.retain(|problem| seen.insert((problem.path.clone(), problem.message.clone())));
        problems
    }
}
