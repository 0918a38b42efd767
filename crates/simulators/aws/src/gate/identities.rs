use std::collections::HashMap;

use jiff::Timestamp;

use crate::wire::{ApiError, Call, Credential, Result, Service, matches_wildcards, random_text};

/// The values for `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AccessKey {
    pub id: String,
    pub secret: String,
}

#[derive(Clone)]
pub(crate) struct Caller {
    pub account: String,
    /// Of the user or role.
    pub arn: String,
    /// Of the session, if the caller is a role.
    pub session_arn: Option<String>,
    /// Such tags pass to every role that the session assumes, which then takes `sts:TagSession`.
    pub has_transitive_tags: bool,
}

/// Who may assume a role.
pub(crate) enum Trust {
    /// Account ids, and ARNs of users and roles.
    Principals(Vec<String>),
    WebIdentityToken(String),
}

pub(crate) struct Session {
    pub key: AccessKey,
    pub token: String,
    pub arn: String,
}

struct IssuedKey {
    owner: Caller,
    session_token: Option<String>,
    expires: Timestamp,
}

#[derive(Default)]
pub(crate) struct Identities {
    keys: HashMap<String, IssuedKey>,
    roles: HashMap<String, (Caller, Trust)>,
    /// By account id or ARN. Whoever has no entry may do anything.
    pub allowed_actions: HashMap<String, Vec<String>>,
}

impl Identities {
    pub fn add_user(&mut self, user: Caller) -> AccessKey {
        self.issue("AKIA", IssuedKey { owner: user, session_token: None, expires: Timestamp::MAX })
    }

    pub fn add_role(&mut self, role: Caller, trust: Trust) {
        self.roles.insert(role.arn.clone(), (role, trust));
    }

    pub fn role_trusting(&self, arn: &str, caller: &Caller) -> Result<Caller> {
        match self.roles.get(arn) {
            Some((role, Trust::Principals(trusted)))
                if trusted.contains(&caller.account) || trusted.contains(&caller.arn) =>
            {
                Ok(Caller { has_transitive_tags: caller.has_transitive_tags, ..role.clone() })
            }
            _ => Err(denial(Service::Sts, caller, &format!("sts:AssumeRole on resource: {arn}"))),
        }
    }

    pub fn role_for_token(&self, arn: &str, token: &str) -> Result<Caller> {
        match self.roles.get(arn) {
            Some((role, Trust::WebIdentityToken(trusted))) if trusted == token => Ok(role.clone()),
            _ => Err(ApiError::new("AccessDenied", "Not authorized to perform sts:AssumeRoleWithWebIdentity")),
        }
    }

    pub fn open_session(&mut self, role: Caller, name: &str, expires: Timestamp) -> Session {
        let arn = format!("{}/{name}", role.arn.replacen(":iam:", ":sts:", 1).replacen(":role/", ":assumed-role/", 1));
        let token = random_text(36, 64);
        let owner = Caller { session_arn: Some(arn.clone()), ..role };
        Session {
            key: self.issue("ASIA", IssuedKey { owner, session_token: Some(token.clone()), expires }),
            token,
            arn,
        }
    }

    fn issue(&mut self, prefix: &str, issued: IssuedKey) -> AccessKey {
        let key =
            AccessKey { id: format!("{prefix}{}", random_text(36, 16).to_uppercase()), secret: random_text(36, 40) };
        self.keys.insert(key.id.clone(), issued);
        key
    }

    pub fn authenticate(&self, service: Service, credential: Option<&Credential>) -> Result<Caller> {
        let credential = credential
            .ok_or_else(|| ApiError::new("MissingAuthenticationToken", "Request is missing Authentication Token"))?;
        let key = self.keys.get(&credential.key_id).filter(|key| key.session_token == credential.session_token);
        let (code, message) = match (key, service) {
            (Some(key), _) if Timestamp::now() < key.expires => return Ok(key.owner.clone()),
            (Some(_), Service::Ec2) => ("RequestExpired", "Request has expired."),
            (Some(_), _) => ("ExpiredToken", "The security token included in the request is expired"),
            (None, Service::Ec2) => ("AuthFailure", "AWS was not able to validate the provided access credentials"),
            (None, _) => ("InvalidClientTokenId", "The security token included in the request is invalid."),
        };
        Err(ApiError::new(code, message))
    }

    pub fn authorize(&self, call: &Call) -> Result<()> {
        let Some(caller) = call.caller().filter(|_| call.action != "GetCallerIdentity") else { return Ok(()) };
        let Some(allowed) = self.allowed_actions.get(&caller.arn).or(self.allowed_actions.get(&caller.account)) else {
            return Ok(());
        };
        let is_denied = |action: &String| !allowed.iter().any(|pattern| matches_wildcards(pattern, action));
        call.iam_actions()
            .into_iter()
            .find(is_denied)
            .map_or(Ok(()), |action| Err(denial(call.service, caller, &action)))
    }
}

fn denial(service: Service, caller: &Caller, action: &str) -> ApiError {
    let code = if service == Service::Ec2 { "UnauthorizedOperation" } else { "AccessDenied" };
    let user = caller.session_arn.as_ref().unwrap_or(&caller.arn);
    ApiError::new(code, format!("User: {user} is not authorized to perform: {action}"))
}
