//! The client against the simulator, and its types against recordings of the real service.

use hawser_engine::metrics::CloudCalls;
use serde_json::{Value, json};
use simulated_atlas::{Atlas, Fault, Options};

use super::clusters::{Cluster, Tier};
use super::pace::EndpointSet;
use super::private_link::NewService;
use super::settings::ProcessArgs;
use super::users::{Profile, UserId};
use super::*;
use crate::api::Cloud;
use crate::testing::from;

struct Rig {
    atlas: Atlas,
    api: Api,
}

impl Rig {
    async fn start(grant: Grant, options: Options) -> Self {
        let atlas = Atlas::start(options).await.unwrap();
        let (key, account) = (atlas.api_key(), atlas.service_account());
        let (id, secret) = match grant {
            Grant::ApiKey => (key.public_key, key.private_key),
            Grant::ServiceAccount => (account.client_id, account.client_secret),
        };
        let transport = Transport::new(atlas.url().parse().unwrap(), Pacing::On, CloudCalls::default());
        let credentials = Credentials { organization: key.org_id, grant, id, secret: secret.into() };
        Self {
            api: Api::new(&transport, credentials, Duration::ZERO).in_project(&atlas.seed_project("shop").unwrap()),
            atlas,
        }
    }

    async fn with_key() -> Self {
        Self::start(Grant::ApiKey, Options::default()).await
    }

    /// The same login with another secret.
    fn with_secret(&self, secret: &str) -> Api {
        let Credentials { organization, grant, id, .. } = &self.api.login.credentials;
        let (organization, id) = (organization.clone(), id.clone());
        let credentials = Credentials { organization, grant: *grant, id, secret: secret.into() };
        Api::new(&self.api.transport, credentials, Duration::ZERO).in_project(&self.api.project)
    }

    /// Takes the statuses of the answers so far, with `token` for a token that was issued.
    fn answers(&self) -> String {
        let shown = |it: &simulated_atlas::Request| match it.status {
            200 if it.is_token_request() => "token".to_owned(),
            status => status.to_string(),
        };
        let answers: Vec<_> = self.atlas.requests().iter().map(shown).collect();
        self.atlas.clear_requests();
        answers.join(" ")
    }

    async fn read_thrice(&self) -> String {
        for _ in 0..3 {
            self.api.project().await.unwrap();
        }
        self.answers()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        assert!(std::thread::panicking() || self.atlas.violations().is_empty(), "{:#?}", self.atlas.violations());
    }
}

fn user_id(name: &str) -> UserId {
    UserId { database: "admin".to_owned(), name: name.to_owned() }
}

#[tokio::test]
async fn a_nonce_is_reused_until_atlas_wants_a_fresh_one() {
    let rig = Rig::with_key().await;
    assert_eq!(rig.read_thrice().await, "401 200 200 200");
    rig.atlas.expire_nonces();
    assert_eq!(rig.read_thrice().await, "401 200 200 200");
}

#[tokio::test]
async fn a_wrong_key_answers_one_challenge_and_gives_up() {
    let rig = Rig::with_key().await;
    let error = rig.with_secret("wrong").project().await.unwrap_err();
    assert_eq!((&*error.to_string(), &*rig.answers()), ("Atlas answered 401 Unauthorized", "401 401"));
}

#[tokio::test]
async fn a_token_is_shared_and_renewed_when_refused_or_when_the_secret_changes() {
    let rig = Rig::start(Grant::ServiceAccount, Options::default()).await;
    let again = rig.with_secret(&rig.atlas.service_account().client_secret);
    tokio::try_join!(rig.api.project(), again.project()).unwrap();
    assert_eq!(rig.answers(), "token 200 200");
    rig.atlas.revoke_tokens();
    assert_eq!(rig.read_thrice().await, "401 token 200 200 200");
    rig.with_secret("wrong").project().await.unwrap_err();
    assert_eq!(rig.answers(), "401");
}

