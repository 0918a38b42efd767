//! Timestamps and durations.

use std::ops::Range;

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::fault::Fault;

const MILLISECOND: i64 = 1_000_000;
const SECOND: i64 = 1000 * MILLISECOND;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);
/// The years 1 to 9999, in seconds since the epoch.
const VALID_SECONDS: Range<i128> = -62_135_596_800..253_402_300_800;

/// An instant. A `jiff::Timestamp` would not reach `9999-12-31T23:59:59Z`, which certificates use for "never".
#[derive(Clone, Copy, Debug)]
pub struct Timestamp {
    since_epoch: i128,
    /// The minutes east of UTC that it was written with. They show only in its text.
    offset: i64,
}

impl Timestamp {
    pub fn from_seconds(seconds: i64) -> Option<Self> {
        Self { since_epoch: 0, offset: 0 }.moved_to(i128::from(seconds) * i128::from(SECOND)).ok()
    }

    /// Reads RFC 3339.
    pub fn parse(text: &str) -> Option<Self> {
        let (local, offset) = match text.strip_suffix(['Z', 'z']) {
            Some(local) => (local, 0),
            None => {
                let (local, offset) = text.split_at_checked(text.len().checked_sub("+00:00".len())?)?;
                let offset = Some(offset).filter(|offset| has_shape(offset, "+00:00") || has_shape(offset, "-00:00"));
                (local, offset.and_then(parse_offset).filter(|minutes| minutes.abs() < 25 * 60)?)
            }
        };
        let (whole, fraction) = local.split_once(['.', ',']).unwrap_or((local, "0"));
        let whole = whole.replace(['t', ' '], "T");
        if !has_shape(&whole, "0000-00-00T00:00:00") || whole.ends_with("60") || !is_digits(fraction) {
            return None;
        }
        let local = whole.parse::<DateTime>().ok()?.duration_since(EPOCH).as_nanos();
        let nanoseconds: i128 = format!("{fraction:0<9.9}").parse().ok()?;
        Self { since_epoch: 0, offset }.moved_to(local + nanoseconds - i128::from(offset * MINUTE)).ok()
    }

    /// Since the epoch.
    pub fn nanoseconds(self) -> i128 {
        self.since_epoch
    }

    /// Since the epoch, rounded down.
    pub fn seconds(self) -> i64 {
        self.since_epoch.div_euclid(SECOND.into()) as i64
    }

    pub fn moved_to(self, since_epoch: i128) -> Result<Self, Fault> {
        let is_valid = VALID_SECONDS.contains(&since_epoch.div_euclid(SECOND.into()));
        is_valid.then_some(Self { since_epoch, ..self }).ok_or(Fault::Overflow)
    }

    pub fn text(self) -> Option<String> {
        let sign = if self.offset < 0 { '-' } else { '+' };
        let minutes = self.offset.abs();
        let zone = if minutes == 0 { "Z".to_owned() } else { format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60) };
        Some(format!("{}{zone}", self.local(self.offset * 60)?))
    }

    /// `zone` is a name like `Europe/Oslo`, or an offset like `-08:00`.
    pub fn part(self, part: TimePart, zone: &str) -> Result<i64, Fault> {
        let local = self.local(self.offset_in(zone).ok_or(Fault::UnknownZone)?).ok_or(Fault::Overflow)?;
        Ok(match part {
            TimePart::FullYear => local.year().into(),
            TimePart::Month => i64::from(local.month()) - 1,
            TimePart::DayOfYear => i64::from(local.day_of_year()) - 1,
            TimePart::DayOfMonth => i64::from(local.day()) - 1,
            TimePart::Date => local.day().into(),
            TimePart::DayOfWeek => local.weekday().to_sunday_zero_offset().into(),
            TimePart::Hours => local.hour().into(),
            TimePart::Minutes => local.minute().into(),
            TimePart::Seconds => local.second().into(),
            TimePart::Milliseconds => local.millisecond().into(),
        })
    }

    /// In seconds east of UTC.
    fn offset_in(self, zone: &str) -> Option<i64> {
        match zone {
            "" | "UTC" => Some(0),
            _ if zone.contains(':') => Some(parse_offset(zone)? * 60),
            _ => {
                let instant = jiff::Timestamp::from_second(self.seconds()).unwrap_or(jiff::Timestamp::MAX);
                Some(TimeZone::get(zone).ok()?.to_offset(instant).seconds().into())
            }
        }
    }

    fn local(self, seconds_east: i64) -> Option<DateTime> {
        let nanoseconds = self.since_epoch.rem_euclid(SECOND.into()) as i32;
        let start_of_second = EPOCH.checked_add(SignedDuration::from_secs(self.seconds() + seconds_east)).ok()?;
        start_of_second.with().subsec_nanosecond(nanoseconds).build().ok()
    }
}

