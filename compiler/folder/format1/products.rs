//! The form in which format 1 made a product, which its Verilog does not name.

use super::family::Family;
use crate::bits::{bits_for, signed_bits};
use crate::integer::Range;
use crate::integer::weight_set::WeightSet;
use crate::units::dot::digits::{CodeDigits, Digit, WeightDigits};
use crate::units::dot::form::Form;
use crate::units::dot::multipliers::Tiled;
use crate::units::dot::packed::Packed;

/// Up to this many bits that were left over from a wide code were multiplied in LUTs.
const MOST_SPARE_BITS: u32 = 4;

fn plain_bits(weights: Range) -> u32 {
    if weights.low < 0 { signed_bits(weights.low.into(), weights.high.into()) } else { bits_for(weights.high as u128) }
}

/// A digit for each bit of a plain number.
pub fn plain(weights: Range) -> Form {
    let bits = plain_bits(weights);
    let is_signed = weights.low < 0;
    let digits = (1..=bits).map(|place| Digit::Binary { is_negative: is_signed && place == bits }).collect();
    Form::WeightDigits(WeightDigits { digits, least: if is_signed { -1 << (bits - 1) } else { 0 } })
}

/// With as many digits of two bits as the range has room for.
fn recoded(weights: WeightSet) -> WeightDigits {
    let Range { low, high } = weights.range.union(Range::new(0, 0));
    if (low, high) == (-1, 1) {
        let digit = if weights.has_only_ends { Digit::Bipolar } else { Digit::Ternary };
        return WeightDigits { digits: vec![digit], least: -1 };
    }
    let mut bits = bits_for((high - low) as u128);
    // Each digit's least value is a field of `depth`, which must lie between these two.
    let shallowest = -i128::from(low);
    let deepest = (1 << bits) - 1 - i128::from(high);
    let mut digits = Vec::new();
    let mut depth = 0;
    while bits > 0 {
        let fits = |&(width, field): &(u32, i128)| {
            let Some(below) = bits.checked_sub(width) else { return false };
            let start = depth + (field << below);
            start <= deepest && start + (1 << below) > shallowest
        };
        let (width, field) = [(2, 2), (2, 1), (1, 1)].into_iter().find(fits).unwrap_or((1, 0));
        let digit = if width == 2 {
            Digit::Quaternary { least: -field as i64 }
        } else {
            Digit::Binary { is_negative: field == 1 }
        };
        digits.insert(0, digit);
        bits -= width;
        depth += field << bits;
    }
    WeightDigits { digits, least: -depth as i64 }
}

/// The form with the narrower weights, or else with fewer bits to add up.
pub fn in_luts(code_bits: u32, weights: WeightSet) -> Form {
    let of_weights = recoded(weights);
    let row_bits = |digit: &Digit| code_bits + u32::from(matches!(digit, Digit::Quaternary { .. }));
    let weight_size = (of_weights.weight_bits(), of_weights.digits.iter().map(row_bits).sum());

    let weight_bits = plain_bits(weights.range);
    let is_signed = weights.range.low < 0;
    let pair_bits = weight_bits + u32::from(!is_signed) + 2;
    let code_size = (weight_bits, code_bits / 2 * pair_bits + code_bits % 2 * weight_bits);
    if code_size < weight_size {
        Form::CodeDigits(CodeDigits { weight_bits, is_signed })
    } else {
        Form::WeightDigits(of_weights)
    }
}

fn packed(code_bits: u32, weights: Range, sharing_codes: usize, family: Family) -> Option<Packed> {
    let (wide, narrow) = family.multiplier_bits();
    let product_bits = code_bits + signed_bits(weights.low.into(), weights.high.into());
    let weight_bits = signed_bits(i128::from(weights.low.min(0)) - 1, weights.high.into());
    let spare_bits = wide.checked_sub(weight_bits).filter(|_| code_bits < narrow)?;
    let most = 1 + (spare_bits / product_bits) as usize;
    let outputs = (2..=most).rev().find(|&outputs| sharing_codes.is_multiple_of(outputs))?;
    Some(Packed { outputs, weight_bits, product_bits })
}

fn pieces(bits: u32, size: u32) -> Vec<std::ops::Range<u32>> {
    (0..bits).step_by(size as usize).map(|start| start..bits.min(start + size)).collect()
}

fn tiled(code_bits: u32, weights: Range, family: Family) -> Tiled {
    let weight_bits = signed_bits(weights.low.into(), weights.high.into()).max(2);
    let tiling = |code_port: u32, weight_port: u32| {
        let left_over = code_bits % (code_port - 1);
        let spare = if code_bits >= code_port && left_over <= MOST_SPARE_BITS { left_over } else { 0 };
        let mut weight_pieces = pieces(weight_bits - 1, weight_port - 1);
        if let Some(highest) = weight_pieces.last_mut() {
            highest.end += 1;
        }
        let code_pieces = pieces(code_bits - spare, code_port - 1);
        Tiled { weight_bits, code_pieces, weight_pieces, spare_bits: code_bits - spare..code_bits }
    };
    let (wide, narrow) = family.multiplier_bits();
    let size = |tiled: &Tiled| (tiled.code_pieces.len() * tiled.weight_pieces.len(), tiled.spare_bits.len());
    std::cmp::min_by_key(tiling(narrow, wide), tiling(wide, narrow), size)
}

/// `sharing_codes` is the number of outputs that read the same codes.
pub fn in_multipliers(code_bits: u32, weights: Range, sharing_codes: usize, family: Family) -> Form {
    match packed(code_bits, weights, sharing_codes, family) {
        Some(packed) => Form::Packed(packed),
        None => Form::Tiled(tiled(code_bits, weights, family)),
    }
}
