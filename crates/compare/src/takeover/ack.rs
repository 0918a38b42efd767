//! FieldExports from SNS Topics, which ACK's controller goes on serving.

use anyhow::Result;
use hawser_sandbox::{Cluster, condition};
use serde_json::{Value, json};

use super::{Mode, Trial};
use crate::peers::Ack;
use crate::stage::Stage;

const EXPORT: &str = "services.k8s.aws/v1alpha1/FieldExport";
const TOPIC: &str = "sns.services.k8s.aws/v1alpha1/Topic";
const SYNCED: &str = "ACK.ResourceSynced";

/// What the targets must hold: kind, name, key and value.
const EXPORTED: [[&str; 4]; 12] = [
    ["ConfigMap", "app", "$NS.arn", "arn:aws:sns:us-east-1:123456789012:orders"],
    ["ConfigMap", "app", "$NS.blank-key", "123456789012"],
    ["ConfigMap", "app", "TITLE", "Orders, \"née\" <sales>"],
    ["ConfigMap", "app", "EMPTY", ""],
    ["ConfigMap", "app", "TAGS", "2"],
    ["ConfigMap", "app", "RETENTION", "720"],
    ["ConfigMap", "app", "IS_FIFO", "false"],
    ["ConfigMap", "app", "OWNER", "checkout"],
    ["ConfigMap", "app", "KEY", "none"],
    ["Secret", "app", "$NS.secret-arn", "arn:aws:sns:us-east-1:123456789012:audit"],
    ["Secret", "app", "url", "sns://us-east-1/orders"],
    ["ConfigMap", "billing/shared", "TEAM", "shop"],
];

impl Trial for Ack {
    const KINDS: &[&str] = &[EXPORT, TOPIC];
    const KEPT: &[&str] = &["v1/ConfigMap trial/app", "v1/Secret trial/app", "v1/ConfigMap billing/shared"];
    const MODES: &[Mode] = &[
        Mode { name: "exports-off", flags: &[], beside_hawser: Some(&["--enable-field-export-reconciler=false"]) },
        Mode { name: "exports-on", flags: &[], beside_hawser: Some(&[]) },
    ];

    async fn prepare_set(_stage: &Stage<Self>, set: &Cluster) -> Result<()> {
        set.apply(include_str!("ack/targets.yaml")).await
    }

    async fn create(_stage: &Stage<Self>, set: &Cluster) -> Result<()> {
        set.apply(include_str!("ack/sources.yaml")).await?;
        // The peer gives up on an export whose source is not synced yet.
        for topic in ["orders", "audit"] {
            set.wait_condition(TOPIC, topic, SYNCED, "True").await?;
        }
        set.apply(include_str!("ack/exports.yaml")).await?;
        for [kind, name, key, value] in EXPORTED {
            set.wait_value(kind, name, &key.replace("$NS", set.namespace()), value).await?;
        }
        Ok(())
    }

    async fn edit(stage: &Stage<Self>, set: &Cluster) -> Result<()> {
        set.patch(TOPIC, "orders", json!({"spec": {"displayName": "Sales"}})).await?;
        // The peer does not follow a source: it exports again only when the export's spec changes.
        if stage.hawser.process_id().is_ok() {
            set.wait_value("ConfigMap", "app", "TITLE", "Sales").await?;
        }
        set.patch(EXPORT, "title", json!({"spec": {"from": {"path": ".spec.displayName + \"!\""}}})).await?;
        set.wait_value("ConfigMap", "app", "TITLE", "Sales!").await?;
        set.patch(EXPORT, "owner", json!({"spec": {"to": {"kind": "secret"}}})).await?;
        set.wait_value("Secret", "app", "OWNER", "checkout").await.map(drop)
    }

    /// The peer's word for a successful export is a list of conditions with no complaint in it.
    fn is_ready(object: &Value) -> bool {
        let is = |type_, status| condition(object, type_).status == status;
        match object["kind"].as_str() {
            Some("Topic") => is(SYNCED, "True"),
            _ => {
                let complains = is(SYNCED, "False") || is("ACK.Recoverable", "True") || is("ACK.Terminal", "True");
                object["status"]["conditions"].is_array() && !complains
            }
        }
    }
}
