//! The shapes of names in Kubernetes.

use hawser_engine::{is_dns_label, is_subdomain};

/// A test of some text, and how to say what it demands.
#[derive(Clone, Copy)]
pub struct TextRule {
    pub accepts: fn(&str) -> bool,
    pub demand: &'static str,
}

pub const OBJECT_NAME: TextRule = TextRule {
    accepts: is_subdomain,
    demand: "at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end and around each '.'",
};
pub const NAME_PREFIX: TextRule = TextRule { accepts: is_name_prefix, ..OBJECT_NAME };
pub const NAMESPACE: TextRule = TextRule {
    accepts: is_dns_label,
    demand: "at most 63 lower-case letters, digits and '-', with a letter or digit at each end",
};
/// Kinds differ in their names, so an embedded resource's need only fit in a URL.
pub const ANY_NAME: TextRule = TextRule {
    accepts: |text| !matches!(text, "." | "..") && (ANY_PREFIX.accepts)(text),
    demand: "a name without '/' or '%', and not only one or two dots",
};
pub const ANY_PREFIX: TextRule = TextRule { accepts: |text| !text.contains(['/', '%']), demand: "without '/' or '%'" };
pub const QUALIFIED_NAME: TextRule = TextRule {
    accepts: is_qualified,
    demand: "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end, after an optional \
             prefix like example.com/",
};
pub const ANNOTATION_KEY: TextRule = TextRule { accepts: |text| is_qualified(&text.to_lowercase()), ..QUALIFIED_NAME };
pub const LABEL_VALUE: TextRule = TextRule {
    accepts: |text| text.is_empty() || is_word(text),
    demand: "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end",
};
pub const KIND: TextRule = TextRule {
    accepts: |text| {
        text.starts_with(|first: char| first.is_ascii_alphabetic()) && (NAMESPACE.accepts)(&text.to_lowercase())
    },
    demand: "at most 63 letters, digits and '-', starting with a letter and not ending with '-'",
};
pub const API_VERSION: TextRule =
    TextRule { accepts: |text| !text.is_empty() && text.matches('/').count() <= 1, demand: "like v1 or apps/v1" };
pub const OWNER_API_VERSION: TextRule =
    TextRule { accepts: |text| (API_VERSION.accepts)(text) && !text.ends_with('/'), ..API_VERSION };

/// The API server overlooks a final dash, and with it the byte before.
fn is_name_prefix(text: &str) -> bool {
    match text.strip_suffix('-').filter(|stem| !stem.is_empty()) {
        Some(stem) => stem.get(..stem.len() - 1).is_some_and(|kept| is_subdomain(&format!("{kept}a"))),
        None => is_subdomain(text),
    }
}

fn is_word(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    let has_plain_ends = text.starts_with(is_plain) && text.ends_with(is_plain);
    text.len() <= 63 && has_plain_ends && text.chars().all(|c| is_plain(c) || "-_.".contains(c))
}

fn is_qualified(text: &str) -> bool {
    text.split_once('/').map_or(is_word(text), |(prefix, name)| is_subdomain(prefix) && is_word(name))
}
