//! AWS's refusals, in its own words.

use std::error::Error;

use aws_sdk_ec2::config::http::HttpResponse;
use aws_sdk_ec2::error::{BuildError, ErrorMetadata, ProvideErrorMetadata, SdkError};
use aws_sdk_ec2::types::UnsuccessfulItem;
use aws_sdk_sts::operation::assume_role::AssumeRoleError;
use aws_sdk_sts::operation::assume_role_with_web_identity::AssumeRoleWithWebIdentityError;
use hawser_engine::bounds::{Exceeded, REPLY_TIME, shortened};
use hawser_engine::describe;

use super::document::BadReply;

/// EC2 follows a denial with this and a text that differs on every call.
const ENCODED_DETAILS: &str = " Encoded authorization failure message";
const TRANSIENT: &[&str] = &[
    "ConcurrentModification",
    "InternalFailure",
    "PriorRequestNotComplete",
    "ServiceUnavailable",
    "Throttling",
    "ThrottlingException",
];

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{operation} failed: {}{message}", code.as_ref().map(|code| format!("{code}: ")).unwrap_or_default())]
pub struct AwsError {
    operation: &'static str,
    /// Absent when no answer came.
    code: Option<String>,
    message: String,
}

impl AwsError {
    pub fn is(&self, codes: &[&str]) -> bool {
        self.code.as_deref().is_some_and(|code| codes.contains(&code))
    }

    pub fn is_denial(&self) -> bool {
        self.is(&["UnauthorizedOperation", "AccessDenied", "AccessDeniedException", "NotAuthorizedException"])
    }

    /// Whether the same Route 53 call may work in a moment.
    pub(super) fn is_transient(&self) -> bool {
        self.code.is_none() || self.is(TRANSIENT)
    }

    /// Whether Route 53 refused because the zone is another account's. A missing permission has the same code, and
    /// names the action instead.
    pub(super) fn is_about_another_accounts_zone(&self) -> bool {
        self.is(&["AccessDenied"]) && self.message.contains("is not authorized to access this resource")
    }

    pub(super) fn of_call<E>(operation: &'static str, error: &SdkError<E, HttpResponse>) -> Self
    where
        E: ProvideErrorMetadata + Error + 'static,
    {
        let own = error.as_service_error().map(|refusal| (operation, refusal.meta()));
        let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
        match own.or_else(|| causes.find_map(refusal_of_credentials)) {
            Some((operation, refusal)) if refusal.code().is_some() => {
                Self::refusal(operation, refusal.code(), refusal.message())
            }
            _ => Self::refusal(operation, None, Some(&unanswered(error))),
        }
    }

    /// Some EC2 calls succeed and list what they did not do.
    pub(super) fn of_item(operation: &'static str, item: &UnsuccessfulItem) -> Self {
        Self::refusal(operation, item.error().and_then(|it| it.code()), item.error().and_then(|it| it.message()))
    }

    pub(super) fn incomplete(operation: &'static str) -> Self {
        Self::unusable(operation, "the reply lacks the resource")
    }

    /// AWS did not refuse the call, but what it answered cannot be used.
    pub(super) fn unusable(operation: &'static str, why: &str) -> Self {
        Self::refusal(operation, None, Some(why))
    }

    fn refusal(operation: &'static str, code: Option<&str>, message: Option<&str>) -> Self {
        let message = shortened(message.unwrap_or("no reason was given"));
        let message = message.split_once(ENCODED_DETAILS).map_or(message.as_str(), |(plain, _)| plain);
        Self { operation, code: code.map(shortened), message: message.to_owned() }
    }
}

impl From<BuildError> for AwsError {
    fn from(error: BuildError) -> Self {
        Self::refusal("Building a request", None, Some(&error.to_string()))
    }
}

fn refusal_of_credentials<'a>(cause: &'a (dyn Error + 'static)) -> Option<(&'static str, &'a ErrorMetadata)> {
    let role = cause.downcast_ref::<AssumeRoleError>().map(|error| ("AssumeRole", error.meta()));
    let web_identity = cause.downcast_ref::<AssumeRoleWithWebIdentityError>();
    role.or(web_identity.map(|error| ("AssumeRoleWithWebIdentity", error.meta())))
}

fn unanswered<E: Error + 'static>(error: &SdkError<E, HttpResponse>) -> String {
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    if let Some(reply) = causes.find_map(|cause| cause.downcast_ref::<BadReply>()) {
        return reply.to_string();
    }
    if matches!(error, SdkError::TimeoutError(_)) {
        return BadReply::Exceeded(Exceeded::Time(REPLY_TIME)).to_string();
    }
    match error.raw_response().map(HttpResponse::status).filter(|status| !status.is_success()) {
        Some(status) => format!("the answer was HTTP {status} and not one of AWS's"),
        None => describe(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_part_of_a_denial_that_changes_on_every_call_is_left_out() {
        let message = "You are not authorized. Encoded authorization failure message: x9Zq";
        let error = AwsError::refusal("CreateTags", Some("UnauthorizedOperation"), Some(message));
        assert_eq!(error.to_string(), "CreateTags failed: UnauthorizedOperation: You are not authorized.");
        assert!(error.is_denial());
    }

    #[test]
    fn a_long_message_is_cut_before_it_is_kept() {
        let error = AwsError::refusal("CreateTags", Some("Blocked"), Some(&"x".repeat(3_000_000)));
        assert_eq!(error.message.len(), hawser_engine::bounds::MESSAGE_BYTES + "...".len());
    }
}
