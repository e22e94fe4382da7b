//! The clock that a design is estimated to reach.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClockEstimate {
    /// In the family's delay model: with the wires where nextpnr routes it, and else in cells alone.
    pub path_ns: f64,
    pub fmax_mhz: f64,
    /// Where the longest path ends, as `block.unit`. A link's FIFO and slice end in `_fifo` and `_slice`.
    pub unit: String,
}
