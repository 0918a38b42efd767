use anyhow::Context;
use quick_xml::Reader;
use quick_xml::escape::{partial_escape, unescape};
use quick_xml::events::Event;

use super::{ApiError, Result};

/// An XML element without attributes, which AWS's documents do not need.
///
/// The proxy edits moto's replies as trees, so that the fields it knows nothing about pass through.
/// A path is a list of child names joined by `/`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Xml {
    pub name: String,
    /// The text directly inside.
    pub content: String,
    pub children: Vec<Xml>,
}

impl Xml {
    /// The root element of `document`.
    pub fn parse(document: &str) -> Result<Self> {
        read_root(document).map_err(|error| ApiError::new("InvalidInput", format!("Invalid XML: {error}")))
    }

    /// Every element at `path`.
    pub fn all(&self, path: &str) -> Vec<&Self> {
        path.split('/').fold(vec![self], |parents, name| {
            parents.into_iter().flat_map(|parent| &parent.children).filter(|child| child.name == name).collect()
        })
    }

    /// The first element at `path`.
    pub fn find(&self, path: &str) -> Option<&Self> {
        self.all(path).first().copied()
    }

    /// The text of the first element at `path`; empty if there is none.
    pub fn text(&self, path: &str) -> &str {
        self.find(path).map_or("", |element| &element.content)
    }

    /// The text of every element at `path`.
    pub fn texts(&self, path: &str) -> Vec<String> {
        self.all(path).into_iter().map(|element| element.content.clone()).collect()
    }

    pub(crate) fn optional(&self, path: &str) -> Option<String> {
        self.find(path).map(|element| element.content.clone())
    }

    pub(crate) fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub(crate) fn leaf(name: &str, content: impl ToString) -> Self {
        Self { content: content.to_string(), ..Self::new(name) }
    }

    /// An EC2 list of plain values.
    pub(crate) fn items(name: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        Self::new(name).with_all(values.into_iter().map(|value| Self::leaf("item", value)))
    }

    /// Sets a child, in the place of any other of its name.
    pub(crate) fn with(mut self, child: Self) -> Self {
        match self.children.iter_mut().find(|old| old.name == child.name) {
            Some(old) => *old = child,
            None => self.children.push(child),
        }
        self
    }

    pub(crate) fn with_all(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    pub(crate) fn field(self, name: &str, content: impl ToString) -> Self {
        self.with(Self::leaf(name, content))
    }

    pub(crate) fn optional_field(self, name: &str, content: Option<impl ToString>) -> Self {
        self.with_all(content.map(|content| Self::leaf(name, content)))
    }

    /// The children of the child called `list`.
    pub(crate) fn into_list(self, list: &str) -> Vec<Self> {
        self.children.into_iter().find(|child| child.name == list).map(|list| list.children).unwrap_or_default()
    }

    pub(crate) fn document(&self, namespace: &str) -> String {
        let mut document = format!(r#"<?xml version="1.0" encoding="UTF-8"?><{} xmlns="{namespace}">"#, self.name);
        self.write_after_start_tag(&mut document);
        document
    }

    fn write_after_start_tag(&self, out: &mut String) {
        out.push_str(&partial_escape(&self.content));
        for child in &self.children {
            out.extend(["<", &child.name, ">"]);
            child.write_after_start_tag(out);
        }
        out.extend(["</", &self.name, ">"]);
    }
}

fn read_root(document: &str) -> anyhow::Result<Xml> {
    let mut reader = Reader::from_str(document);
    reader.config_mut().expand_empty_elements = true;
    let mut open: Vec<Xml> = Vec::new();
    loop {
        let text = match reader.read_event()? {
            Event::Start(tag) => {
                open.push(Xml::new(tag.local_name().as_ref()));
                continue;
            }
            Event::End(_) => {
                let closed = open.pop().context("an end tag has no start")?;
                let Some(parent) = open.last_mut() else { return Ok(closed) };
                parent.children.push(closed);
                continue;
            }
            Event::Text(text) => text.into_inner(),
            Event::CData(text) => text.into_inner(),
            Event::GeneralRef(name) => unescape(&format!("&{};", &*name))?.into_owned().into(),
            Event::Eof => anyhow::bail!("the document ends early"),
            _ => continue,
        };
        if let Some(element) = open.last_mut() {
            element.content.push_str(&text);
        }
    }
}
