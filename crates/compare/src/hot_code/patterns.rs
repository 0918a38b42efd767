//! Turns the names of the functions that ran into patterns that are few, and that outlast changes to the code.
//!
//! A pattern is the start of a mangled name. The numbers in a name that change from build to build are wildcards: `@`
//! for a crate's hash, and `?` for each digit of a back reference or of a counter that tells namesakes apart.

use std::collections::BTreeSet;

/// How much code that did not run one pattern may take along. More gives a shorter list and a larger operator.
const SLACK_BYTES: u64 = 4000;
/// What comes before the digits of a crate's hash, a back reference and a counter, and the most digits of each.
const NUMBERS: [(&str, usize); 3] = [("Cs", 11), ("B", 3), ("s", 2)];

pub struct Function<'a> {
    pub name: &'a str,
    pub bytes: u64,
    pub has_run: bool,
}

/// For each function that ran, the shortest pattern that stays within the slack.
pub fn covering(functions: &[Function]) -> BTreeSet<String> {
    let (hot, cold): (Vec<_>, Vec<_>) = functions.iter().partition(|function| function.has_run);
    let mut cold: Vec<_> = cold.iter().map(|function| (parts(function.name).concat(), function.bytes)).collect();
    cold.sort();
    let is_within_slack = |pattern: &str| {
        let first = cold.partition_point(|(name, _)| name.as_str() < pattern);
        let mut matched = cold[first..].iter().take_while(|(name, _)| name.starts_with(pattern));
        matched.try_fold(SLACK_BYTES, |left, (_, bytes)| left.checked_sub(*bytes)).is_some()
    };
    let shortest = |function: &Function| {
        let mut pattern = String::new();
        for part in parts(function.name) {
            pattern += &part;
            if is_within_slack(&pattern) {
                break;
            }
        }
        pattern
    };
    hot.into_iter().map(shortest).collect()
}

/// A name with its wildcards, cut after each identifier.
fn parts(name: &str) -> Vec<String> {
    // The compiler numbers local copies after a dot.
    let mut rest = name.split('.').next().unwrap_or_default();
    let (mut parts, mut part) = (Vec::new(), String::new());
    while !rest.is_empty() {
        if let Some((wildcard, length)) = number(rest) {
            part += &wildcard;
            rest = &rest[length..];
            continue;
        }
        let identifier = identifier_length(rest);
        let (taken, after) = rest.split_at(identifier.unwrap_or(1).min(rest.len()));
        part += taken;
        rest = after;
        if identifier.is_some() {
            parts.push(std::mem::take(&mut part));
        }
    }
    parts.extend(Some(part).filter(|part| !part.is_empty()));
    parts
}

/// The wildcard for the number at the start of `text`, and that number's length.
fn number(text: &str) -> Option<(String, usize)> {
    NUMBERS.into_iter().find_map(|(mark, most_digits)| {
        let digits = text.strip_prefix(mark)?.find('_').filter(|digits| *digits <= most_digits)?;
        let wildcard = if mark == "Cs" { "@".to_owned() } else { "?".repeat(digits) };
        Some((format!("{mark}{wildcard}_"), mark.len() + digits + 1))
    })
}

/// An identifier is its length in digits, sometimes a `_`, and its letters. That of a closure is just `0`.
fn identifier_length(text: &str) -> Option<usize> {
    let letters = text.trim_start_matches(|it: char| it.is_ascii_digit());
    let digits = &text[..text.len() - letters.len()];
    let length: usize = digits.parse().ok().filter(|_| !digits.starts_with('0'))?;
    Some(digits.len() + usize::from(letters.starts_with('_')) + length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_changes_between_builds_is_a_wildcard_and_letters_of_identifiers_are_not() {
        let name = "_RNCNvMs1_NtCs9aB3xYz0123_6engine5as_isNtB7_6Stored5parse.17";
        assert_eq!(parts(name), ["_RNCNvMs?_NtCs@_6engine", "5as_is", "NtB?_6Stored", "5parse"]);
    }

    #[test]
    fn a_pattern_ends_as_soon_as_it_takes_little_code_along_that_did_not_run() {
        let function = |name, bytes, has_run| Function { name, bytes, has_run };
        let functions = [
            function("_RNvNtCsAAA_6engine4pass3run", 100, true),
            function("_RNvNtCsAAA_6engine4pass6report", 100, true),
            function("_RNvNtCsAAA_6engine4pass4rare", SLACK_BYTES, false),
            function("_RNvNtCsAAA_6engine7preview3run", 1, false),
        ];
        assert_eq!(Vec::from_iter(covering(&functions)), ["_RNvNtCs@_6engine4pass"]);
    }
}
