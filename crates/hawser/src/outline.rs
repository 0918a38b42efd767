//! Shows `validate` and `plan` the manifest inside an Object.

#[cfg(feature = "object")]
pub use hawser_object::outline;

#[cfg(not(feature = "object"))]
pub fn outline(_: &serde_json::Value) -> Option<hawser_validate::Outline> {
    None
}
