//! Links, references and the state annotation, on generated text. `PROPTEST_CASES` sets how many cases run.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;
use crate::google::Aliases;
use crate::google::link::as_beta;
use crate::resource::{check, stakes};

/// The pieces of a link, in any order.
const LINK_LIKE: &str = "(https://host|projects|regions|serviceAttachments|shop|12|/|/|/|[a:.?%é -]){0,12}";

/// The JSON pointer of every value that is not in a list.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let fields = value.as_object().into_iter().flatten();
    let below: Vec<String> = fields.flat_map(|(key, it)| pointers(it, &format!("{at}/{key}"))).collect();
    below.into_iter().chain([at.to_owned()]).collect()
}

fn odd_values() -> impl Strategy<Value = Value> {
    let extremes = json!([null, true, -1, 1e300, [], {}, "delete", "9999-12-30T22:00:00Z", "-009999-01-02T02:00:00Z"]);
    prop_oneof![select(extremes.as_array().unwrap().clone()), LINK_LIKE.prop_map(Value::from)]
}

/// Plans the object's life and its deletion, and returns the attachments that would be written to.
fn written(case: Case) -> Vec<Link> {
    let live = case.write();
    case.report();
    let deletion = Case { phase: Phase::Deleting, ..case }.write();
    live.into_iter().chain(deletion).map(|write| write.link).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn fuzz_a_link_is_read_back_from_each_of_its_spellings(
        project in r"([a-z]{1,3}\.com:)?(projects|[a-z0-9]{1,8})", region in "projects|[a-z]{1,8}", name in "projects|[a-z]{1,63}",
    ) {
        let link = link(&project, &region, &name).unwrap();
        for text in [link.to_string(), as_beta(&link.to_string())] {
            prop_assert_eq!(Link::parse(&text), Some(link.clone()));
        }
    }

    #[test]
    fn fuzz_any_text_is_one_link_or_none(text in LINK_LIKE, other in LINK_LIKE) {
        prop_assert_eq!(Link::parse(&as_beta(&text)), Link::parse(&text));
        let same = |one: &str, other: &str| Aliases::default().same_resource(one, other, "shop");
        let in_project = format!("projects/shop/{text}");
        prop_assert!(same(&in_project, &as_beta(&in_project)));
        prop_assert_eq!(same(&text, &other), same(&other, &text));
    }

    #[test]
    fn fuzz_a_reference_leads_to_a_well_formed_link_or_to_no_write(
        field in select(vec!["projectRef", "targetServiceRef"]),
        part in select(vec!["external", "name", "namespace", "kind"]),
        text in LINK_LIKE,
    ) {
        let case = Case::unborn().spec(json!({field: {part: text}}));
        let object = case.subject().object;
        stakes::stake(&object);
        prop_assert!(check::faults(&object).is_empty() || case.write().is_none());
        for link in written(case) {
            prop_assert_eq!(Link::parse(&link.to_string()), Some(link));
        }
    }

    #[test]
    fn fuzz_a_damaged_state_survives_storing_and_never_redirects_a_write(place in any::<Index>(), value in odd_values()) {
        let (case, write) = Case::unborn().answered(Ok("operation".into()));
        let storing = |memo: Value| json!({"metadata": {"annotations": {MEMO_ANNOTATION: memo.to_string()}}});
        let mut stored = json!(Memo::of(&case.subject().object));
        let places = pointers(&stored, "");
        *stored.pointer_mut(&places[place.index(places.len())]).unwrap() = value;
        let case = case.object(storing(stored));
        let memo = Memo::of(&case.subject().object);
        prop_assert_eq!(Memo::of(&Case::unborn().object(storing(json!(memo))).subject().object), memo);
        prop_assert!(written(case).iter().all(|link| *link == write.link));
    }
}
