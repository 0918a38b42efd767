//! The string formats that hawser's CRDs use, as lax as the API server takes them.

use std::sync::LazyLock;

use ipnet::IpNet;
use jiff::civil::Date;
use regex::Regex;

use super::names::TextRule;

/// The format of times in metadata, which are parsed and not only matched.
pub const TIMESTAMP: &str = "timestamp";
const TIME: &str = "a time like 2026-01-31T12:00:00Z";

pub const ALL: [(&str, TextRule); 3] = [
    ("cidr", TextRule { accepts: is_cidr, demand: "a CIDR block like 10.0.0.0/16" }),
    ("date-time", TextRule { accepts: is_date_time, demand: TIME }),
    (TIMESTAMP, TextRule { accepts: is_timestamp, demand: TIME }),
];

pub fn named(name: &str) -> Option<TextRule> {
    ALL.iter().find(|(known, _)| *known == name).map(|(_, rule)| *rule)
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

/// Any number in it may have leading zeros.
fn is_cidr(text: &str) -> bool {
    static LEADING_ZEROS: LazyLock<Regex> = LazyLock::new(|| pattern("(^|[.:/])0+([0-9a-fA-F])"));
    LEADING_ZEROS.replace_all(text, "$1$2").parse::<IpNet>().is_ok()
}

fn is_date_time(text: &str) -> bool {
    static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            "^[0-9-]{10}[tT]([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([^tT\n][0-9]+)?([zZ]|[+-][0-9]{2}:[0-9]{2})($|[tT])",
        )
    });
    SHAPE.is_match(text) && starts_with_date(text)
}

fn is_timestamp(text: &str) -> bool {
    static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            "^[0-9-]{10}T([01]?[0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.,][0-9]+)?(Z|[+-]([01][0-9]|2[0-4]):([0-5][0-9]|60))$",
        )
    });
    SHAPE.is_match(text) && starts_with_date(text)
}

fn starts_with_date(text: &str) -> bool {
    text.get(..10).is_some_and(|date| Date::strptime("%Y-%m-%d", date).is_ok())
}
