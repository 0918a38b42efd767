//! Values from Secrets, on their way into a request.

use std::fmt;

use serde::{Serialize, Serializer};

/// What `hawser import` writes for a value that Atlas cannot reveal. It is never sent.
pub const BLANK: &str = "<BLANK: Atlas cannot reveal this value>";

/// Whether a value is still the [`BLANK`], however an editor has ended its line.
pub fn is_blank(value: &str) -> bool {
    value.contains(BLANK)
}

/// One value of a Secret. It is serialized as it is, so it belongs in a request's body and never in a plan's changes.
#[derive(Clone, PartialEq, Eq)]
pub struct SecretText {
    text: String,
    source: String,
    version: String,
}

impl SecretText {
    /// `source` says where it is from, for people. `version` changes whenever the value may have.
    pub fn new(text: &str, source: String, version: String) -> Self {
        Self { text: text.to_owned(), source, version }
    }

    pub fn expose(&self) -> &str {
        &self.text
    }

    pub fn is_blank(&self) -> bool {
        is_blank(&self.text)
    }

    /// Like `the key password of Secret shop/datadog`.
    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn version(&self) -> &str {
        &self.version
    }
}

impl fmt::Debug for SecretText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)
    }
}

impl Serialize for SecretText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
