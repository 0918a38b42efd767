//! Builds a document's nodes from the parser's events.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, ScanError, StrInput, options};

use crate::error::{Flaw, Span};
use crate::limits;
use crate::node::{Content, Entry, Node};
use crate::scalar::Scalar;
use crate::split::Document;

const MERGE_KEY: &str = "<<";

/// What the documents of one file add up to.
#[derive(Default)]
pub struct Tally {
    alias_bytes: usize,
    values: usize,
    maps: usize,
    pub flaws: Vec<Flaw>,
}

impl Tally {
    /// Fails if what has been read up to `span` is past a limit.
    pub fn check(&self, span: &Span) -> Result<(), Flaw> {
        if self.alias_bytes > limits::ALIAS_BYTES {
            let problem = format!("aliases expand to more than the limit of {} MiB", limits::ALIAS_BYTES >> 20);
            return Err(Flaw::past_limit(span, problem));
        }
        Flaw::check_count(self.values, limits::VALUES, "values in this file", span)?;
        Flaw::check_count(self.maps, limits::MAPS, "maps in this file", span)?;
        Flaw::check_count(self.flaws.len(), limits::FAULTS, "syntax errors in this file", span)
    }
}

pub struct Composed {
    /// `None` when there are only comments.
    pub root: Option<Arc<Node>>,
    /// The places of values that a later key replaced.
    pub replaced: Vec<Span>,
}

pub fn compose(text: &str, document: &Document, tally: &mut Tally) -> Result<Composed, Flaw> {
    let events = Parser::new_from_str_with_options(&text[document.span.clone()], options! { emit_comments: false });
    let mut composer = Composer { text, document, events, anchors: HashMap::new(), replaced: Vec::new(), tally };
    let root = composer.root()?;
    Ok(Composed { root, replaced: composer.replaced })
}

struct Composer<'a> {
    text: &'a str,
    document: &'a Document,
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Arc<Node>>,
    replaced: Vec<Span>,
    tally: &'a mut Tally,
}

