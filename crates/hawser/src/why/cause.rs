//! Picks the root cause from a graph.

use std::collections::{BTreeSet, HashMap};

use hawser_engine::Advice;
use serde::Serialize;

use super::graph::{Graph, Node};
use super::health::State;

#[derive(Debug, PartialEq, Serialize)]
pub struct RootCause {
    /// A position in the graph's nodes.
    pub node: usize,
    pub advice: &'static str,
}

/// Follows the explanations from the root to where they end: a node that needs the user before one that needs time,
/// and then the farthest from the root.
pub fn find(graph: &Graph) -> Option<RootCause> {
    if graph.root().state.is_well() {
        return None;
    }
    let ends = trace(graph, 0, &mut HashMap::new());
    let node = ends.into_iter().max_by_key(|&at| (matches!(graph.nodes[at].advice, Some(Advice::Act(_))), at))?;
    let advice = match graph.nodes[node].advice {
        Some(Advice::Act(action)) => action,
        Some(Advice::Wait) => "Nothing: this is work in progress. Add --wait to follow it.",
        None if graph.nodes[node].state == State::Deleting => "Check the controllers that hold its finalizers.",
        None => "Check the operator that serves it.",
    };
    Some(RootCause { node, advice })
}

/// What is missing or unreadable is no cause in itself: the object that wants it has the message and the advice.
fn is_troubled(node: &Node) -> bool {
    !node.state.is_well() && !matches!(node.state, State::Missing | State::Unknown)
}

/// Where this node's trouble ends. `traced` holds `None` for the nodes on the way here.
fn trace(graph: &Graph, at: usize, traced: &mut HashMap<usize, Option<BTreeSet<usize>>>) -> BTreeSet<usize> {
    let node = &graph.nodes[at];
    if node.stalled || matches!(node.state, State::Pending | State::Deleting) {
        return [at].into();
    }
    if let Some(known) = traced.get(&at) {
        return known.clone().unwrap_or_default();
    }
    traced.insert(at, None);
    let dependencies = troubled_dependencies(graph, at);
    let writers = node.written_by.iter().filter(|&&writer| is_troubled(&graph.nodes[writer]));
    let mut ends: BTreeSet<_> = dependencies.iter().chain(writers).flat_map(|&on| trace(graph, on, traced)).collect();
    // What only waits for a node on the way here is that node's victim.
    if ends.is_empty() && (at == 0 || dependencies.is_empty()) {
        ends.insert(at);
    }
    traced.insert(at, Some(ends.clone()));
    ends
}

fn troubled_dependencies(graph: &Graph, at: usize) -> Vec<usize> {
    let node = &graph.nodes[at];
    let suspects = node.depends_on.iter().flat_map(|&on| {
        let dependency = &graph.nodes[on];
        match dependency.written_by.contains(&at) {
            // An object that fails to write its target is the cause of the target's trouble, not its victim.
            true if node.state != State::Waiting => Vec::new(),
            false if dependency.state != State::Ready => [&[on], &dependency.written_by[..]].concat(),
            _ => vec![on],
        }
    });
    suspects.filter(|&suspect| is_troubled(&graph.nodes[suspect])).collect()
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::resource::Resource;

    pub fn node(state: State, depends_on: &[usize], written_by: &[usize]) -> Node {
        let advice = match state {
            State::Failing => Some(Advice::Act("Mend it.")),
            State::Waiting => Some(Advice::Wait),
            _ => None,
        };
        let resource = Resource { group: String::new(), kind: "Kind".into(), namespace: None, name: "name".into() };
        let (reason, message, created) = Default::default();
        Node {
            resource,
            state,
            reason,
            message,
            created,
            depends_on: depends_on.into(),
            written_by: written_by.into(),
            advice,
            stalled: false,
        }
    }

    fn cause(nodes: Vec<Node>) -> Option<usize> {
        find(&Graph { nodes }).map(|cause| cause.node)
    }

    #[test]
    fn a_ready_object_has_no_cause() {
        assert_eq!(cause(vec![node(State::Ready, &[1], &[]), node(State::Failing, &[], &[])]), None);
    }

    #[test]
    fn a_failure_comes_before_work_in_progress() {
        let nodes =
            vec![node(State::Failing, &[1, 2], &[]), node(State::Failing, &[], &[]), node(State::Waiting, &[], &[])];
        assert_eq!(cause(nodes), Some(1));
    }

    #[test]
    fn what_is_missing_is_traced_to_whoever_should_make_it() {
        let (reader, missing) =
            (|| node(State::Failing, &[1], &[]), |writers: &[usize]| node(State::Missing, &[], writers));
        assert_eq!(cause(vec![reader(), missing(&[2]), node(State::Waiting, &[], &[])]), Some(2));
        assert_eq!(cause(vec![reader(), missing(&[])]), Some(0));
    }

    #[test]
    fn a_writer_is_the_cause_only_if_it_fails_itself() {
        let pair = |writer| vec![node(writer, &[1], &[]), node(State::Waiting, &[], &[0])];
        assert_eq!((cause(pair(State::Waiting)), cause(pair(State::Failing))), (Some(1), Some(0)));
    }

    #[test]
    fn trouble_beside_the_path_is_not_blamed() {
        let two_writers =
            vec![node(State::Failing, &[1], &[]), node(State::Present, &[], &[0, 2]), node(State::Failing, &[1], &[])];
        let beneath_ready =
            vec![node(State::Waiting, &[1], &[]), node(State::Ready, &[2], &[]), node(State::Failing, &[], &[])];
        assert_eq!((cause(two_writers), cause(beneath_ready)), (Some(0), Some(0)));
    }

    #[test]
    fn a_fault_that_needs_an_edit_is_not_put_down_to_a_slow_dependency() {
        let stalled = Node { stalled: true, ..node(State::Failing, &[1], &[]) };
        assert_eq!(cause(vec![stalled, node(State::Waiting, &[], &[])]), Some(0));
    }

    #[test]
    fn trouble_is_followed_through_writers_to_the_one_that_waits_for_none() {
        let nodes = vec![
            node(State::Failing, &[], &[1]),
            node(State::Waiting, &[0, 2], &[]),
            node(State::Failing, &[], &[3]),
            node(State::Waiting, &[0, 2], &[]),
        ];
        assert_eq!(cause(nodes), Some(2));
    }

    #[test]
    fn a_loop_of_references_ends_at_the_root() {
        assert_eq!(cause(vec![node(State::Failing, &[1], &[]), node(State::Failing, &[0], &[])]), Some(0));
    }
}
