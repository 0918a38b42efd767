mod independent;

use hawser_engine::{Step, Verb};
use serde_json::{Value, json};

use super::document::Patch;
use super::keyed::Keyed;

#[test]
fn a_patch_has_only_the_stated_fields_that_differ() {
    let patch = Patch::between(&json!({"a": 1, "b": 2, "c": 3}), &json!({"a": 1, "b": 5}));
    assert_eq!(Value::from(patch.body), json!({"b": 5}));
    assert_eq!(Vec::from_iter(patch.changes.iter().map(|change| &change.path)), ["b"]);
}

#[test]
fn a_keyed_collection_adds_first_and_removes_only_what_it_owns() {
    let by_name = |names: [&'static str; 3]| names.map(|name| (name, name));
    let items =
        Keyed::compare(by_name(["z", "kept", "a"]), by_name(["old", "theirs", "kept"]), ["old", "kept", "gone"]);
    let steps: Vec<Step<()>> = items.steps(
        |name, present| present.is_none().then(|| Step::new(Verb::Create, name, "")),
        |name| Some(Step::new(Verb::Delete, name, "")),
    );
    assert_eq!(
        Vec::from_iter(steps.iter().map(|step| step.intent.to_string())),
        ["create z", "create a", "delete old"]
    );
}
