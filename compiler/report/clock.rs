//! The estimated clock, in words and for the JSON estimates.

use serde::Serialize;

use super::wording::figure;
use crate::design::Design;

#[derive(Clone, Serialize)]
pub struct EstimatedClock {
    #[serde(rename = "estimated_fmax_mhz")]
    pub fmax_mhz: f64,
    #[serde(rename = "estimated_longest_path_ns")]
    pub path_ns: f64,
    #[serde(rename = "estimated_longest_path_unit")]
    pub unit: String,
    /// Whether the path is in cells alone, as that of synthesis is.
    #[serde(skip)]
    pub lacks_wires: bool,
}

impl EstimatedClock {
    /// Absent in a folder of the first releases.
    pub fn of(design: &Design) -> Option<Self> {
        design.clock.as_ref().map(|estimate| Self {
            fmax_mhz: estimate.fmax_mhz,
            path_ns: estimate.path_ns,
            unit: estimate.unit.clone(),
            lacks_wires: design.device.family.toolchain.has_static_timing(),
        })
    }

    pub fn text(&self) -> String {
        format!(
            "Clock, estimated: up to {} MHz; the longest path takes {:.2} ns{}, and ends in {}",
            figure(self.fmax_mhz),
            self.path_ns,
            if self.lacks_wires { " in cells" } else { "" },
            self.unit
        )
    }
}
