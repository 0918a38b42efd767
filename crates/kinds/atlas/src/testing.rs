//! Builds the planners' inputs from JSON.

use serde::de::DeserializeOwned;
use serde_json::Value;

#[track_caller]
pub fn from<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}
