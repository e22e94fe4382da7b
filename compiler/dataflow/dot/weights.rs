//! What is known of the weights that a dot product must handle.

use crate::bits::bits_for;
use crate::network::Range;

#[derive(Clone, Copy, Debug)]
pub struct WeightSet {
    pub range: Range,
    /// Whether all are at one end of the range or the other.
    pub has_only_ends: bool,
}

impl WeightSet {
    pub fn spanning(range: Range) -> Self {
        Self { range, has_only_ends: range.span() <= 1 }
    }

    pub fn of(weights: &[i32]) -> Self {
        let range = Range::around(weights.iter().map(|&weight| weight.into()));
        Self { range, has_only_ends: weights.iter().all(|&weight| [range.low, range.high].contains(&weight.into())) }
    }

    /// The bits that tell the weights apart.
    pub fn bits(&self) -> u32 {
        if self.has_only_ends { 1 } else { bits_for(self.range.span() as u128) }
    }
}
