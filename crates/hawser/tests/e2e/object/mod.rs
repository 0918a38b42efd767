//! Objects and their provider configs.

mod lifecycle;
mod scene;
