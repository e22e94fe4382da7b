//! Designs within a bound on the latency. Latency depends on how neighbouring layers overlap, so a design is improved
//! by exchanging one layer's option at a time.

mod coarse;
mod exact;
mod overlap;
mod sketch;
mod starts;

pub use starts::{cheapest, fastest};
