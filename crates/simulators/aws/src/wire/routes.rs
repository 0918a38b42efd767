use super::Method;

pub(super) const PREFIX: &str = "/2013-04-01/";

/// The Route 53 action at `path`, which follows [`PREFIX`], and the zone or change id that the path holds.
pub(super) fn route53_action<'a>(method: &Method, path: &'a str) -> Option<(&'static str, Option<&'a str>)> {
    let segments: Vec<_> = path.trim_end_matches('/').split('/').collect();
    let (action, id) = match (method.as_str(), &segments[..]) {
        ("POST", ["hostedzone"]) => ("CreateHostedZone", None),
        ("GET", ["hostedzone"]) => ("ListHostedZones", None),
        ("GET", ["hostedzonesbyname"]) => ("ListHostedZonesByName", None),
        ("GET", ["hostedzonesbyvpc"]) => ("ListHostedZonesByVPC", None),
        ("GET", ["hostedzone", id]) => ("GetHostedZone", Some(id)),
        ("POST", ["hostedzone", id]) => ("UpdateHostedZoneComment", Some(id)),
        ("DELETE", ["hostedzone", id]) => ("DeleteHostedZone", Some(id)),
        ("GET", ["hostedzone", id, "rrset"]) => ("ListResourceRecordSets", Some(id)),
        ("POST", ["hostedzone", id, "rrset"]) => ("ChangeResourceRecordSets", Some(id)),
        ("POST", ["hostedzone", id, "associatevpc"]) => ("AssociateVPCWithHostedZone", Some(id)),
        ("POST", ["hostedzone", id, "disassociatevpc"]) => ("DisassociateVPCFromHostedZone", Some(id)),
        ("GET", ["hostedzone", id, "authorizevpcassociation"]) => ("ListVPCAssociationAuthorizations", Some(id)),
        ("POST", ["hostedzone", id, "authorizevpcassociation"]) => ("CreateVPCAssociationAuthorization", Some(id)),
        ("POST", ["hostedzone", id, "deauthorizevpcassociation"]) => ("DeleteVPCAssociationAuthorization", Some(id)),
        ("GET", ["tags", "hostedzone", id]) => ("ListTagsForResource", Some(id)),
        ("POST", ["tags", "hostedzone", id]) => ("ChangeTagsForResource", Some(id)),
        ("POST", ["tags", "hostedzone"]) => ("ListTagsForResources", None),
        ("GET", ["change", id]) => ("GetChange", Some(id)),
        _ => return None,
    };
    Some((action, id.copied()))
}
