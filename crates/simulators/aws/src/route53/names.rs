/// A name as Route 53 stores it: in lower case, with a final dot, and with each byte other than a letter, digit, `-`
/// or `_` as a three-digit octal escape, so `*` is `\052`.
pub(super) fn canonical(name: &str) -> String {
    let mut stored = String::new();
    for byte in unescaped(name.strip_suffix('.').unwrap_or(name)) {
        match byte.to_ascii_lowercase() {
            plain @ (b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.') => stored.push(plain.into()),
            other => stored.push_str(&format!("\\{other:03o}")),
        }
    }
    stored + "."
}

/// What is wrong with the shape of a canonical name, in Route 53's words.
pub(super) fn flaw(name: &str) -> Option<&'static str> {
    let bytes = unescaped(name.strip_suffix('.').unwrap_or(name));
    let labels = || bytes.split(|byte| *byte == b'.');
    if labels().any(<[u8]>::is_empty) {
        Some("DomainLabelEmpty")
    } else if labels().any(|label| label.len() > 63) {
        Some("DomainLabelTooLong")
    } else {
        (bytes.len() > 253).then_some("DomainNameTooLong")
    }
}

/// Route 53 orders names by their labels from right to left.
pub(super) fn sort_key(name: &str) -> String {
    name.trim_end_matches('.').rsplit('.').flat_map(|label| [label, "."]).collect()
}

fn unescaped(name: &str) -> Vec<u8> {
    let mut parts = name.split('\\');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let escape = part.split_at_checked(3).and_then(|(code, rest)| Some((u8::from_str_radix(code, 8).ok()?, rest)));
        let (byte, rest) = escape.unwrap_or((b'\\', part));
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    bytes
}
