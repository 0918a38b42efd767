//! A token server on loopback that knows one application. It demands all that Microsoft documents for the flow of
//! client credentials and for certificate assertions.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use aws_lc_rs::signature::{RSA_PSS_2048_8192_SHA256, UnparsedPublicKey};
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::post;
use axum::{Form, Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use parking_lot::Mutex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;

pub const TENANT: &str = "11111111-1111-1111-1111-111111111111";
pub const CLIENT: &str = "22222222-2222-2222-2222-222222222222";
/// The application that stands for every AKS cluster.
pub const AKS: &str = "6dae42f8-4368-4678-94ff-3960e28e3630";
/// It has characters that a form must encode.
pub const SECRET: &str = "hunter2~+&=/ %";

#[derive(Default)]
pub struct Directory {
    url: String,
    /// The application's certificate and its public key, both as DER.
    pub certificate: Option<(Vec<u8>, Vec<u8>)>,
    pub federated_token: Option<String>,
    pub token_seconds: u64,
    pub tokens_issued: usize,
    used_assertions: HashSet<String>,
}

#[derive(Clone)]
pub struct Entra(pub Arc<Mutex<Directory>>);

type Fields = BTreeMap<String, String>;
/// Microsoft's number for what is wrong.
type Code = u32;

impl Entra {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let entra = Self(Arc::new(Mutex::new(Directory { url, token_seconds: 3599, ..Directory::default() })));
        let router = Router::new().route("/{tenant}/oauth2/v2.0/token", post(answer)).with_state(entra.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        entra
    }

    pub fn url(&self) -> String {
        self.0.lock().url.clone()
    }
}

async fn answer(
    State(entra): State<Entra>,
    Path(tenant): Path<String>,
    Form(form): Form<Fields>,
) -> (StatusCode, Json<Value>) {
    let mut directory = entra.0.lock();
    if let Err(code) = directory.admit(&tenant, &form) {
        let is_about_proof = [7000215, 7000218, 700027].contains(&code);
        let (status, error) = match is_about_proof {
            true => (StatusCode::UNAUTHORIZED, "invalid_client"),
            false => (StatusCode::BAD_REQUEST, "invalid_request"),
        };
        let description = format!("AADSTS{code}: {form:?}");
        return (status, Json(json!({"error": error, "error_description": description, "error_codes": [code]})));
    }
    directory.tokens_issued += 1;
    let token = format!("token-{}", directory.tokens_issued);
    (
        StatusCode::OK,
        Json(json!({"token_type": "Bearer", "expires_in": directory.token_seconds, "access_token": token})),
    )
}

fn require(holds: bool, code: Code) -> Result<(), Code> {
    if holds { Ok(()) } else { Err(code) }
}

impl Directory {
    fn admit(&mut self, tenant: &str, form: &Fields) -> Result<(), Code> {
        let field = |name: &str| form.get(name).map(String::as_str);
        require(tenant == TENANT, 90002)?;
        require(field("grant_type") == Some("client_credentials"), 70003)?;
        require(field("client_id") == Some(CLIENT), 700016)?;
        let resource = field("scope").and_then(|scope| scope.strip_suffix("/.default"));
        require(resource.is_some(), 1002012)?;
        require(resource == Some(AKS), 500011)?;
        match (field("client_secret"), field("client_assertion_type"), field("client_assertion")) {
            (Some(secret), None, None) => require(secret == SECRET, 7000215),
            (None, Some("urn:ietf:params:oauth:client-assertion-type:jwt-bearer"), Some(assertion)) => {
                match &self.federated_token {
                    Some(token) => require(assertion == token, 700213),
                    None => require(self.accepts(assertion) == Some(true), 700027),
                }
            }
            _ => Err(7000218),
        }
    }

    fn accepts(&mut self, assertion: &str) -> Option<bool> {
        let (certificate, public_key) = self.certificate.as_ref()?;
        let (signed, signature) = assertion.rsplit_once('.')?;
        let verifier = UnparsedPublicKey::new(&RSA_PSS_2048_8192_SHA256, public_key);
        verifier.verify(signed.as_bytes(), &BASE64_URL_SAFE_NO_PAD.decode(signature).ok()?).ok()?;

        let decode = |part: &str| serde_json::from_slice::<Value>(&BASE64_URL_SAFE_NO_PAD.decode(part).ok()?).ok();
        let (header, claims) = signed.split_once('.')?;
        let (header, claims) = (decode(header)?, decode(claims)?);
        let (now, start, end) = (jiff::Timestamp::now().as_second(), claims["nbf"].as_i64()?, claims["exp"].as_i64()?);
        Some(
            header["alg"] == "PS256"
                && header["typ"] == "JWT"
                && header["x5t#S256"] == BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(certificate))
                && claims["aud"] == format!("{}/{TENANT}/oauth2/v2.0/token", self.url)
                && claims["iss"] == CLIENT
                && claims["sub"] == CLIENT
                && (start..end).contains(&now)
                && end - start <= 600
                && self.used_assertions.insert(claims["jti"].as_str()?.to_owned()),
        )
    }
}
