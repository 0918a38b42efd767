//! Made-up identifiers and time stamps.

use jiff::Timestamp;

pub fn hex(digits: usize) -> String {
    (0..digits).map(|_| fastrand::digit(16)).collect()
}

pub fn object_id() -> String {
    hex(24)
}

pub fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Atlas shows instants in UTC and in whole seconds.
pub fn whole_seconds(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second()).unwrap_or(time)
}

pub fn now() -> Timestamp {
    whole_seconds(Timestamp::now())
}
