//! The set of aws-vpce-operator.

mod cloud;
mod edits;

use anyhow::Result;
use hawser_sandbox::{Cluster, eventually};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use simulated_aws::{Aws, EndpointState};

use super::witness::Disturbance;
use super::{Mode, Trial};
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
    /// hawser would not let it get into this state.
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
    const KEPT: &[&str] = &["v1/Secret operators/keys", "v1/Secret operators/role"];

    async fn prepare_set(stage: &Stage<Self>, _: &Cluster) -> Result<()> {
        stage.hawser.set_env("HAWSER_AWS_ALLOWED_ROLES", "arn:aws:iam::*:role/own,arn:aws:iam::*:role/other");
        // The trial's short period would use up the usual five calls a second.
        stage.hawser.set_env("HAWSER_ROUTE53_RATE", "50");
        Ok(())
    }

    async fn create(stage: &Stage<Self>, set: &Cluster) -> Result<()> {
        let (aws, by_peer) = (stage.aws()?, peer_serves(stage));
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
        edits::for_both(stage.aws()?, set).await?;
        if peer_serves(stage) { Ok(()) } else { edits::for_hawser(stage.aws()?, set).await }
    }

    async fn prepare_deletion(stage: &Stage<Self>, set: &Cluster) -> Result<()> {
        if peer_serves(stage) { edits::help_the_peer_delete(set).await } else { Ok(()) }
    }

    async fn lost_in_clouds(stage: &Stage<Self>) -> Result<Vec<String>> {
        let mut lost = cloud::missing(stage.aws()?).await?;
        // The peer deletes a zone that it merely found by name.
        lost.retain(|name| !(peer_serves(stage) && name == cloud::FOUND_ZONE));
        Ok(lost)
    }

    /// Under the peer's CRDs the other two kinds have no status.
    fn is_ready(object: &Value) -> bool {
        object["kind"] != "VpcEndpoint" || Self::has_ready_parts(object)
    }

    fn excuse(disturbance: &Disturbance, _: &Mode) -> Option<&'static str> {
        let tags_a_zone =
            matches!(disturbance, Disturbance::CloudWrite(write) if write.contains("ChangeTagsForResource"));
        tags_a_zone.then_some("it tags a zone that it merely finds by name")
    }

    fn excuse_leftover(stage: &Stage<Self>, leftover: &str) -> Option<&'static str> {
        if authorisations_of_the_peer(stage).contains(&leftover.to_owned()) {
            Some("the peer never deletes one, and nothing shows whose it is")
        } else {
            let is_lost = peer_serves(stage) && leftover.starts_with("AWS: CNAME record rezoned.cluster.example.");
            is_lost.then_some("the peer loses its record when the zone is edited")
        }
    }
}

/// As leftovers. Only the peer comments on an association.
fn authorisations_of_the_peer(stage: &Stage<VpceOperator>) -> Vec<String> {
    let requests = stage.clouds.aws.iter().flat_map(Aws::requests);
    let own = requests.filter(|it| it.action == "AssociateVPCWithHostedZone" && it.parameter("Comment").is_some());
    own.filter_map(|it| {
        Some(format!(
            "AWS: authorisation to associate {} with zone {}",
            it.parameter("VPC.VPCId")?,
            it.parameter("Id")?
        ))
    })
    .collect()
}

fn peer_serves(stage: &Stage<VpceOperator>) -> bool {
    stage.peer_process_id().is_ok()
}

fn tcp(port: u16) -> Value {
    json!({ "protocol": "tcp", "fromPort": port, "toPort": port })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
