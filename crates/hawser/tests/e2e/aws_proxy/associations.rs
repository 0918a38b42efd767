use super::client::{Client, Reply, code};
use super::network::Network;
use crate::support::Result;

/// A path under a zone, and the action there.
type Step = (&'static str, &'static str);
const AUTHORIZE: Step = ("authorizevpcassociation", "CreateVPCAssociationAuthorization");
const DEAUTHORIZE: Step = ("deauthorizevpcassociation", "DeleteVPCAssociationAuthorization");
const ASSOCIATE: Step = ("associatevpc", "AssociateVPCWithHostedZone");
const DISASSOCIATE: Step = ("disassociatevpc", "DisassociateVPCFromHostedZone");

async fn take(client: &Client, (path, action): Step, zone: &str, vpc: &str) -> Reply {
    client.post(format!("hostedzone/{zone}/{path}"), action, &client.vpc_element(vpc)).await
}

#[tokio::test]
async fn another_account_associates_its_vpc_once_authorised() -> Result<()> {
    let n = Network::start().await?;
    let (owner, guest) = (&n.client, &Client::new(&n.aws, &n.provider));
    let (zone, vpc) = (&n.aws.seed_zone("db.test", &n.vpc).await?, &n.provider.seed_vpc("10.1.0.0/16", &[]).await?);
    assert_eq!(code(take(guest, ASSOCIATE, zone, vpc).await), "NotAuthorizedException");
    assert_eq!(code(take(guest, AUTHORIZE, zone, vpc).await), "AccessDenied");

    take(owner, AUTHORIZE, zone, vpc).await?;
    assert_eq!(n.aws.zone(zone).await?.authorized_vpcs[0].id, *vpc);
    assert_eq!(n.aws.leftovers().await, [format!("authorisation to associate {vpc} with zone {zone}")]);
    assert_eq!(code(take(owner, ASSOCIATE, zone, vpc).await), "InvalidVPCId");
    take(guest, ASSOCIATE, zone, vpc).await?;
    take(owner, DEAUTHORIZE, zone, vpc).await?;
    assert_eq!(code(take(owner, DEAUTHORIZE, zone, vpc).await), "VPCAssociationAuthorizationNotFound");
    assert!(n.aws.leftovers().await.is_empty());

    assert_eq!(owner.get(format!("hostedzone/{zone}")).await?.texts("VPCs/VPC/VPCId"), [n.vpc.as_str(), vpc]);
    let seen = guest.get(format!("hostedzonesbyvpc?vpcid={vpc}&vpcregion=us-east-1")).await?;
    assert_eq!(seen.text("HostedZoneSummaries/HostedZoneSummary/Owner/OwningAccount"), n.aws.account_id());
    assert_eq!(code(take(guest, DISASSOCIATE, zone, &n.vpc).await), "AccessDenied");
    take(guest, DISASSOCIATE, zone, vpc).await?;
    assert_eq!(n.aws.zone(zone).await?.vpcs.len(), 1);
    Ok(())
}

#[tokio::test]
async fn the_owner_associates_each_of_its_vpcs_once() -> Result<()> {
    let n = Network::start().await?;
    let (zone, vpc) = (&n.aws.seed_zone("db.test", &n.vpc).await?, &n.aws.seed_vpc("10.1.0.0/16", &[]).await?);
    assert_eq!(code(take(&n.client, DISASSOCIATE, zone, vpc).await), "VPCAssociationNotFound");
    assert_eq!(code(take(&n.client, DISASSOCIATE, zone, &n.vpc).await), "LastVPCAssociation");
    take(&n.client, ASSOCIATE, zone, vpc).await?;
    assert_eq!(code(take(&n.client, ASSOCIATE, zone, vpc).await), "ConflictingDomainExists");
    take(&n.client, DISASSOCIATE, zone, &n.vpc).await?;
    assert_eq!(n.aws.zone(zone).await?.vpcs[0].id, *vpc);
    Ok(())
}
