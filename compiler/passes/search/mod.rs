//! Chooses the settings that the folding file leaves open.

mod beam;
mod best;
mod budget;
mod catalog;
mod choose;
pub mod explore;
mod fit;
mod goal;
mod quick;
mod refine;
mod size;
#[cfg(test)]
mod tests;

pub use choose::{choose, least_interval};
pub use goal::{Bridge, Goal, Minimize};
