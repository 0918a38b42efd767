//! A test that asks for a token goes through [`issuer`], which makes sure that it asks its own server.

mod entra;

use entra::{AKS, CLIENT, Entra, SECRET, TENANT};
use rcgen::{CertificateParams, KeyPair, PKCS_RSA_SHA256};
use serde_json::{Value, json};

use super::*;
use crate::connect::Trust;

fn identity(fields: Value) -> String {
    let mut identity = json!({"clientId": CLIENT, "tenantId": TENANT, "serverId": AKS, "subscriptionId": "unused"});
    json_patch::merge(&mut identity, &fields);
    identity.to_string()
}

fn context(trust: Trust) -> Context<'static> {
    Context { arguments: &[], trust, own_authority: None, own_token_file: None }
}

fn asking(entra: &Entra, trust: Trust) -> Context<'static> {
    Context { own_authority: Some(entra.url()), ..context(trust) }
}

fn issuer(entra: &Entra, login: Result<Login, String>) -> Issuer {
    let login = login.unwrap();
    assert!(login.endpoint.starts_with(&format!("{}/", entra.url())));
    Issuer::new(login)
}

fn principal(entra: &Entra, trust: Trust, fields: Value) -> Issuer {
    issuer(entra, asking(entra, trust).service_principal(&identity(fields)))
}

#[tokio::test]
async fn a_token_is_reused_until_it_is_about_to_expire() {
    let entra = Entra::start().await;
    let mut issuer = principal(&entra, Trust::Tenant, json!({"clientSecret": SECRET}));
    entra.0.lock().token_seconds = 200;
    assert_eq!(issuer.token().await.unwrap(), "token-1");
    entra.0.lock().token_seconds = 3599;
    assert_eq!([issuer.token().await.unwrap(), issuer.token().await.unwrap()], ["token-2", "token-2"]);
}

#[tokio::test]
async fn a_refusal_names_the_wrong_field_and_quotes_nothing() {
    let entra = Entra::start().await;
    for (fields, expected) in [
        (json!({"clientSecret": "hunter22"}), "401 and the code AADSTS7000215: clientSecret is wrong"),
        (json!({"clientSecret": SECRET, "clientId": "other"}), "no application with this clientId"),
        (json!({"clientSecret": SECRET, "tenantId": "Other.example"}), "no directory has this tenantId"),
        (json!({"clientSecret": SECRET, "serverId": "other"}), "no application with this server id"),
    ] {
        let problem = principal(&entra, Trust::Tenant, fields).token().await.unwrap_err();
        assert!(problem.ends_with(expected) && !problem.contains("hunter2"), "{problem}");
    }
}

#[tokio::test]
async fn a_certificate_works_inline_and_from_a_file_of_either_format() {
    let (entra, folder) = (Entra::start().await, tempfile::tempdir().unwrap());
    let (key, other_key) = (KeyPair::generate_for(&PKCS_RSA_SHA256).unwrap(), KeyPair::generate().unwrap());
    let [own, other] = [&key, &other_key].map(|key| CertificateParams::default().self_signed(key).unwrap());
    entra.0.lock().certificate = Some((own.der().to_vec(), key.public_key_raw().to_vec()));

    let pem = [other.pem(), key.serialize_pem(), own.pem()].concat();
    let archive = p12::PFX::new(own.der(), &key.serialize_der(), Some(other.der()), "hunter2", "app").unwrap();
    let (pem_file, archive_file) = (folder.path().join("app.pem"), folder.path().join("app.pfx"));
    std::fs::write(&pem_file, &pem).unwrap();
    std::fs::write(&archive_file, archive.to_der()).unwrap();
    let token = async |trust: Trust, certificate: Value, password: &str| {
        let fields = json!({"clientCertificate": certificate, "clientCertificatePassword": password});
        principal(&entra, trust, fields).token().await
    };
    assert_eq!(token(Trust::Tenant, json!(pem), "").await.unwrap(), "token-1");
    assert_eq!(token(Trust::Plugins, json!(pem_file), "").await.unwrap(), "token-2");
    assert_eq!(token(Trust::Plugins, json!(archive_file), "hunter2").await.unwrap(), "token-3");

    let unregistered = CertificateParams::new(["other".to_owned()]).unwrap().self_signed(&key).unwrap();
    for (certificate, expected) in [
        (json!(archive_file), "its password is wrong"),
        (json!(folder.path().join("hunter2")), "cannot read clientCertificate's file"),
        (json!(own.pem()), "no unencrypted RSA key"),
        (json!([other.pem(), other_key.serialize_pem()].concat()), "no unencrypted RSA key"),
        (json!([other.pem(), key.serialize_pem()].concat()), "no certificate for its key"),
        (json!([unregistered.pem(), key.serialize_pem()].concat()), "does not accept the certificate"),
    ] {
        let problem = token(Trust::Plugins, certificate, "hunter22").await.unwrap_err();
        assert!(problem.contains(expected) && !problem.contains("hunter2"), "{problem}");
    }
}

