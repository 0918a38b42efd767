//! Crossplane's provider-kubernetes, without Crossplane.

use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Name, Peer, Tuning};
use crate::stage::Stage;

const CONFIG: &str = "
apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: default}
spec: {credentials: {source: InjectedIdentity}}
";

pub struct ProviderKubernetes;

impl ProviderKubernetes {
    /// It repairs drift at once with this, and does everything else more slowly.
    pub const WATCHES: &str = "--enable-watches";
}

impl Peer for ProviderKubernetes {
    const NAME: Name = Name::ProviderKubernetes;
    const CONTROLLERS: &str = "object";

    /// Nothing routes to its conversion webhook, and only the stored version is used.
    fn adapt_crd(crd: &mut Value) {
        crd["spec"]["conversion"] = json!({ "strategy": "None" });
    }

    async fn prepare(stage: &Stage<Self>) -> Result<()> {
        stage.cluster.apply(CONFIG).await
    }

    fn configure(command: &mut Command, stage: &Stage<Self>, tuning: Tuning) -> Result<()> {
        // Its webhook server always starts.
        let certified = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
        stage.scratch.write("tls.crt", certified.cert.pem())?;
        stage.scratch.write("tls.key", certified.signing_key.serialize_pem())?;
        command.env("TLS_SERVER_CERTS_DIR", stage.scratch.path());
        if tuning == Tuning::Best {
            command.arg("--max-reconcile-rate=1000");
        }
        Ok(())
    }
}
