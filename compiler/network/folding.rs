//! A layer's folding: how much of its work is done at once, and in which kind of resource.

use serde::{Deserialize, Serialize};

use crate::units::dot::ResType;
use crate::units::memory::RamStyle;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Folding {
    pub pe: usize,
    pub simd: usize,
    pub ram_style: RamStyle,
    pub res_type: ResType,
    /// Whether the weights come through a port of their own.
    pub is_external: bool,
    /// Whether its line buffer reads every tap of a window, so that it has no tap registers.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reads_each_tap: bool,
}

/// The numbers of lanes that are the fewest for some number of beats.
pub fn useful_lanes(count: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(1), move |&lanes| (lanes < count).then(|| count.div_ceil(count.div_ceil(lanes) - 1)))
}
