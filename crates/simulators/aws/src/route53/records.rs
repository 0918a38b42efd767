use super::batch::{Accepted, Trial};
use super::zone_lists::asked_size;
use super::{Action, change_request, names, zones};
use crate::cloud::Cloud;
use crate::ledger::Resource;
use crate::wire::{ApiError, Call, Params, Rest, Result, Scope, Xml};

const LARGEST_PAGE: usize = 300;
/// More record sets than one name has in practice.
const SETS_PER_NAME: usize = 20;

pub(super) async fn list(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let query = (call.rest.query.clone())
        .with("maxitems", asked_size(cloud, call, "maxitems", LARGEST_PAGE)?)
        .with_optional("name", call.params.get("name").map(names::canonical));
    cloud.moto.route53(&call.scope, &Rest::get(call.rest.path.clone(), query)).await
}

pub(super) async fn change(cloud: &Cloud, call: &Call) -> Result<Xml> {
    let zone = call.params.required("Id")?;
    let zone_name = zones::owned(&mut cloud.state(), call, zone)?.name.clone();
    let requested = requested_changes(call)?;
    let sets = match &requested[..] {
        [(_, only)] => {
            let of_name = Params::of(&[("name", only.text("Name"))]).with("maxitems", SETS_PER_NAME);
            fetch(cloud, &call.scope, zone, of_name).await?
        }
        _ => all_records(cloud, &call.scope, zone).await?,
    };
    let mut trial = Trial { zone_name: &zone_name, sets };
    let accepted = requested.into_iter().map(|(action, set)| trial.apply(action, set)).collect::<Result<Vec<_>>>()?;

    let request = change_request(zone, accepted.iter().map(|change| (change.action, change.set.clone())));
    let reply = cloud.moto.route53(&call.scope, &request).await?;
    let ledger = &mut cloud.state().ledger;
    for Accepted { action, set, is_new } in accepted {
        let record =
            Resource::Record { zone: zone.into(), name: set.text("Name").into(), kind: set.text("Type").into() };
        match action {
            Action::Upsert if is_new => ledger.created(call, record),
            Action::Upsert => {}
            Action::Delete => ledger.removed(&record),
        }
    }
    Ok(reply)
}

/// Each change's action and record set, with the name made canonical.
fn requested_changes(call: &Call) -> Result<Vec<(&str, Xml)>> {
    let changes = call.rest.body.iter().flat_map(|body| body.all("ChangeBatch/Changes/Change"));
    let read = changes.map(|change| {
        let set = change.find("ResourceRecordSet")?;
        Some((change.text("Action"), set.clone().field("Name", names::canonical(set.text("Name")))))
    });
    (read.collect::<Option<Vec<_>>>())
        .filter(|changes| !changes.is_empty())
        .ok_or_else(|| ApiError::new("InvalidInput", "A batch needs changes, each with a ResourceRecordSet"))
}

pub(crate) async fn all_records(cloud: &Cloud, scope: &Scope, zone: &str) -> Result<Vec<Xml>> {
    fetch(cloud, scope, zone, Params::default().with("maxitems", i32::MAX)).await
}

async fn fetch(cloud: &Cloud, scope: &Scope, zone: &str, query: Params) -> Result<Vec<Xml>> {
    let request = Rest::get(format!("hostedzone/{zone}/rrset"), query);
    Ok(cloud.moto.route53(scope, &request).await?.into_list("ResourceRecordSets"))
}
