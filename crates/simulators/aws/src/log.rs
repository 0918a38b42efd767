use std::collections::BTreeMap;
use std::time::Instant;

use crate::wire::Service;

/// One call that a client made.
#[derive(Clone, Debug)]
pub struct Request {
    pub service: Service,
    /// Such as `CreateVpcEndpoint`.
    pub action: String,
    /// Every permission the call needs, its own first: a tagged create also needs `ec2:CreateTags`.
    pub iam_actions: Vec<String>,
    /// The caller's account; empty if the call was unsigned or its key unknown.
    pub account: String,
    /// The ARN of the calling user or role; empty likewise.
    pub caller: String,
    pub region: String,
    /// EC2's and STS's form fields. For Route 53: the query, `Id` from the path, and the body flattened to keys such
    /// as `ChangeBatch.Changes.1.ResourceRecordSet.Name`.
    pub parameters: BTreeMap<String, String>,
    pub status: u16,
    pub error_code: Option<String>,
    /// Whether the action changes something when it succeeds. No STS action does.
    pub is_write: bool,
    /// Whether an injected fault kept the answer from the client.
    pub reply_lost: bool,
    pub received: Instant,
}

impl Request {
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.get(name).map(String::as_str)
    }
}
