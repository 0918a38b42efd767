use std::collections::BTreeSet;

use super::visible;
use crate::cloud::Cloud;
use crate::ec2::filters::Filter;
use crate::ec2::listing::Listing;
use crate::wire::{Call, Params, Result, Xml};

pub(super) const ENDPOINTS: Listing = Listing { set: "vpcEndpointSet", id: "vpcEndpointId", unpaged_ids: None };

/// The filters that only the proxy applies. moto fails on the first, and does not know the true state.
const NOT_FOR_MOTO: [&str; 3] = ["vpc-endpoint-id", "vpc-endpoint-state", "vpc-id"];

pub(crate) async fn describe(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let ids = BTreeSet::from_iter(call.params.list("VpcEndpointId"));
    for id in &ids {
        visible(&cloud.state(), call, id)?;
    }
    let mut filters = Filter::all_in(&call.params)?;
    filters.retain(|filter| !NOT_FOR_MOTO.contains(&filter.name.as_str()));
    let params = Params::default()
        .with_list("VpcEndpointId", &ids)
        .with_members("Filter", filters.iter().map(Filter::to_params));
    let items = ENDPOINTS.fetch(cloud, call, &call.action, params).await?;
    let items = {
        let state = cloud.state();
        let overlaid = |item: Xml| {
            let id = item.text(ENDPOINTS.id);
            // An endpoint that was found by id above is listed, even if it has gone since.
            let endpoint = state.endpoints.get(id).filter(|it| it.lifecycle.is_listed() || ids.contains(id))?;
            Some(endpoint.overlay(item))
        };
        items.into_iter().filter_map(overlaid).collect()
    };
    ENDPOINTS.reply(cloud, call, items)
}
