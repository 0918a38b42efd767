//! Plain collections: items of a project that are listed, read, created, updated and deleted, with no slow state.
//!
//! Each is a row of [`table`]. Fields are checked by name, at the top of an item. Their types and what lies below
//! them are left to the row's own rules, and to the check against the API description.

mod alerts;
pub mod custom_roles;
mod integrations;
mod store;
mod table;
mod values;

use serde_json::{Value, json};

pub use self::store::Collections;
use self::table::TABLE;
use crate::{
    call::merged,
    error::{Refusal, Result, check},
    ids,
};

/// What sets one collection apart from the others.
pub struct Collection {
    /// What an item is called, in errors and among the leftovers.
    noun: &'static str,
    /// The segments below `groups/{id}`.
    path: &'static [&'static str],
    /// The date of its media type.
    pub version: &'static str,
    key: Key,
    /// The error code of the 404 for an absent item.
    not_found: &'static str,
    listing: Listing,
    created_status: u16,
    update: Update,
    /// Whether a create or an update answers with all items, and not with the one written.
    writes_answer_with_list: bool,
    required: &'static [&'static str],
    /// The fields that a client may leave out, other than those of `defaults`. Any further field is refused.
    optional: &'static [&'static str],
    defaults: fn() -> Value,
    /// Masks or removes what answers do not show. `|_| {}` if an item has no secrets.
    hide_secrets: fn(&mut Value),
    /// The fields that Atlas sets.
    stamps: &'static [(&'static str, Stamp)],
    /// Checks and completes an item in ways that the columns cannot express. `|_, _| Ok(())` if there are none.
    own_rules: fn(&mut Value, Surroundings) -> Result<()>,
}

/// What is there while an item is being written.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    project: &'a str,
    /// The item itself, unless it is new.
    before: Option<&'a Value>,
    /// Every item of the collection.
    all: &'a [Value],
}

/// What names an item in its path. `duplicate` is the error code of the 409 for a key that is taken.
#[derive(Clone, Copy)]
enum Key {
    /// A field of the body, which is posted to the collection's path.
    InBody { field: &'static str, duplicate: &'static str },
    /// A field of the body, which is posted to the item's own path.
    InPath { field: &'static str, duplicate: &'static str },
    /// The field `id`, which Atlas makes up.
    Assigned,
}

#[derive(Clone, Copy)]
enum Listing {
    Pages,
    /// A bare array of all items.
    Array,
}

#[derive(Clone, Copy)]
enum Update {
    /// The body is laid over the item. `required` are the fields for which no source says what leaving them out does.
    Patch { required: &'static [&'static str] },
    /// The body replaces the item.
    Put,
}

#[derive(Clone, Copy)]
enum Stamp {
    ProjectId,
    CreationTime,
    WriteTime,
    /// An id that changes with every write.
    NewId,
}

impl Collection {
    /// The collection at this path below a project, and the item's key if the path has one.
    pub fn at<'a>(path: &[&'a str]) -> Option<(&'static Self, Option<&'a str>)> {
        let collection = TABLE.iter().find(|collection| path.starts_with(collection.path))?;
        match &path[collection.path.len()..] {
            [] => Some((collection, None)),
            [key] => Some((collection, Some(*key))),
            _ => None,
        }
    }

    fn key_field(&self) -> &'static str {
        match self.key {
            Key::InBody { field, .. } | Key::InPath { field, .. } => field,
            Key::Assigned => "id",
        }
    }

    fn key_of<'a>(&self, item: &'a Value) -> &'a str {
        item[self.key_field()].as_str().unwrap_or_default()
    }

    /// The item that a POST of `body` makes.
    fn created(&self, body: &Value, project: &str, all: &[Value]) -> Result<Value> {
        self.check_fields(body, self.required)?;
        let mut item = merged((self.defaults)(), body.clone());
        if matches!(self.key, Key::Assigned) {
            item[self.key_field()] = json!(ids::object_id());
        }
        check(!self.key_of(&item).is_empty(), self.key_field(), "it is empty, or not a string")?;
        self.completed(item, Surroundings { project, before: None, all })
    }

    /// What an update with `body` makes of the item.
    fn updated(&self, before: &Value, body: &Value, project: &str, all: &[Value]) -> Result<Value> {
        let key = self.key_field();
        let mut item = match self.update {
            Update::Patch { required } => {
                self.check_fields(body, required)?;
                check(body[key].is_null(), key, "it can be given only at creation")?;
                merged(before, body.clone())
            }
            Update::Put => {
                self.check_fields(body, self.required)?;
                check(body[key].is_null() || body[key] == before[key], key, "it is not the one in the path")?;
                merged((self.defaults)(), body.clone())
            }
        };
        item[key] = before[key].clone();
        self.completed(item, Surroundings { project, before: Some(before), all })
    }

    fn check_fields(&self, body: &Value, required: &[&str]) -> Result<()> {
        let fields = body.as_object().ok_or_else(|| Refusal::new(400, "INVALID_JSON", "The body is not an object."))?;
        if let Some(missing) = required.iter().find(|name| !fields.contains_key(**name)) {
            return Err(Refusal::missing(missing));
        }
        let defaults = (self.defaults)();
        for (name, value) in fields {
            let name = name.as_str();
            let is_known = self.required.contains(&name) || self.optional.contains(&name) || !defaults[name].is_null();
            check(is_known, name, "the simulator knows no such field that a client may set")?;
            check(!value.is_null(), name, "it is null")?;
        }
        Ok(())
    }

    /// The item with its stamps, and after the row's own rules.
    fn completed(&self, mut item: Value, surroundings: Surroundings) -> Result<Value> {
        let now = ids::now();
        for &(field, stamp) in self.stamps {
            item[field] = match (stamp, surroundings.before) {
                (Stamp::ProjectId, _) => json!(surroundings.project),
                (Stamp::CreationTime, Some(before)) => before[field].clone(),
                (Stamp::CreationTime, None) | (Stamp::WriteTime, _) => json!(now),
                (Stamp::NewId, _) => json!(ids::object_id()),
            };
        }
        (self.own_rules)(&mut item, surroundings)?;
        Ok(item)
    }

    /// The item as answers show it.
    fn view(&self, item: &Value) -> Value {
        let mut view = item.clone();
        (self.hide_secrets)(&mut view);
        view
    }
}
