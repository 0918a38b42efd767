//! Measures JSON text without decoding it, because a decoded value can take a hundred times the room of its text.

use super::{DEPTH, Exceeded, MAPS_AND_LISTS};

/// The size and shape of a JSON text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub bytes: usize,
    pub depth: usize,
    pub maps_and_lists: usize,
}

impl Extent {
    pub fn of(json: &[u8]) -> Self {
        let mut extent = Self { bytes: json.len(), ..Self::default() };
        for bracket in brackets(json).filter(|bracket| bracket.opens) {
            extent.depth = extent.depth.max(bracket.depth);
            extent.maps_and_lists += 1;
        }
        extent
    }

    /// Fails if the text is past [`DEPTH`] or [`MAPS_AND_LISTS`].
    pub fn check(self) -> Result<(), Exceeded> {
        if self.depth > DEPTH {
            return Err(Exceeded::Depth);
        }
        if self.maps_and_lists > MAPS_AND_LISTS { Err(Exceeded::MapsAndLists) } else { Ok(()) }
    }
}

/// The start or end of a map or list. The outermost has depth 1.
struct Bracket {
    depth: usize,
    opens: bool,
}

fn brackets(json: &[u8]) -> impl Iterator<Item = Bracket> {
    let (mut depth, mut in_string, mut escaped) = (0usize, false, false);
    json.iter().filter_map(move |byte| {
        match (in_string, byte) {
            (true, _) if escaped => escaped = false,
            (true, b'\\') => escaped = true,
            (_, b'"') => in_string = !in_string,
            (false, b'{' | b'[') => {
                depth += 1;
                return Some(Bracket { depth, opens: true });
            }
            (false, b'}' | b']') => {
                let closed = depth;
                depth = depth.saturating_sub(1);
                return Some(Bracket { depth: closed, opens: false });
            }
            _ => {}
        }
        None
    })
}
