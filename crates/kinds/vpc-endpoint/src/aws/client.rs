//! One identity's clients in one region, and the way every call goes out.

use std::collections::HashMap;
use std::error::Error;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use aws_config::identity::IdentityCache;
use aws_config::retry::RetryConfig;
use aws_config::sts::AssumeRoleProvider;
use aws_config::timeout::TimeoutConfig;
use aws_config::{Region, SdkConfig};
use aws_sdk_ec2::config::http::HttpResponse;
use aws_sdk_ec2::config::{Credentials, SharedCredentialsProvider};
use aws_sdk_ec2::error::{ProvideErrorMetadata, SdkError};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use hawser_cloud::CredentialCache;
use hawser_engine::Backoff;
use hawser_engine::bounds::REPLY_TIME;
use hawser_engine::metrics::CloudCalls;
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use tokio::time::{Interval, MissedTickBehavior};

use super::paging::Pages;
use super::transport::checked_client;
use super::{AwsError, Result};

const ROUTE53_RETRIES: u32 = 3;
const ROUTE53_BACKOFF: Backoff = Backoff { first: Duration::from_millis(100), longest: Duration::from_secs(1) };
/// Route 53's own limit on CreateHostedZone, which is lower than that on all calls.
const NEW_ZONES: Quota = Quota::per_second(NonZeroU32::new(2).unwrap()).allow_burst(NonZeroU32::new(40).unwrap());
/// Longer than the period of checks, so only the clients of rotated keys and deleted objects go.
const IDLE_LIMIT: Duration = Duration::from_hours(2);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Keys {
    pub id: String,
    pub secret: String,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Identity {
    /// `None` for the operator's own credentials, from the SDK's default chain.
    pub keys: Option<Keys>,
    /// Assumed one on top of the other.
    pub roles: Vec<String>,
    pub region: String,
}

type Slot = Arc<OnceCell<Arc<AwsClient>>>;

pub struct ClientCache {
    slots: CredentialCache<Identity, Slot>,
    paces: Mutex<HashMap<String, Arc<Pace>>>,
    opened: AtomicU64,
    route53_period: Duration,
    calls: CloudCalls,
}

/// Spaces out one account's Route 53 calls. Route 53 limits an account as a whole, whoever calls.
pub(super) struct Pace {
    turns: tokio::sync::Mutex<Interval>,
    /// Held across a change of records, since a zone takes one at a time.
    pub changing: tokio::sync::Mutex<()>,
    pub new_zones: DefaultDirectRateLimiter,
}

pub struct AwsClient {
    /// Tells this client from every other, for reads that are shared.
    pub serial: u64,
    pub account: String,
    pub region: String,
    pub(super) ec2: aws_sdk_ec2::Client,
    pub(super) route53: aws_sdk_route53::Client,
    pub(super) pace: Arc<Pace>,
    /// Whether AWS has denied a call that reads many zones at once.
    pub(super) is_denied_many_zones: tokio::sync::Mutex<bool>,
    calls: CloudCalls,
}

impl ClientCache {
    pub fn new(route53_period: Duration, calls: CloudCalls) -> Self {
        let slots = CredentialCache::new(IDLE_LIMIT);
        Self { slots, paces: Mutex::default(), opened: AtomicU64::new(0), route53_period, calls }
    }

    /// All objects with the same identity share one client, and so its cached role credentials.
    pub async fn get(&self, identity: Identity) -> Result<Arc<AwsClient>> {
        let slot = self.slots.get_or_build(identity.clone(), Slot::default);
        slot.get_or_try_init(|| Box::pin(self.open(identity))).await.cloned()
    }

    async fn open(&self, identity: Identity) -> Result<Arc<AwsClient>> {
        let config = configure(&identity).await;
        let caller = aws_sdk_sts::Client::new(&config).get_caller_identity().send();
        let account = counted(&self.calls, "GetCallerIdentity", caller).await?.account;
        let account = account.ok_or(AwsError::incomplete("GetCallerIdentity"))?;
        Ok(self.client(&config, account, identity.region))
    }

    pub(super) fn client(&self, config: &SdkConfig, account: String, region: String) -> Arc<AwsClient> {
        let pace = self.paces.lock().entry(account.clone()).or_insert_with(|| Pace::new(self.route53_period)).clone();
        // The SDK's own retries would not keep the pace.
        let route53 = aws_sdk_route53::config::Builder::from(config).retry_config(RetryConfig::disabled());
        Arc::new(AwsClient {
            serial: self.opened.fetch_add(1, Ordering::Relaxed),
            account,
            region,
            ec2: aws_sdk_ec2::Client::new(config),
            route53: aws_sdk_route53::Client::from_conf(route53.build()),
            pace,
            is_denied_many_zones: false.into(),
            calls: self.calls.clone(),
        })
    }
}

async fn configure(identity: &Identity) -> SdkConfig {
    let mut loader = aws_config::from_env()
        .region(Region::new(identity.region.clone()))
        .http_client(checked_client())
        .identity_cache(IdentityCache::lazy().load_timeout(REPLY_TIME).build())
        .timeout_config(TimeoutConfig::builder().operation_attempt_timeout(REPLY_TIME).build());
    if let Some(Keys { id, secret }) = &identity.keys {
        loader = loader.credentials_provider(Credentials::new(id, secret, None, None, "Secret"));
    }
    let mut config = loader.load().await;
    for role in &identity.roles {
        let assumed = AssumeRoleProvider::builder(role).session_name("hawser").configure(&config).build().await;
        config = config.into_builder().credentials_provider(SharedCredentialsProvider::new(assumed)).build();
    }
    config
}

impl Pace {
    fn new(period: Duration) -> Arc<Self> {
        let mut turns = tokio::time::interval(period);
        turns.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Arc::new(Self { turns: turns.into(), changing: ().into(), new_zones: RateLimiter::direct(NEW_ZONES) })
    }
}

/// A call of the SDK that is about to be sent.
pub(super) trait Call: Future<Output = Result<Self::Reply, SdkError<Self::Refusal, HttpResponse>>> {
    type Reply;
    type Refusal: ProvideErrorMetadata + Error + 'static;
}

impl<T, E: ProvideErrorMetadata + Error + 'static, F: Future<Output = Result<T, SdkError<E, HttpResponse>>>> Call
    for F
{
    type Reply = T;
    type Refusal = E;
}

/// Makes a call and counts it. The SDK's futures are large, so they are boxed.
fn counted<C: Call>(
    calls: &CloudCalls,
    operation: &'static str,
    call: C,
) -> impl Future<Output = Result<C::Reply>> + use<C> {
    let calls = calls.clone();
    let call = Box::pin(call);
    async move {
        let reply = call.await;
        calls.count("aws", operation, reply.is_ok());
        reply.map_err(|error| AwsError::of_call(operation, &error))
    }
}

impl AwsClient {
    pub(super) fn call<C: Call>(
        &self,
        operation: &'static str,
        call: C,
    ) -> impl Future<Output = Result<C::Reply>> + use<C> {
        counted(&self.calls, operation, call)
    }

    /// Reads an EC2 list to its end. `split` takes a page apart into its items and the next page's token.
    /// EC2 sends an empty list as an empty element, so a page without one is no answer.
    pub(super) async fn list<C: Call, T>(
        &self,
        operation: &'static str,
        page: impl Fn(Option<String>) -> C,
        split: impl Fn(C::Reply) -> (Option<Vec<T>>, Option<String>),
    ) -> Result<impl Iterator<Item = T>> {
        let mut all = Vec::new();
        let mut token = None;
        let mut pages = Pages::of(operation);
        loop {
            let (items, next) = split(pages.read(self.call(operation, page(token))).await?);
            all.extend(items.ok_or_else(|| AwsError::unusable(operation, "the reply lacks the list"))?);
            token = next.filter(|token| !token.is_empty());
            if token.is_none() {
                return Ok(all.into_iter());
            }
        }
    }

    /// A Route 53 call. Each attempt waits for the account's next turn, and each retry longer than the last.
    pub(super) async fn paced<C: Call>(&self, operation: &'static str, attempt: impl Fn() -> C) -> Result<C::Reply> {
        let mut failures = 0;
        loop {
            self.pace.turns.lock().await.tick().await;
            match self.call(operation, attempt()).await {
                Err(error) if error.is_transient() && failures < ROUTE53_RETRIES => failures += 1,
                reply => return reply,
            }
            tokio::time::sleep(ROUTE53_BACKOFF.after(failures).mul_f64(1.0 + fastrand::f64())).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_burst_of_new_zones_is_held_back_where_route_53_would_throttle_it() {
        let pace = Pace::new(Duration::from_millis(1));
        let admitted = (0..100).filter(|_| pace.new_zones.check().is_ok()).count();
        assert!((40..100).contains(&admitted), "{admitted}");
    }
}
