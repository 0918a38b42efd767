//! The observe, plan and apply loop that every kind runs on.
