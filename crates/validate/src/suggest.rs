//! "Did you mean".

/// The candidate that is fewest slips of the hand away, if it is at most a third of its own length away.
pub fn nearest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    within(written, candidates, |candidate| candidate.len().div_ceil(3))
}

/// Like [`nearest`], with `tolerance` giving the most edits for each candidate. Case counts for nothing.
pub fn within<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    tolerance: impl Fn(&str) -> usize,
) -> Option<&'a str> {
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(written.len()) <= tolerance(candidate))
        .map(|candidate| (strsim::osa_distance(&written.to_lowercase(), &candidate.to_lowercase()), candidate))
        .filter(|(edits, candidate)| *edits <= tolerance(candidate))
        .min()
        .map(|(_, candidate)| candidate)
}

pub fn did_you_mean(name: &str) -> String {
    format!("did you mean `{name}`?")
}