#[tokio::test]
async fn a_refusal_for_want_of_rights_costs_no_token() {
    let rig = Rig::start(Grant::ServiceAccount, Options::default()).await;
    assert_eq!(rig.api.project_named("none").await.unwrap(), None);
    rig.atlas.inject(Fault::error(401, "USER_UNAUTHORIZED"));
    assert!(rig.api.project().await.unwrap_err().is(&["USER_UNAUTHORIZED"]));
    assert_eq!(rig.read_thrice().await, "token 401 401 200 200 200");
}

#[tokio::test]
async fn a_token_that_cannot_be_replaced_is_not_thrown_away() {
    let rig = Rig::start(Grant::ServiceAccount, Options::default()).await;
    rig.read_thrice().await;
    rig.atlas.inject(Fault::bare(401));
    rig.atlas.inject(Fault::rate_limited(Some(600)).path_ends_with("/token"));
    rig.api.project().await.unwrap_err();
    assert_eq!(rig.read_thrice().await, "401 429 200 200 200");
}

#[tokio::test]
async fn an_endpoint_is_absent_with_its_service() {
    let rig = Rig::with_key().await;
    let service = from(json!({"id": "0".repeat(24), "cloudProvider": "AWS"}));
    assert_eq!(rig.api.endpoint(&service, "vpce-0123456789abcdef0").await.unwrap(), None);
    rig.api.delete_endpoint(&service, "vpce-0123456789abcdef0").await.unwrap();
}

#[tokio::test]
async fn an_overview_serves_each_other_user_once() {
    let rig = Rig::with_key().await;
    let user = |name| hawser_engine::Address::namespaced::<crate::api::AtlasDatabaseUser>("shop", name);
    rig.api.share_overview(user("a"), overview::Overview { project_name: "shop".to_owned(), clusters: Vec::new() });
    assert!(rig.api.in_project("other").recent_overview(user("b")).is_none());
    assert_eq!(["a", "b", "c", "b"].map(|it| rig.api.recent_overview(user(it)).is_some()), [false, true, true, false]);
}

#[tokio::test]
async fn every_page_is_read_and_a_failed_one_fails_the_list() {
    let rig = Rig::start(Grant::ApiKey, Options { max_page_size: 2, ..Options::default() }).await;
    for number in 0..5 {
        rig.atlas.seed_access_list_entry(&rig.api.project, &format!("10.{number}.0.0/16")).unwrap();
        rig.atlas.seed_cluster(&rig.api.project, &format!("big{number}"), "M10").unwrap();
        rig.atlas.seed_cluster(&rig.api.project, &format!("small{number}"), "FLEX").unwrap();
    }
    assert_eq!(rig.api.access_list().await.unwrap().len(), 5);
    assert_eq!(rig.answers(), "401 200 200 200");
    assert_eq!(rig.api.clusters().await.unwrap().len(), 10);
    for list in ["/clusters", "/flexClusters"] {
        rig.atlas.inject(Fault::error(400, "CANNOT_USE_FLEX_CLUSTER_IN_CLUSTER_API").path_ends_with(list));
        rig.api.clusters().await.unwrap_err();
    }
}

#[tokio::test]
async fn a_rate_limit_silences_one_project_for_as_long_as_atlas_asks() {
    let faults = [(Fault::rate_limited(Some(600)), 600), (Fault::unavailable(Some(90)), 90), (Fault::bare(429), 10)];
    for (fault, seconds) in faults {
        let rig = Rig::with_key().await;
        rig.atlas.inject(fault);
        let error = rig.api.project().await.unwrap_err();
        assert!(matches!(error, AtlasError::Throttled { wait, .. } if wait.as_secs() == seconds), "{error:?}");
        rig.answers();
        assert_eq!(rig.api.access_list().await.unwrap_err().to_string(), error.to_string());
        rig.api.in_project(&rig.atlas.seed_project("other").unwrap()).project().await.unwrap();
        assert_eq!(rig.answers(), "200");
    }
}

