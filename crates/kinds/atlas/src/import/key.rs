//! The credentials with which an import reads: from the environment, or from a Secret.

use hawser_engine::ClusterError;
use k8s_openapi::api::core::v1::Secret;

use super::ImportError;
use crate::api::SecretName;
use crate::client::projects::Group;
use crate::client::{Credentials, Grant};
use crate::lifecycle::{credentials, labelled_secret};

/// Each value's variables, as MongoDB's CLI and Terraform provider name them. The first that is set counts.
type Variables = &'static [&'static str];

const ORGANIZATION: Variables = &["MONGODB_ATLAS_ORG_ID", "MCLI_ORG_ID"];
const CLIENT_ID: Variables = &["MONGODB_ATLAS_CLIENT_ID", "MCLI_CLIENT_ID"];
const CLIENT_SECRET: Variables = &["MONGODB_ATLAS_CLIENT_SECRET", "MCLI_CLIENT_SECRET"];
const PUBLIC_KEY: Variables = &["MONGODB_ATLAS_PUBLIC_API_KEY", "MONGODB_ATLAS_PUBLIC_KEY", "MCLI_PUBLIC_API_KEY"];
const PRIVATE_KEY: Variables = &["MONGODB_ATLAS_PRIVATE_API_KEY", "MONGODB_ATLAS_PRIVATE_KEY", "MCLI_PRIVATE_API_KEY"];

/// An API key or a service account.
pub struct AtlasKey {
    /// The organization is empty if none was given.
    credentials: Credentials,
    source: String,
}

impl AtlasKey {
    /// `None` if the environment has no credentials. `variable` looks one up. A service account goes before an API key.
    pub fn from_environment(variable: impl Fn(&str) -> Option<String>) -> Result<Option<Self>, ImportError> {
        let find = |names: Variables| {
            names.iter().find_map(|name| Some((*name, variable(name).filter(|value| !value.is_empty())?)))
        };
        let lacking = |set: &str, unset: Variables| ImportError(format!("{set} is set, and {} is not", unset[0]));
        for (grant, ids, secrets) in
            [(Grant::ServiceAccount, CLIENT_ID, CLIENT_SECRET), (Grant::ApiKey, PUBLIC_KEY, PRIVATE_KEY)]
        {
            match (find(ids), find(secrets)) {
                (None, None) => {}
                (Some((set, _)), None) => return Err(lacking(set, secrets)),
                (None, Some((set, _))) => return Err(lacking(set, ids)),
                (Some((id_name, id)), Some((secret_name, secret))) => {
                    let organization = find(ORGANIZATION).map(|(_, id)| id).unwrap_or_default();
                    let credentials = Credentials { organization, grant, id, secret: secret.into() };
                    return Ok(Some(Self { credentials, source: format!("{id_name} and {secret_name}") }));
                }
            }
        }
        Ok(None)
    }

    /// Reads a credentials Secret, under the same rules as the operator.
    pub async fn from_secret(client: &kube::Client, namespace: &str, name: &str) -> Result<Self, ImportError> {
        let name = SecretName { namespace: namespace.to_owned(), name: name.to_owned() };
        let found = kube::Api::<Secret>::namespaced(client.clone(), namespace).get_opt(&name.name).await;
        let found = found.map_err(|error| ImportError(format!("cannot read {name}: {}", ClusterError::from(error))))?;
        let secret = labelled_secret(&name, found).map_err(ImportError)?;
        let credentials = credentials(&secret).map_err(|problem| ImportError(format!("{name} {problem}")))?;
        Ok(Self { credentials, source: name.to_string() })
    }

    /// Where the credentials are from, for people.
    pub(super) fn source(&self) -> &str {
        &self.source
    }

    /// The credentials, in the project's organization once that is known.
    pub(super) fn credentials(&self, of_project: Option<&str>) -> Credentials {
        let Credentials { organization, grant, id, secret } = &self.credentials;
        let organization = of_project.unwrap_or(organization).to_owned();
        Credentials { organization, grant: *grant, id: id.clone(), secret: secret.clone() }
    }

    /// Refuses a project of another organization than the one that was given, since it may be a namesake.
    pub(super) fn require_organization(&self, group: &Group) -> Result<(), ImportError> {
        let given = &self.credentials.organization;
        match &group.org_id {
            Some(actual) if !given.is_empty() && actual != given => Err(ImportError(format!(
                "the project {:?} is in the organization {actual}, and another one is given with the credentials in {}",
                group.name, self.source
            ))),
            _ => Ok(()),
        }
    }
}
