//! The places that hold a kubeconfig or a key.

use std::io;

use hawser_engine::{Address, Invalid, Reader};
use k8s_openapi::api::core::v1::Secret;

use crate::api::{Credentials, SecretKey, Source};
use crate::problem::{Problem, Reason, Result, present};

/// As much as a Secret holds.
const LARGEST_FILE: u64 = 1 << 20;

pub enum TextSource {
    Secret(SecretKey),
    Variable(String),
    File(String),
}

impl TextSource {
    /// `None` for InjectedIdentity.
    pub fn of(credentials: &Credentials, path: &str) -> Result<Option<Self>, Invalid> {
        let Credentials { source, secret_ref, env, fs } = credentials.clone();
        let (selector, selected) = match source {
            Source::InjectedIdentity => return Ok(None),
            Source::None => return Err(Invalid::new(format!("{path}.source"), "None supplies no credentials")),
            Source::Secret => ("secretRef", secret_ref.map(Self::Secret)),
            Source::Environment => ("env", env.map(|variable| Self::Variable(variable.name))),
            Source::Filesystem => ("fs", fs.map(|file| Self::File(file.path))),
        };
        let missing = || Invalid::new(format!("{path}.{selector}"), format!("is required for the source {source:?}"));
        selected.map(Some).ok_or_else(missing)
    }

    pub fn secret(&self) -> Option<Address> {
        match self {
            Self::Secret(key) => Some(address(key)),
            Self::Variable(_) | Self::File(_) => None,
        }
    }

    pub async fn read(&self, reader: &Reader) -> Result<String> {
        match self {
            Self::Secret(key) => read_secret(key, reader).await,
            // The error for a value that is not text would quote it.
            Self::Variable(name) => std::env::var(name)
                .map_err(|_| Problem::stuck(Reason::Connect, format!("hawser's environment has no text in {name}"))),
            Self::File(path) => read_file(path)
                .await
                .map_err(|error| Problem::retry(Reason::Connect, format!("cannot read {path}: {error}"))),
        }
    }
}

fn address(key: &SecretKey) -> Address {
    Address::namespaced::<Secret>(&key.namespace, &key.name)
}

async fn read_secret(selector: &SecretKey, reader: &Reader) -> Result<String> {
    let address = address(selector);
    let key = &selector.key;
    let secret: Secret = present(reader.get(&address).await?, &address)?;
    let value = secret.data.unwrap_or_default().remove(key);
    let value = value.ok_or_else(|| Problem::waiting(Reason::Connect, format!("{address} has no key {key}")))?;
    String::from_utf8(value.0)
        .map_err(|_| Problem::stuck(Reason::Connect, format!("the key {key} of {address} is not text")))
}

pub async fn read_file(path: &str) -> io::Result<String> {
    String::from_utf8(read_bytes(path).await?).map_err(|_| io::Error::other("it is not text"))
}

pub async fn read_bytes(path: &str) -> io::Result<Vec<u8>> {
    let metadata = tokio::fs::metadata(path).await?;
    if !metadata.is_file() || metadata.len() > LARGEST_FILE {
        return Err(io::Error::other("it is not a plain file of at most 1 MiB"));
    }
    tokio::fs::read(path).await
}
