use simulated_aws::{Options, Record};

use super::client::{assert_refused, code};
use super::network::Network;
use crate::support::Result;

#[tokio::test]
async fn a_bad_change_fails_its_whole_batch() -> Result<()> {
    let n = Network::start().await?;
    let zone = n.aws.seed_zone("db.test", &n.vpc).await?;
    let seeded = [Record::new("a.db.test.", "A", "10.0.0.1"), Record::new("c.db.test.", "CNAME", "x.test")];
    n.aws.seed_records(&zone, &seeded).await?;

    for (bad, words) in [
        ("CREATE A.db.test A 10.0.0.2", "already exists"),
        ("DELETE b.db.test A 10.0.0.1", "not found"),
        ("DELETE a.db.test A 10.0.0.2", "do not match"),
        ("UPSERT db.test CNAME x.test", "at apex"),
        ("UPSERT a.db.test CNAME x.test", "conflicts"),
        ("UPSERT c.db.test A 10.0.0.1", "conflicts"),
        ("UPSERT mydb.test A 10.0.0.1", "not permitted in zone"),
        (&format!("UPSERT {}.db.test A 10.0.0.1", "x".repeat(64)), "DomainLabelTooLong"),
    ] {
        assert_refused(n.client.change_records(&zone, &[bad]).await, "InvalidChangeBatch", words);
        let batch = ["CREATE fine.db.test A 10.0.0.9", bad];
        assert_refused(n.client.change_records(&zone, &batch).await, "InvalidChangeBatch", words);
    }
    assert_eq!(n.aws.records(&zone).await?, seeded);
    assert_eq!(code(n.client.delete(format!("hostedzone/{zone}")).await), "HostedZoneNotEmpty");
    Ok(())
}

#[tokio::test]
async fn a_record_can_be_replaced_in_one_batch_and_made_again() -> Result<()> {
    let n = Network::start().await?;
    let zone = n.aws.seed_zone("db.test", &n.vpc).await?;
    let create = "CREATE a.db.test A 10.0.0.1";
    n.client.change_records(&zone, &[create, "CREATE z.db.test A 10.0.0.2"]).await?;
    n.client.change_records(&zone, &["DELETE a.db.test A 10.0.0.1", "CREATE a.db.test CNAME x.test"]).await?;
    n.client.change_records(&zone, &["DELETE a.db.test CNAME x.test"]).await?;
    n.client.change_records(&zone, &[create]).await?;
    assert_eq!(n.aws.records(&zone).await?[0], Record::new("a.db.test.", "A", "10.0.0.1"));
    Ok(())
}

#[tokio::test]
async fn names_come_back_in_lower_case_with_escapes() -> Result<()> {
    let n = Network::start().await?;
    let zone = n.aws.seed_zone("db.test", &n.vpc).await?;
    for spelling in ["*.apps.db.test", r"\052.APPS.db.test."] {
        n.client.change_records(&zone, &["CREATE *.Apps.DB.test CNAME x.test"]).await?;
        let listed = n.client.get(format!("hostedzone/{zone}/rrset?name={spelling}&maxitems=1")).await?;
        assert_eq!(listed.texts("ResourceRecordSets/ResourceRecordSet/Name"), [r"\052.apps.db.test."]);
        n.client.change_records(&zone, &[&format!("DELETE {spelling} CNAME x.test")]).await?;
        assert_eq!(n.aws.records(&zone).await?, []);
    }
    Ok(())
}

#[tokio::test]
async fn a_page_size_cuts_the_list_of_records() -> Result<()> {
    let n = Network::with_options(Options { page_size: Some(3), ..Options::default() }).await?;
    let zone = n.aws.seed_zone("db.test", &n.vpc).await?;
    let records = ["a.db.test.", "b.db.test."].map(|name| Record::new(name, "A", "10.0.0.1"));
    n.aws.seed_records(&zone, &records).await?;
    let page = n.client.get(format!("hostedzone/{zone}/rrset?maxitems=300")).await?;
    assert_eq!(page.texts("ResourceRecordSets/ResourceRecordSet/Type"), ["NS", "SOA", "A"]);
    assert_eq!([page.text("IsTruncated"), page.text("NextRecordName")], ["true", "b.db.test."]);
    assert_eq!(n.aws.records(&zone).await?, records);
    Ok(())
}
