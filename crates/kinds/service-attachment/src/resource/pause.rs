//! Config Connector's switch that stops all cloud calls, for the cluster or for one namespace.

use hawser_engine::{ClusterError, Reader, TypeRef, non_empty};
use serde::Deserialize;

const GROUP: &str = "core.cnrm.cloud.google.com";

#[derive(Default, Deserialize)]
struct Configuration {
    #[serde(default)]
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    mode: Option<String>,
    actuation_mode: Option<String>,
}

pub async fn is_paused(namespace: Option<&str>, reader: &Reader) -> Result<bool, ClusterError> {
    let Some(cluster) = read("ConfigConnector", None, reader).await? else { return Ok(false) };
    let context = match non_empty(&cluster.mode) {
        Some("cluster") => Spec::default(),
        _ => read("ConfigConnectorContext", namespace, reader).await?.unwrap_or_default(),
    };
    Ok(non_empty(&context.actuation_mode).or(non_empty(&cluster.actuation_mode)) == Some("Paused"))
}

/// Both kinds allow only one name.
async fn read(kind: &str, namespace: Option<&str>, reader: &Reader) -> Result<Option<Spec>, ClusterError> {
    let name = format!("{}.{GROUP}", kind.to_lowercase());
    let address = TypeRef::referent(&format!("{GROUP}/v1beta1"), kind).named(namespace, &name);
    Ok(reader.get::<Configuration>(&address).await?.into_option().map(|found| found.spec))
}
