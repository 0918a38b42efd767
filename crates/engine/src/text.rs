//! Rules for the text in a spec that hold for every kind.

/// An optional text field, where empty means unset: Go programs write an empty string for a field that nobody set.
pub fn non_empty(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|text| !text.is_empty())
}

/// Whether the text is lower-case letters, digits and inner hyphens, however many.
pub fn is_dns_word(text: &str) -> bool {
    let is_plain = text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    is_plain && !text.is_empty() && !text.starts_with('-') && !text.ends_with('-')
}

/// Whether the text can be the name of a namespace.
pub fn is_dns_label(text: &str) -> bool {
    text.len() <= 63 && is_dns_word(text)
}

/// Whether the text can be the name of an object. Kubernetes does not limit the length of each part.
pub fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_word)
}
