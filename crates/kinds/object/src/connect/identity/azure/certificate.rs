//! A service principal's certificate, and the assertion that proves that hawser holds its key.

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{KeyPair, RSA_PSS_SHA256, RsaKeyPair};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::archive::Archive;
use crate::connect::Trust;
use crate::connect::source::read_bytes;

const PEM_MARK: &str = "-----BEGIN ";
/// The longest life that Microsoft recommends.
const ASSERTION_SECONDS: i64 = 600;
const NO_KEY: &str = "clientCertificate has no unencrypted RSA key of 2048 to 8192 bits";

pub enum CertificateSource {
    /// The certificate and its key, as PEM.
    Inline(String),
    /// PEM or PKCS #12. The latter is never taken inline, where a tenant could supply it: such an archive says itself
    /// how much work it takes to open.
    File { path: String, password: String },
}

pub struct Certificate {
    der: Vec<u8>,
    key: RsaKeyPair,
}

impl CertificateSource {
    pub fn of(text: &str, password: &str, trust: Trust) -> Result<Self, String> {
        if text.contains(PEM_MARK) {
            return Ok(Self::Inline(text.to_owned()));
        }
        trust.allow("the identity's clientCertificate is not PEM, so it names a file")?;
        Ok(Self::File { path: text.to_owned(), password: password.to_owned() })
    }

    pub async fn load(&self) -> Result<Certificate, String> {
        let (path, password) = match self {
            Self::Inline(text) => return Certificate::from_pem(text.as_bytes()),
            Self::File { path, password } => (path, password.clone()),
        };
        let bytes = read_bytes(path).await.map_err(|error| format!("cannot read clientCertificate's file: {error}"))?;
        if contains(&bytes, PEM_MARK.as_bytes()) {
            return Certificate::from_pem(&bytes);
        }
        let opened = Archive::open(bytes, password).await;
        let Archive { key, certificates } =
            opened.map_err(|error| format!("clientCertificate cannot be opened: {error}. Convert it to PEM"))?;
        Certificate::of_key(RsaKeyPair::from_pkcs8(&key).map_err(|_| NO_KEY)?, certificates)
    }
}

impl Certificate {
    fn from_pem(text: &[u8]) -> Result<Self, String> {
        let key = match PrivateKeyDer::from_pem_slice(text) {
            Ok(PrivateKeyDer::Pkcs1(key)) => RsaKeyPair::from_der(key.secret_pkcs1_der()).ok(),
            Ok(PrivateKeyDer::Pkcs8(key)) => RsaKeyPair::from_pkcs8(key.secret_pkcs8_der()).ok(),
            _ => None,
        };
        let certificates = CertificateDer::pem_slice_iter(text).map_while(Result::ok).map(|der| der.to_vec());
        Self::of_key(key.ok_or(NO_KEY)?, certificates.collect())
    }

    /// Picks the key's own certificate, which is the one that holds its public half, from a chain in any order.
    fn of_key(key: RsaKeyPair, certificates: Vec<Vec<u8>>) -> Result<Self, String> {
        let der = certificates.into_iter().find(|der| contains(der, key.public_key().as_ref()));
        Ok(Self { der: der.ok_or("clientCertificate has no certificate for its key")?, key })
    }

    /// A signed JWT. Its header has the whole certificate too, for an application that trusts it by subject and issuer.
    pub fn assertion(&self, client_id: &str, endpoint: &str) -> Result<String, String> {
        let header = json!({
            "alg": "PS256",
            "typ": "JWT",
            "x5t#S256": BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&self.der)),
            "x5c": [BASE64_STANDARD.encode(&self.der)],
        });
        let now = jiff::Timestamp::now().as_second();
        let claims = json!({
            "aud": endpoint,
            "iss": client_id,
            "sub": client_id,
            "jti": uuid::Uuid::new_v4().to_string(),
            "iat": now,
            "nbf": now,
            "exp": now + ASSERTION_SECONDS,
        });
        let unsigned = [header, claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let mut signature = vec![0; self.key.public_modulus_len()];
        let signed = self.key.sign(&RSA_PSS_SHA256, &SystemRandom::new(), unsigned.as_bytes(), &mut signature);
        signed.map_err(|_| "clientCertificate's key cannot sign")?;
        Ok(format!("{unsigned}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)))
    }
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}
