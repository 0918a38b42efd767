//! Fits names into places that are shorter than a Kubernetes name.

use sha2::{Digest, Sha256};

const MANAGER_BYTES: usize = 128;
const LABEL_BYTES: usize = 63;
const HASH_BYTES: usize = 8;

/// The name under which provider-kubernetes applies, so that a takeover changes no ownership.
pub fn field_manager(object: &str) -> String {
    shortened(&format!("provider-kubernetes/{object}"), MANAGER_BYTES)
}

pub fn label_value(name: &str) -> String {
    let is_inner = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let is_valid = name.chars().all(is_inner) && name.trim_matches(['-', '_', '.']) == name;
    if is_valid { shortened(name, LABEL_BYTES) } else { hash(name) }
}

fn shortened(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let hash = hash(text);
    format!("{}-{hash}", &text[..text.floor_char_boundary(limit - hash.len() - 1)])
}

pub fn hash(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..HASH_BYTES])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manager_is_shortened_only_past_the_limit_and_stays_distinct() {
        let longest = "a".repeat(108);
        assert_eq!(field_manager(&longest), format!("provider-kubernetes/{longest}"));
        let [first, second] = ["b", "c"].map(|last| field_manager(&format!("{longest}{last}")));
        assert_eq!((first.len(), second.len()), (128, 128));
        assert_ne!(first, second);
    }

    #[test]
    fn any_name_gives_a_valid_label() {
        assert_eq!(label_value("prod.eu"), "prod.eu");
        assert_eq!(label_value(&"a".repeat(200)).len(), 63);
        assert_eq!(label_value("abc "), "5488613c42b0d34d");
    }
}