/// The minutes in `-08:00` or `5:30`.
fn parse_offset(text: &str) -> Option<i64> {
    let (hours, minutes) = text.split_once(':')?;
    let minutes = minutes.parse::<u8>().ok().filter(|&minutes| minutes < 60)?;
    let length = i64::from(hours.parse::<i8>().ok()?).abs() * 60 + i64::from(minutes);
    Some(if text.starts_with('-') { -length } else { length })
}

/// Whether `text` is like `shape`, in which 0 stands for any digit.
fn has_shape(text: &str, shape: &str) -> bool {
    text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }).eq(shape.bytes())
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// What a function like `getFullYear` reads. Each variant is named as its function is after `get`.
#[derive(Clone, Copy, Deserialize)]
pub enum TimePart {
    FullYear,
    Month,
    DayOfYear,
    DayOfMonth,
    Date,
    DayOfWeek,
    Hours,
    Minutes,
    Seconds,
    Milliseconds,
}

impl TimePart {
    pub fn read_by(function: &str) -> Option<Self> {
        serde_json::from_value(function.strip_prefix("get")?.into()).ok()
    }

    /// The whole duration in this unit, if it is a unit of durations.
    pub fn of_duration(self, nanoseconds: i128) -> Option<i64> {
        match self {
            Self::Hours => Some(in_units(nanoseconds, HOUR) as i64),
            Self::Minutes => Some(in_units(nanoseconds, MINUTE) as i64),
            Self::Seconds => Some(in_units(nanoseconds, SECOND) as i64),
            Self::Milliseconds => Some((nanoseconds / i128::from(MILLISECOND)) as i64),
            _ => None,
        }
    }
}

/// A double, because provider-kubernetes rounds long durations as one.
fn in_units(nanoseconds: i128, unit: i64) -> f64 {
    let unit = i128::from(unit);
    (nanoseconds / unit) as f64 + (nanoseconds % unit) as f64 / unit as f64
}

pub fn duration_text(nanoseconds: i128) -> String {
    format!("{}s", in_units(nanoseconds, SECOND))
}

/// The nanoseconds in a text like `-1h2.5m`.
pub fn parse_duration(text: &str) -> Option<i128> {
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let terms = text.strip_prefix(['-', '+']).unwrap_or(text);
    if terms == "0" {
        return Some(0);
    }
    if !terms.starts_with(is_numeric) || terms.ends_with(is_numeric) {
        return None;
    }
    let numbers = terms.split(|character| !is_numeric(character)).filter(|number| !number.is_empty());
    let units = terms.split(is_numeric).filter(|unit| !unit.is_empty());
    let length: i128 = numbers.zip(units).map(|(number, unit)| term(number, unit)).sum::<Option<_>>()?;
    i64::try_from(if text.starts_with('-') { -length } else { length }).ok().map(i128::from)
}

/// The nanoseconds in a number of units.
fn term(number: &str, unit: &str) -> Option<i128> {
    let unit = match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1000,
        "ms" => MILLISECOND,
        "s" => SECOND,
        "m" => MINUTE,
        "h" => HOUR,
        _ => return None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if number == "." || fraction.contains('.') {
        return None;
    }
    let digits = |digits: &str| format!("0{digits}").parse::<u64>().ok();
    let fraction = &fraction[..fraction.len().min(18)];
    let last_place = unit as f64 / 10_u64.pow(fraction.len() as u32) as f64;
    Some(i128::from(digits(whole)?) * i128::from(unit) + (digits(fraction)? as f64 * last_place) as i128)
}
