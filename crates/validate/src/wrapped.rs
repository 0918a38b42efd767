//! The API server's verdict on the manifest inside an Object, for when the server cannot be asked.

use serde_json::Value;

use crate::catalog::Lookup;
use crate::outline::Setting;
use crate::problem::Problem;
use crate::{Catalog, Outliner};

/// Why the manifest inside this Object would be refused, whatever its references bring. Each is one line.
pub fn wrapped_refusals(object: &Value, catalog: &Catalog, outliner: Outliner) -> Vec<String> {
    refusals_inside(object, &Setting::default(), catalog, outliner).iter().map(ToString::to_string).collect()
}

fn refusals_inside(object: &Value, outer: &Setting, catalog: &Catalog, outliner: Outliner) -> Vec<Problem> {
    let Some(outline) = outliner(object) else { return Vec::new() };
    let setting = outer.inside(&outline, object["metadata"]["namespace"].is_string());
    let mut manifest = outline.manifest.clone();
    setting.blank_out(&mut manifest);
    let problems = match catalog.look_up(&manifest) {
        Lookup::Served(served) => served.schema.admit(&mut manifest, |problem| setting.is_certain_of(problem)),
        Lookup::Misnamed(problem) => vec![problem],
        Lookup::Other => Vec::new(),
    };
    let certain = problems.into_iter().filter(|problem| setting.is_certain_of(problem));
    let placed = certain.map(|problem| setting.place(problem, &outline.manifest));
    placed.chain(refusals_inside(&manifest, &setting, catalog, outliner)).collect()
}
