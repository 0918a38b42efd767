//! What a spec and its Secrets say about each provider's key.

use std::collections::BTreeMap;

use hawser_engine::Address;
use k8s_openapi::api::core::v1::Secret;

use crate::api::{EncryptionAtRest, Reference};
use crate::client::SecretText;
use crate::client::encryption::{Provider, Setting, Settings};
use crate::lifecycle::Surroundings;
use crate::parts::protection::fingerprint;

/// The key of an AWS Secret that names the role, by its ARN or its id in Atlas.
pub const ROLE_KEY: &str = "RoleID";
/// What Atlas calls that setting.
pub const ROLE_ID: &str = "roleId";

/// A fingerprint of each setting that is asked for, by its name in Atlas.
pub type Fingerprints = BTreeMap<String, String>;

/// Where a provider's settings come from, and what it is called.
pub struct Layout {
    pub title: &'static str,
    /// The path of its `enabled`.
    pub switch: &'static str,
    /// The settings that the spec states, under the names that Atlas has for them.
    pub in_spec: &'static [&'static str],
    /// The keys of the Secret that say which key is meant, each with its name in Atlas. Atlas returns their values.
    pub ids: &'static [(&'static str, &'static str)],
    /// The key of the Secret whose value Atlas never returns, with its name in Atlas.
    pub credential: Option<(&'static str, &'static str)>,
}

pub fn layout(provider: Provider) -> Layout {
    match provider {
        Provider::Aws => Layout {
            title: "encryption with AWS KMS",
            switch: "spec.encryptionAtRest.awsKms.enabled",
            in_spec: &["region"],
            ids: &[("CustomerMasterKeyID", "customerMasterKeyID")],
            credential: None,
        },
        Provider::Azure => Layout {
            title: "encryption with Azure Key Vault",
            switch: "spec.encryptionAtRest.azureKeyVault.enabled",
            in_spec: &["azureEnvironment", "clientID", "tenantID", "resourceGroupName"],
            ids: &[
                ("SubscriptionID", "subscriptionID"),
                ("KeyVaultName", "keyVaultName"),
                ("KeyIdentifier", "keyIdentifier"),
            ],
            credential: Some(("Secret", "secret")),
        },
        Provider::Google => Layout {
            title: "encryption with Google Cloud KMS",
            switch: "spec.encryptionAtRest.googleCloudKms.enabled",
            in_spec: &[],
            ids: &[("KeyVersionResourceID", "keyVersionResourceID")],
            credential: Some(("ServiceAccountKey", "serviceAccountKey")),
        },
    }
}

/// One provider's block of a spec.
#[derive(Default, PartialEq)]
pub struct Block<'a> {
    pub enabled: Option<bool>,
    secret_ref: Option<&'a Reference>,
    /// In the order of [`Layout::in_spec`].
    values: Vec<&'a Option<String>>,
}

impl<'a> Block<'a> {
    pub fn of(spec: Option<&'a EncryptionAtRest>, provider: Provider) -> Self {
        let block = |enabled, secret_ref: &'a Option<Reference>, values| Self {
            enabled,
            secret_ref: secret_ref.as_ref(),
            values,
        };
        let found = spec.and_then(|spec| match provider {
            Provider::Aws => spec.aws_kms.as_ref().map(|it| block(it.enabled, &it.secret_ref, vec![&it.region])),
            Provider::Azure => spec.azure_key_vault.as_ref().map(|it| {
                let values = vec![&it.azure_environment, &it.client_id, &it.tenant_id, &it.resource_group_name];
                block(it.enabled, &it.secret_ref, values)
            }),
            Provider::Google => spec.google_cloud_kms.as_ref().map(|it| block(it.enabled, &it.secret_ref, Vec::new())),
        });
        found.unwrap_or_default()
    }

    pub fn is_on(&self) -> bool {
        self.enabled == Some(true)
    }

    /// The Secret of a provider that is not switched on is never read.
    pub fn secret(&self, namespace: &str) -> Option<Address> {
        self.secret_ref.filter(|_| self.is_on())?.address::<Secret>(namespace)
    }
}

/// A key that the spec switches on.
pub struct WantedKey {
    pub provider: Provider,
    /// The settings that Atlas returns, as far as they are stated.
    pub visible: Settings,
    pub credential: Option<SecretText>,
    pub role: Option<SecretText>,
    pub has_secret: bool,
}

impl WantedKey {
    pub fn read(provider: Provider, block: &Block, namespace: &str, around: &Surroundings) -> Result<Self, String> {
        let layout = layout(provider);
        let stated = layout.in_spec.iter().zip(&block.values);
        let visible = stated.filter_map(|(name, value)| Some((*name, Setting::Plain((*value).clone()?)))).collect();
        let mut key = Self { provider, visible, credential: None, role: None, has_secret: false };
        let Some(address) = block.secret(namespace) else { return Ok(key) };
        let secret = around.secret(&address)?;
        for (in_secret, in_atlas) in layout.ids {
            key.visible.insert(in_atlas, Setting::Secret(trimmed(&secret.required(in_secret)?)));
        }
        key.credential = layout.credential.map(|(in_secret, _)| secret.required(in_secret)).transpose()?;
        key.role = secret.optional(ROLE_KEY).filter(|_| provider == Provider::Aws).as_ref().map(trimmed);
        Ok(Self { has_secret: true, ..key })
    }

    /// Changes when another key or role is asked for. The credential has no part in it.
    pub fn fingerprint(&self) -> String {
        fingerprint(&(&self.visible, &self.role))
    }

    /// The ids in the Secret share one fingerprint, since a single one could be guessed from its own.
    pub fn fingerprints(&self) -> Fingerprints {
        let ids: Vec<_> = self.visible.values().filter(|value| value.secret().is_some()).collect();
        let of = |value: &Setting| if value.secret().is_some() { fingerprint(&ids) } else { fingerprint(value) };
        let visible = self.visible.iter().map(|(name, value)| ((*name).to_owned(), of(value)));
        visible.chain(self.role.iter().map(|role| (ROLE_ID.to_owned(), fingerprint(role)))).collect()
    }

    pub fn secrets(&self) -> impl Iterator<Item = &SecretText> {
        self.visible.values().filter_map(Setting::secret).chain(&self.credential).chain(&self.role)
    }
}

/// A Secret that is made from a file has a line break after each value.
fn trimmed(value: &SecretText) -> SecretText {
    SecretText::new(value.expose().trim(), value.source().to_owned(), value.version().to_owned())
}
