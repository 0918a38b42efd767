//! The cluster as it will be once the manifests are applied and hawser has written what follows from them.

use std::collections::HashMap;
use std::sync::Arc;

use hawser_engine::{Address, Overlay};
use serde_json::Value;

use super::object_text::ObjectText;
use crate::resource::Resource;

#[derive(Default)]
pub struct Outlook {
    changed: HashMap<Resource, (Address, ObjectText)>,
    overlay: Arc<Overlay>,
    /// For each resource that a step writes, the object that has that step.
    pub writers: HashMap<Resource, Resource>,
}

impl Outlook {
    pub fn insert(&mut self, address: &Address, object: &Value) {
        Arc::make_mut(&mut self.overlay).insert(address.clone(), object);
        self.changed.insert(address.into(), (address.clone(), ObjectText::of(object)));
    }

    /// What an object is planned against. That lacks its own writes, or a second plan would find them done.
    pub fn seen_by(&self, object: &Resource) -> Arc<Overlay> {
        if !self.writers.values().any(|writer| writer == object) {
            return self.overlay.clone();
        }
        let mut overlay = Overlay::default();
        for (resource, (address, text)) in &self.changed {
            if self.writers.get(resource) != Some(object) {
                overlay.insert(address.clone(), &text.decoded());
            }
        }
        Arc::new(overlay)
    }
}
