use axum::http::{HeaderMap, Uri};

use super::routes;

/// The AWS services that the proxy serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Service {
    Ec2,
    Route53,
    Sts,
}

impl Service {
    /// The name in IAM actions and signatures: `ec2`, `route53` or `sts`.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Ec2 => "ec2",
            Self::Route53 => "route53",
            Self::Sts => "sts",
        }
    }

    pub(crate) fn namespace(self) -> &'static str {
        match self {
            Self::Ec2 => "http://ec2.amazonaws.com/doc/2016-11-15/",
            Self::Route53 => "https://route53.amazonaws.com/doc/2013-04-01/",
            Self::Sts => "https://sts.amazonaws.com/doc/2011-06-15/",
        }
    }

    /// Only STS takes calls that are not signed.
    pub(crate) fn addressed(uri: &Uri, credential: Option<&Credential>) -> Self {
        if uri.path().starts_with(routes::PREFIX) {
            Self::Route53
        } else if credential.is_some_and(|credential| credential.service == Self::Ec2.prefix()) {
            Self::Ec2
        } else {
            Self::Sts
        }
    }
}

/// Who a request's signature says it is from, and where it is meant to go.
pub(crate) struct Credential {
    pub key_id: String,
    pub region: String,
    pub service: String,
    pub session_token: Option<String>,
}

impl Credential {
    pub fn from_headers(headers: &HeaderMap) -> Option<Self> {
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let (_, scope) = header("authorization")?.split_once("Credential=")?;
        let [key_id, _date, region, service, ..] = scope.split('/').collect::<Vec<_>>()[..] else { return None };
        Some(Self {
            key_id: key_id.into(),
            region: region.into(),
            service: service.into(),
            session_token: header("x-amz-security-token").map(Into::into),
        })
    }
}
