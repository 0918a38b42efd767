//! The rules for the definition of a search index. Field mappings, filters and tokenizers are free-form.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    api::common::distinct,
    call::{decode, merged},
    error::{Refusal, Result, check},
};

/// The analyzers that Atlas has, each after `lucene.`.
const BUILT_IN: &str = "\
    standard simple whitespace keyword arabic armenian basque bengali brazilian bulgarian catalan chinese cjk czech \
    danish dutch english finnish french galician german greek hindi hungarian indonesian irish italian japanese \
    korean kuromoji latvian lithuanian morfologik nori norwegian persian portuguese romanian russian smartcn sorani \
    spanish swedish thai turkish ukrainian";

const TEXT_FIELDS: [&str; 9] = [
    "analyzer",
    "analyzers",
    "mappings",
    "numPartitions",
    "searchAnalyzer",
    "sort",
    "storedSource",
    "synonyms",
    "typeSets",
];
const VECTOR_FIELDS: [&str; 4] = ["fields", "nestedRoot", "numPartitions", "storedSource"];

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    #[default]
    Search,
    VectorSearch,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Text {
    mappings: Mappings,
    analyzer: Option<String>,
    search_analyzer: Option<String>,
    #[serde(default)]
    analyzers: Vec<Analyzer>,
    #[serde(default)]
    synonyms: Vec<Synonyms>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Mappings {
    dynamic: Option<Value>,
    fields: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
struct Analyzer {
    name: String,
    tokenizer: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Synonyms {
    name: String,
    analyzer: String,
    source: SynonymSource,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SynonymSource {
    collection: String,
}

#[derive(Deserialize)]
struct Vector {
    fields: Vec<VectorField>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct VectorField {
    #[serde(rename = "type")]
    kind: String,
    path: String,
    num_dimensions: Option<u32>,
    similarity: Option<String>,
}

impl Kind {
    /// Checks a definition and returns it as Atlas shows it: without nulls, and with no defaults added.
    pub fn read_definition(self, sent: Value) -> Result<Value> {
        let definition = merged(json!({}), sent);
        let known: &[&str] = match self {
            Self::Search => &TEXT_FIELDS,
            Self::VectorSearch => &VECTOR_FIELDS,
        };
        for name in definition.as_object().ok_or_else(|| Refusal::missing("definition"))?.keys() {
            check(known.contains(&name.as_str()), name, "an index of this type has no such field")?;
        }
        check_flag_or_object("storedSource", definition.get("storedSource"))?;
        match self {
            Self::Search => decode::<Text>(&definition)?.check()?,
            Self::VectorSearch => decode::<Vector>(&definition)?.check()?,
        }
        Ok(definition)
    }
}

impl Text {
    fn check(&self) -> Result<()> {
        let Mappings { dynamic, fields } = &self.mappings;
        check_flag_or_object("dynamic", dynamic.as_ref())?;
        let is_mapping = |field: &Value| field.is_object() || field.is_array();
        check(fields.iter().flat_map(Map::values).all(is_mapping), "fields", "each is an object or a list")?;

        let custom: HashSet<_> = self.analyzers.iter().map(|analyzer| &analyzer.name).collect();
        check(custom.len() == self.analyzers.len(), "analyzers", "a name is repeated")?;
        check(self.analyzers.iter().all(|it| it.tokenizer.contains_key("type")), "tokenizer", "it needs a type")?;
        let of_synonyms = self.synonyms.iter().map(|synonyms| &synonyms.analyzer);
        for name in self.analyzer.iter().chain(&self.search_analyzer).chain(of_synonyms) {
            let built_in = name.strip_prefix("lucene.").is_some_and(|name| BUILT_IN.split(' ').any(|it| it == name));
            check(built_in || custom.contains(name), "analyzer", &format!("no analyzer {name} exists"))?;
        }

        check(distinct(self.synonyms.iter().map(|synonyms| &synonyms.name)), "synonyms", "a name is repeated")?;
        check(self.synonyms.iter().all(|it| !it.source.collection.is_empty()), "source", "it needs a collection")
    }
}

impl Vector {
    fn check(&self) -> Result<()> {
        check(self.fields.iter().any(|field| field.kind != "filter"), "fields", "it needs a field to search")?;
        check(self.fields.iter().all(|field| !field.path.is_empty()), "path", "it is empty")?;
        for field in self.fields.iter().filter(|field| field.kind == "vector") {
            check(matches!(field.num_dimensions, Some(1..=8192)), "numDimensions", "a vector has 1 to 8192")?;
            let known = matches!(field.similarity.as_deref(), Some("cosine" | "dotProduct" | "euclidean"));
            check(known, "similarity", "it is cosine, dotProduct or euclidean")?;
        }
        Ok(())
    }
}

fn check_flag_or_object(attribute: &str, value: Option<&Value>) -> Result<()> {
    check(value.is_none_or(|value| value.is_boolean() || value.is_object()), attribute, "it is a boolean or an object")
}
