//! The graph as a tree, as JSON and as a Mermaid diagram.

use std::collections::HashSet;
use std::fmt::{self, Write};

use anstyle::Style;
use jiff::Timestamp;
use serde::Serialize;

use super::cause::RootCause;
use super::graph::{Graph, Node};
use super::health::State;
use crate::terminal::{BAD, BOLD, FAINT, GOOD, PENDING, plain};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Document<'a> {
    pub ready: bool,
    pub nodes: &'a [Node],
    pub root_cause: Option<&'a RootCause>,
}

pub fn tree(graph: &Graph, cause: Option<&RootCause>) -> Result<String, fmt::Error> {
    let (mut out, mut drawn) = (String::new(), HashSet::new());
    // Each entry: a node, its parent, the start of its line, and the indent of its children.
    let mut stack = vec![(0, None, String::new(), String::new())];
    while let Some((at, parent, lead, indent)) = stack.pop() {
        let node = &graph.nodes[at];
        let style = style(node.state);
        write!(out, "{lead}{}  {style}{}{style:#}", node.resource, node.state)?;
        if !drawn.insert(at) {
            writeln!(out, "  {FAINT}(see above){FAINT:#}")?;
            continue;
        }
        let details = [node.created.map(|created| format!("{FAINT}{}{FAINT:#}", age(created))), explanation(node)];
        details.into_iter().flatten().try_for_each(|detail| write!(out, "  {detail}"))?;
        writeln!(out)?;
        let children = edges(node).filter(|(to, _)| Some(*to) != parent).collect::<Vec<_>>();
        for (position, (to, label)) in children.into_iter().rev().enumerate() {
            let (branch, rail) = if position == 0 { ("└─", "   ") } else { ("├─", "│  ") };
            let label = label.map(|label| format!("{FAINT}{label}{FAINT:#} ")).unwrap_or_default();
            stack.push((to, Some(at), format!("{indent}{branch} {label}"), format!("{indent}{rail}")));
        }
    }
    match cause {
        Some(cause) => {
            let node = &graph.nodes[cause.node];
            let explanation = explanation(node).unwrap_or_else(|| node.state.to_string());
            writeln!(out, "\n{BOLD}Root cause:{BOLD:#} {}: {explanation}", node.resource)?;
            writeln!(out, "{BOLD}What to do:{BOLD:#} {}", cause.advice)?;
        }
        None => match explanation(graph.root()) {
            Some(remark) => writeln!(out, "\n{} can be used. {remark}", graph.root().resource)?,
            None => writeln!(out, "\n{} is waiting for nothing.", graph.root().resource)?,
        },
    }
    Ok(out)
}

pub fn mermaid(graph: &Graph, cause: Option<&RootCause>) -> Result<String, fmt::Error> {
    let mut out = "flowchart TD\n".to_owned();
    for (at, node) in graph.nodes.iter().enumerate() {
        let is_cause = cause.is_some_and(|cause| cause.node == at);
        let mut lines = vec![node.resource.to_string(), node.state.to_string()];
        let mut class = if node.state.is_well() { "well" } else { "unwell" };
        if is_cause {
            lines.extend(explanation(node));
            class = "cause";
        }
        let label: Vec<_> = lines.iter().map(|line| escaped(line)).collect();
        writeln!(out, "  n{at}[\"{}\"]:::{class}", label.join("<br/>"))?;
        for (to, label) in edges(node) {
            writeln!(out, "  n{at} {} n{to}", label.map_or("-->".to_owned(), |label| format!("-. {label} .->")))?;
        }
    }
    for (class, stroke) in [("well", "#2e7d32"), ("unwell", "#f9a825"), ("cause", "#c62828,stroke-width:3px")] {
        writeln!(out, "  classDef {class} stroke:{stroke}")?;
    }
    Ok(out)
}

/// A line for each node whose state is new.
pub fn changed_lines<'a>(before: &'a Graph, now: &'a Graph) -> impl Iterator<Item = String> + 'a {
    let line = |node: &Node| format!("{}  {}  {}", node.resource, node.state, explanation(node).unwrap_or_default());
    let known: HashSet<_> = before.nodes.iter().map(line).collect();
    now.nodes.iter().map(line).filter(move |line| !known.contains(line)).map(|line| line.trim_end().to_owned())
}

fn edges(node: &Node) -> impl Iterator<Item = (usize, Option<&'static str>)> + '_ {
    let writers = node.written_by.iter().map(|&to| (to, Some("written by")));
    let holders = node.held_by.iter().map(|&to| (to, Some("held by")));
    node.depends_on.iter().map(|&to| (to, None)).chain(writers).chain(holders)
}

fn explanation(node: &Node) -> Option<String> {
    let parts: Vec<_> =
        [&node.reason, &node.message].into_iter().filter(|part| !part.is_empty()).map(|part| plain(part)).collect();
    (!parts.is_empty()).then(|| parts.join(": "))
}

fn style(state: State) -> Style {
    match state {
        State::Ready | State::Present => GOOD,
        State::Pending | State::Waiting | State::Deleting | State::Unknown => PENDING,
        State::Failing | State::Missing => BAD,
    }
}

fn age(created: Timestamp) -> String {
    let seconds = Timestamp::now().duration_since(created).as_secs().max(0);
    let units = [(86_400, 'd'), (3600, 'h'), (60, 'm')];
    let (length, unit) = units.into_iter().find(|(length, _)| seconds >= 2 * length).unwrap_or((1, 's'));
    format!("{}{unit}", seconds / length)
}

/// Everything that Mermaid or HTML could take for syntax becomes an entity.
fn escaped(text: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || " ./-".contains(character);
    text.chars().map(|it| if is_plain(it) { it.to_string() } else { format!("#{};", u32::from(it)) }).collect()
}

#[cfg(test)]
mod tests {
    use super::super::cause::tests::node;
    use super::*;

    #[test]
    fn a_message_stays_text_in_a_diagram() {
        let failing = Node { message: "a\"] --> <b>\nclick".to_owned(), ..node(State::Failing, &[], &[]) };
        let diagram =
            mermaid(&Graph { nodes: vec![failing] }, Some(&RootCause { node: 0, advice: String::new() })).unwrap();
        let expected = r#"  n0["Kind name<br/>failing<br/>a#34;#93; --#62; #60;b#62; click"]:::cause"#;
        assert_eq!(diagram.lines().nth(1), Some(expected));
    }
}
