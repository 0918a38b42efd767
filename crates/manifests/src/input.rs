//! From text to manifests.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use crate::compose::{Composed, Tally, compose};
use crate::error::{Flaw, Span};
use crate::node::{Content, Node};
use crate::source::Source;
use crate::split::{self, Document};
use crate::{Fault, Manifest, ReadError, files, limits, secrets};

const TYPE_FIELDS: [&str; 2] = ["apiVersion", "kind"];
/// Kubernetes allows a group 253 bytes, and a version and a kind 63 each.
const LONGEST_TYPE: usize = 400;
const KUSTOMIZE_FILES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const PIPE_KUSTOMIZE: &str = "this file is for Kustomize, which hawser does not run: \
    pipe in `kubectl kustomize FOLDER`, and give `-` as the path";

/// All that some files hold, in order.
#[derive(Debug, Default)]
pub struct Input {
    pub manifests: Vec<Manifest>,
    /// A manifest with a duplicate key is both here and in `manifests`, with the later value.
    pub faults: Vec<Fault>,
    pub files: Vec<String>,
}

impl Input {
    /// Takes files, folders and `-` for standard input.
    pub fn read(paths: &[PathBuf]) -> Result<Self, ReadError> {
        let mut input = Self::default();
        for path in paths {
            for file in files::under(path)? {
                input.add(files::name(&file), files::text(&file)?)?;
            }
        }
        if input.manifests.is_empty() && input.faults.is_empty() {
            return Err(ReadError::Empty(paths.iter().map(|path| files::name(path)).collect::<Vec<_>>().join(", ")));
        }
        Ok(input)
    }

    /// Takes text that is in memory already.
    pub fn parse(name: &str, text: &str) -> Result<Self, ReadError> {
        let mut input = Self::default();
        input.add(name.to_owned(), text.to_owned())?;
        Ok(input)
    }

    fn add(&mut self, name: String, text: String) -> Result<(), ReadError> {
        let is_for_kustomize = KUSTOMIZE_FILES.iter().any(|known| Path::new(&name).ends_with(known));
        let mut file = File { is_for_kustomize, ..File::default() };
        let documents = split::documents(&text, &mut file.tally.flaws);
        // The text that a flaw of the cutting points at is in no document, and is never parsed.
        let skipped = file.tally.flaws.iter().map(|flaw| unparsed(&text, flaw));
        file.hidden.extend(skipped.filter(|span| secrets::mentioned_in(&text[span.clone()])));
        let refusal = file.documents(&text, &documents).err();
        // What was not read may hold a Secret.
        file.hidden.extend(refusal.is_some().then_some(0..text.len()));

        self.files.push(name.clone());
        let source = Arc::new(Source::new(name, text, file.hidden));
        let fault = |flaw: Flaw| Fault { location: source.locate(&flaw.span), problem: flaw.problem };
        if let Some(flaw) = refusal {
            return Err(ReadError::PastLimit(Box::new(fault(flaw))));
        }
        file.tally.flaws.sort_by_key(|flaw| flaw.span.start);
        self.faults.extend(file.tally.flaws.into_iter().map(fault));
        let manifest = |(node, value)| Manifest { value, node, source: source.clone() };
        self.manifests.extend(file.objects.into_iter().map(manifest));
        Ok(())
    }
}

fn unparsed(text: &str, flaw: &Flaw) -> Span {
    if flaw.span.is_empty() { flaw.span.start..text.len() } else { flaw.span.clone() }
}

#[derive(Default)]
struct File {
    is_for_kustomize: bool,
    objects: Vec<(Arc<Node>, Value)>,
    hidden: Vec<Span>,
    tally: Tally,
}

impl File {
    /// Fails only past a limit.
    fn documents(&mut self, text: &str, documents: &[Document]) -> Result<(), Flaw> {
        if let Some(last) = documents.last() {
            Flaw::check_count(documents.len(), limits::DOCUMENTS, "documents in this file", &last.span)?;
        }
        for document in documents {
            self.document(text, document)?;
            self.check_limits(&document.span)?;
        }
        Ok(())
    }

    fn check_limits(&self, span: &Span) -> Result<(), Flaw> {
        self.tally.check(span)?;
        Flaw::check_count(self.objects.len(), limits::DOCUMENTS, "manifests in this file", span)
    }

    fn document(&mut self, text: &str, document: &Document) -> Result<(), Flaw> {
        let holds_secret = secrets::mentioned_in(&text[document.span.clone()]);
        match compose(text, document, &mut self.tally) {
            Ok(Composed { root: Some(root), replaced }) if !root.is_null() => {
                if holds_secret {
                    secrets::find(&root, &mut self.hidden);
                    self.hidden.extend(replaced.into_iter().chain(secrets::comments(text, &document.span)));
                }
                self.object_or_list(&root)?;
            }
            Ok(_) => {}
            Err(flaw) => {
                self.hidden.extend(holds_secret.then(|| document.span.clone()));
                if flaw.past_limit {
                    return Err(flaw);
                }
                self.tally.flaws.push(flaw);
            }
        }
        Ok(())
    }

    /// To kubectl, whatever has `items` is a list.
    fn object_or_list(&mut self, root: &Arc<Node>) -> Result<(), Flaw> {
        let Some(items) = root.entry("items") else {
            self.object(root, root.to_value());
            return Ok(());
        };
        let [version, kind] = TYPE_FIELDS.map(|field| root.entry(field).and_then(|entry| entry.value.text()));
        match (kind, &items.value.content) {
            (None, _) => self.flaw(&root.head(), "kind is missing"),
            // Each item may get a copy of both.
            (Some(kind), _) if kind.len() + version.map_or(0, str::len) > LONGEST_TYPE => {
                self.flaw(&root.head(), "the apiVersion or kind of this list is longer than Kubernetes allows");
            }
            (Some(kind), Content::List(items)) => {
                for item in items {
                    self.item(item, root, kind);
                    self.check_limits(&item.span)?;
                }
            }
            _ if items.value.is_null() => {}
            _ => self.flaw(&items.key, "items must be a list"),
        }
        Ok(())
    }

    /// The API server leaves the type off the items of a `ConfigMapList`.
    fn item(&mut self, item: &Arc<Node>, list: &Node, list_kind: &str) {
        if let Some(items) = item.entry("items") {
            return self.flaw(&items.key, "kubectl takes no list inside a list");
        }
        let mut value = item.to_value();
        if value.is_object() && TYPE_FIELDS.iter().all(|field| item.entry(field).is_none()) {
            value["apiVersion"] = list.entry("apiVersion").and_then(|version| version.value.text()).into();
            value["kind"] = list_kind.strip_suffix("List").unwrap_or(list_kind).into();
        }
        self.object(item, value);
    }

    fn object(&mut self, node: &Arc<Node>, value: Value) {
        if !value.is_object() {
            return self.flaw(&node.head(), "a manifest must be a map with apiVersion and kind");
        }
        let unset = TYPE_FIELDS.iter().find(|field| value[field].as_str().is_none_or(str::is_empty));
        match unset.map(|field| (field, node.entry(field))) {
            Some((field, Some(entry))) => self.flaw(&entry.key, &format!("{field} must be a string that is not empty")),
            Some((_, None)) if self.is_for_kustomize => self.flaw(&node.head(), PIPE_KUSTOMIZE),
            Some((field, None)) => self.flaw(&node.head(), &format!("{field} is missing")),
            None => self.objects.push((node.clone(), value)),
        }
    }

    fn flaw(&mut self, span: &Span, problem: &str) {
        self.tally.flaws.push(Flaw::new(span, problem));
    }
}
