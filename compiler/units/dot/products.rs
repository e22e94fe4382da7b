//! What a matrix asks of its form.

use crate::integer::weight_set::WeightSet;

/// The products that a matrix makes in a cycle from one row of codes.
#[derive(Clone, Copy)]
pub struct Products {
    pub outputs: usize,
    pub lanes: usize,
    pub code_bits: u32,
    pub weights: WeightSet,
    pub sum_bits: u32,
    /// The bits of each weight in a hard multiplier, where a port decides them.
    pub stored_bits: Option<u32>,
}
