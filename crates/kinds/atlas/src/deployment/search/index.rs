//! Where one search index stands, and the steps that bring it to its spec.

use std::collections::BTreeMap;

use hawser_engine::bounds::shortened;
use hawser_engine::{Change, Shown, Step, Verb};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::definition::{Definition, EarlierValues, digest};
use super::indexes::{Action, Indexes, NOT_READY};
use super::{ClusterState, config, earlier_specs};
use crate::api::{SearchConfigSpec, SearchIndexSpec};
use crate::client::search::{NewSearchIndex, SearchIndex};
use crate::deployment::Deployment;
use crate::lifecycle::{APPROVE, Decoded, Problem, foreseen};
use crate::naming::listed;
use crate::parts::field::Field;

const READY: &str = "READY";

/// What the earlier specs do not tell about an index.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The digest of each entry that its AtlasSearchIndexConfig had when the index last matched it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    config: BTreeMap<String, String>,
    /// Stands for a definition together with the version that Atlas made of it. Every update rebuilds the index, so the
    /// definition is not sent again for that version, however Atlas words it.
    #[serde(skip_serializing_if = "Option::is_none")]
    sent: Option<String>,
}

#[derive(Default)]
pub struct Standing {
    pub key: String,
    pub name: String,
    pub steps: Vec<Step<Action>>,
    pub problem: Option<Problem>,
    /// Names a difference that no step removes.
    pub left_alone: Option<String>,
    /// What is to be remembered of the index.
    pub memory: Memory,
}

impl Standing {
    pub fn foreseen(self) -> Self {
        Self { steps: foreseen(self.steps), ..self }
    }
}

/// What Atlas tells indexes apart by, in words.
pub fn key_in_spec(index: &SearchIndexSpec) -> String {
    format!("{} on {}.{}", index.name, index.database, index.collection_name)
}

pub fn key_in_atlas(index: &SearchIndex) -> String {
    format!("{} on {}.{}", index.name, index.database, index.collection_name)
}

pub fn resource(key: &str) -> String {
    format!("search index {}", shortened(key))
}

pub struct Planner<'a> {
    view: &'a Decoded<'a, Deployment>,
    indexes: &'a Indexes,
    memories: BTreeMap<String, Memory>,
    /// Each index as the earlier specs had it.
    earlier: BTreeMap<String, Vec<&'a SearchIndexSpec>>,
    is_unedited: bool,
}

impl<'a> Planner<'a> {
    pub fn new(view: &'a Decoded<Deployment>, indexes: &'a Indexes, memories: BTreeMap<String, Memory>) -> Self {
        let mut earlier = BTreeMap::<_, Vec<_>>::new();
        for index in earlier_specs(view).flat_map(Indexes::listed) {
            earlier.entry(key_in_spec(index)).or_default().push(index);
        }
        Self { view, indexes, memories, earlier, is_unedited: Indexes::is_unedited(view) }
    }

    pub fn standing(&self, index: &SearchIndexSpec) -> Standing {
        let key = key_in_spec(index);
        let present = self.indexes.present.get(&key);
        let memory = present.and(self.memories.get(&key)).cloned().unwrap_or_default();
        let mut standing = Standing { key, name: index.name.clone(), memory, ..Standing::default() };
        let config = match config::address(index, self.view.namespace()).map(|it| self.indexes.configs.get(&it)) {
            None => &SearchConfigSpec::default(),
            Some(Some(Ok(config))) => config,
            Some(Some(Err(why))) => {
                let problem = Problem::retry(NOT_READY, why).within(resource(&standing.key));
                return Standing { problem: Some(problem), ..standing };
            }
            // With no project yet, the configuration has not been read.
            Some(None) => return Standing { steps: vec![self.create(index, None)], ..standing },
        };
        match present {
            None => standing.steps.push(self.create(index, Some(config))),
            Some(present) if present.is_going() => {
                standing.steps.push(self.create(index, Some(config)).foreseen());
                standing.problem = state_problem(present);
            }
            Some(present) if present.type_name() != index.type_ => self.replace(index, config, present, &mut standing),
            Some(present) => self.update(index, config, present, &mut standing),
        }
        standing
    }

    fn earlier(&self, key: &str) -> impl Iterator<Item = &SearchIndexSpec> {
        self.earlier.get(key).into_iter().flatten().copied()
    }

    /// The step is only foreseen while the configuration is unknown.
    fn create(&self, index: &SearchIndexSpec, config: Option<&SearchConfigSpec>) -> Step<Action> {
        let key = key_in_spec(index);
        let definition = config.map(|config| Definition::stated(index, config).to_json());
        let shown = match &definition {
            Some(definition) => Change::between("", &Value::Null, definition),
            None => vec![Change::new("definition", Shown::Absent, Shown::NotYetKnown)],
        };
        let new = definition.map(|definition| NewSearchIndex {
            database: index.database.clone(),
            collection_name: index.collection_name.clone(),
            name: index.name.clone(),
            type_: index.type_.clone(),
            definition,
        });
        Step::new(Verb::Create, resource(&key), "the spec lists it")
            .changing([Change::set("type", &index.type_)].into_iter().chain(shown))
            .repairing(self.is_unedited)
            .by_if_known(new.map(|index| Action::Create { key, index }))
    }

