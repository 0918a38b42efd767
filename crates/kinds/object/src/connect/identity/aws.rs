//! EKS tokens: a signed request for the caller's identity, which the cluster sends to STS.

use std::time::{Duration, SystemTime};

use aws_config::SdkConfig;
use aws_credential_types::Credentials;
use aws_credential_types::provider::ProvideCredentials;
use aws_sdk_sts::config::endpoint::{DefaultResolver, Params, ResolveEndpoint};
use aws_sigv4::http_request::{SignableBody, SignableRequest, SignatureLocation, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hawser_engine::describe;
use tokio::sync::OnceCell;
use tower::BoxError;

use super::EXPIRY_MARGIN;

const LIFETIME: Duration = Duration::from_mins(15);

pub struct Issuer {
    cluster: String,
    ambient: OnceCell<SdkConfig>,
    /// The SDK caches credentials only inside its service clients, and each new set costs a request to STS.
    credentials: Option<Credentials>,
}

impl Issuer {
    /// `aws eks update-kubeconfig` names a cluster by its ARN.
    pub fn new(cluster_name: &str) -> Self {
        let in_arn = cluster_name.strip_prefix("arn:").and_then(|arn| arn.split_once(":cluster/"));
        Self {
            cluster: in_arn.map_or(cluster_name, |(_, name)| name).to_owned(),
            ambient: OnceCell::new(),
            credentials: None,
        }
    }

    pub async fn token(&mut self) -> Result<String, String> {
        let config = self.ambient.get_or_init(aws_config::load_from_env).await;
        let credentials = match self.credentials.take() {
            Some(credentials) if will_last(&credentials) => credentials,
            _ => {
                let provider = config.credentials_provider().ok_or("hawser has no AWS credentials")?;
                provider.provide_credentials().await.map_err(|error| describe(&error))?
            }
        };
        self.credentials = Some(credentials.clone());
        let region = config.region().map_or("us-east-1", AsRef::as_ref);
        let sts = sts_endpoint(region).await?;
        self.presign(credentials, &sts, region, SystemTime::now()).map_err(|error| error.to_string())
    }

    fn presign(&self, credentials: Credentials, sts: &str, region: &str, now: SystemTime) -> Result<String, BoxError> {
        let url = format!("{sts}/?Action=GetCallerIdentity&Version=2011-06-15");
        let mut settings = SigningSettings::default();
        settings.signature_location = SignatureLocation::QueryParams;
        settings.expires_in = Some(LIFETIME);
        let identity = credentials.into();
        let params = SigningParams::builder().identity(&identity).region(region).name("sts").time(now);
        let headers = [("x-k8s-aws-id", self.cluster.as_str())];
        let signable = SignableRequest::new("GET", &url, headers.into_iter(), SignableBody::empty())?;
        let (signature, _) = sign(signable, &params.settings(settings).build()?.into())?.into_parts();

        let mut request = http::Request::get(&url).body(())?;
        signature.apply_to_request_http1x(&mut request);
        Ok(format!("k8s-aws-v1.{}", BASE64_URL_SAFE_NO_PAD.encode(request.uri().to_string())))
    }
}

/// Credentials with no expiry come from a file or the environment, and are read again for each token.
fn will_last(credentials: &Credentials) -> bool {
    credentials.expiry().is_some_and(|expiry| SystemTime::now() + EXPIRY_MARGIN < expiry)
}

/// The URL of a region's STS, whose domain depends on the partition. Nothing is sent.
async fn sts_endpoint(region: &str) -> Result<String, String> {
    let params = Params::builder().region(region).build().map_err(|error| error.to_string())?;
    let resolver = DefaultResolver::new();
    let endpoint = ResolveEndpoint::resolve_endpoint(&resolver, &params).await.map_err(|error| error.to_string())?;
    Ok(endpoint.url().to_owned())
}

#[cfg(test)]
mod tests {
    use aws_credential_types::provider::SharedCredentialsProvider;

    use super::*;

    /// Whether a token is signed with the held credentials, or with new ones from the provider.
    async fn reuses(expires_in: Duration) -> bool {
        let provider = SharedCredentialsProvider::new(Credentials::new("new-id", "dummy", None, None, "test"));
        let ambient = OnceCell::new_with(Some(SdkConfig::builder().credentials_provider(provider).build()));
        let held = Credentials::new("held-id", "dummy", None, Some(SystemTime::now() + expires_in), "test");
        let token = Issuer { cluster: "shop".to_owned(), ambient, credentials: Some(held) }.token().await.unwrap();
        let url = BASE64_URL_SAFE_NO_PAD.decode(token.strip_prefix("k8s-aws-v1.").unwrap()).unwrap();
        String::from_utf8(url).unwrap().contains("held-id")
    }

    #[tokio::test]
    async fn credentials_are_reused_until_they_are_about_to_expire() {
        assert!(reuses(Duration::from_hours(1)).await);
        assert!(!reuses(Duration::from_mins(1)).await);
    }

    #[tokio::test]
    async fn each_partition_has_its_own_sts_domain() {
        for (region, domain) in [
            ("us-east-1", "amazonaws.com"),
            ("cn-north-1", "amazonaws.com.cn"),
            ("eusc-de-east-1", "amazonaws.eu"),
            ("us-iso-east-1", "c2s.ic.gov"),
        ] {
            assert_eq!(sts_endpoint(region).await, Ok(format!("https://sts.{region}.{domain}")));
        }
    }

    #[test]
    fn the_signature_is_the_one_botocore_makes() {
        for name in ["shop", "arn:aws:eks:eu-west-1:123456789012:cluster/shop"] {
            let credentials = Credentials::new("dummy-id", "dummy-secret", None, None, "test");
            let now = SystemTime::UNIX_EPOCH + Duration::from_secs(1_767_225_600);
            let sts = "https://sts.eu-west-1.amazonaws.com";
            let token = Issuer::new(name).presign(credentials, sts, "eu-west-1", now).unwrap();
            let url = BASE64_URL_SAFE_NO_PAD.decode(token.strip_prefix("k8s-aws-v1.").unwrap()).unwrap();
            let url = String::from_utf8(url).unwrap();
            assert!(url.starts_with("https://sts.eu-west-1.amazonaws.com/?Action=GetCallerIdentity&"), "{url}");
            assert!(
                url.contains("X-Amz-Signature=74d504adab22b205209280f900d1b4663e09f0c363388ef82de201ad8d460ee6"),
                "{url}"
            );
        }
    }
}
