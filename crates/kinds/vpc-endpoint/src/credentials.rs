//! The only way to an AWS client, and the guards that keep a tenant from borrowing hawser's rights.

use std::sync::Arc;
use std::time::Duration;

use hawser_engine::metrics::CloudCalls;
use hawser_engine::{Address, Reader};
use k8s_openapi::api::core::v1::Secret;
use serde::{Deserialize, Serialize};

use crate::api::SecretRef;
use crate::aws::{AwsClient, ClientCache, Identity, Keys};
use crate::model::{is_region, is_role_arn};
use crate::problem::{Problem, Reason, Result};
use crate::settings::Settings;

/// How to reach one region of one account.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Access {
    pub region: String,
    /// Base credentials in place of the operator's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<SecretRef>,
    /// Assumed on top of the base credentials.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
}

impl Access {
    pub fn new(region: &str, secret: &SecretRef, role: &str) -> Self {
        Self {
            region: region.to_owned(),
            secret: (!secret.name.is_empty()).then(|| secret.clone()),
            role: (!role.is_empty()).then(|| role.to_owned()),
        }
    }
}

impl SecretRef {
    fn namespace_or<'a>(&'a self, own: &'a str) -> &'a str {
        if self.namespace.is_empty() { own } else { &self.namespace }
    }

    pub fn address(&self, own_namespace: &str) -> Address {
        Address::namespaced::<Secret>(self.namespace_or(own_namespace), &self.name)
    }
}

pub struct Connector {
    settings: Arc<Settings>,
    clients: ClientCache,
}

impl Connector {
    pub fn new(settings: Arc<Settings>, calls: CloudCalls) -> Self {
        let route53_period = Duration::from_secs(1) / u32::from(settings.route53_rate.get());
        Self { settings, clients: ClientCache::new(route53_period, calls) }
    }

    /// A client for an object in `namespace`. `access` may come from an annotation, so all of it is checked here.
    pub async fn open(&self, reader: &Reader, namespace: &str, access: &Access) -> Result<Arc<AwsClient>> {
        let region = access.region.clone();
        if !is_region(&region) {
            return Err(Problem::stuck(Reason::InvalidSpec, format!("{region:?} is not an AWS region")));
        }
        let mut identity = match &access.secret {
            Some(secret) => self.read_secret(reader, namespace, secret).await?,
            None => Identity::default(),
        };
        identity.roles.extend(access.role.clone());
        if let (None, Some(role)) = (&identity.keys, identity.roles.first())
            && !self.settings.aws_allowed_roles.iter().any(|pattern| fits(pattern, role))
        {
            let message =
                format!("hawser may assume {role} with its own identity only if --aws-allowed-roles lists it");
            return Err(Problem::stuck(Reason::NotAllowed, message));
        }
        Ok(self.clients.get(Identity { region, ..identity }).await?)
    }

    async fn read_secret(&self, reader: &Reader, namespace: &str, reference: &SecretRef) -> Result<Identity> {
        let address = reference.address(namespace);
        let theirs = reference.namespace_or(namespace);
        if theirs != namespace && !self.settings.aws_credential_namespaces.iter().any(|allowed| allowed == theirs) {
            let message = format!("{address} is in another namespace, which --aws-credential-namespaces does not list");
            return Err(Problem::stuck(Reason::NotAllowed, message));
        }
        let unusable = |why| Problem::stuck(Reason::InvalidCredentials, format!("{address} {why}"));
        let absent = || Problem::waiting(Reason::InvalidCredentials, format!("{address} does not exist"));
        let secret = reader.get::<Secret>(&address).await?.into_option().ok_or_else(absent)?;
        let value = |key| {
            let text = String::from_utf8_lossy(&secret.data.as_ref()?.get(key)?.0).trim().to_owned();
            (!text.is_empty()).then_some(text)
        };
        match (value("role_arn"), value("aws_access_key_id"), value("aws_secret_access_key")) {
            (Some(role), ..) if is_role_arn(&role) => Ok(Identity { roles: vec![role], ..Identity::default() }),
            (Some(_), ..) => Err(unusable("has a role_arn that is not the ARN of a role")),
            (None, Some(id), Some(secret)) => Ok(Identity { keys: Some(Keys { id, secret }), ..Identity::default() }),
            (None, ..) => Err(unusable("needs role_arn, or both aws_access_key_id and aws_secret_access_key")),
        }
    }
}

/// Whether `text` fits a pattern in which `*` stands for any text.
fn fits(pattern: &str, text: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_admits_only_the_roles_it_spells() {
        let role = "arn:aws:iam::111122223333:role/links-eu";
        for pattern in [role, "*", "arn:aws:iam::*:role/links-*", "arn:*:iam::111122223333:role/*-eu"] {
            assert!(fits(pattern, role), "{pattern}");
        }
        for pattern in ["", "arn:aws:iam::111122223333:role/links", "*:role/admin*", "arn:aws-us-gov:*", "*-eu*-eu"] {
            assert!(!fits(pattern, role), "{pattern}");
        }
    }
}
