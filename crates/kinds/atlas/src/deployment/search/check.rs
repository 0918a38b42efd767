//! Faults that the schemas let through, in search nodes, search indexes and their configurations.

use std::collections::BTreeSet;

use hawser_engine::bounds::shortened;
use hawser_engine::{Faults, Invalid};

use crate::api::{DeploymentSpec, SearchConfigSpec, SearchIndexSpec, SearchNodesSpec, TEXT_SEARCH, VECTOR_SEARCH};
use crate::deployment::Target;

const NODES: &str = "spec.deploymentSpec.searchNodes";
const INDEXES: &str = "spec.deploymentSpec.searchIndexes";

pub fn nodes(spec: &DeploymentSpec, entries: &[SearchNodesSpec]) -> Vec<Invalid> {
    let Some(first) = entries.first() else { return Vec::new() };
    let mut faults = Faults::default();
    let is_dedicated = matches!(Target::of(spec), Some(Target::Dedicated(_)));
    faults.when(!is_dedicated, NODES, "only a dedicated cluster, of M10 or more, can have search nodes");
    faults.when(entries.len() > 1, NODES, "takes one entry, which holds for every region");
    faults.when(first.instance_size.is_none(), format!("{NODES}[0].instanceSize"), "must be set");
    faults.when(first.node_count.is_none(), format!("{NODES}[0].nodeCount"), "must be set");
    faults.0
}

pub fn repeated_name(indexes: &[SearchIndexSpec]) -> Option<Invalid> {
    let mut seen = BTreeSet::new();
    let name = indexes.iter().find_map(|index| seen.replace(&index.name))?;
    Some(Invalid::new(INDEXES, format!("the name {:?} is repeated", shortened(name))))
}

pub fn indexes(indexes: &[SearchIndexSpec]) -> Vec<Invalid> {
    let mut faults = Faults(Vec::from_iter(repeated_name(indexes)));
    for (position, index) in indexes.iter().enumerate() {
        let path = |field: &str| format!("{INDEXES}[{position}].{field}");
        for (field, text) in
            [("name", &index.name), ("DBName", &index.database), ("collectionName", &index.collection_name)]
        {
            faults.when(text.is_empty(), path(field), "must be set");
        }
        match (index.type_.as_str(), &index.search, &index.vector_search) {
            (TEXT_SEARCH, Some(search), _) => {
                let mappings = &search.mappings;
                let is_empty = mappings.dynamic.is_none() && mappings.fields.is_none();
                faults.when(is_empty, path("search.mappings"), "needs dynamic or fields");
                let is_odd = mappings.dynamic.as_ref().is_some_and(|it| !it.0.is_boolean() && !it.0.is_object());
                faults.when(is_odd, path("search.mappings.dynamic"), "must be true, false or a map");
                let is_odd = mappings.fields.as_ref().is_some_and(|it| !it.0.is_object());
                faults.when(is_odd, path("search.mappings.fields"), "must be a map from fields' names to mappings");
                let has_no_name = search.search_configuration_ref.name.is_empty();
                faults.when(has_no_name, path("search.searchConfigurationRef.name"), "must be set");
            }
            (VECTOR_SEARCH, _, Some(search)) => {
                let has_none = search.fields.0.as_array().is_none_or(Vec::is_empty);
                faults.when(has_none, path("vectorSearch.fields"), "must be a list of at least one field");
            }
            (type_ @ (TEXT_SEARCH | VECTOR_SEARCH), ..) => faults.add(path(type_), "an index of this type needs it"),
            _ => faults.add(path("type"), "must be search or vectorSearch"),
        }
    }
    faults.0
}

pub fn config(spec: &SearchConfigSpec) -> Vec<Invalid> {
    let mut faults = Faults::default();
    let is_odd = spec.stored_source.as_ref().is_some_and(|it| !it.0.is_boolean() && !it.0.is_object());
    faults.when(is_odd, "spec.storedSource", "must be true, false or a map");
    faults.unique("spec.analyzers".to_owned(), spec.analyzers.iter().map(|analyzer| &analyzer.name));
    for (position, analyzer) in spec.analyzers.iter().enumerate() {
        for (field, filters) in [("charFilters", &analyzer.char_filters), ("tokenFilters", &analyzer.token_filters)] {
            let is_odd = filters.as_ref().is_some_and(|it| !it.0.is_array());
            faults.when(is_odd, format!("spec.analyzers[{position}].{field}"), "must be a list");
        }
    }
    faults.0
}
