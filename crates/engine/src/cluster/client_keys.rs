//! Lets a kubeconfig have an X.509 version 1 client certificate, as kubectl and the API server do.
//!
//! rustls parses a client certificate only to compare its public key with the private key's, and it parses only
//! version 3. It skips that comparison for a private key that does not tell its public key. A key that does not match
//! its certificate is then refused by the server, in the handshake. Servers' certificates are verified as ever.

use std::sync::Arc;

use rustls::crypto::aws_lc_rs::default_provider;
use rustls::crypto::{CryptoProvider, KeyProvider};
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::{Signer, SigningKey};
use rustls::{SignatureAlgorithm, SignatureScheme};

/// Sets the process's TLS provider, which is the one that kube uses. It must come before any other use of TLS.
pub fn accept_any_certificate_version() {
    // Every call but the first fails, and changes nothing.
    let _ = CryptoProvider { key_provider: &UncomparedKeys, ..default_provider() }.install_default();
}

#[derive(Debug)]
struct UncomparedKeys;

impl KeyProvider for UncomparedKeys {
    fn load_private_key(&self, der: PrivateKeyDer<'static>) -> Result<Arc<dyn SigningKey>, rustls::Error> {
        Ok(Arc::new(UncomparedKey(default_provider().key_provider.load_private_key(der)?)))
    }
}

#[derive(Debug)]
struct UncomparedKey(Arc<dyn SigningKey>);

impl SigningKey for UncomparedKey {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        self.0.choose_scheme(offered)
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        self.0.algorithm()
    }
}
