//! Answers that are cut, foreign or too large.

use hawser_engine::bounds::MESSAGE_BYTES;
use reqwest::StatusCode;

use super::*;
use crate::google::{Operation, interpret};

fn attachment(status: StatusCode, body: &str) -> Result<Attachment, CallError> {
    interpret(status, None, body.as_bytes())
}

#[test]
fn an_empty_cut_or_foreign_success_is_no_answer() {
    for body in ["", "{}", "null", "[]", "<html></html>", r#"{"selfLink": "x""#, r#"{"name": "lb", "status": "ok"}"#] {
        assert!(matches!(attachment(StatusCode::OK, body), Err(CallError::Unanswered(_))), "{body}");
        let operation = interpret::<Operation>(StatusCode::OK, None, body.as_bytes());
        assert!(matches!(operation, Err(CallError::Unanswered(_))), "{body}");
    }
}

#[test]
fn another_resource_does_not_pass_for_the_attachment() {
    let by_number = link("123", "r", "a").unwrap();
    let fits = ["serviceAttachments/a", "serviceAttachments/b", "operations/a"].map(|path| {
        let body = json!({"selfLink": format!("{REGION}/{path}")});
        attachment(StatusCode::OK, &body.to_string()).unwrap().is_at(&by_number)
    });
    assert_eq!(fits, [true, false, false]);
}

#[test]
fn a_short_answer_that_would_take_much_memory_names_the_bound() {
    for (values, bound) in [("0,".repeat(250_001), "250000 values"), ("{},".repeat(50_001), "50000 maps and lists")] {
        let error = attachment(StatusCode::OK, &format!(r#"{{"selfLink": "", "x": [{values}0]}}"#)).unwrap_err();
        assert_eq!(error.to_string(), format!("Google's answer has more than hawser's limit of {bound}"));
    }
}

#[test]
fn a_long_refusal_is_cut_before_it_is_kept() {
    let body = json!({"error": {"message": "x".repeat(300_000)}});
    let error = attachment(StatusCode::BAD_REQUEST, &body.to_string()).unwrap_err();
    assert_eq!(error.to_string(), format!("{}... (HTTP 400)", "x".repeat(MESSAGE_BYTES)));
}
