use std::collections::HashMap;
use std::num::NonZeroU32;
use std::time::Instant;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};

use crate::wire::{ApiError, Call, Result, Scope, Service};
use crate::{Rate, Throttling};

#[derive(PartialEq, Eq, Hash)]
enum Bucket {
    Ec2 { scope: Scope, action: String },
    Route53 { account: String },
    ZoneCreations { account: String },
}

pub(crate) struct Throttle {
    limits: Option<Throttling>,
    buckets: HashMap<Bucket, DefaultDirectRateLimiter>,
    last_zone_change: HashMap<String, Instant>,
}

impl Throttle {
    pub fn new(limits: Option<Throttling>) -> Self {
        Self { limits, buckets: HashMap::new(), last_zone_change: HashMap::new() }
    }

    pub fn admit(&mut self, call: &Call) -> Result<()> {
        let Some(limits) = self.limits.clone() else { return Ok(()) };
        match call.service {
            Service::Ec2 => self.admit_ec2(call, &limits),
            Service::Route53 => self.admit_route53(call, &limits),
            Service::Sts => Ok(()),
        }
    }

    fn admit_ec2(&mut self, call: &Call, limits: &Throttling) -> Result<()> {
        let rate = match call.action.as_str() {
            "CreateVpcEndpoint" | "ModifyVpcEndpoint" | "DeleteVpcEndpoints" => limits.endpoint_writes,
            _ if call.is_write() => limits.ec2_writes,
            _ => limits.ec2_reads,
        };
        if !self.take_token(Bucket::Ec2 { scope: call.scope.clone(), action: call.action.clone() }, rate) {
            return Err(ApiError::new("RequestLimitExceeded", "Request limit exceeded."));
        }
        Ok(())
    }

    fn admit_route53(&mut self, call: &Call, limits: &Throttling) -> Result<()> {
        let account = || call.scope.account.clone();
        if !self.take_token(Bucket::Route53 { account: account() }, limits.route53) {
            // The model of the tagging calls has a code of its own for this.
            let code = if call.action.contains("TagsFor") { "ThrottlingException" } else { "Throttling" };
            return Err(ApiError::new(code, "Rate exceeded"));
        }
        if call.action == "CreateHostedZone"
            && !self.take_token(Bucket::ZoneCreations { account: account() }, limits.zone_creations)
        {
            return Err(ApiError::new("Throttling", "Rate exceeded"));
        }
        if call.action == "ChangeResourceRecordSets" {
            let zone = call.params.required("Id")?;
            if self.last_zone_change.get(zone).is_some_and(|last| last.elapsed() < limits.zone_busy) {
                let message = "The request was rejected because Route 53 was still processing a prior request.";
                return Err(ApiError::new("PriorRequestNotComplete", message));
            }
            self.last_zone_change.insert(zone.into(), Instant::now());
        }
        Ok(())
    }

    fn take_token(&mut self, bucket: Bucket, rate: Rate) -> bool {
        let Some(quota) = Quota::with_period(rate.refill) else { return true };
        let quota = quota.allow_burst(NonZeroU32::new(rate.burst).unwrap_or(NonZeroU32::MIN));
        self.buckets.entry(bucket).or_insert_with(|| RateLimiter::direct(quota)).check().is_ok()
    }
}
