//! The predicted speed of a design.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A loop that takes a frame longer than any unit does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LimitingLoop {
    /// From the first that carries a value to the last that gives one back.
    pub blocks: Range<usize>,
    /// Of all trips of a frame, with FIFOs that are deep enough.
    pub cycles: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Performance {
    pub interval_cycles: f64,
    /// From the first beat on any input to the last on any output.
    pub latency_cycles: i64,
    /// A run of this many frames ends with a whole steady pattern.
    pub frames_to_measure: usize,
    /// The frames after which the distances between frames repeat.
    pub pattern_frames: usize,
    /// For each block, from the first frame's first beat in to its last beat out.
    pub block_latencies: Vec<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limiting_loop: Option<LimitingLoop>,
}

impl Performance {
    pub fn cycles_for(&self, frames: usize) -> f64 {
        self.latency_cycles as f64 + self.interval_cycles * (frames - 1) as f64
    }
}
