use hawser_engine::{Change, Describe, Intent};

use super::*;

/// The one step that is not bookkeeping.
fn shown(case: &Case) -> Intent {
    let mut intents: Vec<_> = case.plan().steps.into_iter().map(|step| step.intent).collect();
    intents.retain(|intent| intent.verb != Verb::Record);
    assert_eq!(intents.len(), 1, "{intents:?}");
    intents.remove(0)
}

#[test]
fn a_manifest_that_is_not_stored_yet_is_planned_with_what_is_known() {
    let unstored = json!({"metadata": {"uid": null, "generation": null, "finalizers": null}});
    let case = Case::unborn().object(unstored).spec(json!({
        "projectRef": {"external": null, "name": "p"}, "natSubnets": [{"name": "nat", "namespace": "net"}],
    }));
    let unknown = |field| Change::new(field, Shown::Absent, Shown::NotYetKnown);
    let preference = Change::set("connectionPreference", "ACCEPT_MANUAL");
    assert_eq!(shown(&case).changes, [preference, unknown("project"), unknown("targetService"), unknown("natSubnets")]);
    assert_eq!((case.plan().steps.len(), case.write()), (1, None));
    let needed: Vec<_> = Attachments::dependencies(&case.subject().object).iter().map(ToString::to_string).collect();
    assert_eq!(needed, ["ComputeSubnetwork net/nat", "Project ns/p"]);
}

#[test]
fn an_update_shows_old_and_new_values_and_is_destructive_when_it_empties_a_list() {
    let live = || Case::new().live(json!({"description": "old", "consumerRejectLists": ["ant"]}));
    let edit = shown(&live().spec(json!({"description": "new"})));
    assert_eq!(edit.changes, [Change::new("description", Shown::of("old"), Shown::of("new"))]);
    assert_eq!(edit.to_string(), "update service attachment projects/shop/regions/r/serviceAttachments/a");
    assert!(!edit.is_destructive());
    assert!(shown(&live().spec(json!({"consumerRejectLists": []}))).is_destructive());
}

#[test]
fn a_deletion_is_destructive_and_takes_the_link_from_the_spec_if_the_status_has_none() {
    let case = Case { phase: Phase::Deleting, ..Case::new() }.object(json!({"status": null}));
    assert_eq!(shown(&case).to_string(), "delete service attachment projects/shop/regions/r/serviceAttachments/a");
    assert!(shown(&case).is_destructive());
}
