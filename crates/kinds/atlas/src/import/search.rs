//! A cluster's search nodes and search indexes, and the configurations of those.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};

use super::Import;
use crate::api::{
    AtlasSearchIndexConfig, ClusterSpec, FreeForm, Lenient, Provider, Reference, SearchConfigSpec, SearchIndexSpec,
    SearchMappings, SearchNodesSpec, Synonyms, TEXT_SEARCH, TextSearch, VECTOR_SEARCH, VectorSearch,
    built_in_analyzers,
};
use crate::client::search::{SearchIndex, SearchNodes};
use crate::client::{self, Api};
use crate::deployment::search::Definition;
use crate::naming::listed;

/// Adds to the spec of one cluster, which must have its name and its `replicationSpecs`.
pub async fn add(import: &mut Import, api: &Api, cluster: &mut ClusterSpec) -> client::Result<()> {
    let name = cluster.name.clone().unwrap_or_default();
    let mut regions = cluster.replication_specs.iter().flat_map(|shard| &shard.region_configs);
    let is_dedicated = regions.all(|region| region.provider_name != Some(Provider::Tenant));
    if is_dedicated
        && !api.is_government()
        && let Some(present) = api.search_nodes(&name).await?
    {
        cluster.search_nodes = nodes(import, &name, &present).map(|nodes| Lenient::new(&vec![nodes]));
    }

    let mut present = api.search_indexes(&name).await?;
    present.retain(|index| !index.is_going());
    present.sort_by_cached_key(|it| (it.database.clone(), it.collection_name.clone(), it.name.clone()));
    let mut indexes = Indexes { import, cluster: &name, names: BTreeSet::new(), configs: BTreeMap::new() };
    let specs: Vec<_> = present.iter().filter_map(|index| indexes.spec_of(index)).collect();
    cluster.search_indexes = (!specs.is_empty()).then(|| Lenient::new(&specs));
    Ok(())
}

/// `flexSpec` has no field for search indexes.
pub async fn name_those_of_flex(import: &mut Import, api: &Api, cluster: &str) -> client::Result<()> {
    let names: Vec<_> = api.search_indexes(cluster).await?.into_iter().map(|index| index.name).collect();
    if !names.is_empty() {
        import.cannot_express(format!("the search indexes of the Flex cluster {cluster}: {}", listed(&names)));
    }
    Ok(())
}

fn nodes(import: &mut Import, cluster: &str, present: &SearchNodes) -> Option<SearchNodesSpec> {
    let (first, others) = present.regions().split_first()?;
    if others.iter().any(|other| other != first) {
        import.cannot_express(format!("the search nodes of cluster {cluster}, since they differ between regions"));
        return None;
    }
    Some(SearchNodesSpec { instance_size: Some(first.instance_size.clone()), node_count: Some(first.node_count) })
}

/// One cluster's indexes, as they are collected.
struct Indexes<'a> {
    import: &'a mut Import,
    cluster: &'a str,
    /// The names of the indexes so far.
    names: BTreeSet<String>,
    /// The name of each AtlasSearchIndexConfig so far, by its spec as JSON.
    configs: BTreeMap<String, String>,
}

impl Indexes<'_> {
    fn spec_of(&mut self, index: &SearchIndex) -> Option<SearchIndexSpec> {
        let SearchIndex { name, database, collection_name, .. } = index.clone();
        let subject = format!("the search index {name:?} on {database}.{collection_name} of cluster {}", self.cluster);
        let definition = Definition::of(&json!(index.latest_definition)).without_defaults();
        let document = definition.to_json();
        let type_ = index.type_name().to_owned();
        let mut spec = SearchIndexSpec { name, database, collection_name, type_, ..SearchIndexSpec::default() };
        if self.names.contains(&spec.name) {
            self.import.cannot_express(format!("{subject}, since the names in searchIndexes must be unique"));
            return None;
        }
        let config = config_of(&document);
        match (index.type_name(), &config) {
            (VECTOR_SEARCH, _) if document["fields"].is_array() => {
                spec.vector_search = Some(VectorSearch { fields: FreeForm(document["fields"].clone()) });
            }
            (TEXT_SEARCH, Some(config)) => spec.search = Some(self.text_search(&spec.name, &document, config)),
            _ => {
                self.import.cannot_express(format!("{subject}, since no manifest has its form"));
                return None;
            }
        }
        let stated = Definition::stated(&spec, &config.unwrap_or_default()).digests();
        let left_out: Vec<_> = definition.digests().into_keys().filter(|entry| !stated.contains_key(entry)).collect();
        if !left_out.is_empty() {
            self.import.cannot_express(format!("these settings of {subject}: {}", listed(&left_out)));
        }
        self.names.insert(spec.name.clone());
        Some(spec)
    }

    /// Indexes that agree on their configuration share one object.
    fn text_search(&mut self, index: &str, document: &Value, config: &SearchConfigSpec) -> TextSearch {
        let add = || self.import.add::<AtlasSearchIndexConfig>(&format!("{}-{index}", self.cluster), config);
        let name = self.configs.entry(json!(config).to_string()).or_insert_with(add).clone();
        let mut mappings = SearchMappings::deserialize(&document["mappings"]).unwrap_or_default();
        if mappings == SearchMappings::default() {
            mappings.dynamic = Some(FreeForm(json!(false)));
        }
        let mut synonyms = Vec::<Synonyms>::deserialize(&document["synonyms"]).unwrap_or_default();
        let built_in = BTreeSet::from_iter(built_in_analyzers());
        synonyms.retain(|it| built_in.contains(&it.analyzer));
        TextSearch { mappings, search_configuration_ref: Reference { name, namespace: None }, synonyms }
    }
}

/// A configuration can name only a built-in analyzer as the index's own.
fn config_of(document: &Value) -> Option<SearchConfigSpec> {
    let mut config = SearchConfigSpec::deserialize(document).ok()?;
    let built_in = built_in_analyzers();
    for analyzer in [&mut config.analyzer, &mut config.search_analyzer] {
        analyzer.take_if(|name| !built_in.contains(name));
    }
    Some(config)
}
