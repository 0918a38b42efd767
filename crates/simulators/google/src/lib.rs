//! A stateful simulator of Compute Engine service attachments.