#[tokio::test]
async fn the_federated_token_is_read_again_for_each_renewal() {
    let (entra, folder) = (Entra::start().await, tempfile::tempdir().unwrap());
    let file = folder.path().join("token").display().to_string();
    let context = Context { own_token_file: Some(file.clone()), ..asking(&entra, Trust::Administrator) };
    let fields = json!({"federatedTokenFile": file, "authorityHost": format!("{}/", entra.url())});
    let mut issuer = issuer(&entra, context.workload(&identity(fields)));
    assert!(issuer.token().await.unwrap_err().starts_with("cannot read federatedTokenFile"));

    entra.0.lock().token_seconds = 200;
    for (of_pod, expected) in [("first", "token-1"), ("second", "token-2")] {
        std::fs::write(&file, format!("{of_pod}\n")).unwrap();
        entra.0.lock().federated_token = Some(of_pod.to_owned());
        assert_eq!(issuer.token().await.unwrap(), expected);
    }
}

#[test]
fn the_kubeconfig_supplies_the_server_id_the_cloud_and_a_missing_tenant_id() {
    let read = |arguments: &str, fields: Value| {
        let arguments: Vec<String> = arguments.split(' ').map(str::to_owned).collect();
        let context = Context { arguments: &arguments, ..context(Trust::Tenant) };
        let login = context.service_principal(&identity(fields))?;
        Ok::<_, String>(format!("{} {} {}", login.endpoint, login.client_id, login.scope))
    };
    let secret = json!({"clientSecret": SECRET});
    assert_eq!(
        read("get-token --login devicecode --server-id aks --client-id kubectl --tenant-id other", secret.clone()),
        Ok(format!("https://login.microsoftonline.com/{TENANT}/oauth2/v2.0/token {CLIENT} aks/.default"))
    );
    assert_eq!(
        read(
            "--server-id=old --server-id=aks/.default -e AzureUSGovernmentCloud -t shop",
            json!({"clientSecret": SECRET, "tenantId": null})
        ),
        Ok(format!("https://login.microsoftonline.us/shop/oauth2/v2.0/token {CLIENT} aks/.default"))
    );
    assert!(read("--environment AzureStackCloud", secret).unwrap_err().contains("give the identity an authorityHost"));
    assert!(
        read("--server-id", json!({"clientSecret": SECRET, "serverId": ""})).unwrap_err().contains("no --server-id")
    );
}

#[test]
fn the_kubeconfig_cannot_choose_what_hawsers_own_token_is_for() {
    let arguments = ["--server-id=other".to_owned()];
    let context = Context { arguments: &arguments, ..context(Trust::Administrator) };
    assert_eq!(context.workload(&identity(json!({}))).unwrap().scope, format!("{AKS}/.default"));
    assert_eq!(context.workload(&identity(json!({"serverId": null}))).err().unwrap(), "the identity lacks serverId");
}

#[test]
fn files_and_other_token_servers_need_the_flag_and_are_never_a_tenants() {
    let by_trust = |is_admitted: &dyn Fn(Context) -> bool| {
        [Trust::Tenant, Trust::Administrator, Trust::Plugins].map(|trust| is_admitted(context(trust)))
    };
    let at = |host: &str| json!({"clientSecret": SECRET, "authorityHost": host});
    for (fields, expected) in [
        (at("https://LOGIN.chinacloudapi.cn/"), [true, true, true]),
        (at("http://login.microsoftonline.com/"), [false, false, true]),
        (at("https://login.microsoftonline.com.example/"), [false, false, true]),
        (at("https://login.microsoftonline.com@127.0.0.1/"), [false, false, true]),
        (json!({"clientCertificate": "/certificates/app.pfx"}), [false, false, true]),
    ] {
        assert_eq!(by_trust(&|it| it.service_principal(&identity(fields.clone())).is_ok()), expected, "{fields}");
    }
    for (fields, expected) in [
        (json!({}), [false, true, true]),
        (json!({"federatedTokenFile": "/var/run/secrets/azure/tokens/azure-identity-token"}), [false, true, true]),
        (json!({"federatedTokenFile": "/other/token"}), [false, false, true]),
        (json!({"authorityHost": "https://127.0.0.1/"}), [false, false, true]),
    ] {
        assert_eq!(by_trust(&|it| it.workload(&identity(fields.clone())).is_ok()), expected, "{fields}");
    }
}

#[test]
fn a_broken_identity_is_described_and_not_quoted() {
    for (json, expected) in [
        (r#"{"clientSecret": "hunter2"#.to_owned(), "not a JSON object"),
        (identity(json!({"clientSecret": ["hunter2"]})), "with text values"),
        (identity(json!({})), "exactly one of"),
        (identity(json!({"clientSecret": SECRET, "clientCertificate": "hunter2"})), "exactly one of"),
        (identity(json!({"clientSecret": SECRET, "clientId": ""})), "lacks clientId"),
        (identity(json!({"clientSecret": SECRET, "tenantId": null})), "lacks tenantId"),
        (identity(json!({"clientSecret": SECRET, "tenantId": "../hunter2?"})), "neither an id nor a domain name"),
        (identity(json!({"clientSecret": SECRET, "authorityHost": "hunter2"})), "authorityHost is not a URL"),
    ] {
        let problem = context(Trust::Plugins).service_principal(&json).err().unwrap();
        assert!(problem.contains(expected) && !problem.contains("hunter2"), "{problem}");
    }
}
