//! Builds the planners' inputs from JSON, and makes up input for what hawser parses.

use std::fmt::Debug;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use simulated_atlas::{Atlas, Options};

use crate::client::{Api, Credentials, Grant, Pacing, Transport};

/// A client with the simulator's key, which sends its calls to `base`.
pub fn client(atlas: &Atlas, base: &str) -> Api {
    let key = atlas.api_key();
    let credentials = Credentials {
        organization: key.org_id,
        grant: Grant::ApiKey,
        id: key.public_key,
        secret: key.private_key.into(),
    };
    Api::new(&Transport::new(base.parse().unwrap(), Pacing::Auto, Default::default()), credentials, Default::default())
}

/// A simulator whose time moves only when it is told to, and a client for an empty project in it.
pub async fn simulated_project() -> (Atlas, Api) {
    let atlas = Atlas::start(Options::default()).await.unwrap();
    atlas.hold();
    let api = client(&atlas, &atlas.url()).in_project(&atlas.seed_project("shop").unwrap());
    (atlas, api)
}

#[track_caller]
pub fn from<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

/// Runs `check` on the same cases every time: a few, or as many as `PROPTEST_CASES` says.
pub fn fuzz<T: Debug>(inputs: impl Strategy<Value = T>, check: impl Fn(T)) {
    let cases = std::env::var("PROPTEST_CASES").map_or(64, |count| count.parse().expect("PROPTEST_CASES is a number"));
    let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let result = TestRunner::new(config).run(&inputs, |input| {
        check(input);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

/// Small documents whose keys often repeat, and sometimes need escaping in a pointer.
pub fn any_json() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        "(?s).{0,6}".prop_map(Value::from),
    ];
    scalar.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            btree_map("[ab01~/-]{0,2}", inner, 0..4).prop_map(|fields| json!(fields)),
        ]
    })
}
