//! A stateful simulator of the Atlas Admin API.
