//! Improves a whole design by simulated annealing.
//!
//! The beam search takes the layers one by one, and knows only their cycles. Here they are weighed against each other:
//! for the latency, which depends on how they overlap, and for the last of each resource.

mod aim;
mod anneal;
mod menu;
mod moves;
mod overlap;
mod response;
mod rounds;
mod sketch;

pub use aim::{Aim, Objective};
pub use rounds::refine;
