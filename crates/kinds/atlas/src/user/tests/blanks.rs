//! A user whose password Secret holds the blank that `hawser import` writes.

use super::*;

/// Atlas has the user and a cluster, and there is no connection Secret.
fn imported() -> State {
    with_blank(State { secrets: BTreeMap::new(), ..settled(vec![idle("main")]) })
}

fn with_blank(state: State) -> State {
    State { password: None, has_blank_password: true, ..state }
}

fn sends_password(test_object: &TestObject, state: &State) -> bool {
    let mut effects = test_object.plan::<User>(state).steps.into_iter().map(|step| step.effect);
    effects.any(|effect| matches!(effect, hawser_engine::Effect::Act(Action::Put { sends_password: true, .. })))
}

#[test]
fn the_user_is_adopted_and_edited_with_no_password_and_the_real_one_is_sent_once() {
    let (mut test_object, mut state) = (newcomer(), imported());
    assert_eq!(story(&test_object, &state), ["Ready"]);
    let remarks = play(&mut test_object, &mut state).remarks;
    assert!(remarks.starts_with("the password in Secret shop/password is still a blank, so"), "{remarks}");

    test_object = test_object.edited(json!({"description": "for the shop"}));
    assert_eq!(story(&test_object, &state)[0], "update database user admin/app");
    assert!(!sends_password(&test_object, &state));
    play(&mut test_object, &mut state);
    assert_eq!((story(&test_object, &state), state.secrets.len()), (vec!["Ready".to_owned()], 0));

    state = State { password: password("the-real-one", "7"), has_blank_password: false, ..state };
    assert!(sends_password(&test_object, &state));
    assert_eq!(play(&mut test_object, &mut state).remarks, "");
    assert_eq!(data(&state)["password"], "the-real-one");
    assert_eq!(story(&test_object, &state), ["Ready"]);
}

#[test]
fn connection_secrets_that_exist_are_neither_overwritten_nor_deleted() {
    let mut state = with_blank(settled(vec![idle("main"), idle("gone")]));
    state.clusters = vec![cluster("main", "IDLE", json!({"standardSrv": "mongodb+srv://moved"})), idle("new")];
    for test_object in [user(), newcomer()] {
        assert_eq!(story(&test_object, &state), ["Ready"]);
        assert!(remarks(&test_object, &state).ends_with("no connection Secret is written"));
    }
    assert!(story(&scoped("new"), &state).iter().all(|line| !line.contains("Secret")));
}

#[test]
fn a_user_is_neither_created_nor_renamed() {
    let absent = State { users: BTreeMap::new(), ..imported() };
    let mut with_both = imported();
    let (old, profile) = with_both.users.first_key_value().unwrap();
    with_both.users.insert(UserId { name: "new".to_owned(), ..old.clone() }, profile.clone());
    let renamed = user().edited(json!({"username": "new"}));
    for (test_object, state) in [(newcomer(), absent), (renamed.clone(), imported()), (renamed, with_both)] {
        let plan = test_object.plan::<User>(&state);
        assert!(!plan.steps.iter().any(hawser_engine::Step::can_be_taken), "{:?}", told(&plan));
        assert!(plan.outcome.cause().unwrap().message.ends_with("a new or renamed user needs a real one"));
    }
}
