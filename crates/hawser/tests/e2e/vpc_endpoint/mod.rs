//! VpcEndpoint and its two companions, against moto behind the proxy.

mod lifecycle;
mod policy;
mod scene;
mod states;
