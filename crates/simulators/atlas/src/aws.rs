use std::pin::Pin;

/// What the methods of [`AwsPrivateLink`] return: `Box::pin(async move { .. })`.
pub type AwsFuture<'a, T> = Pin<Box<dyn Future<Output = anyhow::Result<T>> + Send + 'a>>;

/// Atlas's own AWS account, where it publishes PrivateLink services. Regions are spelled as AWS does: `us-east-1`.
///
/// A method is called when the slow state before it is over, during the next request to the simulator or the next call
/// of [`Atlas::advance`](crate::Atlas::advance) or [`Atlas::leftovers`](crate::Atlas::leftovers).
pub trait AwsPrivateLink: Send + Sync {
    /// Creates an endpoint service and returns its name, `com.amazonaws.vpce.<region>.vpce-svc-<17 hex digits>`.
    /// An error leaves the service `FAILED`, with the error as its message.
    fn publish<'a>(&'a self, region: &'a str) -> AwsFuture<'a, String>;

    /// Accepts an endpoint's connection. An error leaves the endpoint `REJECTED`, with the error as its message.
    fn accept<'a>(&'a self, region: &'a str, service_name: &'a str, endpoint_id: &'a str) -> AwsFuture<'a, ()>;

    /// Deletes an endpoint service. After an error the service stays `DELETING`, shows the error, and is tried again.
    fn withdraw<'a>(&'a self, region: &'a str, service_name: &'a str) -> AwsFuture<'a, ()>;
}
