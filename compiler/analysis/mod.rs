//! Read-only questions about a design.

pub mod events;
pub mod interval;
pub mod performance;
pub mod resources;