impl<'a> Composer<'a> {
    fn root(&mut self) -> Result<Option<Arc<Node>>, Flaw> {
        let mut root = None;
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Ok(root),
                (event, _) if !event.is_node() => {}
                (event, span) if root.is_none() => root = Some(self.value(event, span, 0)?),
                (_, span) => return Err(Flaw::new(&span, "kubectl ignores this document: put a line `---` before it")),
            }
        }
    }

    fn next(&mut self) -> Result<(Event<'a>, Span), Flaw> {
        match self.events.next() {
            Some(Ok((event, span))) => Ok((event, self.offset(&span.start)..self.offset(&span.end))),
            Some(Err(error)) => Err(self.syntax_flaw(&error)),
            None => Err(Flaw::new(&self.document.span, "the document ends too early")),
        }
    }

    fn offset(&self, marker: &Marker) -> usize {
        let Span { start, end } = self.document.span;
        let by_characters = || Some(self.text[start..end].char_indices().nth(marker.index())?.0);
        marker.byte_offset().or_else(by_characters).map_or(end, |offset| end.min(start + offset))
    }

    fn syntax_flaw(&self, error: &ScanError) -> Flaw {
        let at = self.offset(error.marker());
        match error.kind() {
            ErrorKind::RecursionLimitExceeded => Flaw::too_deep(&(at..at)),
            _ => Flaw::new(&(at..at), error.info()),
        }
    }

    fn value(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Arc<Node>, Flaw> {
        self.tally.values += 1;
        self.tally.check(&span)?;
        let node = self.node(event, span, depth)?;
        match node.content {
            Content::Scalar(Scalar::Float(number)) if !number.is_finite() => {
                Err(Flaw::new(&node.span, "JSON has no such number; put it in quotes if it is text"))
            }
            _ => Ok(node),
        }
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Arc<Node>, Flaw> {
        let anchor = event.anchor_id();
        let node = match event {
            Event::Alias(id) => return self.alias(id, &span, depth),
            Event::Scalar(text, style, _, tag) => {
                self.check_escapes(style, &span)?;
                let scalar = Scalar::resolve(&text, style, tag.as_deref()).map_err(|why| Flaw::new(&span, why))?;
                Node::new(Content::Scalar(scalar), span)
            }
            _ if depth == limits::NESTING => return Err(Flaw::too_deep(&span)),
            Event::SequenceStart(..) => self.list(span.start, depth + 1)?,
            Event::MappingStart(..) => self.map(span.start, depth + 1)?,
            _ => return Err(Flaw::new(&span, "a value is missing here")),
        };
        self.anchors.extend(anchor.map(|id| (id, node.clone())));
        Ok(node)
    }

    /// The parser also takes two of JSON's escapes that kubectl refuses in YAML.
    fn check_escapes(&self, style: ScalarStyle, span: &Span) -> Result<(), Flaw> {
        if style != ScalarStyle::DoubleQuoted || self.document.is_json {
            return Ok(());
        }
        let is_surrogate = |hex: &str| matches!(u16::from_str_radix(hex, 16), Ok(0xD800..=0xDFFF));
        let mut rest = self.text.get(span.clone()).unwrap_or_default();
        while let Some((_, escape)) = rest.split_once('\\') {
            if escape.starts_with('/') || (escape.starts_with('u') && escape.get(1..5).is_some_and(is_surrogate)) {
                return Err(Flaw::new(span, "kubectl takes `\\/` and surrogate escapes only in JSON"));
            }
            rest = escape.strip_prefix('\\').unwrap_or(escape);
        }
        Ok(())
    }

    /// Nothing is copied here, so an explosion of aliases is refused before it takes any memory.
    fn alias(&mut self, id: usize, span: &Span, depth: usize) -> Result<Arc<Node>, Flaw> {
        let node = self.anchors.get(&id).ok_or_else(|| Flaw::new(span, "this alias is inside its own anchor"))?;
        self.tally.alias_bytes += node.weight;
        self.tally.check(span)?;
        if depth + node.height > limits::NESTING {
            return Err(Flaw::too_deep(span));
        }
        Ok(node.clone())
    }

    fn list(&mut self, start: usize, depth: usize) -> Result<Arc<Node>, Flaw> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, end) => return Ok(Node::new(Content::List(items), start..end.end)),
                (event, span) => {
                    Flaw::check_count(items.len() + 1, limits::LIST_ITEMS, "items in this list", &span)?;
                    items.push(self.value(event, span, depth)?);
                }
            }
        }
    }

    fn map(&mut self, start: usize, depth: usize) -> Result<Arc<Node>, Flaw> {
        let mut entries = Entries::new();
        loop {
            match self.next()? {
                (Event::MappingEnd, end) => {
                    self.tally.maps += usize::from(!entries.is_empty());
                    self.tally.check(&end)?;
                    return Ok(Node::new(Content::Map(entries.into_iter().collect()), start..end.end));
                }
                (Event::Scalar(key, ScalarStyle::Plain, _, None), span) if key == MERGE_KEY => {
                    self.merge(&mut entries, &span, depth)?;
                }
                (event, span) => self.entry(&mut entries, event, span, depth)?,
            }
        }
    }

    fn entry(&mut self, entries: &mut Entries, key: Event<'a>, key_span: Span, depth: usize) -> Result<(), Flaw> {
        let name = match &self.node(key, key_span.clone(), depth)?.content {
            Content::Scalar(scalar) => scalar.to_key().ok_or("a key cannot be null; put it in quotes if it is text"),
            _ => Err("a key cannot be a map or a list; if `{{` is meant for a template, render that first"),
        };
        let name = name.map_err(|problem| Flaw::new(&key_span, problem))?;
        let (event, span) = self.next()?;
        let entry = Entry { key: key_span.clone(), value: self.value(event, span, depth)?, merged: false };
        if entries.get(&name).is_some_and(|earlier| !earlier.merged) {
            let problem = format!("duplicate key {name:?}: kubectl would drop the earlier value");
            self.tally.flaws.push(Flaw::new(&key_span, problem));
        }
        self.put(entries, name, entry);
        Ok(())
    }

    /// In kubectl, merged keys replace those written above the `<<`, and the first map of a list wins.
    fn merge(&mut self, entries: &mut Entries, key: &Span, depth: usize) -> Result<(), Flaw> {
        let (event, span) = self.next()?;
        let is_alias = event.is_alias();
        let node = self.node(event, span, depth)?;
        let sources = match &node.content {
            Content::List(items) if !is_alias => items.as_slice(),
            _ => std::slice::from_ref(&node),
        };
        for source in sources.iter().rev() {
            let is_written_in_place = source.span.start >= key.end;
            let Content::Map(source) = &source.content else {
                return Err(Flaw::new(key, "`<<` takes a map, or a list of maps written in place"));
            };
            for (name, entry) in source {
                // Each merge around a merge copies the keys again, with no alias to count them.
                if is_written_in_place && entry.merged {
                    self.tally.alias_bytes += name.len() + limits::BYTES_PER_VALUE;
                    self.tally.check(key)?;
                }
                self.put(entries, name.clone(), Entry { merged: true, ..entry.clone() });
            }
        }
        Ok(())
    }

    fn put(&mut self, entries: &mut Entries, name: String, entry: Entry) {
        self.replaced.extend(entries.insert(name, entry).map(|earlier| earlier.value.span.clone()));
    }
}

type Entries = BTreeMap<String, Entry>;

#[cfg(test)]
mod tests {
    use super::*;

    fn problem(text: &str, mut tally: Tally) -> Option<String> {
        let document = Document { span: 0..text.len(), is_json: false };
        compose(text, &document, &mut tally).err().filter(|flaw| flaw.past_limit).map(|flaw| flaw.problem)
    }

    #[test]
    fn values_and_maps_are_refused_just_past_their_limits() {
        let text = "{a: [1, {}], b: {c: 2}}";
        let with_values = |room: usize| problem(text, Tally { values: limits::VALUES - room, ..Tally::default() });
        assert_eq!(with_values(6), None);
        assert_eq!(with_values(5).unwrap(), "there are more values in this file than the limit of 6000000");
        let with_maps = |room: usize| problem(text, Tally { maps: limits::MAPS - room, ..Tally::default() });
        assert_eq!(with_maps(2), None);
        assert_eq!(with_maps(1).unwrap(), "there are more maps in this file than the limit of 2000000");
    }
}
