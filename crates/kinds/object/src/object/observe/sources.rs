//! Reads the resources that references or connection details name: each once, and within one bound for all.

use std::collections::HashMap;

use hawser_engine::Address;
use hawser_engine::bounds::{Exceeded, MIB};
use serde_json::Value;

use super::Observer;
use crate::connect::Connection;
use crate::object::resource_id::ResourceId;
use crate::problem::{Problem, Reason, Result, present};
use crate::size::measure;

/// How many different resources one Object's references may name. So may its connection details.
pub const MOST_SOURCES: usize = 500;
/// The size of those resources together. Only one is in memory at a time.
const SOURCES_BYTES: usize = 32 * MIB;

/// Gathers the entries that name the same resource, in the order in which the resources are first named.
pub fn by_source<T>(entries: impl IntoIterator<Item = (ResourceId, T)>) -> Result<Vec<(ResourceId, Vec<T>)>> {
    let mut groups: Vec<(ResourceId, Vec<T>)> = Vec::new();
    let mut positions = HashMap::new();
    for (id, entry) in entries {
        let position = *positions.entry(id.clone()).or_insert(groups.len());
        if position == MOST_SOURCES {
            let message = format!("they name more than hawser's limit of {MOST_SOURCES} resources");
            return Err(Problem::stuck(Reason::Observe, message));
        }
        if position == groups.len() {
            groups.push((id, Vec::new()));
        }
        groups[position].1.push(entry);
    }
    Ok(groups)
}

/// How much has been read so far.
#[derive(Default)]
pub struct Tally {
    bytes: usize,
}

impl Tally {
    fn add(&mut self, resource: &Value) -> Result<()> {
        self.bytes += measure(resource).bytes;
        self.check()
    }

    fn check(&self) -> Result<()> {
        if self.bytes <= SOURCES_BYTES {
            return Ok(());
        }
        let excess = Exceeded::Bytes(SOURCES_BYTES);
        Err(Problem::stuck(Reason::Observe, format!("the total of the resources to read {excess}")))
    }
}

impl Observer<'_> {
    pub(super) async fn source(self, address: &Address, connection: &Connection, tally: &mut Tally) -> Result<Value> {
        tally.check()?;
        self.guard(connection).admit_read(address).await?;
        let resource: Value = present(connection.reader(self.reader).get(address).await?, address)?;
        tally.add(&resource)?;
        Ok(resource)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn entry(number: usize, name: usize) -> (ResourceId, usize) {
        (ResourceId::of_object(None, &name.to_string()), number)
    }

    #[test]
    fn entries_are_gathered_by_resource_and_only_the_resources_are_counted() {
        let groups = by_source([entry(0, 9), entry(1, 3), entry(2, 9)]).unwrap();
        assert_eq!(Vec::from_iter(groups.into_iter().map(|(_, entries)| entries)), [vec![0, 2], vec![1]]);
        let naming = |resources: usize| by_source((0..2000).map(|number| entry(number, number % resources)));
        assert_eq!(naming(MOST_SOURCES).unwrap().len(), MOST_SOURCES);
        assert!(naming(MOST_SOURCES + 1).unwrap_err().message.contains("limit of 500 resources"));
    }

    #[test]
    fn reading_stops_at_the_total() {
        let (mut tally, resource) = (Tally::default(), json!("x".repeat(MIB - 2)));
        assert!((0..32).all(|_| tally.add(&resource).is_ok()));
        assert!(tally.add(&resource).unwrap_err().message.contains("limit of 32 MiB"));
        assert!(tally.check().is_err());
    }
}
