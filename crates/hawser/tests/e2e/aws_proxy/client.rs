use simulated_aws::{AccessKey, Account, ApiError, Aws, Method, Xml};

pub type Reply = Result<Xml, ApiError>;

/// Stands for the error code of a connection that broke.
pub const NO_REPLY: &str = "NoReply";

/// A bare HTTP client of the proxy. Unlike an SDK it never retries or fills anything in.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    url: String,
    region: String,
    pub key: Option<AccessKey>,
    pub session_token: Option<String>,
}

impl Client {
    pub fn new(aws: &Aws, account: &Account) -> Self {
        Self {
            http: reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap(),
            url: aws.url().into(),
            region: account.region().into(),
            key: Some(account.access_key().clone()),
            session_token: None,
        }
    }

    /// `call` is the action, then the form's fields: `DescribeVpcs&VpcId.1=vpc-1`.
    pub async fn ec2(&self, call: impl AsRef<str>) -> Reply {
        self.send("ec2", Method::POST, "", format!("Action={}", call.as_ref())).await
    }

    pub async fn sts(&self, call: impl AsRef<str>) -> Reply {
        self.send("sts", Method::POST, "", format!("Action={}", call.as_ref())).await
    }

    pub async fn get(&self, path: impl AsRef<str>) -> Reply {
        self.route53(Method::GET, path.as_ref(), String::new()).await
    }

    pub async fn delete(&self, path: impl AsRef<str>) -> Reply {
        self.route53(Method::DELETE, path.as_ref(), String::new()).await
    }

    /// Sends `fields` inside the element that Route 53 expects for `action`.
    pub async fn post(&self, path: impl AsRef<str>, action: &str, fields: &str) -> Reply {
        self.route53(Method::POST, path.as_ref(), format!("<{action}Request>{fields}</{action}Request>")).await
    }

    pub async fn create_zone(&self, name: &str, vpc: &str, reference: &str) -> Reply {
        let fields =
            format!("<Name>{name}</Name>{}<CallerReference>{reference}</CallerReference>", self.vpc_element(vpc));
        self.post("hostedzone", "CreateHostedZone", &fields).await
    }

    /// Each change is an action, a name, a type and a value, separated by spaces.
    pub async fn change_records(&self, zone: &str, changes: &[&str]) -> Reply {
        let element = |change: &&str| {
            let [action, name, kind, value] = change.split(' ').collect::<Vec<_>>()[..] else { panic!("{change}") };
            format!(
                "<Change><Action>{action}</Action><ResourceRecordSet><Name>{name}</Name><Type>{kind}</Type>\
                 <TTL>300</TTL><ResourceRecords><ResourceRecord><Value>{value}</Value></ResourceRecord>\
                 </ResourceRecords></ResourceRecordSet></Change>"
            )
        };
        let batch =
            format!("<ChangeBatch><Changes>{}</Changes></ChangeBatch>", String::from_iter(changes.iter().map(element)));
        self.post(format!("hostedzone/{zone}/rrset"), "ChangeResourceRecordSets", &batch).await
    }

    pub fn vpc_element(&self, vpc: &str) -> String {
        format!("<VPC><VPCRegion>{}</VPCRegion><VPCId>{vpc}</VPCId></VPC>", self.region)
    }

    async fn route53(&self, method: Method, path: &str, body: String) -> Reply {
        self.send("route53", method, &format!("2013-04-01/{path}"), body).await
    }

    async fn send(&self, service: &str, method: Method, path: &str, body: String) -> Reply {
        let mut request = self.http.request(method, format!("{}/{path}", self.url)).body(body);
        if let Some(key) = &self.key {
            let scope = format!("{}/20260101/{}/{service}/aws4_request", key.id, self.region);
            request = request.header("authorization", format!("AWS4-HMAC-SHA256 Credential={scope}, Signature=0"));
        }
        if let Some(token) = &self.session_token {
            request = request.header("x-amz-security-token", token);
        }
        let broken = |error: reqwest::Error| ApiError::new(NO_REPLY, error.to_string());
        let response = request.send().await.map_err(broken)?;
        let status = response.status();
        let body = response.text().await.map_err(broken)?;
        if status.is_success() { Xml::parse(&body) } else { Err(ApiError::from_reply(status.as_u16(), &body)) }
    }
}

/// The error code of a call that must have failed.
#[track_caller]
pub fn code<T: std::fmt::Debug>(reply: Result<T, ApiError>) -> String {
    reply.unwrap_err().code
}

/// Asserts that a call failed with `code` and a message that contains `words`.
#[track_caller]
pub fn assert_refused(reply: Reply, code: &str, words: &str) {
    let error = reply.unwrap_err();
    assert!(error.code == code && error.message.contains(words), "expected {code} about {words:?}, got {error}");
}

/// A created zone's id, without `/hostedzone/`.
pub fn zone_id(created: &Xml) -> String {
    created.text("HostedZone/Id").trim_start_matches("/hostedzone/").into()
}
