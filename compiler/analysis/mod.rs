//! Read-only questions about a design.

mod budget;
pub mod events;
pub mod fill;
mod forecast;
pub mod formulas;
pub mod interval;
mod laps;
pub mod loops;
pub mod operations;
pub mod pace;
pub mod performance;
#[cfg(test)]
pub mod reference;
pub mod scenarios;
mod skip;
mod slack;
mod sweep;
pub mod timeline;
mod waiting;

#[cfg(test)]
mod tests;
