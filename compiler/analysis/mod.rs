//! Read-only questions about a design.

pub mod events;
pub mod fill;
pub mod formulas;
pub mod interval;
pub mod operations;
pub mod pace;
pub mod performance;
pub mod scenarios;
pub mod timeline;
