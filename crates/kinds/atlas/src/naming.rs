//! Puts names that others chose into messages.

const MOST_NAMED: usize = 10;
const LONGEST_NAME: usize = 100;

/// The first few names on one line, each quoted and cut short.
pub fn listed(names: &[String]) -> String {
    let quoted = |name: &String| {
        let start = &name[..name.floor_char_boundary(LONGEST_NAME)];
        format!("{start:?}{}", if start.len() < name.len() { "..." } else { "" })
    };
    let list = names.iter().take(MOST_NAMED).map(quoted).collect::<Vec<_>>().join(", ");
    if names.len() > MOST_NAMED { format!("{list} and {} more", names.len() - MOST_NAMED) } else { list }
}
