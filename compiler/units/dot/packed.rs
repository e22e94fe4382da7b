//! How earlier releases packed several outputs into a hard multiplier. Their folders still take reloaded weights.

use serde::{Deserialize, Serialize};

use crate::bits::signed_bits;
use crate::integer::Range;
use crate::target::Family;

/// The weights of several outputs side by side in one operand, each extended by its sign.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Packed {
    pub outputs: usize,
    pub weight_bits: u32,
    pub product_bits: u32,
}

impl Packed {
    /// The sign bits of a negative field add one to the field above, which is stored one less.
    pub fn encode(self, output: usize, weight: i64, below: i64) -> i64 {
        weight - i64::from(!output.is_multiple_of(self.outputs) && below < 0)
    }

    pub fn lift(self) -> i128 {
        1 << (self.product_bits - 1)
    }
}

/// The bits of a weight on the port of a layer whose products are all in hard multipliers, where `pe` outputs read the
/// same codes. A stored folding file keeps its ports, so these are the bits that those releases stored.
pub fn external_weight_bits(code_bits: u32, weights: Range, pe: usize, family: &Family) -> u32 {
    let plain_bits = signed_bits(weights.low.into(), weights.high.into());
    let packed_bits = signed_bits(i128::from(weights.low.min(0)) - 1, weights.high.into());
    let room = family.multiplier.wide_bits.saturating_sub(packed_bits);
    let most = 1 + (room / (code_bits + plain_bits)) as usize;
    let is_packed = code_bits < family.multiplier.narrow_bits && (2..=most).any(|outputs| pe.is_multiple_of(outputs));
    if is_packed { packed_bits } else { plain_bits.max(2) }
}
