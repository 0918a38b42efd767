use std::path::{Path, PathBuf};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::{Value, json};

use super::pki::Certified;
use crate::system::{Output, Process, Scratch, clean_command};
use crate::tools;

/// Someone who can talk to a control plane.
#[derive(Clone)]
pub struct Identity {
    user: String,
    kubeconfig: String,
    path: PathBuf,
    scratch: Scratch,
}

/// Where an API server is and how to recognise it.
pub(super) struct Endpoint {
    pub url: String,
    pub ca_certificate: String,
    pub scratch: Scratch,
}

impl Endpoint {
    pub fn with_token(&self, user: &str, token: &str) -> Result<Identity> {
        self.identity(user, json!({ "token": token }))
    }

    pub fn with_certificate(&self, user: &str, certified: &Certified) -> Result<Identity> {
        let credentials = json!({
            "client-certificate-data": BASE64_STANDARD.encode(&certified.certificate),
            "client-key-data": BASE64_STANDARD.encode(&certified.key),
        });
        self.identity(user, credentials)
    }

    fn identity(&self, user: &str, credentials: Value) -> Result<Identity> {
        let ca = BASE64_STANDARD.encode(&self.ca_certificate);
        let kubeconfig = serde_json::to_string_pretty(&json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{ "name": "sandbox", "cluster": { "server": self.url, "certificate-authority-data": ca } }],
            "users": [{ "name": user, "user": credentials }],
            "contexts": [{ "name": "sandbox", "context": { "cluster": "sandbox", "user": user } }],
            "current-context": "sandbox",
        }))?;
        let path = self.scratch.write_new("kubeconfig", &kubeconfig)?;
        Ok(Identity { user: user.to_owned(), kubeconfig, path, scratch: self.scratch.clone() })
    }
}

impl Identity {
    /// The user name, as RBAC and the audit log know it.
    pub fn user(&self) -> &str {
        &self.user
    }

    /// A self-contained kubeconfig, as JSON text.
    pub fn kubeconfig(&self) -> &str {
        &self.kubeconfig
    }

    pub fn kubeconfig_path(&self) -> &Path {
        &self.path
    }

    /// A new client. It works for as long as the tokio runtime that made it.
    pub async fn client(&self) -> Result<kube::Client> {
        Ok(self.config().await?.try_into()?)
    }

    pub(crate) async fn config(&self) -> Result<kube::Config> {
        // An error only says that a provider is installed already.
        let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        let kubeconfig = Kubeconfig::from_yaml(&self.kubeconfig)?;
        let mut config = kube::Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?;
        config.proxy_url = None;
        Ok(config)
    }

    /// Runs the real kubectl as this user, with `input` on its standard input.
    pub async fn kubectl(&self, args: &[&str], input: &str) -> Result<Output> {
        self.run("kubectl", args, input).await
    }

    pub async fn helm(&self, args: &[&str]) -> Result<Output> {
        self.run("helm", args, "").await
    }

    async fn run(&self, tool: &str, args: &[&str], input: &str) -> Result<Output> {
        let mut command = clean_command(tools::kubernetes(tool).await?, &self.scratch);
        Process::run(command.env("KUBECONFIG", &self.path).args(args), input, &self.scratch).await
    }
}