#[tokio::test]
async fn only_a_not_found_code_means_absent() {
    let rig = Rig::with_key().await;
    let read_all = async || {
        [
            rig.api.project_named("none").await.map(|it| it.is_none()),
            rig.api.cluster("none").await.map(|it| it.is_none()),
            rig.api.user(&user_id("none")).await.map(|it| it.is_none()),
            rig.api.service(Cloud::Aws, &"0".repeat(24)).await.map(|it| it.is_none()),
            rig.api.access_entry_state("10.0.0.0/8").await.map(|it| it.is_none()),
        ]
        .map(|read| read.ok())
    };
    assert_eq!(read_all().await, [Some(true); 5]);
    let others = [Fault::error(403, "IP_ADDRESS_NOT_ON_ACCESS_LIST"), Fault::server_error(), Fault::lost_reply()];
    for fault in [404, 401, 403, 502, 302].map(Fault::bare).into_iter().chain(others) {
        rig.atlas.clear_faults();
        rig.atlas.inject(fault.clone().always());
        assert_eq!(read_all().await, [None; 5], "{fault:?}");
    }
}

#[tokio::test]
async fn an_odd_name_reaches_atlas_as_it_is() {
    let rig = Rig::with_key().await;
    let (id, password) = (user_id("a/b?c#d %2F é"), "long enough".into());
    let profile: Profile = from(json!({"roles": [{"roleName": "read", "databaseName": "shop"}]}));
    rig.api.put_user(&id, None, &profile, Some(&password)).await.unwrap();
    assert_eq!(rig.api.user(&id).await.unwrap().unwrap().roles, profile.roles);
    rig.api.delete_user(&id).await.unwrap();
    assert_eq!(rig.atlas.leftovers().await, ["project shop"]);
}

#[tokio::test]
async fn a_password_that_atlas_quotes_is_masked() {
    let rig = Rig::with_key().await;
    rig.atlas.inject(Fault::error(400, "COMMON_PASSWORD"));
    let profile: Profile = from(json!({"roles": [{"roleName": "read", "databaseName": "shop"}]}));
    let error = rig.api.put_user(&user_id("app"), None, &profile, Some(&"simulator".into())).await.unwrap_err();
    assert_eq!(error.to_string(), "Atlas answered 400 COMMON_PASSWORD: The *** was told to refuse this request.");
}

#[tokio::test]
async fn additions_to_an_access_list_wait_their_turn() {
    let rig = Rig::with_key().await;
    let entries = [from(json!({"cidrBlock": "10.0.0.0/8"}))];
    let turn = rig.api.transport.take_turn(&rig.api.project).await;
    let mut adding = Box::pin(rig.api.add_access_entries(&entries));
    let elsewhere = rig.api.in_project(&rig.atlas.seed_project("other").unwrap());
    tokio::select! {
        _ = &mut adding => panic!("it did not wait"),
        added = elsewhere.add_access_entries(&entries) => added.unwrap(),
    }
    assert_eq!(rig.atlas.writes().len(), 1);
    drop(turn);
    adding.await.unwrap();
}

#[tokio::test]
async fn a_create_that_finds_the_thing_there_says_so_and_a_mere_clash_is_an_error() {
    let rig = Rig::with_key().await;
    let api = &rig.api;
    assert_eq!(api.create_project(&from(json!({"name": "shop"}))).await.unwrap(), None);
    let (id, password) = (user_id("app"), "long enough".into());
    let profile: Profile = from(json!({"roles": [{"roleName": "read", "databaseName": "shop"}]}));
    for expected in [Some(()), None] {
        assert_eq!(api.put_user(&id, None, &profile, Some(&password)).await.unwrap(), expected);
    }
    let new: NewService = from(json!({"providerName": "AWS", "region": "us-east-1"}));
    let service = api.create_service(&new, |_| true).await.unwrap().unwrap();
    assert_eq!(api.create_service(&new, |_| true).await.unwrap(), None);
    rig.atlas.advance().await;
    let endpoint = from(json!({"id": "vpce-0123456789abcdef0"}));
    for is_new in [true, false] {
        assert_eq!(api.create_endpoint(&service, &endpoint).await.unwrap().is_some(), is_new);
    }

    rig.atlas.inject(Fault::error(409, "GROUP_ALREADY_EXISTS").method("POST"));
    assert!(api.create_project(&from(json!({"name": "unseen"}))).await.unwrap_err().is(&["GROUP_ALREADY_EXISTS"]));
}

