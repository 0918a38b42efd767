//! Finds the parts of a file that a quoted line must not show. In doubt it hides too much.

use crate::error::Span;
use crate::node::{Content, Node};

/// Whether text that may not even parse says somewhere that its kind is Secret.
pub fn mentioned_in(text: &str) -> bool {
    text.contains("stringData")
        || text.match_indices("Secret").any(|(at, _)| {
            text[..at].trim_end_matches(|character: char| !character.is_alphanumeric()).ends_with("kind")
        })
}

/// Adds the places of Secrets' values at any depth: a List or an Object can hold a Secret.
pub fn find(node: &Node, places: &mut Vec<Span>) {
    match &node.content {
        // Such as the last applied configuration.
        Content::Scalar(_) if node.text().is_some_and(mentioned_in) => hide(node, places),
        Content::Scalar(_) => {}
        Content::List(items) => items.iter().for_each(|item| find(item, places)),
        Content::Map(entries) => {
            let is_secret = node.entry("kind").and_then(|kind| kind.value.text()) == Some("Secret");
            for (key, entry) in entries {
                // A slip in the indentation can move the values out of their Secret, or out of `data`.
                match key.as_str() {
                    "data" | "stringData" => hide(&entry.value, places),
                    "apiVersion" | "kind" | "metadata" | "type" => find(&entry.value, places),
                    _ if is_secret => hide(&entry.value, places),
                    _ => find(&entry.value, places),
                }
            }
        }
    }
}

/// A comment beside a value may hold the earlier one.
pub fn comments<'a>(text: &'a str, document: &Span) -> impl Iterator<Item = Span> + 'a {
    let lines = text[document.clone()].split_inclusive('\n');
    let placed = lines.scan(document.start, |next, line| Some((std::mem::replace(next, *next + line.len()), line)));
    placed.filter_map(|(start, line)| Some(start + line.find('#')?..start + line.trim_end().len()))
}

fn hide(node: &Node, places: &mut Vec<Span>) {
    match &node.content {
        Content::Scalar(_) if node.is_null() => {}
        Content::Scalar(_) => places.push(node.span.clone()),
        Content::List(items) => items.iter().for_each(|item| hide(item, places)),
        Content::Map(entries) => entries.iter().for_each(|(_, entry)| hide(&entry.value, places)),
    }
}
