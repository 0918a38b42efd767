//! Removes given texts from a message. The message is cut first, so each text costs only a search in a small index.

use std::collections::BTreeSet;
use std::ops::Bound::{Included, Unbounded};

use hawser_engine::bounds::MESSAGE_BYTES;

pub const REDACTED: &str = "[redacted]";
/// Leaves room in a condition for hawser's words around the message.
const KEPT_BYTES: usize = MESSAGE_BYTES - 512;

/// The start of `message`, with every occurrence of `texts` replaced. A text that the cut splits is dropped whole.
pub fn redact(message: &str, texts: &BTreeSet<String>) -> String {
    let kept = &message[..message.floor_char_boundary(KEPT_BYTES)];
    let is_cut = kept.len() < message.len();
    let end = if is_cut { start_of_split_text(kept, texts) } else { kept.len() };
    let lengths = longest_text_at_each_byte(kept.as_bytes(), texts);

    let mut redacted = String::new();
    let mut hidden_until = 0;
    for (at, character) in kept[..end].char_indices() {
        if at >= hidden_until {
            match lengths[at] {
                0 => redacted.push(character),
                _ => redacted.push_str(REDACTED),
            }
        }
        hidden_until = hidden_until.max(at + lengths[at]);
    }
    if is_cut {
        redacted.push_str("...");
    }
    redacted
}

/// The first place from which the rest of `kept` is the start of a text.
fn start_of_split_text(kept: &str, texts: &BTreeSet<String>) -> usize {
    let starts_a_text = |rest: &str| {
        let next_in_order = texts.range::<str, _>((Included(rest), Unbounded)).next();
        next_in_order.is_some_and(|text| text.starts_with(rest))
    };
    kept.char_indices().map(|(at, _)| at).find(|&at| starts_a_text(&kept[at..])).unwrap_or(kept.len())
}

/// The length of the longest text that starts at each byte, or 0.
fn longest_text_at_each_byte(message: &[u8], texts: &BTreeSet<String>) -> Vec<usize> {
    // Among the sorted suffixes of the message, those that start with one text are neighbours.
    let mut suffixes: Vec<&[u8]> = (0..message.len()).map(|at| &message[at..]).collect();
    suffixes.sort_unstable();
    let mut lengths = vec![0; message.len()];
    for text in texts.iter().map(String::as_bytes) {
        let onward = &suffixes[suffixes.partition_point(|suffix| *suffix < text)..];
        for suffix in &onward[..onward.partition_point(|suffix| suffix.starts_with(text))] {
            let at = message.len() - suffix.len();
            lengths[at] = text.len().max(lengths[at]);
        }
    }
    lengths
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without(message: &str, texts: &[&str]) -> String {
        redact(message, &texts.iter().map(ToString::to_string).collect()).replace(REDACTED, "*")
    }

    #[test]
    fn texts_that_overlap_or_hold_one_another_leave_no_rest() {
        assert_eq!(without("1 abcdef 2 abcd é€ 3", &["abcd", "cdef", "bc", "é€", "absent"]), "1 * 2 * * 3");
        assert_eq!(without("", &["a"]), "");
    }

    #[test]
    fn no_part_of_a_text_is_left_wherever_the_cut_falls() {
        let text = "SECRET€VALUE";
        for bytes_before_the_cut in 0..=text.len() + 1 {
            let message = format!("{}{text}{}", "-".repeat(KEPT_BYTES - bytes_before_the_cut), "-".repeat(100));
            let redacted = without(&message, &[text]);
            assert!(redacted.ends_with("...") && redacted.chars().all(|it| "-*.".contains(it)), "{redacted}");
        }
    }

    #[test]
    fn a_text_that_is_longer_than_any_message_is_dropped() {
        let text = "0123456789".repeat(MESSAGE_BYTES);
        assert_eq!(without(&format!("refused: {text}"), &[&text]), "refused: ...");
    }

    #[test]
    fn a_long_message_is_cut_however_many_texts_it_holds() {
        let texts: BTreeSet<String> = (0..20_000).map(|number| format!("value-{number}")).collect();
        let message: String = texts.iter().flat_map(|text| [text.as_str(), " is not valid; "]).collect();
        let redacted = redact(&message, &texts);
        assert!(redacted.len() < 2 * MESSAGE_BYTES && !redacted.contains("value"), "{redacted}");
    }
}
