use crate::wire::{ApiError, Result};

const TOKEN_PREFIX: &str = "after:";

pub(crate) struct Page<T> {
    pub items: Vec<T>,
    pub next_token: Option<String>,
}

/// One page of `items`. The token names the last item served, so changes between pages skip and repeat nothing.
///
/// AWS promises no order. Keys descend here, so that a client that wants the lowest id has to look for it.
pub(crate) fn page<T>(
    mut items: Vec<T>,
    key: impl Fn(&T) -> &str,
    token: Option<&str>,
    size: usize,
) -> Result<Page<T>> {
    if let Some(token) = token {
        let last = token
            .strip_prefix(TOKEN_PREFIX)
            .ok_or_else(|| ApiError::new("InvalidPaginationToken", format!("The token '{token}' is not valid")))?;
        items.retain(|item| key(item) < last);
    }
    items.sort_by(|a, b| key(b).cmp(key(a)));
    let more = items.len() > size;
    items.truncate(size);
    let next_token = items.last().filter(|_| more).map(|last| format!("{TOKEN_PREFIX}{}", key(last)));
    Ok(Page { items, next_token })
}
