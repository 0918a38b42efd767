//! ComputeServiceAttachment: Google Private Service Connect.
