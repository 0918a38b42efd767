//! A 429 or a 500, in the words of the server that it stands in for.

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use serde_json::json;

use super::{Request, Server};

const MESSAGE: &str = "The fault proxy refused this request.";

pub(super) fn refusal(request: &Request, status: StatusCode) -> Response {
    let (code, throttled) = (status.as_u16(), status == StatusCode::TOO_MANY_REQUESTS);
    let either = |if_throttled, otherwise| if throttled { if_throttled } else { otherwise };
    let xml = |document: String| ([(CONTENT_TYPE, "text/xml")], document).into_response();
    let aws_error = |code| format!("<Error><Code>{code}</Code><Message>{MESSAGE}</Message></Error>");
    let body = match request.server {
        Server::Kubernetes => Json(json!({
            "apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "message": MESSAGE,
            "reason": either("TooManyRequests", "InternalError"),
        }))
        .into_response(),
        Server::Atlas => {
            let error_code = either("RATE_LIMITED_TOKEN_BUCKET", "UNEXPECTED_ERROR");
            Json(json!({"error": code, "errorCode": error_code, "detail": MESSAGE})).into_response()
        }
        Server::Aws if request.aws_action().is_some() => {
            let error = aws_error(either("RequestLimitExceeded", "InternalError"));
            xml(format!("<Response><Errors>{error}</Errors></Response>"))
        }
        Server::Aws => {
            xml(format!("<ErrorResponse>{}</ErrorResponse>", aws_error(either("Throttling", "InternalFailure"))))
        }
        Server::Google => {
            let errors = [json!({"reason": either("rateLimitExceeded", "backendError"), "message": MESSAGE})];
            Json(json!({"error": {"code": code, "message": MESSAGE, "errors": errors}})).into_response()
        }
    };
    (status, throttled.then_some([(RETRY_AFTER, "1")]), body).into_response()
}
