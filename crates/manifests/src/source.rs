//! Turns a place in a file's text into a line, a column and a quote that is safe to print.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use crate::error::Span;

/// The bytes of a line that are quoted on each side of a place. A JSON file can be one line of megabytes.
const REACH: usize = 120;
const BLOCK: usize = 256;
const MASK: &str = "***";
const CUT: &str = "...";

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Location {
    /// The path as it was given, or `<stdin>`.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// The line, cut if it is long, with Secrets' values masked.
    #[serde(rename = "source")]
    pub quote: String,
    /// The bytes of `quote` that are meant.
    #[serde(skip)]
    pub marked: Range<usize>,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

pub struct Source {
    pub name: String,
    text: String,
    /// In order, and none touches the next.
    hidden: Vec<Span>,
    index: OnceLock<Index>,
}

/// Makes the cost of a look-up independent of the length of the file and of the line.
struct Index {
    line_starts: Vec<usize>,
    characters_before_block: Vec<usize>,
}

impl Index {
    fn of(text: &[u8]) -> Self {
        let ends_line = |&at: &usize| text[at] == b'\n' || (text[at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
        let line_starts = [0].into_iter().chain((0..text.len()).filter(ends_line).map(|at| at + 1)).collect();
        let totals = text.chunks(BLOCK).scan(0, |total, block| {
            *total += characters(block);
            Some(*total)
        });
        Self { line_starts, characters_before_block: [0].into_iter().chain(totals).collect() }
    }

    fn characters_before(&self, text: &[u8], at: usize) -> usize {
        self.characters_before_block[at / BLOCK] + characters(&text[at - at % BLOCK..at])
    }
}

fn characters(utf8: &[u8]) -> usize {
    utf8.iter().filter(|byte| !(0x80..0xC0).contains(*byte)).count()
}

impl Source {
    pub fn new(name: String, text: String, mut hidden: Vec<Span>) -> Self {
        hidden.sort_by_key(|span| span.start);
        hidden.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        Self { name, text, hidden, index: OnceLock::new() }
    }

    pub fn locate(&self, span: &Span) -> Location {
        let (text, bytes) = (&self.text, self.text.as_bytes());
        let index = self.index.get_or_init(|| Index::of(bytes));
        let at = text.floor_char_boundary(span.start);
        let line = index.line_starts.partition_point(|&start| start <= at);
        let line_start = index.line_starts[line - 1];
        let next_line = index.line_starts.get(line).copied().unwrap_or(text.len());
        let line_end = at + text[at..next_line].trim_end_matches(['\r', '\n']).len();

        let from = text.floor_char_boundary(at.saturating_sub(REACH)).max(line_start);
        let to = text.floor_char_boundary(at + REACH).min(line_end);
        let mark_end = text.floor_char_boundary(span.end).clamp(at, to);
        let mut quote = String::from(if from > line_start { CUT } else { "" });
        self.quote(from..at, &mut quote);
        let mark_start = quote.len();
        self.quote(at..mark_end, &mut quote);
        let marked = mark_start..quote.len();
        self.quote(mark_end..to, &mut quote);
        quote += if to < line_end { CUT } else { "" };

        let column = 1 + index.characters_before(bytes, at) - index.characters_before(bytes, line_start);
        Location { file: self.name.clone(), line, column, quote, marked }
    }

    fn quote(&self, span: Span, quote: &mut String) {
        for (offset, character) in self.text[span.clone()].char_indices() {
            match character {
                _ if self.is_hidden(span.start + offset) => *quote += if quote.ends_with(MASK) { "" } else { MASK },
                _ if character.is_control() && character != '\t' => quote.push(char::REPLACEMENT_CHARACTER),
                _ => quote.push(character),
            }
        }
    }

    fn is_hidden(&self, at: usize) -> bool {
        self.hidden.get(self.hidden.partition_point(|span| span.end <= at)).is_some_and(|span| span.contains(&at))
    }
}
