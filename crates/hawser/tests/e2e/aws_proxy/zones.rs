use super::client::{Client, code, zone_id};
use super::network::Network;
use crate::support::Result;

#[tokio::test]
async fn a_caller_reference_never_replays() -> Result<()> {
    let n = Network::start().await?;
    let created = n.client.create_zone("Db.Test", &n.vpc, "ref").await?;
    assert_eq!([created.text("HostedZone/Name"), created.text("HostedZone/Config/PrivateZone")], ["db.test.", "true"]);
    let repeat = n.client.create_zone("db.test", &n.vpc, "ref").await.unwrap_err();
    assert_eq!((repeat.status, repeat.code.as_str()), (409, "HostedZoneAlreadyExists"));

    n.client.delete(format!("hostedzone/{}", zone_id(&created))).await?;
    assert_eq!(code(n.client.create_zone("db.test", &n.vpc, "ref").await), "HostedZoneAlreadyExists");
    n.client.create_zone("db.test", &n.vpc, "fresh").await?;
    Ok(())
}

#[tokio::test]
async fn a_zone_needs_a_sound_name_and_a_vpc_without_that_name() -> Result<()> {
    let n = Network::start().await?;
    n.aws.seed_zone("db.test", &n.vpc).await?;
    assert_eq!(code(n.client.create_zone("DB.test.", &n.vpc, "ref").await), "ConflictingDomainExists");
    assert_eq!(code(n.client.create_zone("db.test", "vpc-0", "ref").await), "InvalidVPCId");
    assert_eq!(code(n.client.create_zone("db..test", &n.vpc, "ref").await), "InvalidDomainName");
    assert_eq!(code(n.client.create_zone("app.test", &n.vpc, &"r".repeat(129)).await), "InvalidInput");
    n.client.create_zone("db.test", &n.aws.seed_vpc("10.1.0.0/16", &[]).await?, "ref").await?;
    assert_eq!(n.aws.zones().await?.len(), 2);
    Ok(())
}

#[tokio::test]
async fn a_change_is_pending_at_first() -> Result<()> {
    let n = Network::start().await?;
    let created = n.client.create_zone("db.test", &n.vpc, "ref").await?;
    let changed = n.client.change_records(&zone_id(&created), &["CREATE a.db.test A 10.0.0.1"]).await?;
    assert_eq!([created.text("ChangeInfo/Status"), changed.text("ChangeInfo/Status")], ["PENDING"; 2]);
    let change = changed.text("ChangeInfo/Id").trim_start_matches('/');
    assert_eq!(n.client.get(change).await?.text("ChangeInfo/Status"), "PENDING");
    n.aws.step_slow_states();
    assert_eq!(n.client.get(change).await?.text("ChangeInfo/Status"), "INSYNC");
    assert_eq!(code(n.client.get("change/C0").await), "NoSuchChange");
    Ok(())
}

#[tokio::test]
async fn listing_by_name_only_starts_there() -> Result<()> {
    let n = Network::start().await?;
    for name in ["d.test", "a.test", "a.d.test", "c.test"] {
        n.aws.seed_zone(name, &n.vpc).await?;
    }
    let page = n.client.get("hostedzonesbyname?dnsname=b.test&maxitems=2").await?;
    assert_eq!(page.texts("HostedZones/HostedZone/Name"), ["c.test.", "d.test."]);
    assert_eq!([page.text("IsTruncated"), page.text("NextDNSName")], ["true", "a.d.test."]);
    Ok(())
}

#[tokio::test]
async fn listing_by_vpc_pages_and_checks_the_vpc() -> Result<()> {
    let n = Network::start().await?;
    let mut seeded = [n.aws.seed_zone("a.test", &n.vpc).await?, n.aws.seed_zone("b.test", &n.vpc).await?];
    seeded.sort();
    let list = |region| format!("hostedzonesbyvpc?vpcid={}&vpcregion={region}&maxitems=1", n.vpc);
    let first = n.client.get(list("us-east-1")).await?;
    let second = n.client.get(format!("{}&nexttoken={}", list("us-east-1"), first.text("NextToken"))).await?;
    let ids = "HostedZoneSummaries/HostedZoneSummary/HostedZoneId";
    assert_eq!([second.texts(ids), first.texts(ids)].concat(), seeded);
    assert_eq!(second.find("NextToken"), None);

    assert_eq!(code(n.client.get(list("eu-west-1")).await), "AccessDenied");
    assert_eq!(code(Client::new(&n.aws, &n.provider).get(list("us-east-1")).await), "AccessDenied");
    Ok(())
}

#[tokio::test]
async fn tagging_needs_a_bare_zone_id_and_takes_ten_tags_at_most() -> Result<()> {
    let n = Network::start().await?;
    let path = format!("tags/hostedzone/{}", n.aws.seed_zone("db.test", &n.vpc).await?);
    let add = async |count| {
        let tags = String::from_iter((0..count).map(|key| format!("<Tag><Key>k{key}</Key><Value>v</Value></Tag>")));
        n.client.post(&path, "ChangeTagsForResource", &format!("<AddTags>{tags}</AddTags>")).await
    };
    assert_eq!(code(add(11).await), "InvalidInput");
    add(10).await?;
    assert_eq!(n.client.get(&path).await?.all("ResourceTagSet/Tags/Tag").len(), 10);
    assert_eq!(code(n.client.get("tags/hostedzone/Z0").await), "NoSuchHostedZone");
    assert_eq!(code(n.client.get(path.replace("hostedzone/", "hostedzone/%2Fhostedzone%2F")).await), "InvalidInput");
    Ok(())
}