    /// Atlas cannot change an index's type. Only an edit of the type, or an approval, deletes the index for that.
    fn replace(
        &self,
        index: &SearchIndexSpec,
        config: &SearchConfigSpec,
        present: &SearchIndex,
        standing: &mut Standing,
    ) {
        let is_edited = self.earlier(&standing.key).any(|earlier| earlier.type_ == present.type_name());
        if is_edited || self.view.is_left_alone_approved {
            let why = format!("it is to be made again with the type {}", index.type_);
            let loss = "the queries that use it fail or find nothing until the new index is built";
            standing.steps = vec![delete(present, &why, loss), self.create(index, Some(config)).foreseen()];
        } else {
            let (name, type_) = (resource(&standing.key), shortened(present.type_name()));
            standing.left_alone = Some(format!("{name} keeps the type {type_} in Atlas; to replace it, {APPROVE}"));
        }
    }

    fn update(
        &self,
        index: &SearchIndexSpec,
        config: &SearchConfigSpec,
        present: &SearchIndex,
        standing: &mut Standing,
    ) {
        let (key, name) = (standing.key.clone(), resource(&standing.key));
        let mut earlier = EarlierValues::new();
        let of_specs = self.earlier(&key).flat_map(|it| Definition::stated(it, &SearchConfigSpec::default()).digests());
        for (entry, value) in of_specs.chain(standing.memory.config.clone()) {
            earlier.entry(entry).or_default().insert(value);
        }
        let is_approved = self.view.is_left_alone_approved;
        let stated = Definition::stated(index, config);
        let difference = Definition::of(&json!(present.latest_definition)).difference(&stated, &earlier, is_approved);
        if !is_approved && !difference.unstated.is_empty() {
            let entries = listed(&difference.unstated);
            standing.left_alone = Some(format!("{name} keeps {entries} in Atlas; to remove that, {APPROVE}"));
        }

        let config = Definition::of(&json!(config)).digests();
        let receipt = digest(&json!([stated.digests(), present.id, present.latest_definition_version]));
        let removes_unstated = is_approved && !difference.unstated.is_empty();
        let is_sent = self.indexes.accepted.contains(&key)
            || (standing.memory.sent.as_ref() == Some(&receipt) && !removes_unstated);
        if difference.changes.is_empty() || is_sent {
            let may_differ = !difference.changes.is_empty() || present.state() != READY;
            standing.memory = Memory { config, sent: (is_sent && may_differ).then_some(receipt) };
            // A paused cluster builds nothing, and counts as ready.
            standing.problem = state_problem(present).filter(|_| self.indexes.cluster_state != ClusterState::Paused);
            return;
        }
        let loss = format!("queries that rely on its present {} may fail or find less", listed(&difference.lost));
        let step = Step::new(Verb::Update, name, "it differs from the spec, so Atlas will build it again")
            .changing(difference.changes)
            .losing_if((!difference.lost.is_empty()).then_some(loss))
            .repairing(self.is_unedited && standing.memory.config == config);
        let (id, definition) = (present.id.clone(), difference.target.to_json());
        standing.steps.push(step.by(Action::Update { key, id, definition }));
    }
}

/// The standing of an index that the object owns and no longer lists.
pub fn removal(present: &SearchIndex) -> Standing {
    let standing = Standing { key: key_in_atlas(present), name: present.name.clone(), ..Standing::default() };
    if present.is_going() {
        return Standing { problem: state_problem(present), ..standing };
    }
    let step = delete(present, "it was removed from the spec", "the queries that use it fail or find nothing");
    Standing { steps: vec![step], ..standing }
}

fn delete(present: &SearchIndex, why: &str, loss: &str) -> Step<Action> {
    let key = key_in_atlas(present);
    Step::new(Verb::Delete, resource(&key), why).losing(loss).by(Action::Delete { key, id: present.id.clone() })
}

/// Why an index that needs no write is not ready.
fn state_problem(index: &SearchIndex) -> Option<Problem> {
    let complaint = index.complaint().map(|message| format!(": {}", shortened(message))).unwrap_or_default();
    let problem = match index.state() {
        READY => return None,
        "FAILED" => Problem::retry(NOT_READY, format!("Atlas could not build it (FAILED){complaint}")),
        "STALE" => Problem::retry(NOT_READY, format!("it no longer follows its collection (STALE){complaint}")),
        "DOES_NOT_EXIST" => {
            Problem::retry(NOT_READY, "Atlas has only its definition; check that its collection exists")
        }
        SearchIndex::DELETING => Problem::waiting(NOT_READY, "Atlas is deleting it"),
        _ => Problem::waiting(NOT_READY, "Atlas is building it"),
    };
    Some(problem.within(resource(&key_in_atlas(index))))
}
