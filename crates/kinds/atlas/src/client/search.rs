//! A cluster's search nodes and search indexes.

use reqwest::Method;
use serde_json::{Map, Value, json};

use super::{Api, Call, Result, unless};
use crate::api::{List, TEXT_SEARCH, documents};

const NODES: &str = "groups/{project}/clusters/{}/search/deployment";
const INDEXES: &str = "groups/{project}/clusters/{}/search/indexes";
const INDEX: &str = "groups/{project}/clusters/{}/search/indexes/{}";

const VERSION: &str = "2024-05-30";
/// The first version that answers with an empty document for a cluster without search nodes.
const NODES_READ_VERSION: &str = "2025-03-12";
const NO_NODES: &[&str] = &["ATLAS_SEARCH_DEPLOYMENT_DOES_NOT_EXIST"];

documents! {
    pub struct SearchNodes {
        pub id: Option<String>,
        pub state_name: Option<String>,
        pub specs: List<Hardware>,
        pub effective_specs: List<Hardware>,
    }

    pub struct Hardware {
        pub instance_size: String,
        pub node_count: i64,
    }

    pub struct SearchIndex {
        #[serde(rename = "indexID")]
        pub id: String,
        pub database: String,
        pub collection_name: String,
        pub name: String,
        #[serde(rename = "type")]
        pub type_: Option<String>,
        pub status: Option<String>,
        pub status_detail: List<IndexOnHost>,
        pub latest_definition: Option<Map<String, Value>>,
        pub latest_definition_version: Option<DefinitionVersion>,
    }

    pub struct DefinitionVersion {
        pub version: Option<i64>,
    }

    pub struct IndexOnHost {
        pub main_index: Option<IndexBuild>,
        pub staged_index: Option<IndexBuild>,
    }

    pub struct IndexBuild {
        pub message: Option<String>,
    }

    pub struct NewSearchIndex {
        pub database: String,
        pub collection_name: String,
        pub name: String,
        #[serde(rename = "type")]
        pub type_: String,
        pub definition: Value,
    }
}

impl SearchNodes {
    /// The nodes of each region. Atlas has deprecated `specs`, which says the same for all of them.
    pub fn regions(&self) -> &[Hardware] {
        if self.effective_specs.is_empty() { &self.specs } else { &self.effective_specs }
    }

    /// Whether Atlas is at work on them. The nodes of a paused cluster are at rest.
    pub fn are_busy(&self) -> bool {
        !matches!(self.state_name.as_deref(), Some("IDLE" | "PAUSED"))
    }
}

impl SearchIndex {
    pub const DELETING: &str = "DELETING";

    pub fn type_name(&self) -> &str {
        self.type_.as_deref().unwrap_or(TEXT_SEARCH)
    }

    pub fn state(&self) -> &str {
        self.status.as_deref().unwrap_or("PENDING")
    }

    pub fn is_going(&self) -> bool {
        self.state() == Self::DELETING
    }

    /// What the first host that has something to say reports about its build.
    pub fn complaint(&self) -> Option<&str> {
        let mut builds = self.status_detail.iter().flat_map(|host| host.staged_index.iter().chain(&host.main_index));
        builds.find_map(|build| build.message.as_deref())
    }
}

impl Api {
    pub async fn search_nodes(&self, cluster: &str) -> Result<Option<SearchNodes>> {
        let call = Call::new("getSearchNodes", Method::GET, NODES_READ_VERSION, NODES, &[cluster]);
        Ok(unless(NO_NODES, self.fetch::<SearchNodes>(call).await)?.filter(|nodes| nodes.id.is_some()))
    }

    pub async fn create_search_nodes(&self, cluster: &str, hardware: &Hardware) -> Result<()> {
        let call = Call::new("createSearchNodes", Method::POST, VERSION, NODES, &[cluster]);
        self.send(call.body(json!({"specs": [hardware]}))).await
    }

    /// The reply is dropped: it still says that the nodes are idle.
    pub async fn update_search_nodes(&self, cluster: &str, hardware: &Hardware) -> Result<()> {
        let call = Call::new("updateSearchNodes", Method::PATCH, VERSION, NODES, &[cluster]);
        self.send(call.body(json!({"specs": [hardware]}))).await
    }

    pub async fn delete_search_nodes(&self, cluster: &str) -> Result<()> {
        let call = Call::new("deleteSearchNodes", Method::DELETE, VERSION, NODES, &[cluster]);
        unless(NO_NODES, self.send(call).await).map(drop)
    }

    /// The indexes of all collections. This list has no pages.
    pub async fn search_indexes(&self, cluster: &str) -> Result<Vec<SearchIndex>> {
        self.fetch(Call::new("listSearchIndexes", Method::GET, VERSION, INDEXES, &[cluster])).await
    }

    pub async fn create_search_index(&self, cluster: &str, index: &NewSearchIndex) -> Result<SearchIndex> {
        self.fetch(Call::new("createSearchIndex", Method::POST, VERSION, INDEXES, &[cluster]).body(index)).await
    }

    /// Replaces the whole definition, and makes Atlas build the index again.
    pub async fn update_search_index(&self, cluster: &str, id: &str, definition: &Value) -> Result<SearchIndex> {
        let call = Call::new("updateSearchIndex", Method::PATCH, VERSION, INDEX, &[cluster, id]);
        self.fetch(call.body(json!({"definition": definition}))).await
    }

    pub async fn delete_search_index(&self, cluster: &str, id: &str) -> Result<()> {
        let call = Call::new("deleteSearchIndex", Method::DELETE, VERSION, INDEX, &[cluster, id]);
        unless(&["ATLAS_SEARCH_INDEX_NOT_FOUND"], self.send(call).await).map(drop)
    }
}
