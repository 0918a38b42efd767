//! The values that flags take, and the error for one that is wrong.

use std::error::Error;
use std::fmt;
use std::time::Duration;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Output {
    Text,
    Json,
}

/// A mistake on the command line or in what it names, which exits with 2.
#[derive(Debug)]
pub struct Usage(pub String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for Usage {}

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
    let plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit();
    let is_label = |it: &str| it.starts_with(plain) && it.ends_with(plain) && it.chars().all(|c| plain(c) || c == '-');
    let valid = text.len() <= 253 && text.split('.').all(is_label);
    valid.then(|| text.to_owned()).ok_or("use lower-case letters and digits, with dashes between them")
}
