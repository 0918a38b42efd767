//! What a test can do to the simulator besides sending it requests.

mod events;
mod out_of_band;
mod peering_and_search;
mod project;
mod traffic;
