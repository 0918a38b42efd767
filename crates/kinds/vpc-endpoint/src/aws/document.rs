//! Checks that a successful reply is a whole XML document of AWS's.
//!
//! The SDK stops reading where a document breaks off, and returns what it has. A cut list would look empty.

use aws_sdk_ec2::config::http::HttpRequest;
use hawser_engine::bounds::{DEPTH, Exceeded, MAPS_AND_LISTS};
use quick_xml::Reader;
use quick_xml::events::Event;

/// The list entries for each of which the SDK allocates hundreds of bytes, however short their text is.
const ENTRIES: [&str; 3] = ["item", "ResourceRecordSet", "HostedZoneSummary"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadReply {
    #[error("the reply {0}")]
    Exceeded(Exceeded),
    #[error("the reply is not a whole XML document")]
    Malformed,
    #[error("the reply is not one of AWS's")]
    Foreign,
}

/// What a successful reply to a request must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    /// A document with something in it.
    Data,
    /// A document, which may be one empty element.
    Document,
    /// Some of Route 53's writes are documented to have no body.
    DocumentOrNothing,
    /// Sources of credentials other than STS answer in JSON or plain text.
    Anything,
}

impl Expected {
    pub fn of(request: &HttpRequest) -> Self {
        let form = request.body().bytes().unwrap_or_default();
        match (request.uri().contains("/2013-04-01/"), request.method()) {
            (true, "GET") => Self::Data,
            (true, _) => Self::DocumentOrNothing,
            (false, _) if form.starts_with(b"Action=") => Self::Document,
            (false, _) => Self::Anything,
        }
    }

    /// Returns how many list entries the body has.
    pub fn check(self, body: &[u8]) -> Result<usize, BadReply> {
        if self == Self::Anything || (self == Self::DocumentOrNothing && body.is_empty()) {
            return Ok(0);
        }
        let mut reader = Reader::from_str(str::from_utf8(body).map_err(|_| BadReply::Malformed)?);
        reader.config_mut().expand_empty_elements = true;
        let mut depth = 0usize;
        let mut entries = 0;
        let mut has_data = false;
        loop {
            match reader.read_event() {
                Ok(Event::Start(tag)) => {
                    let name = tag.local_name();
                    let name: &str = name.as_ref();
                    if depth == 0 && !is_root_of_success(name) {
                        return Err(BadReply::Foreign);
                    }
                    has_data |= depth > 0;
                    depth += 1;
                    entries += usize::from(ENTRIES.contains(&name));
                }
                Ok(Event::End(_)) if depth > 1 => depth -= 1,
                Ok(Event::End(_)) if self == Self::Data && !has_data => return Err(BadReply::Foreign),
                Ok(Event::End(_)) => return Ok(entries),
                Ok(Event::Eof) | Err(_) => return Err(BadReply::Malformed),
                Ok(_) => {}
            }
            if depth > DEPTH {
                return Err(BadReply::Exceeded(Exceeded::Depth));
            }
            if entries > MAPS_AND_LISTS {
                return Err(BadReply::Exceeded(Exceeded::MapsAndLists));
            }
        }
    }
}

/// Like `CreateTagsResponse`. Errors come in a `Response` or an `ErrorResponse`.
fn is_root_of_success(name: &str) -> bool {
    name.strip_suffix("Response").is_some_and(|action| !matches!(action, "" | "Error"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIST: &str =
        r#"<?xml version="1.0"?><ListResponse xmlns="n"><set><item>a &amp; b</item><item/></set></ListResponse>"#;

    #[test]
    fn a_document_that_is_cut_at_any_byte_is_refused() {
        assert_eq!(Expected::Document.check(LIST.as_bytes()), Ok(2));
        for length in 0..LIST.len() {
            assert_eq!(Expected::Document.check(&LIST.as_bytes()[..length]), Err(BadReply::Malformed), "{length}");
        }
    }

    #[test]
    fn a_web_page_or_an_error_is_no_success() {
        for body in ["<html></html>", "<Response><Errors/></Response>", "<ErrorResponse><Error/></ErrorResponse>"] {
            assert_eq!(Expected::DocumentOrNothing.check(body.as_bytes()), Err(BadReply::Foreign), "{body}");
        }
        assert_eq!(Expected::DocumentOrNothing.check(b"OK"), Err(BadReply::Malformed));
    }

    #[test]
    fn only_a_write_may_be_answered_with_nothing() {
        assert_eq!(Expected::Data.check(b"<ListResponse/>"), Err(BadReply::Foreign));
        assert_eq!(Expected::DocumentOrNothing.check(b"<ChangeResponse/>"), Ok(0));
        assert_eq!(Expected::DocumentOrNothing.check(b""), Ok(0));
    }

    #[test]
    fn a_short_document_that_would_take_much_memory_is_refused() {
        let check = |inner: String| Expected::Document.check(format!("<ListResponse>{inner}").as_bytes());
        assert_eq!(check("<item/>".repeat(MAPS_AND_LISTS + 1)), Err(BadReply::Exceeded(Exceeded::MapsAndLists)));
        assert_eq!(check("<a>".repeat(DEPTH)), Err(BadReply::Exceeded(Exceeded::Depth)));
    }
}
