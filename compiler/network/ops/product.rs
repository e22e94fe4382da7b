//! The reference's arithmetic for a matrix, which is most of the work of `pleat run`.

use super::operator::Rows;
use crate::integer::Matrix;

/// Narrowing a weight or a code costs as much as a few uses of it.
const USES_WORTH_NARROWING: usize = 4;

/// The weights in 16 bits, if they and the codes fit those, and no sum of products can leave 32 bits. Processors
/// multiply several such numbers at once.
fn narrow_weights(matrix: &Matrix, codes: &[i64]) -> Option<Vec<i16>> {
    let padding = matrix.window.iter().map(|window| &window.padding);
    let greatest_code = codes.iter().chain(padding).map(|code| code.unsigned_abs()).max()?;
    let greatest_code = i16::try_from(greatest_code).ok()?;
    let magnitudes = |row: &[i32]| row.iter().map(|&weight| i128::from(weight).abs()).sum::<i128>();
    let heaviest_row = matrix.weights.chunks(matrix.terms()).map(magnitudes).max()?;
    i32::try_from(heaviest_row * i128::from(greatest_code)).ok()?;
    matrix.weights.iter().map(|&weight| i16::try_from(weight).ok()).collect()
}

/// The sum cannot wrap, and a check for that would keep the loop from being vectorized.
fn narrow_dot(codes: &[i16], weights: &[i16]) -> i64 {
    let mut sum = 0_i32;
    for (&code, &weight) in codes.iter().zip(weights) {
        sum = sum.wrapping_add(i32::from(code) * i32::from(weight));
    }
    sum.into()
}

/// The total fits with its bias, so sums that wrap on the way do no harm.
fn wide_dot(codes: &[i64], weights: &[i32]) -> i64 {
    let mut sum = 0_i64;
    for (&code, &weight) in codes.iter().zip(weights) {
        sum = sum.wrapping_add(code.wrapping_mul(weight.into()));
    }
    sum
}

/// `weights` are the matrix's, and `convert` gives a code the type that `dot` takes.
fn multiply_with<Code, Weight>(
    matrix: &Matrix,
    operand: Rows,
    weights: &[Weight],
    convert: impl Fn(&i64) -> Code,
    dot: impl Fn(&[Code], &[Weight]) -> i64,
    result: &mut Vec<i64>,
) {
    let group_inputs = operand.channels / matrix.groups;
    let group_outputs = matrix.outputs() / matrix.groups;
    let terms = matrix.terms();
    let mut codes = Vec::with_capacity(terms);
    operand.for_each_patch(matrix.window.as_ref(), |patch| {
        for group in 0..matrix.groups {
            codes.clear();
            if matrix.groups == 1 {
                codes.extend(patch.iter().map(&convert));
            } else {
                for tap in patch.chunks(operand.channels) {
                    codes.extend(tap[group * group_inputs..][..group_inputs].iter().map(&convert));
                }
            }
            for output in group * group_outputs..(group + 1) * group_outputs {
                result.push(matrix.biases[output].wrapping_add(dot(&codes, &weights[output * terms..][..terms])));
            }
        }
    });
}

/// Appends the outputs for each row of the operand, or for each position of the window.
pub fn multiply(matrix: &Matrix, operand: Rows, result: &mut Vec<i64>) {
    let weight_uses = matrix.window.as_ref().map_or(operand.codes.len() / operand.channels, |window| window.pixels());
    let code_uses = matrix.outputs() / matrix.groups;
    let narrow =
        if weight_uses.min(code_uses) >= USES_WORTH_NARROWING { narrow_weights(matrix, operand.codes) } else { None };
    match narrow {
        Some(weights) => multiply_with(matrix, operand, &weights, |&code| code as i16, narrow_dot, result),
        None => multiply_with(matrix, operand, &matrix.weights, |&code| code, wide_dot, result),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_are_exact_on_both_sides_of_the_narrow_limits() {
        const USES: usize = USES_WORTH_NARROWING;
        // Three products of 32767 * 21846 just fit 32 bits.
        let cases =
            [(32767, 21846), (32767, 21847), (32767, -32768), (32768, 1), (1, 32768), (1, -32769), (1 << 40, 3)];
        for (code, weight) in cases {
            let weights = vec![weight; 3 * USES];
            let matrix = Matrix { window: None, groups: 1, weights, biases: vec![7; USES], declared: None };
            let mut result = Vec::new();
            multiply(&matrix, Rows { codes: &[code; 3 * USES], channels: 3 }, &mut result);
            assert_eq!(result, [3 * code * i64::from(weight) + 7; USES * USES], "{code} * {weight}");
        }
    }
}
