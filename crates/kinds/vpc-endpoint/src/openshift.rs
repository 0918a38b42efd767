//! The few fields that are read from OpenShift's and HyperShift's objects. Any of their CRDs may be missing.

use hawser_engine::{Address, Reader, TypeRef};
use kube::api::ObjectMeta;
use serde::Deserialize;
use serde_json::Value;

use crate::problem::Result;

const CONFIG: &str = "config.openshift.io/v1";
const HYPERSHIFT: &str = "hypershift.openshift.io/v1beta1";
/// The name of OpenShift's own configuration objects.
pub const CLUSTER: &str = "cluster";

#[derive(Default)]
pub struct Infrastructure {
    pub name: Option<String>,
    pub region: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ControlPlane {
    pub metadata: ObjectMeta,
    spec: ControlPlaneSpec,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct ControlPlaneSpec {
    #[serde(rename = "infraID")]
    infra_id: String,
    services: Vec<Value>,
}

impl ControlPlane {
    pub fn infra_id(&self) -> Option<String> {
        Some(self.spec.infra_id.clone()).filter(|id| !id.is_empty())
    }

    /// The domain in which its API server is `api`.
    pub fn domain(&self) -> Option<String> {
        let api_server = self.spec.services.iter().find(|service| service["service"] == "APIServer")?;
        let strategy = Some(&api_server["servicePublishingStrategy"]).filter(|strategy| strategy["type"] == "Route")?;
        let hostname = text(strategy, "/route/hostname")?;
        Some(hostname.strip_prefix("api.").unwrap_or(&hostname).to_owned())
    }
}

pub async fn infrastructure(reader: &Reader) -> Result<Infrastructure> {
    let object = get(reader, &TypeRef::referent(CONFIG, "Infrastructure").named(None, CLUSTER)).await?;
    let on_aws = text(&object, "/status/platformStatus/type").as_deref() == Some("AWS");
    Ok(Infrastructure {
        name: text(&object, "/status/infrastructureName"),
        region: if on_aws { text(&object, "/status/platformStatus/aws/region") } else { None },
    })
}

pub fn dns_address(name: &str) -> Address {
    TypeRef::referent(CONFIG, "DNS").named(None, name)
}

pub async fn base_domain(reader: &Reader, dns_name: &str) -> Result<Option<String>> {
    Ok(text(&get(reader, &dns_address(dns_name)).await?, "/spec/baseDomain"))
}

pub fn endpoint_service_address(namespace: &str, name: &str) -> Address {
    TypeRef::referent(HYPERSHIFT, "AWSEndpointService").named(Some(namespace), name)
}

pub async fn endpoint_service_name(reader: &Reader, address: &Address) -> Result<Option<String>> {
    Ok(text(&get(reader, address).await?, "/status/endpointServiceName"))
}

/// `None` when the cluster is not a HyperShift management cluster.
pub async fn control_planes(reader: &Reader, namespace: Option<&str>) -> Result<Option<Vec<ControlPlane>>> {
    Ok(reader.list(&TypeRef::referent(HYPERSHIFT, "HostedControlPlane"), namespace, None).await?.into_option())
}

/// The AWS accounts that Account objects name; `None` when the cluster has no such kind.
pub async fn account_ids(reader: &Reader, namespace: &str) -> Result<Option<Vec<String>>> {
    let type_ = TypeRef::referent("aws.managed.openshift.io/v1alpha1", "Account");
    let accounts: Option<Vec<Value>> = reader.list(&type_, Some(namespace), None).await?.into_option();
    Ok(accounts.map(|accounts| accounts.iter().filter_map(|account| text(account, "/spec/awsAccountID")).collect()))
}

/// Null when there is no such object.
async fn get(reader: &Reader, address: &Address) -> Result<Value> {
    Ok(reader.get(address).await?.into_option().unwrap_or_default())
}

fn text(object: &Value, pointer: &str) -> Option<String> {
    object.pointer(pointer)?.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}
