//! The customer's own keys for encryption at rest.

use std::collections::BTreeMap;

use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::call::FIRST_VERSION;
use super::{Api, Call, Result, SecretText};

const PATH: &str = "groups/{project}/encryptionAtRest";

/// A service that keeps keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Provider {
    Aws,
    Azure,
    Google,
}

impl Provider {
    pub const ALL: [Self; 3] = [Self::Aws, Self::Azure, Self::Google];

    /// Its field, in Atlas and in a spec.
    pub fn name(self) -> &'static str {
        match self {
            Self::Aws => "awsKms",
            Self::Azure => "azureKeyVault",
            Self::Google => "googleCloudKms",
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Keys {
    aws_kms: Option<Key>,
    azure_key_vault: Option<Key>,
    google_cloud_kms: Option<Key>,
    pub enabled_for_search_nodes: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Key {
    enabled: Option<bool>,
    /// Whether Atlas could use the key when it last tried.
    pub valid: Option<bool>,
    pub require_private_networking: Option<bool>,
    /// Each provider has its own.
    #[serde(flatten)]
    settings: BTreeMap<String, Value>,
}

impl Keys {
    /// The provider's key, if it is switched on.
    pub fn of(&self, provider: Provider) -> Option<&Key> {
        let key = match provider {
            Provider::Aws => &self.aws_kms,
            Provider::Azure => &self.azure_key_vault,
            Provider::Google => &self.google_cloud_kms,
        };
        key.as_ref().filter(|key| key.enabled == Some(true))
    }
}

impl Key {
    pub fn setting(&self, name: &str) -> Option<&str> {
        self.settings.get(name)?.as_str().filter(|text| !text.is_empty())
    }
}

/// A value in the request that switches a provider on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Setting {
    Plain(String),
    Secret(SecretText),
    Switch(bool),
}

impl Setting {
    pub fn secret(&self) -> Option<&SecretText> {
        if let Self::Secret(secret) = self { Some(secret) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Plain(text) => Some(text),
            Self::Secret(secret) => Some(secret.expose()),
            Self::Switch(_) => None,
        }
    }
}

/// By the name of each field in Atlas.
pub type Settings = BTreeMap<&'static str, Setting>;

impl Api {
    pub async fn encryption_keys(&self) -> Result<Keys> {
        self.fetch(Call::new("getEncryptionAtRest", Method::GET, FIRST_VERSION, PATH, &[])).await
    }

    pub async fn set_encryption_key(&self, provider: Provider, settings: &Settings) -> Result<Keys> {
        let mut key = json!(settings);
        key["enabled"] = json!(true);
        let secrets = settings.values().filter_map(Setting::secret).map(SecretText::expose);
        self.fetch(update(provider, key).hiding(secrets)).await
    }

    pub async fn remove_encryption_key(&self, provider: Provider) -> Result<Keys> {
        self.fetch(update(provider, json!({"enabled": false}))).await
    }
}

fn update(provider: Provider, key: Value) -> Call {
    Call::new("updateEncryptionAtRest", Method::PATCH, FIRST_VERSION, PATH, &[]).body(json!({provider.name(): key}))
}