#[tokio::test]
async fn a_call_whose_turn_is_far_off_is_not_sent_and_says_when_to_come_back() {
    let rig = Rig::with_key().await;
    let (pacer, now) = (rig.api.transport.pacer.as_ref().unwrap(), Instant::now());
    let later = now + Duration::from_hours(1);
    while pacer.book(EndpointSet::Project, &rig.api.project, later, later).is_ok() {}
    let error = rig.api.project().await.unwrap_err();
    assert!(error.to_string().ends_with("rate limit of 500 a minute") && error.wait().is_some(), "{error}");
    assert_eq!(rig.answers(), "");
    rig.api.access_list().await.unwrap();
    rig.api.in_project(&rig.atlas.seed_project("other").unwrap()).project().await.unwrap();
}

#[test]
fn atlas_for_government_is_known_by_its_host() {
    let is_government = |base: &str| {
        let (organization, id) = Default::default();
        let credentials = Credentials { organization, grant: Grant::ApiKey, id, secret: "".into() };
        Api::new(
            &Transport::new(base.parse().unwrap(), Pacing::Auto, CloudCalls::default()),
            credentials,
            Duration::ZERO,
        )
        .is_government()
    };
    assert!(is_government("https://cloud.mongodbgov.com/"));
    assert!(!is_government("https://cloud.mongodb.com/mongodbgov.com"));
}

/// Each leaf of `kept` is in `whole`, so decoding has neither invented nor bent a value.
fn assert_within(kept: &Value, whole: &Value, path: &str) {
    match kept {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, it)| assert_within(it, &whole[name], &format!("{path}.{name}")));
        }
        Value::Array(items) => {
            assert_eq!(Some(items.len()), whole.as_array().map(Vec::len), "{path}");
            items.iter().enumerate().for_each(|(at, it)| assert_within(it, &whole[at], &format!("{path}[{at}]")));
        }
        Value::Number(number) => assert_eq!(number.as_f64(), whole.as_f64(), "{path}"),
        _ => assert_eq!(kept, whole, "{path}"),
    }
}

fn assert_decodes_as_a_cluster(answer: &Value, place: &str) {
    let cluster: Cluster = from(answer.clone());
    assert_within(&json!(cluster), answer, place);
    let first = &answer["replicationSpecs"][0]["regionConfigs"][0];
    let tier = if first["providerName"] == "TENANT" { Tier::Free } else { Tier::Dedicated };
    assert_eq!(cluster.tier(), tier, "{place}");
    let kept = json!(cluster);
    for pointer in ["/stateName", "/mongoDBVersion", "/mongoDBMajorVersion", "/connectionStrings/standardSrv", "/tags"]
    {
        assert_eq!(kept.pointer(pointer), answer.pointer(pointer), "{place}{pointer}");
    }
}

#[test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
fn every_recorded_answer_in_a_version_that_hawser_asks_for_is_understood() {
    let folder = format!("{}/clouds/atlas/recorded", std::env::var("HAWSER_REFERENCE_DIR").unwrap());
    let mut understood = 0;
    for file in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let recording: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        for exchange in recording["exchanges"].as_array().unwrap() {
            let (answer, place) = (&exchange["response"], format!("{} {}", file.display(), exchange["index"]));
            let status = reqwest::StatusCode::from_u16(from(exchange["status"].clone())).unwrap();
            if !status.is_success() {
                let error = AtlasError::of(status, answer.to_string().as_bytes());
                assert!(error.is(&[answer["errorCode"].as_str().unwrap()]), "{place}: {error}");
            } else if exchange["version"].as_str() < Some(clusters::READ_VERSION) {
                continue;
            } else if exchange["path"].as_str().unwrap().ends_with("/processArgs") {
                assert_within(&json!(from::<ProcessArgs>(answer.clone())), answer, &place);
            } else if answer["results"].is_array() {
                let page: Page<Value> = from(answer.clone());
                assert!(page.total_count.is_some_and(|total| total >= page.results.len()), "{place}");
                page.results.iter().for_each(|cluster| assert_decodes_as_a_cluster(cluster, &place));
            } else {
                assert_decodes_as_a_cluster(answer, &place);
            }
            understood += 1;
        }
    }
    assert_eq!(understood, 46);
}
