//! A product in hard multipliers of its own, cut into tiles if it is wide. A signed product is lifted by inverting
//! its sign.

use serde::{Deserialize, Serialize};

use super::digits::CodeDigits;
use crate::bits::signed_bits;
use crate::integer::Range;
use crate::target::Family;
use crate::units::arithmetic::builder::Builder;
use crate::units::arithmetic::circuit::{Row, Wire, extended};
use crate::units::arithmetic::compressor_tree::BitHeap;
use crate::units::arithmetic::multiply_add::cascade;

/// Up to this many bits that are left over from a wide code are multiplied in LUTs.
const MOST_SPARE_BITS: u32 = 4;

/// Gives the product of an unsigned code and a signed weight.
fn multiply(circuit: &mut Builder, code: &[Wire], weight: Row, width: usize) -> Row {
    if weight.len() > 1 && width >= circuit.family().multiplier.least_product_bits {
        circuit.tally.multipliers += 1;
    } else {
        circuit.tally.gate_luts += 2 * weight.len() * code.len();
    }
    cascade(circuit, vec![[extended(code, code.len() + 1, Wire::ZERO), weight]], None, width, width)
}

fn lifted(product: &[Wire]) -> Row {
    let (sign, rest) = product.split_last().expect("a product has bits");
    [rest, &[!*sign]].concat()
}

/// Pieces of the code by pieces of the weight. Only the weight's highest piece is signed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tiled {
    pub weight_bits: u32,
    pub code_pieces: Vec<std::ops::Range<u32>>,
    pub weight_pieces: Vec<std::ops::Range<u32>>,
    pub spare_bits: std::ops::Range<u32>,
}

fn pieces(bits: u32, size: u32) -> Vec<std::ops::Range<u32>> {
    (0..bits).step_by(size as usize).map(|start| start..bits.min(start + size)).collect()
}

fn slice<'a>(row: &'a [Wire], bits: &std::ops::Range<u32>) -> &'a [Wire] {
    &row[bits.start as usize..bits.end as usize]
}

impl Tiled {
    pub fn new(code_bits: u32, weights: Range, family: &Family) -> Self {
        let weight_bits = signed_bits(weights.low.into(), weights.high.into()).max(2);
        let tiling = |(code_port, weight_port): (u32, u32)| {
            let left_over = code_bits % (code_port - 1);
            let tiled_bits =
                code_bits - if code_bits >= code_port && left_over <= MOST_SPARE_BITS { left_over } else { 0 };
            let mut weight_pieces = pieces(weight_bits - 1, weight_port - 1);
            weight_pieces.last_mut().into_iter().for_each(|highest| highest.end += 1);
            Self {
                weight_bits,
                code_pieces: pieces(tiled_bits, code_port - 1),
                weight_pieces,
                spare_bits: tiled_bits..code_bits,
            }
        };
        let wide = family.multiplier.wide_bits;
        let narrow = family.multiplier.narrow_bits;
        let size = |tiled: &Self| (tiled.code_pieces.len() * tiled.weight_pieces.len(), tiled.spare_bits.len());
        std::cmp::min_by_key(tiling((narrow, wide)), tiling((wide, narrow)), size)
    }

    fn in_luts(&self) -> CodeDigits {
        CodeDigits::new(Range::new(-1 << (self.weight_bits - 1), 0))
    }

    pub fn lift(&self, weight: i64) -> i128 {
        let tiles: i128 = self.code_pieces.iter().map(|piece| 1 << (piece.end + self.weight_bits - 1)).sum();
        tiles + (self.in_luts().lift(weight, self.spare_bits.len() as u32) << self.spare_bits.start)
    }

    pub fn multiply(&self, circuit: &mut Builder, heap: &mut BitHeap, code: &[Wire], weight: &[Wire]) {
        for (of_code, of_weight) in self.code_pieces.iter().flat_map(|a| self.weight_pieces.iter().map(move |b| (a, b)))
        {
            let is_signed = of_weight.end == self.weight_bits;
            let operand = extended(slice(weight, of_weight), of_weight.len() + usize::from(!is_signed), Wire::ZERO);
            let product = multiply(circuit, slice(code, of_code), operand, of_code.len() + of_weight.len());
            heap.add(&if is_signed { lifted(&product) } else { product }, of_code.start + of_weight.start);
        }
        self.in_luts().multiply(circuit, heap, slice(code, &self.spare_bits), weight, self.spare_bits.start);
    }
}
