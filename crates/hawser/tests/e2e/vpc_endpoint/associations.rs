//! A zone that resolves in other accounts' VPCs too.

use simulated_aws::Account;

use super::scene::*;
use crate::support::*;

/// Another account with a VPC, and its key in a Secret of the same name.
pub struct Partner {
    pub account: Account,
    pub vpc: String,
    pub item: Value,
}

impl Partner {
    pub async fn seed(s: &Scene, secret: &str) -> Result<Self> {
        let account = s.aws().add_account().in_region("eu-west-1");
        account.allow_only(["route53:AssociateVPCWithHostedZone", "ec2:DescribeVpcs"]);
        s.store_key(secret, &account).await?;
        let vpc = account.seed_vpc(VPC_CIDR, &[]).await?;
        let item = json!({"vpcId": vpc, "region": "eu-west-1", "credentialsSecretRef": {"name": secret}});
        Ok(Self { account, vpc, item })
    }
}

pub fn associating(partners: &[&Partner]) -> Value {
    zone_spec(json!({"associatedVpcs": Vec::from_iter(partners.iter().map(|partner| &partner.item))}))
}

async fn other_vpcs(s: &Scene) -> Result<Vec<String>> {
    Ok(sorted(s.zone().await?.vpcs.into_iter().map(|vpc| vpc.id).filter(|id| *id != s.network.vpc)))
}

#[tokio::test]
async fn each_vpc_is_associated_by_its_owner_and_one_that_fails_holds_up_nothing() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let (good, bad) = (Partner::seed(&s, "good").await?, Partner::seed(&s, "bad").await?);
    bad.account.allow_only(["ec2:DescribeVpcs"]);
    s.create("db", merged(named("db"), associating(&[&bad, &good]))).await?;
    s.wait_condition(KIND, "db", "ExternalNameServiceReady", "True").await?;
    s.fails("db", "AccessDenied", "AssociateVPCWithHostedZone failed: AccessDenied: User: ").await?;
    assert_eq!(other_vpcs(&s).await?, [good.vpc.as_str()]);

    bad.account.allow_all();
    s.ready("db").await?;
    assert_eq!(other_vpcs(&s).await?, sorted([good.vpc.clone(), bad.vpc.clone()]));
    assert_eq!(s.zone().await?.authorized_vpcs, []);

    s.edit("db", associating(&[&good])).await?;
    s.ready("db").await?;
    assert_eq!(other_vpcs(&s).await?, [good.vpc.as_str()]);
    s.remove_all(&["db"]).await
}

#[tokio::test]
async fn a_vpc_stays_if_another_object_lists_it_or_this_one_did_not_put_it_in() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let zone = s.aws().seed_zone("example.internal", &s.network.vpc).await?;
    let partner = Partner::seed(&s, "partner").await?;
    let spec = merged(zone_spec(json!({"id": zone})), associating(&[&partner]));
    s.settle("adder", spec.clone()).await?;
    s.settle("finder", spec).await?;
    s.remove("adder").await?;
    s.edit("finder", associating(&[])).await?;
    s.ready("finder").await?;

    // The annotation is the user's to edit, so it is no proof.
    s.store_key("own", s.aws()).await?;
    let forged = json!({
        "associations": [{"zone": zone, "vpc": {"id": partner.vpc, "region": "eu-west-1"}}],
        "vpcSecrets": {&partner.vpc: {"name": "own"}},
    });
    s.annotate("finder", MEMO, forged.to_string()).await?;
    let warning = s.wait_event(KIND, "finder", "AssociationKept").await?.message.unwrap();
    assert!(warning.ends_with("no credentials of the VPC's owner"), "{warning}");
    s.remove("finder").await?;
    assert_eq!(other_vpcs(&s).await?, [partner.vpc]);
    Ok(())
}

#[tokio::test]
async fn a_policy_written_for_the_go_operator_draws_warnings_and_blocks_nothing() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let is_new = |action: &String| action.contains(":DeleteVPCAssociation") || action.contains(":Disassociate");
    s.aws().allow_only(super::policy::granted().into_iter().filter(|action| !is_new(action)));
    let partner = Partner::seed(&s, "partner").await?;
    s.settle("db", merged(named("db"), associating(&[&partner]))).await?;
    let warning = s.wait_event(KIND, "db", "AccessDenied").await?.message.unwrap();
    assert!(warning.starts_with("DeleteVPCAssociationAuthorization failed: AccessDenied: "), "{warning}");
    assert_eq!(other_vpcs(&s).await?, [partner.vpc]);
    s.remove_all(&["db"]).await
}

#[tokio::test]
async fn a_vpc_that_has_another_zone_of_the_name_is_a_conflict() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let partner = Partner::seed(&s, "partner").await?;
    partner.account.seed_zone("example.internal", &partner.vpc).await?;
    s.create("db", merged(named("db"), associating(&[&partner]))).await?;
    s.fails("db", "Conflict", &format!("{} has another zone of this name", partner.vpc)).await?;
    s.remove_all(&["db"]).await
}
