//! Lists that are sets, or maps by some of their items' fields.

use std::collections::HashMap;

use hawser_manifests::FieldPath;
use serde_json::Value;

use super::structure::Structure;
use crate::defect::{Aspect, Defect};

pub fn check(structure: &Structure, value: &Value, path: &FieldPath, defects: &mut Vec<Defect>) {
    let Some(items) = value.as_array() else { return };
    let Some(list_type @ ("set" | "map")) = structure.x_kubernetes_list_type.as_deref() else { return };
    let keys = structure.x_kubernetes_list_map_keys.as_deref().unwrap_or_default();
    let mut first_with = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        let identity: Vec<_> = match list_type {
            "set" => vec![Some(item)],
            _ => keys.iter().map(|key| item.get(key)).collect(),
        };
        let first = *first_with.entry(identity).or_insert(index);
        if first != index {
            let what = if keys.is_empty() { "value".to_owned() } else { keys.join(" and ") };
            let message = format!("has the same {what} as item {first}");
            defects.push(Defect::new(&path.index(index), Aspect::Whole, message));
        }
    }
}
