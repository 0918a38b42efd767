//! Works out whom to ask for a token, and with what proof, from an identity's JSON and the kubeconfig.

use hawser_cloud::web_address;
use hawser_engine::{is_subdomain, non_empty};
use serde::Deserialize;

use super::certificate::CertificateSource;
use crate::connect::Trust;

const PUBLIC_AUTHORITY: &str = "https://login.microsoftonline.com";
/// Microsoft's token servers, by kubelogin's name for their cloud. China's has an older name too.
const AUTHORITIES: [(&str, &str); 5] = [
    ("AzurePublicCloud", PUBLIC_AUTHORITY),
    ("AzureCloud", PUBLIC_AUTHORITY),
    ("AzureUSGovernmentCloud", "https://login.microsoftonline.us"),
    ("AzureChinaCloud", "https://login.partner.microsoftonline.cn"),
    ("AzureChinaCloud", "https://login.chinacloudapi.cn"),
];
/// Where Azure's workload identity webhook mounts a pod's token, unless its variable says otherwise.
const USUAL_TOKEN_FILE: &str = "/var/run/secrets/azure/tokens/azure-identity-token";

pub struct Login {
    pub endpoint: String,
    pub client_id: String,
    pub scope: String,
    pub proof: Proof,
}

pub enum Proof {
    Secret(String),
    Certificate(CertificateSource),
    FederatedTokenFile(String),
}

/// The identity's JSON. Other keys, such as those that `az` prints, are ignored.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields {
    client_id: Option<String>,
    tenant_id: Option<String>,
    server_id: Option<String>,
    authority_host: Option<String>,
    client_secret: Option<String>,
    client_certificate: Option<String>,
    client_certificate_password: Option<String>,
    federated_token_file: Option<String>,
}

/// All that bears on a login besides the identity's JSON.
pub struct Context<'a> {
    /// The arguments that the kubeconfig gives to kubelogin.
    pub arguments: &'a [String],
    pub trust: Trust,
    /// The token server that hawser's own environment names.
    pub own_authority: Option<String>,
    /// The file with the token of hawser's pod, if its environment names one.
    pub own_token_file: Option<String>,
}

impl<'a> Context<'a> {
    pub fn in_this_process(arguments: &'a [String], trust: Trust) -> Self {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let own_authority = variable("AZURE_AUTHORITY_HOST");
        Self { arguments, trust, own_authority, own_token_file: variable("AZURE_FEDERATED_TOKEN_FILE") }
    }

    pub fn service_principal(&self, json: &str) -> Result<Login, String> {
        let fields = Fields::parse(json)?;
        let proof = match (non_empty(&fields.client_secret), non_empty(&fields.client_certificate)) {
            (Some(secret), None) => Proof::Secret(secret.to_owned()),
            (None, Some(certificate)) => {
                let password = non_empty(&fields.client_certificate_password).unwrap_or_default();
                Proof::Certificate(CertificateSource::of(certificate, password, self.trust)?)
            }
            _ => return Err("the identity must have exactly one of clientSecret and clientCertificate".to_owned()),
        };
        let server_id = self.argument(&["--server-id"]).or(non_empty(&fields.server_id));
        let server_id =
            server_id.ok_or("the kubeconfig's exec section has no --server-id, and the identity no serverId")?;
        self.login(&fields, server_id, proof)
    }

    /// The kubeconfig has no say in the server id here. Its author could otherwise have hawser's token for any other
    /// Azure service sent to the kubeconfig's server.
    pub fn workload(&self, json: &str) -> Result<Login, String> {
        let fields = Fields::parse(json)?;
        let own_file = self.own_token_file.as_deref().unwrap_or(USUAL_TOKEN_FILE);
        let file = non_empty(&fields.federated_token_file).unwrap_or(own_file);
        if self.trust == Trust::Tenant || ![own_file, USUAL_TOKEN_FILE].contains(&file) {
            self.trust.allow("the identity names its own federatedTokenFile")?;
        }
        let server_id = non_empty(&fields.server_id).ok_or("the identity lacks serverId")?;
        self.login(&fields, server_id, Proof::FederatedTokenFile(file.to_owned()))
    }

    fn login(&self, fields: &Fields, server_id: &str, proof: Proof) -> Result<Login, String> {
        let client_id = non_empty(&fields.client_id).ok_or("the identity lacks clientId")?.to_owned();
        let tenant_id = non_empty(&fields.tenant_id).or(self.argument(&["--tenant-id", "-t"]));
        let tenant_id = tenant_id.ok_or("the identity lacks tenantId")?.to_ascii_lowercase();
        if !is_subdomain(&tenant_id) {
            return Err("the identity's tenantId is neither an id nor a domain name".to_owned());
        }
        let endpoint = format!("{}/{tenant_id}/oauth2/v2.0/token", self.authority(fields)?);
        let scope = format!("{}/.default", server_id.trim_end_matches("/.default").trim_end_matches('/'));
        Ok(Login { endpoint, client_id, scope, proof })
    }

    /// The token server's URL, with no final slash.
    fn authority(&self, fields: &Fields) -> Result<String, String> {
        let own = self.own_authority.as_deref().map(|url| base_url(url, "AZURE_AUTHORITY_HOST")).transpose()?;
        if let Some(named) = non_empty(&fields.authority_host) {
            let named = base_url(named, "the identity's authorityHost")?;
            if own.as_ref() != Some(&named) && !AUTHORITIES.iter().any(|(_, url)| *url == named) {
                self.trust.allow("the identity names an authorityHost that is not Microsoft's")?;
            }
            return Ok(named);
        }
        let Some(cloud) = self.argument(&["--environment", "-e"]) else {
            return Ok(own.unwrap_or_else(|| PUBLIC_AUTHORITY.to_owned()));
        };
        let known = AUTHORITIES.iter().find(|(name, _)| name.eq_ignore_ascii_case(cloud));
        let unknown =
            "the kubeconfig's --environment is no cloud that hawser knows; give the identity an authorityHost";
        Ok(known.ok_or(unknown)?.1.to_owned())
    }

    /// The value of a flag, written as `--flag value` or `--flag=value`. The last one counts.
    fn argument(&self, spellings: &[&str]) -> Option<&'a str> {
        let arguments = self.arguments;
        let value = arguments.iter().enumerate().rev().find_map(|(index, argument)| match argument.split_once('=') {
            Some((flag, value)) => spellings.contains(&flag).then_some(value),
            None if spellings.contains(&argument.as_str()) => arguments.get(index + 1).map(String::as_str),
            None => None,
        });
        value.filter(|value| !value.is_empty())
    }
}

impl Fields {
    fn parse(json: &str) -> Result<Self, String> {
        serde_json::from_str(json).map_err(|_| "the identity is not a JSON object with text values".to_owned())
    }
}

fn base_url(text: &str, what: &str) -> Result<String, String> {
    let url = web_address(text).ok().filter(|url| url.query().is_none() && url.fragment().is_none());
    let url = url.ok_or_else(|| format!("{what} is not a URL like {PUBLIC_AUTHORITY}/"))?;
    Ok(url.as_str().trim_end_matches('/').to_owned())
}
