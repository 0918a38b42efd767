//! What a part needs from Kubernetes: the Secrets and objects that it refers to, and the objects that may name the
//! same things in Atlas. It is read before Atlas is, so that parts need no cluster.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Address, ClusterError, GRANT_ACCOUNT, Reader, TypeRef};
use k8s_openapi::api::core::v1::Secret;
use kube::{Resource, ResourceExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Lifecycle, Managed, Problem, claims, read_secret, secret_text};
use crate::api::SecretName;
use crate::client::SecretText;
use crate::sharing::Sharer;

#[derive(Default)]
pub struct Surroundings {
    /// Each referent, or why it cannot be used.
    referents: BTreeMap<Address, Result<Value, String>>,
    rivals: BTreeMap<Address, Sharer<Value>>,
    /// By the type of a part's condition, why its rivals are not known.
    pub failures: BTreeMap<&'static str, Problem>,
}

impl Surroundings {
    /// Reads what an object in `namespace` refers to.
    pub async fn add_referents(&mut self, addresses: Vec<Address>, namespace: &str, reader: &Reader) {
        for address in addresses {
            if let Entry::Vacant(entry) = self.referents.entry(address.clone()) {
                let found = read_referent(&address, namespace, reader).await;
                entry.insert(found.unwrap_or_else(|error| Err(format!("cannot read {address}: {error}"))));
            }
        }
    }

    /// Adds the live objects of a standalone kind in the project. They have precedence over what a project lists.
    pub async fn add_members<K: Managed>(
        &mut self,
        project: &Address,
        project_id: &str,
        reader: &Reader,
    ) -> Result<(), ClusterError>
    where
        K::Object: Serialize,
    {
        if !reader.is_switched_on::<K::Object>() {
            return Ok(());
        }
        let mut keys = BTreeSet::from_iter(claims::project_keys(reader, project_id).await?);
        keys.insert(project.to_string());
        for key in keys {
            let members = claims::specs::<Lifecycle<K>>(reader, &key).await?;
            for member in members.into_iter().filter(|it| it.meta().deletion_timestamp.is_none()) {
                self.add_rival(&Sharer { address: Address::of(&member), object: member, has_precedence: true });
            }
        }
        Ok(())
    }

    pub fn add_rival(&mut self, rival: &Sharer<impl Serialize>) {
        self.rivals.insert(rival.address.clone(), rival.narrowed(|object| json!(object)));
    }

    /// The other objects of one kind that may name the same things.
    pub fn rivals<T: Resource<DynamicType = ()> + DeserializeOwned>(&self) -> Vec<Sharer<T>> {
        let of_kind = self.rivals.values().filter(|rival| rival.address.type_.kind == T::kind(&()));
        of_kind.filter_map(|rival| T::deserialize(&rival.object).ok().map(|it| rival.narrowed(|_| it))).collect()
    }

    /// A referent, or why it cannot be used.
    pub fn get<T: DeserializeOwned>(&self, address: &Address) -> Result<T, String> {
        let found = self.referents.get(address).ok_or_else(|| format!("{address} does not exist"))?;
        T::deserialize(found.as_ref()?).map_err(|error| format!("{address} cannot be read: {error}"))
    }

    pub fn secret(&self, address: &Address) -> Result<SecretValues, String> {
        self.get(address).map(|secret| SecretValues { address: address.clone(), secret })
    }

    /// Adds a referent as if it had been read.
    #[cfg(test)]
    pub fn insert(&mut self, address: Address, object: Value) {
        self.referents.insert(address, Ok(object));
    }

    /// Adds the Secret `shop/NAME`, in a new version if it is there already.
    #[cfg(test)]
    pub fn insert_secret(&mut self, name: &str, values: &[(&str, &str)]) {
        let address = Address::namespaced::<Secret>("shop", name);
        let earlier = self.get::<Secret>(&address).ok().and_then(|it| it.resource_version()).unwrap_or_default();
        let bytes = |(key, value): &(&str, &str)| (key.to_string(), k8s_openapi::ByteString(value.as_bytes().to_vec()));
        let mut secret = Secret { data: Some(values.iter().map(bytes).collect()), ..Secret::default() };
        secret.metadata.resource_version = Some(format!("{earlier}1"));
        self.insert(address, json!(secret));
    }
}

/// A Secret's values go wherever the spec sends them, so one in another namespace needs a grant.
async fn read_referent(
    address: &Address,
    namespace: &str,
    reader: &Reader,
) -> Result<Result<Value, String>, ClusterError> {
    if address.type_ != TypeRef::of::<Secret>() {
        return Ok(reader.get(address).await?.into_option().ok_or_else(|| format!("{address} does not exist")));
    }
    let name = SecretName { namespace: address.namespace.clone().unwrap_or_default(), name: address.name.clone() };
    if name.namespace != namespace && !reader.grants(namespace, "get", address).await? {
        let account = format!("the service account {GRANT_ACCOUNT} of the namespace {namespace}");
        return Ok(Err(format!("{address} is in another namespace, and {account} may not get it")));
    }
    Ok(read_secret(reader, &name).await?.map(|secret| json!(secret)))
}

/// A Secret that a spec refers to. Errors name keys, and never values.
pub struct SecretValues {
    address: Address,
    pub secret: Secret,
}

impl SecretValues {
    pub fn required(&self, key: &str) -> Result<SecretText, String> {
        self.optional(key).ok_or_else(|| format!("{} has no value for {key}", self.address))
    }

    pub fn optional(&self, key: &str) -> Option<SecretText> {
        let (uid, version) = (self.secret.uid().unwrap_or_default(), self.secret.resource_version());
        // A Secret that exists only in a plan has no version yet.
        let version = format!("{}/{uid}/{}", self.address.name, version.unwrap_or_default());
        Some(SecretText::new(secret_text(&self.secret, key)?, format!("the key {key} of {}", self.address), version))
    }
}
