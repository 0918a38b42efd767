//! Objects that reach themselves through one another's references.

use std::collections::HashMap;

use hawser_manifests::Manifest;

use crate::defect::{Aspect, Defect};
use crate::{Finding, Origin, Reference, Severity};

const MOST_NAMED: usize = 8;

pub struct Vertex<'a> {
    pub manifest: &'a Manifest,
    pub group: &'a str,
    pub namespaced: bool,
    pub references: Vec<Reference>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Not,
    /// At this position of the stack.
    Open(usize),
    Done,
}

/// One finding for each reference that closes a cycle: without those references there would be none.
pub fn find(vertices: &[Vertex]) -> Vec<Finding> {
    let by_name: HashMap<_, _> = vertices.iter().enumerate().map(|(index, vertex)| (vertex.name(), index)).collect();
    let scopes: HashMap<_, _> = vertices.iter().map(|vertex| (vertex.group, vertex.namespaced)).collect();
    let follow = |Reference { to, .. }: &Reference| {
        let namespaced = *scopes.get(&*to.type_.group)?;
        let namespace = if namespaced { to.namespace.as_deref() } else { None };
        by_name.get(&(&*to.type_.group, &*to.type_.kind, namespace, &*to.name)).copied()
    };

    let mut findings = Vec::new();
    let mut visits = vec![Visit::Not; vertices.len()];
    // The walk keeps its own stack, since a chain can be as long as the input.
    let mut stack = Vec::new();
    for start in 0..vertices.len() {
        let mut entering = (visits[start] == Visit::Not).then_some(start);
        loop {
            if let Some(index) = entering.take() {
                visits[index] = Visit::Open(stack.len());
                stack.push((index, vertices[index].references.iter()));
            }
            let Some((index, references)) = stack.last_mut() else { break };
            let (index, reference) = (*index, references.next());
            match reference.map(|reference| (reference, follow(reference).map(|next| (next, visits[next])))) {
                Some((_, Some((next, Visit::Not)))) => entering = Some(next),
                Some((reference, Some((_, Visit::Open(position))))) => {
                    let members = stack[position..].iter().map(|(member, _)| vertices[*member].manifest.name());
                    findings.push(vertices[index].closes(reference, members));
                }
                Some(_) => {}
                None => {
                    visits[index] = Visit::Done;
                    stack.pop();
                }
            }
        }
    }
    findings
}

impl<'a> Vertex<'a> {
    fn name(&self) -> (&'a str, &'a str, Option<&'a str>, &'a str) {
        let namespace = self.namespaced.then(|| self.manifest.namespace().unwrap_or("default"));
        (self.group, self.manifest.kind(), namespace, self.manifest.name())
    }

    /// `members` starts at the referent and ends with this Object.
    fn closes<'m>(&self, reference: &Reference, members: impl ExactSizeIterator<Item = &'m str>) -> Finding {
        let (own, others) = (self.manifest.name(), members.len() - 1);
        let mut names: Vec<_> = members.take(others.min(MOST_NAMED)).map(str::to_owned).collect();
        names.extend((others > MOST_NAMED).then(|| format!("({} more)", others - MOST_NAMED)));
        names.push(own.to_owned());
        let message = format!("reference cycle: {own} -> {}", names.join(" -> "));
        let defect = Defect::new(&reference.declared_at, Aspect::Value, message);
        Finding::new(self.manifest, Severity::Error, Origin::Controller, defect)
    }
}
