//! VpcEndpoint: an AWS PrivateLink endpoint with its security group and DNS name.
