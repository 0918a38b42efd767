//! The API server's verdict on the manifest inside an Object, for when the server cannot be asked.

use serde_json::Value;

use crate::defect::Defect;
use crate::outline::Nesting;
use crate::{Catalog, Outliner};

/// Why the manifest inside this Object would be refused, whatever its references bring. Each is one line.
pub fn wrapped_refusals(object: &Value, catalog: &Catalog, outliner: Outliner) -> Vec<String> {
    refusals_inside(object, &Nesting::default(), catalog, outliner).iter().map(ToString::to_string).collect()
}

fn refusals_inside(object: &Value, outer: &Nesting, catalog: &Catalog, outliner: Outliner) -> Vec<Defect> {
    let Some(outline) = outliner(object) else { return Vec::new() };
    let nesting = outer.inside(&outline, object["metadata"]["namespace"].is_string());
    let mut manifest = outline.manifest.clone();
    nesting.blank_out(&mut manifest);
    let defects = catalog.admit(&mut manifest, |defect| nesting.is_certain_of(defect));
    let certain = defects.into_iter().filter(|defect| nesting.is_certain_of(defect));
    let placed = certain.map(|defect| nesting.place(defect, &outline.manifest));
    placed.chain(refusals_inside(&manifest, &nesting, catalog, outliner)).collect()
}
