//! Connection Secrets as a real MongoDB driver reads them.

use hawser_sandbox::system::{Process, Scratch, clean_command};
use hawser_sandbox::tools;

use super::scene::*;

const READ_LOGINS: &str = include_str!("read_logins.py");

/// What PyMongo makes of the Secret's plain string and of its SRV string.
async fn logins(t: &Scene, secret: &str) -> Result<Vec<Value>> {
    t.wait_exists("v1/Secret", secret).await?;
    let (data, scratch) = (t.secret(secret).await?, Scratch::new()?);
    let strings = format!("{}\n{}", data["connectionStringStandard"], data["connectionStringStandardSrv"]);
    let mut python = clean_command(tools::pymongo().await?, &scratch);
    let printed = Process::run(python.args(["-I", "-c", READ_LOGINS]), &strings, &scratch).await?.success()?;
    Ok(serde_json::from_str(&printed)?)
}

#[tokio::test]
async fn a_driver_reads_back_every_character_of_a_password() -> Result<()> {
    let t = Scene::start().await?;
    t.atlas().seed_cluster(&t.project, "main", "M10")?;
    let password: String = (' '..='~').chain(['é', '🔑']).collect();
    t.set_password(&password).await?;
    t.declare(USER, "app", user("a+b@c")).await?;
    let login = |source| json!({"username": "a+b@c", "password": password, "source": source, "mechanism": null});
    assert_eq!(logins(&t, "shop-main-a-b-c").await?, [login(Some("admin")), login(None)]);
    Ok(())
}

#[tokio::test]
async fn a_driver_is_told_the_mechanism_of_a_user_without_a_password() -> Result<()> {
    let t = Scene::start().await?;
    t.atlas().seed_cluster(&t.project, "main", "M10")?;
    let users = [
        ("arn:aws:iam::1:role/app", "arn-aws-iam-1-role-app", json!({"awsIamType": "ROLE"}), "MONGODB-AWS"),
        ("CN=app,O=shop", "cn-app-o-shop", json!({"x509Type": "CUSTOMER"}), "MONGODB-X509"),
        ("idp/app", "idp-app", json!({"oidcAuthType": "USER"}), "MONGODB-OIDC"),
        ("idp/team", "idp-team", json!({"oidcAuthType": "IDP_GROUP", "databaseName": "admin"}), "MONGODB-OIDC"),
    ];
    for (username, name, method, mechanism) in users {
        let external = with(user(username), json!({"passwordSecretRef": null, "databaseName": "$external"}));
        t.declare(USER, name, with(external, method)).await?;
        let login = json!({"username": null, "password": null, "source": "$external", "mechanism": mechanism});
        assert_eq!(logins(&t, &format!("shop-main-{name}")).await?, [login.clone(), login], "{username}");
    }
    Ok(())
}
