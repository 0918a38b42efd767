//! Encryption at rest with the customer's own keys.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{
    api::{
        common::{Cloud, check_region_name},
        project::Project,
    },
    call::{Call, Reply, merged},
    error::{Refusal, Result, check, require},
};

/// A service that keeps keys.
struct Provider {
    cloud: Cloud,
    /// Its field in the document.
    name: &'static str,
    /// The settings that it needs, all of them strings.
    fields: &'static [&'static str],
    /// The one among them that no answer shows.
    hidden: &'static str,
}

const AWS: &str = "awsKms";

const PROVIDERS: [Provider; 3] = [
    Provider { cloud: Cloud::Aws, name: AWS, fields: &["customerMasterKeyID", "region", "roleId"], hidden: "roleId" },
    Provider {
        cloud: Cloud::Azure,
        name: "azureKeyVault",
        fields: &[
            "azureEnvironment",
            "clientID",
            "keyIdentifier",
            "keyVaultName",
            "resourceGroupName",
            "secret",
            "subscriptionID",
            "tenantID",
        ],
        hidden: "secret",
    },
    Provider {
        cloud: Cloud::Gcp,
        name: "googleCloudKms",
        fields: &["keyVersionResourceID", "serviceAccountKey"],
        hidden: "serviceAccountKey",
    },
];

/// The key of each provider that is enabled, by the provider's name.
#[derive(Clone, Default)]
pub struct Encryption(BTreeMap<&'static str, Key>);

#[derive(Clone)]
struct Key {
    settings: BTreeMap<String, String>,
    is_valid: bool,
}

/// One provider's part of a PATCH.
#[derive(Deserialize)]
struct Change {
    enabled: Option<bool>,
    /// Atlas finds this out itself, and ignores what it is told.
    #[serde(rename = "valid")]
    _valid: Option<bool>,
    #[serde(flatten)]
    settings: BTreeMap<String, String>,
}

impl Encryption {
    pub fn view(&self) -> Value {
        let mut view = self.unmasked();
        for provider in &PROVIDERS {
            view[provider.name] = merged(&view[provider.name], json!({provider.hidden: null}));
        }
        view
    }

    pub fn unmasked(&self) -> Value {
        let shown = |provider: &Provider| match self.0.get(provider.name) {
            Some(key) => merged(&key.settings, json!({"enabled": true, "valid": key.is_valid})),
            None => json!({"enabled": false, "valid": false}),
        };
        let providers: Map<_, _> = PROVIDERS.iter().map(|it| (it.name.to_owned(), shown(it))).collect();
        merged(providers, json!({"enabledForSearchNodes": false}))
    }

    /// The id of the access role through which Atlas reaches the AWS key.
    pub fn aws_role(&self) -> Option<&str> {
        self.0.get(AWS)?.settings.get("roleId").map(String::as_str)
    }

    pub fn has_key_in(&self, cloud: Cloud) -> bool {
        PROVIDERS.iter().any(|provider| provider.cloud == cloud && self.0.contains_key(provider.name))
    }

    pub fn is_on(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn set_validity(&mut self, provider: &str, is_valid: bool) -> Result<()> {
        self.0.get_mut(provider).ok_or_else(|| Refusal::invalid(provider, "it is not enabled"))?.is_valid = is_valid;
        Ok(())
    }
}

/// Providers that the body leaves out stay as they are.
pub fn update(project: &mut Project, call: &Call) -> Result<Reply> {
    let mut encryption = project.encryption.clone();
    for (name, change) in call.body::<BTreeMap<String, Change>>()? {
        let provider = PROVIDERS.iter().find(|provider| provider.name == name);
        let provider = provider.ok_or_else(|| Refusal::invalid(&name, "the simulator knows no such provider"))?;
        let before = encryption.0.remove(provider.name);
        if change.enabled.unwrap_or(before.is_some()) {
            let mut settings = before.map(|key| key.settings).unwrap_or_default();
            settings.extend(change.settings);
            check_key(project, provider, &settings)?;
            encryption.0.insert(provider.name, Key { settings, is_valid: true });
        } else if before.is_some() {
            require_unused(project, provider)?;
        }
    }
    require(
        encryption.is_on() || !project.compliance.demands_encryption(),
        "CAN_NOT_DISABLE_ALL_ENCRYPTION_AT_REST_SETTINGS_WHILE_BACKUP_COMPLIANCE_POLICY_ENCRYPTION_ENABLED",
        "The backup compliance policy needs a provider to stay enabled.",
    )?;
    project.encryption = encryption;
    Reply::ok(project.encryption.view())
}

fn check_key(project: &Project, provider: &Provider, settings: &BTreeMap<String, String>) -> Result<()> {
    for name in settings.keys() {
        check(provider.fields.contains(&name.as_str()), name, "the simulator knows no such setting of this provider")?;
    }
    if let Some(missing) = provider.fields.iter().find(|name| settings.get(**name).is_none_or(String::is_empty)) {
        return Err(Refusal::missing(missing));
    }
    if provider.cloud == Cloud::Aws {
        check_region_name(&settings["region"])?;
        project.access_roles.require_authorized(&settings["roleId"])?;
    }
    Ok(())
}

fn require_unused(project: &Project, provider: &Provider) -> Result<()> {
    if project.clusters.values().any(|cluster| cluster.settings.key_cloud() == Some(provider.cloud)) {
        let detail = "Encryption at rest cannot be switched off while a cluster uses the key.";
        return Err(Refusal::new(409, "CANNOT_DISABLE_ENCRYPTION_AT_REST", detail));
    }
    Ok(())
}
