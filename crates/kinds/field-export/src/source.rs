//! Takes the value from the source.

use hawser_engine::{Problem, Reader};
use serde_json::Value;

use crate::api::FieldExport;
use crate::grants::Clearance;
use crate::query::{Payload, Query};
use crate::report::{Reason, SYNCED};

#[derive(Clone, Debug, PartialEq)]
pub enum Reading {
    NoSource,
    /// An ACK controller has yet to vouch for the source's fields.
    NotSynced,
    NoValue,
    Value(Payload),
    /// The source was not read: it has not changed, and the key holds the value that it last gave.
    InPlace,
}

pub async fn read(
    export: &FieldExport,
    query: &Query<'_>,
    clearance: &Clearance,
    reader: &Reader,
) -> Result<Reading, Problem<Reason>> {
    let address = clearance.source();
    let unreadable = |error| Problem::retry(Reason::SourceUnreadable, format!("cannot read {address}: {error}"));
    let Some(source) = reader.get::<Value>(address).await.map_err(unreadable)?.into_option() else {
        return Ok(Reading::NoSource);
    };
    if export.spec.from.resource.is_ack() && !is_synced(&source) {
        return Ok(Reading::NotSynced);
    }
    Ok(query.run(&source).await?.map_or(Reading::NoValue, Reading::Value))
}

fn is_synced(source: &Value) -> bool {
    let mut conditions = source["status"]["conditions"].as_array().into_iter().flatten();
    conditions.any(|condition| condition["type"] == SYNCED && condition["status"] == "True")
}
