//! Bounds a list as a whole, since every page of an endless one can be within the bounds on a reply.

use std::cell::Cell;

use hawser_engine::bounds::{Exceeded, MAPS_AND_LISTS, REPLY_BYTES};

use super::{AwsError, Result};

const MOST_PAGES: usize = 1000;
const MOST_BYTES: usize = 4 * REPLY_BYTES;
const MOST_ENTRIES: usize = 4 * MAPS_AND_LISTS;

tokio::task_local! {
    /// The bytes and list entries of the page being read. The SDK returns only what it has decoded, so the HTTP
    /// client leaves them here.
    static LAST_REPLY: Cell<(usize, usize)>;
}

/// Notes the size of a reply, if it is a page of a list.
pub fn note_reply(bytes: usize, entries: usize) {
    LAST_REPLY.try_with(|size| size.set((bytes, entries))).ok();
}

/// How much of one list has been read.
#[derive(Default)]
pub struct Pages {
    operation: &'static str,
    pub count: usize,
    bytes: usize,
    entries: usize,
}

impl Pages {
    pub fn of(operation: &'static str) -> Self {
        Self { operation, ..Self::default() }
    }

    /// Makes the call for the next page, and fails if that takes the list past a bound.
    pub async fn read<T>(&mut self, call: impl Future<Output = Result<T>>) -> Result<T> {
        let measured = async {
            let page = call.await;
            (page, LAST_REPLY.with(Cell::get))
        };
        let (page, (bytes, entries)) = LAST_REPLY.scope(Cell::new((0, 0)), measured).await;
        self.count += 1;
        self.bytes += bytes;
        self.entries += entries;
        let excess = if self.count > MOST_PAGES {
            format!("has more than hawser's limit of {MOST_PAGES} pages")
        } else if self.entries > MOST_ENTRIES {
            format!("has more than hawser's limit of {MOST_ENTRIES} entries")
        } else if self.bytes > MOST_BYTES {
            Exceeded::Bytes(MOST_BYTES).to_string()
        } else {
            return page;
        };
        Err(AwsError::unusable(self.operation, &format!("the list {excess}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_endless_list_fails_at_the_first_bound_that_it_passes() {
        for (bytes, entries, last_page, excess) in [
            (1, 1, 1001, "has more than hawser's limit of 1000 pages"),
            (REPLY_BYTES, 1, 5, "is larger than hawser's limit of 64 MiB"),
            (1, MAPS_AND_LISTS, 5, "has more than hawser's limit of 200000 entries"),
        ] {
            let mut pages = Pages::of("List");
            let error = loop {
                let page = async {
                    note_reply(bytes, entries);
                    Ok(())
                };
                if let Err(error) = pages.read(page).await {
                    break error;
                }
            };
            assert_eq!((pages.count, error.to_string()), (last_page, format!("List failed: the list {excess}")));
        }
    }
}
