//! The values that flags take, and the error for one that is wrong.

use std::time::Duration;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Output {
    Text,
    Json,
}

/// A mistake on the command line or in what it names, which exits with 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

pub fn period(text: &str) -> Result<Duration, String> {
    match humantime::parse_duration(text) {
        Ok(Duration::ZERO) => Err("a period must be longer than zero".to_owned()),
        Ok(period) if period > Duration::from_hours(24 * 366) => Err("a period must be at most a year".to_owned()),
        Ok(period) => Ok(period),
        Err(error) => Err(format!("{error}; write it like 200ms or 10m")),
    }
}

/// A name that goes into a URL.
pub fn object_name(text: &str) -> Result<String, &'static str> {
    let valid = hawser_engine::is_subdomain(text);
    valid.then(|| text.to_owned()).ok_or("use lower-case letters and digits, with dashes between them")
}
