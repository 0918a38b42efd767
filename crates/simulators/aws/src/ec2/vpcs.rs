use super::forward;
use crate::cloud::Cloud;
use crate::wire::{ApiError, Call, Params, Result, Scope, Xml};

pub(crate) async fn owns_vpc(cloud: &Cloud, scope: &Scope, id: &str) -> Result<bool> {
    let key = (scope.clone(), id.to_owned());
    if cloud.state().known_vpcs.contains(&key) {
        return Ok(true);
    }
    let listed = cloud.moto.ec2(scope, "DescribeVpcs", Params::filter("vpc-id", id)).await?;
    let found = listed.texts("vpcSet/item/vpcId").contains(&key.1);
    if found {
        cloud.state().known_vpcs.insert(key);
    }
    Ok(found)
}

pub(super) async fn require_vpc(cloud: &Cloud, scope: &Scope, id: &str) -> Result<()> {
    if !owns_vpc(cloud, scope, id).await? {
        return Err(ApiError::new("InvalidVpcID.NotFound", format!("The vpc ID '{id}' does not exist")));
    }
    Ok(())
}

pub(super) async fn delete(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let key = (call.scope.clone(), call.params.required("VpcId")?.to_owned());
    cloud.state().known_vpcs.remove(&key);
    forward(cloud, call).await
}
