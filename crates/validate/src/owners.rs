//! Two manifests that name one cloud resource, of which only one can own it.

use std::collections::HashMap;

use hawser_engine::{Address, Stake, TypeRef};
use hawser_manifests::{FieldPath, Manifest};
use serde_json::Value;

use crate::defect::{Aspect, Defect};
use crate::{Finding, Origin, Severity};

/// Objects of the other kinds share their resources by design.
const KINDS_WITH_ONE_OWNER: [&str; 3] = ["AtlasDatabaseUser", "AtlasDeployment", "ComputeServiceAttachment"];

/// An object's wish to be the only owner of a resource.
pub struct Claim {
    claimant: Address,
    resource: String,
    /// Where in the outermost manifest the claimant is named.
    named_at: FieldPath,
}

pub fn claims(group: &str, object: &Value, stakes: Vec<Stake>, named_at: &FieldPath) -> Vec<Claim> {
    let kind = object["kind"].as_str().unwrap_or_default();
    if !KINDS_WITH_ONE_OWNER.contains(&kind) {
        return Vec::new();
    }
    let metadata = &object["metadata"];
    let namespace = metadata["namespace"].as_str().unwrap_or("default");
    let claimant =
        TypeRef::preferred(group, kind).named(Some(namespace), metadata["name"].as_str().unwrap_or_default());
    let claim =
        |stake: Stake| Claim { claimant: claimant.clone(), resource: stake.resource, named_at: named_at.clone() };
    stakes.into_iter().map(claim).collect()
}

/// A warning for each claim to a resource that another object claimed first. One object that is written twice, as for
/// two clusters, is not its own rival.
pub fn rivals(claims: &[(&Manifest, Claim)]) -> Vec<Finding> {
    let mut first_claims = HashMap::new();
    let mut findings = Vec::new();
    for (manifest, claim) in claims {
        let key = (&claim.claimant.type_, &claim.resource);
        let (first_manifest, first) = *first_claims.entry(key).or_insert((*manifest, claim));
        if !first.claimant.is(&claim.claimant) {
            let place = first_manifest.locate(&first.named_at);
            let message = format!("{} is also named by {}, at {place}", claim.resource, first.claimant);
            let hint = "only one object can own it, and the other reports a Conflict until the owner is deleted";
            let defect = Defect::new(&claim.named_at, Aspect::Value, message).hint(Some(hint.to_owned()));
            findings.push(Finding::new(manifest, Severity::Warning, Origin::Controller, defect));
        }
    }
    findings
}
