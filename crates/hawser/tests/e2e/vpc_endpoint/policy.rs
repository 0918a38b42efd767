//! The IAM policy that hawser ships. Every scene checks its calls against it.

use std::collections::BTreeSet;

use simulated_aws::Request;

use crate::support::*;

/// AWS answers this whatever the policy says.
const ALWAYS_ALLOWED: &str = "sts:GetCallerIdentity";

pub fn granted() -> BTreeSet<String> {
    let policy: Value = serde_json::from_str(include_str!("../../../../../deploy/aws-policy.json")).unwrap();
    let statements = policy["Statement"].as_array().unwrap().iter();
    statements.flat_map(|it| serde_json::from_value::<Vec<String>>(it["Action"].clone()).unwrap()).collect()
}

pub fn ungranted(requests: &[Request]) -> BTreeSet<String> {
    let needed: BTreeSet<_> = requests.iter().flat_map(|request| request.iam_actions.clone()).collect();
    needed.difference(&granted()).filter(|action| *action != ALWAYS_ALLOWED).cloned().collect()
}

#[test]
fn the_policy_grants_nothing_that_the_client_never_calls() -> Result<()> {
    let mut client = String::new();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../kinds/vpc-endpoint/src/aws"))? {
        client += &std::fs::read_to_string(file?.path())?;
    }
    let mut unused = granted();
    unused.retain(|action| !client.contains(&format!("\"{}\"", action.split_once(':').unwrap().1)));
    assert_eq!(unused, BTreeSet::new());
    Ok(())
}
