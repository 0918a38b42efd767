//! The items of one project's plain collections, and the calls on them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Collection, Key, Listing, TABLE, Update, alerts, values::objects};
use crate::{
    call::{Call, Reply},
    error::{Refusal, Result, check},
};

#[derive(Clone, Default)]
pub struct Collections {
    /// Each collection's items by its noun, oldest first.
    items: BTreeMap<&'static str, Vec<Value>>,
    /// The alerts that the project was created with, as they were then.
    default_alerts: Vec<Value>,
}

impl Collections {
    /// Answers a call on `path` below the project, if a collection has such a call.
    pub fn serve(&mut self, call: &Call, project: &str, path: &[&str]) -> Result<Reply> {
        let unknown = || Refusal::no_resource(&call.request.path);
        let (collection, key) = Collection::at(path).ok_or_else(unknown)?;
        let mut items = Items { collection, project, all: self.items_mut(collection.noun) };
        let is_posted_to_item = matches!(collection.key, Key::InPath { .. });
        match (call.request.method.as_str(), key, collection.update) {
            ("GET", None, _) => items.list(call),
            ("GET", Some(key), _) => items.get(key),
            ("POST", _, _) if key.is_some() == is_posted_to_item => items.create(call, key),
            ("PATCH", Some(key), Update::Patch { .. }) | ("PUT", Some(key), Update::Put) => items.update(call, key),
            ("DELETE", Some(key), _) => items.delete(key),
            _ => Err(unknown()),
        }
    }

    /// The item at `path` below the project, with its secrets.
    pub fn unmasked(&self, path: &[&str]) -> Option<Value> {
        let (collection, key) = Collection::at(path)?;
        let key = key?;
        self.items.get(collection.noun)?.iter().find(|item| collection.key_of(item) == key).cloned()
    }

    pub fn add_default_alerts(&mut self, project: &str) -> Result<()> {
        for collection in TABLE.iter().filter(|collection| collection.noun == alerts::NOUN) {
            for alert in alerts::defaults() {
                self.default_alerts.push(collection.created(&alert, project, &[])?);
            }
        }
        self.items.insert(alerts::NOUN, self.default_alerts.clone());
        Ok(())
    }

    /// The items that somebody wrote, by noun, with their secrets and without their ids.
    pub fn contents(&self) -> Value {
        let mut contents = json!({});
        for collection in &TABLE {
            let mut items: Value = self.written(collection).cloned().collect();
            for item in objects(Some(&mut items)) {
                item.remove("id");
                objects(item.get_mut("notifications")).for_each(|it| drop(it.remove("notifierId")));
            }
            contents[collection.noun] = items;
        }
        let alerts = self.items.get(alerts::NOUN).map_or(&[][..], Vec::as_slice);
        let lost = self.default_alerts.iter().filter(|alert| !alerts.contains(alert));
        contents["default alerts changed or deleted"] = lost.count().into();
        contents
    }

    pub(super) fn items_mut(&mut self, noun: &'static str) -> &mut Vec<Value> {
        self.items.entry(noun).or_default()
    }

    /// A collection's items, but for the default alerts that are as Atlas made them.
    fn written(&self, collection: &Collection) -> impl Iterator<Item = &Value> {
        self.items.get(collection.noun).into_iter().flatten().filter(|item| !self.default_alerts.contains(item))
    }

    /// The noun and the key of each item that somebody wrote.
    pub fn inventory(&self) -> Vec<(&'static str, String)> {
        let mut inventory = Vec::new();
        for collection in &TABLE {
            let items = self.written(collection);
            inventory.extend(items.map(|item| (collection.noun, collection.key_of(item).to_owned())));
        }
        inventory
    }
}

/// One collection in one project.
struct Items<'a> {
    collection: &'static Collection,
    project: &'a str,
    all: &'a mut Vec<Value>,
}

impl Items<'_> {
    fn list(&self, call: &Call) -> Result<Reply> {
        let views = self.all.iter().map(|item| self.collection.view(item));
        match self.collection.listing {
            Listing::Pages => call.page(views),
            Listing::Array => Reply::ok(Value::Array(views.collect())),
        }
    }

    fn get(&self, key: &str) -> Result<Reply> {
        Reply::ok(self.collection.view(&self.all[self.position(key)?]))
    }

    fn create(&mut self, call: &Call, key_in_path: Option<&str>) -> Result<Reply> {
        let collection = self.collection;
        let item = collection.created(&call.request.body, self.project, self.all)?;
        let key = collection.key_of(&item).to_owned();
        if let Key::InBody { field, duplicate } | Key::InPath { field, duplicate } = collection.key {
            check(key_in_path.is_none_or(|in_path| in_path == key), field, "it is not the one in the path")?;
            if self.position(&key).is_ok() {
                let detail = format!("The {} {key} already exists.", collection.noun);
                return Err(Refusal::new(409, duplicate, detail).about(&[key.as_str()]));
            }
        }
        self.all.push(item);
        Ok(Reply { status: collection.created_status, body: self.answer_to_write(call, &key)?.body })
    }

    fn update(&mut self, call: &Call, key: &str) -> Result<Reply> {
        let position = self.position(key)?;
        let item = self.collection.updated(&self.all[position], &call.request.body, self.project, self.all)?;
        self.all[position] = item;
        self.answer_to_write(call, key)
    }

    fn delete(&mut self, key: &str) -> Result<Reply> {
        let position = self.position(key)?;
        self.all.remove(position);
        Reply::empty(204)
    }

    fn answer_to_write(&self, call: &Call, key: &str) -> Result<Reply> {
        if self.collection.writes_answer_with_list { self.list(call) } else { self.get(key) }
    }

    fn position(&self, key: &str) -> Result<usize> {
        self.all.iter().position(|item| self.collection.key_of(item) == key).ok_or_else(|| {
            let detail = format!("No {} {key} exists in group {}.", self.collection.noun, self.project);
            Refusal::new(404, self.collection.not_found, detail).about(&[key])
        })
    }
}
