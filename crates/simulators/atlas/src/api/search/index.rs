//! The search indexes of one cluster.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Host, definition::Kind};
use crate::{
    api::common::choice,
    call::{Call, Reply, decode, merged},
    clock::{Due, Tick},
    error::{Refusal, Result, check, require},
    ids,
};

choice!(Status: Pending, Building, Ready, Failed, Stale, Deleting, DoesNotExist);

#[derive(Clone, Default)]
pub struct Indexes(Vec<Index>);

#[derive(Clone)]
struct Index {
    id: String,
    database: String,
    collection: String,
    name: String,
    kind: Kind,
    definition: Value,
    version: u64,
    defined_at: Timestamp,
    status: Status,
    /// Stays true while a new definition is built, because the old one goes on serving.
    queryable: bool,
    timer: Option<Due>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct NewIndex {
    database: String,
    collection_name: String,
    name: String,
    #[serde(default, rename = "type")]
    kind: Kind,
    definition: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct IndexPatch {
    definition: Value,
}

impl Indexes {
    pub(super) fn serve(&mut self, call: &Call, host: Host, method: &str, path: &[&str]) -> Result<Reply> {
        match (method, path) {
            ("GET", []) => Reply::ok(self.0.iter().map(Index::view).collect()),
            ("POST", []) => self.create(call, host),
            ("GET", [database, collection]) => {
                Reply::ok(self.0.iter().filter(|index| index.is_on(database, collection)).map(Index::view).collect())
            }
            ("GET", [_] | [_, _, _]) => Reply::ok(self.find(path)?.view()),
            ("PATCH", [_] | [_, _, _]) => self.find(path)?.update(call),
            ("DELETE", [_] | [_, _, _]) => {
                let index = self.find(path)?;
                if index.status != Status::Deleting {
                    (index.status, index.queryable, index.timer) = (Status::Deleting, false, Some(call.due));
                }
                Reply::empty(204)
            }
            _ => Err(Refusal::no_resource(&call.request.path)),
        }
    }

    pub fn settle(&mut self, tick: Tick) {
        self.0.retain_mut(|index| index.settle(tick));
    }

    pub fn set_status(&mut self, name: &str, status: &str) -> Result<()> {
        let index = self.0.iter_mut().find(|index| index.name == name).ok_or_else(|| absent(name))?;
        (index.status, index.timer) = (decode(&json!(status))?, None);
        index.queryable = matches!(index.status, Status::Ready | Status::Stale);
        Ok(())
    }

    /// Each like `database.collection/name`.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|index| format!("{}.{}/{}", index.database, index.collection, index.name))
    }

    /// A path is an index's id, or its database, collection and name.
    fn find(&mut self, path: &[&str]) -> Result<&mut Index> {
        let found = self.0.iter_mut().find(|it| path == [&it.id] || path == [&it.database, &it.collection, &it.name]);
        found.ok_or_else(|| absent(&path.join("/")))
    }

    fn create(&mut self, call: &Call, host: Host) -> Result<Reply> {
        let NewIndex { database, collection_name: collection, name, kind, definition } = call.body()?;
        for (attribute, text) in [("database", &database), ("collectionName", &collection), ("name", &name)] {
            check(!text.is_empty(), attribute, "it is empty")?;
        }
        // MongoDB's own operator leaves this null out of a POST because Atlas refuses it, yet sends it in a PATCH.
        check(definition.get("storedSource") != Some(&Value::Null), "storedSource", "it is null")?;
        let definition = kind.read_definition(definition)?;
        let detail = format!("No collection {database}.{collection} exists.");
        require(!host.is_being_created, "ATLAS_SEARCH_COLLECTION_NOT_FOUND", &detail)?;
        if self.0.iter().any(|index| index.is_on(&database, &collection) && index.name == name) {
            let detail = format!("{database}.{collection} already has an index named {name}.");
            return Err(Refusal::new(409, "ATLAS_SEARCH_DUPLICATE_INDEX", detail));
        }
        let detail = "The cluster has as many search indexes as its tier allows.";
        require(self.0.len() < host.most_indexes, "MAXIMUM_INDEXES_FOR_TENANT_EXCEEDED", detail)?;
        let index = Index {
            id: ids::object_id(),
            database,
            collection,
            name,
            kind,
            definition,
            version: 0,
            defined_at: ids::now(),
            status: Status::Pending,
            queryable: false,
            timer: Some(call.due),
        };
        // Recorded: the answer to a POST has no date.
        let view = merged(index.view(), json!({"latestDefinitionVersion": {"createdAt": null}}));
        self.0.push(index);
        Reply::created(view)
    }
}

impl Index {
    fn is_on(&self, database: &str, collection: &str) -> bool {
        self.database == database && self.collection == collection
    }

    /// Replaces the whole definition and builds the index again, even if the definition is the same.
    fn update(&mut self, call: &Call) -> Result<Reply> {
        if self.status == Status::Deleting {
            return Err(absent(&self.id));
        }
        self.definition = self.kind.read_definition(call.body::<IndexPatch>()?.definition)?;
        (self.version, self.defined_at) = (self.version + 1, ids::now());
        (self.status, self.timer) = (Status::Pending, Some(call.due));
        Reply::ok(self.view())
    }

    /// Returns whether the index still exists.
    fn settle(&mut self, tick: Tick) -> bool {
        let Some(due) = tick.take(&mut self.timer) else { return true };
        match self.status {
            Status::Deleting => return false,
            Status::Pending => (self.status, self.timer) = (Status::Building, Some(tick.following(due))),
            _ => (self.status, self.queryable) = (Status::Ready, true),
        }
        true
    }

    fn view(&self) -> Value {
        json!({
            "indexID": self.id,
            "database": self.database,
            "collectionName": self.collection,
            "name": self.name,
            "type": self.kind,
            "status": self.status,
            "queryable": self.queryable,
            "latestDefinition": self.definition,
            "latestDefinitionVersion": {"version": self.version, "createdAt": self.defined_at},
        })
    }
}

pub fn absent(index: &str) -> Refusal {
    Refusal::new(404, "ATLAS_SEARCH_INDEX_NOT_FOUND", format!("No search index {index} exists.")).about(&[index])
}
