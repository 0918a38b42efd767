//! The client against a server whose replies are too large.

use std::net::Ipv4Addr;

use hawser_engine::bounds::{KIB, MESSAGE_BYTES, MIB};
use reqwest::StatusCode;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use super::private_link::Endpoint;
use super::*;
use crate::testing::from;

const TOO_LARGE: &str = "Atlas's reply is larger than hawser's limit of 16 MiB";
const TOO_MANY: &str = "Atlas's reply has more than hawser's limit of 50000 maps and lists";

/// A client of a server that gives every request this status line, and this body or else one without end.
async fn answered_with(grant: Grant, status: &'static str, body: Option<String>) -> Api {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let base = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            // An endless reply ends in an error, when the client gives up.
            answer(client, status, body.as_deref()).await.ok();
        }
    });
    let credentials = Credentials { organization: "o".to_owned(), grant, id: "id".to_owned(), secret: "hush".into() };
    Api::new(&Transport::new(base, Pacing::Auto, Default::default()), credentials, Duration::ZERO).in_project("p")
}

async fn answer(client: TcpStream, status: &str, body: Option<&str>) -> std::io::Result<()> {
    let (mut client, mut line) = (BufReader::new(client), String::new());
    while client.read_line(&mut line).await? > "\r\n".len() {}
    client.write_all(format!("HTTP/1.1 {status}\r\nconnection: close\r\n\r\n").as_bytes()).await?;
    let Some(body) = body else {
        loop {
            client.write_all(&[b' '; 16 * KIB]).await?;
        }
    };
    client.write_all(body.as_bytes()).await?;
    client.shutdown().await?;
    client.read_to_string(&mut line).await.map(drop)
}

#[tokio::test]
async fn an_endless_answer_refusal_challenge_or_token_ends_at_the_bound() {
    let challenge = "401 Unauthorized\r\nwww-authenticate: Digest realm=\"r\", nonce=\"n\", qop=\"auth\"";
    for (grant, status) in [
        (Grant::ApiKey, "200 OK"),
        (Grant::ApiKey, "500 Oops"),
        (Grant::ApiKey, challenge),
        (Grant::ServiceAccount, "200 OK"),
    ] {
        let error = answered_with(grant, status, None).await.project().await.unwrap_err();
        assert_eq!(error.to_string(), TOO_LARGE, "{grant:?} {status}");
    }
}

#[tokio::test]
async fn a_reply_that_would_swell_when_decoded_is_refused() {
    let body = format!("{{\"results\": [{}{{}}]}}", "{},".repeat(60_000));
    let error = answered_with(Grant::ApiKey, "200 OK", Some(body)).await.project().await.unwrap_err();
    assert_eq!(error.to_string(), TOO_MANY);
}

#[tokio::test]
async fn a_list_whose_pages_never_end_is_bounded_as_a_whole() {
    for (results, problem) in [
        (json!([{"comment": "x".repeat(MIB)}]), TOO_LARGE),
        (json!(vec![json!({}); 10_000]), TOO_MANY),
        (json!([{}]), "listAccessEntries has more than hawser's limit of 100 pages"),
    ] {
        let page = json!({"results": results, "links": [{"rel": "next"}]}).to_string();
        let error = answered_with(Grant::ApiKey, "200 OK", Some(page)).await.access_list().await.unwrap_err();
        assert!(error.to_string().ends_with(problem), "{error}");
    }
}

#[test]
fn atlass_words_are_shortened_as_they_are_read() {
    let long = "x".repeat(MIB);
    let body = json!({"errorCode": long, "detail": long}).to_string();
    assert!(AtlasError::of(StatusCode::BAD_REQUEST, body.as_bytes()).to_string().len() < 3 * MESSAGE_BYTES);
    assert_eq!(from::<Endpoint>(json!({"errorMessage": long})).error_message, Some(shortened(&long)));
}

#[test]
fn a_password_that_shortening_cuts_in_two_is_not_shown() {
    for before in MESSAGE_BYTES - 12..MESSAGE_BYTES {
        let detail = format!("{}#password#{}", "x".repeat(before), "x".repeat(100));
        let body = json!({"errorCode": "COMMON_PASSWORD", "detail": detail}).to_string();
        let told = AtlasError::of(StatusCode::BAD_REQUEST, body.as_bytes()).without("#password#").to_string();
        assert!(!told.contains('#') && told.ends_with("..."), "{before}");
    }
}
