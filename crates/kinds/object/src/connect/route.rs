//! What a provider config asks for, and whether a tenant may ask for it.

use hawser_engine::{Address, Invalid};
use serde_json::json;

use super::identity::CloudIdentity;
use super::source::TextSource;
use crate::api::{ConfigSpec, Credentials, Identity, IdentityType, Source};

const CREDENTIALS: &str = "spec.credentials";
const IDENTITY: &str = "spec.identity";

pub enum Route {
    /// hawser's own connection.
    Own,
    Kubeconfig {
        source: TextSource,
        identity: Option<CloudIdentity<TextSource>>,
    },
}

impl Route {
    pub fn of(spec: &ConfigSpec) -> Result<Self, Invalid> {
        let identity = spec.identity.as_ref().map(CloudIdentity::of).transpose()?;
        match (TextSource::of(&spec.credentials, CREDENTIALS)?, identity) {
            (Some(source), identity) => Ok(Self::Kubeconfig { source, identity }),
            (None, None) => Ok(Self::Own),
            (None, Some(_)) => Err(Invalid::new(IDENTITY, "needs a kubeconfig; InjectedIdentity has its own token")),
        }
    }

    pub fn without_identity(credentials: &Credentials, path: &str) -> Result<Self, Invalid> {
        let source = TextSource::of(credentials, path)?;
        Ok(source.map_or(Self::Own, |source| Self::Kubeconfig { source, identity: None }))
    }

    pub fn secrets(&self) -> Vec<Address> {
        self.sources().into_iter().filter_map(|(_, source)| source.secret()).collect()
    }

    fn sources(&self) -> Vec<(&'static str, &TextSource)> {
        match self {
            Self::Own => Vec::new(),
            Self::Kubeconfig { source, identity } => {
                let key = identity.as_ref().and_then(CloudIdentity::key).map(|key| (IDENTITY, key));
                [(CREDENTIALS, source)].into_iter().chain(key).collect()
            }
        }
    }

    /// Refuses what the config of a namespace may not draw on. One that is `trusted` may draw on more.
    pub fn admit_for_tenant(&self, namespace: &str, trusted: bool) -> Result<(), Invalid> {
        const UNLESS: &str = "unless hawser runs with --trust-namespaced-provider-configs";
        let refuse =
            |path: &str, what: &str| Err(Invalid::new(path, format!("a namespaced config may not use {what}")));
        match self {
            Self::Own if !trusted => refuse(CREDENTIALS, &format!("InjectedIdentity, {UNLESS}")),
            Self::Kubeconfig { identity: Some(identity), .. } if identity.is_hawsers_own() => {
                refuse(IDENTITY, "hawser's own cloud identity")
            }
            _ => self.sources().into_iter().try_for_each(|(path, source)| match source {
                TextSource::Secret(key) if trusted || key.namespace == namespace => Ok(()),
                TextSource::Secret(_) => refuse(path, &format!("a Secret of another namespace, {UNLESS}")),
                TextSource::Variable(_) | TextSource::File(_) => refuse(path, "hawser's files or environment"),
            }),
        }
    }
}

impl CloudIdentity<TextSource> {
    fn of(identity: &Identity) -> Result<Self, Invalid> {
        let azure_json = || {
            let problem = "an Azure identity is JSON, from a Secret, a variable or a file";
            TextSource::of(&identity.credentials(), IDENTITY)?
                .ok_or_else(|| Invalid::new("spec.identity.source", problem))
        };
        match identity.type_ {
            IdentityType::AzureServicePrincipalCredentials => azure_json().map(Self::AzureServicePrincipal),
            IdentityType::AzureWorkloadIdentityCredentials => azure_json().map(Self::AzureWorkload),
            IdentityType::GoogleApplicationCredentials => {
                Ok(TextSource::of(&identity.credentials(), IDENTITY)?.map_or(Self::AmbientGoogle, Self::Google))
            }
            IdentityType::AwsWebIdentityCredentials if identity.source == Source::InjectedIdentity => {
                Ok(Self::AmbientAws)
            }
            IdentityType::AwsWebIdentityCredentials => {
                Err(Invalid::new("spec.identity.source", "AWSWebIdentityCredentials takes only InjectedIdentity"))
            }
            other => Err(Invalid::new("spec.identity.type", format!("hawser does not support {}", json!(other)))),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn route(spec: Value) -> Result<Route, Invalid> {
        Route::of(&serde_json::from_value(spec).unwrap())
    }

    fn secret(namespace: &str) -> Value {
        json!({"source": "Secret", "secretRef": {"namespace": namespace, "name": "n", "key": "k"}})
    }

    fn with_identity(type_: &str, mut source: Value) -> Value {
        source["type"] = json!(type_);
        json!({"credentials": secret("own"), "identity": source})
    }

    #[test]
    fn a_config_that_leads_nowhere_names_its_field() {
        let injected = json!({"source": "InjectedIdentity"});
        let google = with_identity("GoogleApplicationCredentials", injected.clone());
        for (spec, path) in [
            (json!({"credentials": {"source": "None"}}), "spec.credentials.source"),
            (json!({"credentials": {"source": "Secret"}}), "spec.credentials.secretRef"),
            (json!({"credentials": {"source": "Environment"}}), "spec.credentials.env"),
            (json!({"credentials": {"source": "Filesystem"}}), "spec.credentials.fs"),
            (json!({"credentials": injected, "identity": google["identity"]}), "spec.identity"),
            (with_identity("AWSWebIdentityCredentials", secret("own")), "spec.identity.source"),
            (with_identity("AzureServicePrincipalCredentials", injected.clone()), "spec.identity.source"),
            (with_identity("AzureWorkloadIdentityCredentials", injected.clone()), "spec.identity.source"),
            (with_identity("UpboundTokens", secret("own")), "spec.identity.type"),
            (with_identity("NebiusServiceAccountCredentials", secret("own")), "spec.identity.type"),
        ] {
            assert_eq!(route(spec).err().unwrap().path, path);
        }
    }

    #[test]
    fn trust_widens_a_tenants_config_but_never_to_files_variables_or_cloud_identity() {
        let google = |source| with_identity("GoogleApplicationCredentials", source);
        let (injected, file) =
            (json!({"source": "InjectedIdentity"}), json!({"source": "Filesystem", "fs": {"path": "f"}}));
        for (spec, admitted) in [
            (google(secret("own")), [true, true]),
            (google(secret("other")), [false, true]),
            (json!({"credentials": secret("other")}), [false, true]),
            (json!({"credentials": injected}), [false, true]),
            (json!({"credentials": file}), [false, false]),
            (json!({"credentials": {"source": "Environment", "env": {"name": "V"}}}), [false, false]),
            (with_identity("AzureServicePrincipalCredentials", secret("own")), [true, true]),
            (with_identity("AzureServicePrincipalCredentials", secret("other")), [false, true]),
            (with_identity("AzureServicePrincipalCredentials", file.clone()), [false, false]),
            (with_identity("AzureWorkloadIdentityCredentials", secret("own")), [false, false]),
            (google(file), [false, false]),
            (google(injected.clone()), [false, false]),
            (with_identity("AWSWebIdentityCredentials", injected), [false, false]),
        ] {
            let route = route(spec.clone()).unwrap();
            let verdicts = [false, true].map(|trusted| route.admit_for_tenant("own", trusted).is_ok());
            assert_eq!(verdicts, admitted, "{spec}");
        }
    }
}
