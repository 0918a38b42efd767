//! The set of aws-vpce-operator.

mod cloud;
mod edits;

use anyhow::Result;
use hawser_sandbox::{Cluster, eventually};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use simulated_aws::EndpointState;

use super::Trial;
use crate::peers::VpceOperator;
use crate::stage::Stage;

const ENDPOINT: &str = VpceOperator::ENDPOINT;
const TEMPLATE: &str = "avo.openshift.io/v1alpha2/VpcEndpointTemplate";
const ACCEPTANCE: &str = "avo.openshift.io/v1alpha1/VpcEndpointAcceptance";
/// The endpoints whose services ask for acceptance.
const GATED: [&str; 2] = ["found-zone", "private-dns"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Entry {
    name: String,
    spec: Map<String, Value>,
    /// Short for `spec.customDns.route53PrivateHostedZone`.
    zone: Option<Value>,
    /// The peer cannot add its finalizer: that write drops empty fields which its own CRD insists on.
    brings_finalizer: bool,
    /// Only the peer gets into this state, or cannot get out of it.
    only_by_peer: bool,
    /// Made once the object is ready. The peer carries out a part of it at most.
    ignored_edit: Option<Value>,
}

impl Entry {
    fn manifest(&self, service: &str) -> Value {
        let mut spec = json!({
            "serviceName": service,
            "vpc": { "autoDiscoverSubnets": true },
            "securityGroup": { "ingressRules": [tcp(443)] },
            "customDns": self.zone.as_ref().map(|zone| json!({ "route53PrivateHostedZone": zone })),
        });
        self.spec.iter().for_each(|(field, value)| spec[field] = value.clone());
        spec.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        let finalizers = Vec::from_iter(self.brings_finalizer.then_some("vpcendpoint.avo.openshift.io/finalizer"));
        json!({
            "apiVersion": "avo.openshift.io/v1alpha2", "kind": "VpcEndpoint",
            "metadata": { "name": self.name, "finalizers": finalizers }, "spec": spec,
        })
    }
}

impl Trial for VpceOperator {
    const KINDS: &[&str] = &[TEMPLATE, ACCEPTANCE, ENDPOINT];

    async fn create(stage: &Stage<Self>, set: &Cluster) -> Result<()> {
        let (aws, by_peer) = (stage.aws()?, stage.peer_process_id().is_ok());
        let ids = cloud::seed(aws).await?;
        set.apply(&ids.fill(include_str!("surroundings.yaml"))).await?;
        let mut entries: Vec<Entry> = serde_saphyr::from_str(&ids.fill(include_str!("endpoints.yaml")))?;
        entries.retain(|entry| by_peer || !entry.only_by_peer);
        for entry in &entries {
            set.apply_object(entry.manifest(&ids.fill("$OPEN_SERVICE"))).await?;
            // Which of several objects makes a zone would otherwise be left to chance.
            if entry.name == "own-zone" {
                set.wait_for(ENDPOINT, &entry.name, Self::has_ready_parts).await?;
            }
        }

        // The peer looks for waiting connections once a minute, and at a waiting endpoint every 15.
        let mut waiting = Vec::new();
        for name in GATED {
            waiting.push(set.wait_for(ENDPOINT, name, |it| it["status"]["status"] == "pendingAcceptance").await?);
        }
        set.apply(&ids.fill(include_str!("acceptances.yaml"))).await?;
        for (name, object) in GATED.into_iter().zip(waiting) {
            let state = || aws.endpoint_state(text(&object["status"]["vpcEndpointId"]));
            eventually(&format!("{name} is accepted"), async || Ok(state() == Some(EndpointState::Available))).await?;
            set.patch(ENDPOINT, name, json!({ "metadata": { "annotations": { "accepted": "true" } } })).await?;
        }

        for entry in &entries {
            set.wait_for(ENDPOINT, &entry.name, Self::has_ready_parts).await?;
            if let Some(edit) = &entry.ignored_edit {
                set.patch(ENDPOINT, &entry.name, json!({ "spec": edit })).await?;
            }
        }
        Ok(())
    }

    async fn edit(stage: &Stage<Self>, set: &Cluster) -> Result<()> {
        if let Ok(path) = std::env::var("DUMP") { std::fs::write(path, format!("{:#}\n{:#?}\n{:#?}", json!(set.list(ENDPOINT).await?), stage.aws()?.zones().await?, stage.aws()?.endpoints().await?))?; } // TEMP
        edits::for_both(stage.aws()?, set).await?;
        match stage.peer_process_id() {
            Ok(_) => edits::for_the_peer(set).await,
            Err(_) => edits::for_hawser(stage.aws()?, set).await,
        }
    }

    /// Under the peer's CRDs the other two kinds have no status.
    fn is_ready(object: &Value) -> bool {
        object["kind"] != "VpcEndpoint" || Self::has_ready_parts(object)
    }
}

fn tcp(port: u16) -> Value {
    json!({ "protocol": "tcp", "fromPort": port, "toPort": port })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
