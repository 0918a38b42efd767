//! STS is answered here alone, because the proxy has to know every key that it hands out.

use std::time::Duration;

use jiff::Timestamp;

use crate::cloud::Cloud;
use crate::wire::{ApiError, Call, Result, Xml};

const SHORTEST_SESSION: u64 = 900;
const LONGEST_SESSION: u64 = 43_200;
const ONE_HOUR: u64 = 3600;

pub(crate) fn perform(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let result = Xml::new(format!("{}Result", call.action));
    let result = match (call.action.as_str(), call.caller()) {
        ("GetCallerIdentity", Some(caller)) => result
            .field("Account", &caller.account)
            .field("Arn", caller.session_arn.as_ref().unwrap_or(&caller.arn))
            .field("UserId", &caller.account),
        ("AssumeRole" | "AssumeRoleWithWebIdentity", _) => result.with_all(assume_role(cloud, call)?),
        (action, _) => return Err(ApiError::new("InvalidAction", format!("{action} is not simulated"))),
    };
    Ok(call.reply().with(result))
}

fn assume_role(cloud: &Cloud, call: &Call) -> Result<[Xml; 2]> {
    let role_arn = call.params.required("RoleArn")?;
    let session_name = session_name(call)?;
    let asked = session_length(call)?;
    let length = cloud.options.session_limit.map_or(asked, |limit| limit.min(asked));
    let expires = Timestamp::now().checked_add(length).map_err(ApiError::internal)?;

    let identities = &mut cloud.state().identities;
    let role = match call.caller() {
        Some(caller) => identities.role_trusting(role_arn, caller)?,
        None => identities.role_for_token(role_arn, call.params.required("WebIdentityToken")?)?,
    };
    let session = identities.open_session(role, session_name, expires);
    let credentials = Xml::new("Credentials")
        .field("AccessKeyId", &session.key.id)
        .field("SecretAccessKey", session.key.secret)
        .field("SessionToken", session.token)
        .field("Expiration", expires);
    let user = Xml::new("AssumedRoleUser")
        .field("Arn", session.arn)
        .field("AssumedRoleId", format!("{}:{session_name}", session.key.id));
    Ok([credentials, user])
}

fn session_name(call: &Call) -> Result<&str> {
    let name = call.params.required("RoleSessionName")?;
    let allowed = |c: char| c.is_ascii_alphanumeric() || "_+=,.@-".contains(c);
    if !(2..=64).contains(&name.len()) || !name.chars().all(allowed) {
        let message = format!("Value '{name}' at 'roleSessionName' must match [\\w+=,.@-]{{2,64}}");
        return Err(ApiError::new("ValidationError", message));
    }
    Ok(name)
}

fn session_length(call: &Call) -> Result<Duration> {
    let seconds = call.params.parsed("DurationSeconds")?.unwrap_or(ONE_HOUR);
    let chained = call.caller().is_some_and(|caller| caller.session_arn.is_some());
    let longest = if chained { ONE_HOUR } else { LONGEST_SESSION };
    if !(SHORTEST_SESSION..=longest).contains(&seconds) {
        let message = format!("DurationSeconds must be between {SHORTEST_SESSION} and {longest} for this caller");
        return Err(ApiError::new("ValidationError", message));
    }
    Ok(Duration::from_secs(seconds))
}
