//! Cuts a file into documents. kubectl does this before it parses, so one broken document hides no other.

use serde::de::IgnoredAny;

use crate::error::{Flaw, Span};
use crate::limits;

const SEPARATOR: &str = "---";

pub struct Document {
    pub span: Span,
    pub is_json: bool,
}

/// Text that opens with `{` is JSON values in a row. If the first or second is not JSON, the rest is YAML.
///
/// It stops once it has more than [`limits::DOCUMENTS`].
pub fn documents(text: &str, flaws: &mut Vec<Flaw>) -> Vec<Document> {
    let mut documents = Vec::new();
    let mut end = 0;
    if text.trim_start().starts_with('{') {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
        while documents.len() <= limits::DOCUMENTS && matches!(values.next(), Some(Ok(_))) {
            documents.push(Document { span: after_space(text, end)..values.byte_offset(), is_json: true });
            end = values.byte_offset();
        }
    }
    let rest = after_space(text, end);
    if documents.len() < 2 {
        yaml_documents(text, end, &mut documents, flaws);
    } else if rest < text.len() {
        flaws.push(Flaw::new(&(rest..rest), "only JSON can follow several JSON documents, and this is not valid JSON"));
    }
    documents
}

fn after_space(text: &str, from: usize) -> usize {
    text.len() - text[from..].trim_start().len()
}

fn yaml_documents(text: &str, from: usize, documents: &mut Vec<Document>, flaws: &mut Vec<Flaw>) {
    let (mut start, mut offset) = (from, from);
    for line in text[from..].split_inclusive('\n') {
        let line_span = offset..offset + line.len();
        offset = line_span.end;
        let Some(after) = line.strip_prefix(SEPARATOR).map(str::trim) else { continue };
        if !after.is_empty() && !after.starts_with('#') {
            flaws.push(Flaw::new(&line_span, "only a comment may follow `---` on its line"));
        }
        documents.push(Document { span: start..line_span.start, is_json: false });
        start = line_span.end;
        if documents.len() > limits::DOCUMENTS {
            return;
        }
    }
    documents.push(Document { span: start..text.len(), is_json: false });
}
