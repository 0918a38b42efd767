//! AKS tokens, from Microsoft Entra ID's flow for client credentials. No message here quotes a secret.

mod archive;
mod certificate;
mod login;
#[cfg(test)]
mod tests;

use hawser_cloud::{Http, HttpError, Reply};
use login::Proof;
pub use login::{Context, Login};
use serde::Deserialize;

use super::grant::Grant;
use crate::connect::source::read_file;

const ASSERTION_TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";

pub struct Issuer {
    login: Login,
    latest: Option<Grant>,
}

impl Issuer {
    pub fn new(login: Login) -> Self {
        Self { login, latest: None }
    }

    pub async fn token(&mut self) -> Result<String, String> {
        let grant = match self.latest.take().filter(Grant::will_last) {
            Some(grant) => grant,
            None => exchange(&self.login).await?,
        };
        Ok(self.latest.insert(grant).access_token.clone())
    }
}

/// Asks for a token. Files are read each time, since the kubelet replaces them as their contents expire.
async fn exchange(login: &Login) -> Result<Grant, String> {
    let asserting = |token| vec![("client_assertion_type", ASSERTION_TYPE.to_owned()), ("client_assertion", token)];
    let mut form = match &login.proof {
        Proof::Secret(secret) => vec![("client_secret", secret.clone())],
        Proof::Certificate(source) => asserting(source.load().await?.assertion(&login.client_id, &login.endpoint)?),
        Proof::FederatedTokenFile(path) => {
            let token = read_file(path).await.map_err(|error| format!("cannot read federatedTokenFile: {error}"))?;
            asserting(token.trim().to_owned())
        }
    };
    form.extend([
        ("grant_type", "client_credentials".to_owned()),
        ("client_id", login.client_id.clone()),
        ("scope", login.scope.clone()),
    ]);
    let reply = post(&login.endpoint, &form).await.map_err(|error| match error {
        HttpError::NotSent(cause) | HttpError::Unreachable(cause) => format!("cannot reach Entra ID: {cause}"),
        HttpError::Exceeded(bound) => format!("the reply {bound}"),
    })?;
    if reply.status.is_success() { Grant::parse(&reply.body) } else { Err(refusal(&reply)) }
}

async fn post(endpoint: &str, form: &[(&str, String)]) -> Result<Reply, HttpError> {
    let http = Http::default();
    let request = http.client()?.post(endpoint).form(form).build()?;
    http.send(request).await
}

/// Explains a refusal by its code. The server's own description has a new trace id each time, and may quote the request.
fn refusal(reply: &Reply) -> String {
    #[derive(Default, Deserialize)]
    struct Refusal {
        error_codes: Vec<u32>,
    }
    let refused = format!("Entra ID answered with HTTP status {}", reply.status.as_u16());
    let Refusal { error_codes } = serde_json::from_slice(&reply.body).unwrap_or_default();
    let Some(code) = error_codes.first() else { return refused };
    let meaning = match code {
        7000215 => ": clientSecret is wrong",
        7000222 => ": clientSecret has expired",
        700027 => ": the application does not accept the certificate",
        700016 => ": the directory has no application with this clientId",
        90002 => ": no directory has this tenantId",
        500011 => ": the directory has no application with this server id",
        70021 | 700211..=700213 => ": no federated credential of the application matches hawser's service account",
        _ => "",
    };
    format!("{refused} and the code AADSTS{code}{meaning}")
}
