//! No omission, drift or adoption takes a network's access away, and an edit that does says so.

use std::collections::BTreeMap;

use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::passes::for_each_case;

/// Each network with its expiry.
type Access = BTreeMap<&'static str, Option<&'static str>>;

#[derive(Clone, Debug)]
enum Event {
    Omit(&'static str),
    Drift(Access),
    Tag(u8),
    Edit(Access),
}

fn access() -> impl Strategy<Value = Access> {
    let dates = select(&["2030-01-02T00:00:00Z", "2030-01-03T00:00:00Z"][..]);
    btree_map(select(&["10.1.0.0/16", "10.2.0.0/16", "10.3.0.0/16"][..]), option::of(dates), 0..4)
}

fn event() -> impl Strategy<Value = Event> {
    let fields = ["projectIpAccessList", "tags", "regionUsageRestrictions", "withDefaultAlertsSettings"];
    prop_oneof![
        select(fields.to_vec()).prop_map(Event::Omit),
        access().prop_map(Event::Drift),
        any::<u8>().prop_map(Event::Tag),
        access().prop_map(Event::Edit),
    ]
}

fn entries(access: &Access) -> Value {
    access.iter().map(|(network, date)| json!({"cidrBlock": network, "deleteAfterDate": date})).collect()
}

/// The networks that Atlas admits for less time than it did.
fn locked_out(before: &Entries, after: &Entries) -> Vec<String> {
    let end = |entry: &AccessEntry| entry.delete_after_date.clone().unwrap_or("never".to_owned());
    let is_cut_short =
        |(source, entry): &(&Source, &AccessEntry)| after.get(source).is_none_or(|it| end(it) < end(entry));
    before.iter().filter(is_cut_short).map(|(source, _)| source.to_string()).collect()
}

#[test]
fn only_an_edit_of_the_list_takes_access_away() {
    for_each_case((access(), access(), vec(event(), 0..8)), |(in_atlas, in_spec, events)| {
        let (mut test_object, mut state) = (project(entries(&in_spec)), holding(entries(&in_atlas)));
        let mut last_listed = in_spec;
        for event in [Event::Drift(in_atlas)].into_iter().chain(events) {
            match &event {
                Event::Omit(field) => test_object = test_object.edited(json!({*field: null})),
                Event::Drift(access) => state = holding(entries(access)),
                Event::Tag(value) => {
                    test_object = test_object.edited(json!({"tags": [{"key": "n", "value": value.to_string()}]}))
                }
                Event::Edit(access) => {
                    test_object = test_object.edited(json!({"projectIpAccessList": entries(access)}))
                }
            }
            let before = state.access_list.entries.clone();
            let told = settled(&mut test_object, &mut state);
            let locked_out = locked_out(&before, &state.access_list.entries);
            if let Event::Edit(access) = &event {
                assert!(locked_out.is_empty() || told.has_marked_a_loss, "{locked_out:?}");
                last_listed = access.clone();
            } else {
                assert_eq!(locked_out, [""; 0], "{event:?}");
            }
            if let Event::Omit("projectIpAccessList") = event {
                let admitted = state.access_list.entries.keys().map(ToString::to_string);
                let mut left_alone = admitted.filter(|network| last_listed.contains_key(&**network));
                assert!(left_alone.all(|network| told.remarks.contains(&network)), "{}", told.remarks);
            }
            // What has gone from Atlas since the list was left out is no longer the object's.
            last_listed
                .retain(|network, _| state.access_list.entries.keys().any(|source| source.to_string() == *network));
        }
    });
}
