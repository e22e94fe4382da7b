//! TFLite's fixed-point arithmetic, to the bit. A number is the integer that its 32 bits hold, in an `i64`.
//! Qm has m bits ahead of the point, a sign, and the rest behind the point.

use serde::{Deserialize, Serialize};

/// What stands for one in Q0.
const ALMOST_ONE: i64 = i32::MAX as i64;
const ONE_IN_Q2: i64 = 1 << 29;
/// A Softmax adds its exponentials in Q12.
const SUM_BITS: u32 = 12;
/// So many exponentials cannot overflow that sum.
pub const LONGEST_SOFTMAX: usize = (1 << SUM_BITS) - 1;

/// The product of a number and one in Q0. A tie goes up.
fn product(left: i64, right: i64) -> i64 {
    ((i128::from(left) * i128::from(right) + (1 << 30)) >> 31) as i64
}

/// Divides by a power of two. A tie goes away from zero.
pub fn rounding_shift(value: i64, bits: u32) -> i64 {
    value.signum() * ((value.abs() + (1 << bits) / 2) >> bits)
}

fn saturated(value: i64) -> i64 {
    value.clamp(i32::MIN.into(), ALMOST_ONE)
}

fn constant(value: f64, whole_bits: i32) -> i64 {
    libm::ldexp(value, 31 - whole_bits).round() as i64
}

/// A real factor as TFLite holds it: a `mantissa` in Q0, times two to the `exponent`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Multiplier {
    pub mantissa: i32,
    pub exponent: i32,
}

impl Multiplier {
    pub fn of(factor: f64) -> Self {
        let (fraction, exponent) = libm::frexp(factor);
        let (mantissa, exponent) = match constant(fraction, 0) {
            whole if whole > ALMOST_ONE => (1 << 30, exponent + 1),
            mantissa => (mantissa as i32, exponent),
        };
        if exponent < -31 { Self { mantissa: 0, exponent: 0 } } else { Self { mantissa, exponent } }
    }

    /// Multiplies, and rounds twice: once behind the mantissa, and once behind a negative exponent.
    pub fn apply(self, value: i64) -> i64 {
        let raised = saturated(value) << self.exponent.clamp(0, 31);
        rounding_shift(product(raised, self.mantissa.into()), self.exponent.clamp(-62, 0).unsigned_abs())
    }
}

/// `exp(x)` in Q0, for an `x` of at most zero with up to five `whole_bits`.
pub fn exponential(x: i64, whole_bits: i32) -> i64 {
    if x == 0 {
        return ALMOST_ONE;
    }
    let quarter = 1 << (29 - whole_bits);
    let rest = x.rem_euclid(quarter) - quarter;
    let quarters = (rest - x) / quarter;

    // Taylor's series around -1/8 gives the exponential of the rest.
    let first = (rest << whole_bits) + (1 << 28);
    let second = product(first, first);
    let from_third = rounding_shift(product(second, second), 2) + product(second, first);
    let from_second = rounding_shift(product(from_third, constant(1.0 / 3.0, 0)) + second, 1);
    let centre = constant(libm::exp(-0.125), 0);
    let of_rest = centre + product(centre, first + from_second);

    let factors = (0..whole_bits + 2).filter(|bit| quarters >> bit & 1 == 1);
    factors.fold(of_rest, |result, bit| product(result, constant(libm::exp(-libm::ldexp(0.25, bit)), 0)))
}

/// `2 / (1 + x)` in Q2, for an `x` in Q0 that is not negative, by three steps of Newton's method.
fn twice_reciprocal(x: i64) -> i64 {
    let half_divisor = (x + ALMOST_ONE + 1) / 2;
    let guess = constant(48.0 / 17.0, 2) + product(half_divisor, constant(-32.0 / 17.0, 2));
    (0..3).fold(guess, |guess, _| guess + saturated(4 * product(guess, ONE_IN_Q2 - product(half_divisor, guess))))
}

/// From Q4 to Q0.
pub fn logistic(x: i64) -> i64 {
    let of_size = saturated(2 * twice_reciprocal(exponential(-x.abs(), 4)));
    match x {
        ..0 => ALMOST_ONE - of_size,
        0 => 1 << 30,
        1.. => of_size,
    }
}

/// From Q4 to Q0. The same bits are twice as much in Q5.
pub fn tanh(x: i64) -> i64 {
    x.signum() * saturated(4 * (twice_reciprocal(exponential(-x.abs(), 5)) - ONE_IN_Q2))
}

/// A Softmax from integers to integers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IntegerSoftmax {
    pub row: usize,
    /// In Q0, by a score's distance from the greatest of its row. Those further off are zero.
    pub exponentials: Vec<u32>,
    /// Of the signed results, whose least stands for zero.
    pub bits: u8,
}

impl IntegerSoftmax {
    pub fn of_row<'a>(&'a self, scores: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        let peak = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let exponential =
            move |score: &f64| self.exponentials.get((peak - score).round() as usize).map_or(0, |&own| i64::from(own));
        let sum: i64 = scores.iter().map(|score| rounding_shift(exponential(score), SUM_BITS)).sum();
        let top_bit = sum.clamp(1 << 19, ALMOST_ONE).ilog2();
        let reciprocal = saturated(2 * twice_reciprocal((sum << (31 - top_bit)) & ALMOST_ONE));
        let bits = u32::from(self.bits.clamp(1, 16));
        let half = 1 << (bits - 1);
        scores.iter().map(move |score| {
            let share = rounding_shift(product(reciprocal, exponential(score)), top_bit + SUM_BITS - bits);
            (share - half).min(half - 1) as f64
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_multiplier_rounds_twice() {
        let quarter = Multiplier::of(0.25);
        assert_eq!(quarter, Multiplier { mantissa: 1 << 30, exponent: -1 });
        // Half of 5 goes up to 3, and half of that to 2. Half of -5 goes up to -2, and half of -6 is a tie at -1.5.
        assert_eq!([5, 4, 1, -1, -2, -5, -6].map(|value| quarter.apply(value)), [2, 1, 1, 0, -1, -1, -2]);
    }

    #[test]
    fn a_mantissa_that_rounds_to_one_is_halved_and_a_tiny_factor_is_zero() {
        assert_eq!(Multiplier::of(1.0 - 1e-12), Multiplier { mantissa: 1 << 30, exponent: 1 });
        assert_eq!(Multiplier::of(1e-10).apply(i32::MAX.into()), 0);
    }

    #[test]
    fn the_functions_are_near_the_real_ones() {
        let is_near = |found: i64, expected: f64| (libm::ldexp(found as f64, -31) - expected).abs() < 1e-6;
        for x in (-150..=150).map(|tenths| f64::from(tenths) / 10.0) {
            assert!(is_near(exponential(constant(-x.abs(), 5), 5), (-x.abs()).exp()), "{x}");
            assert!(is_near(logistic(constant(x, 4)), 1.0 / (1.0 + (-x).exp())), "{x}");
            assert!(is_near(tanh(constant(x, 4)), x.tanh()), "{x}");
        }
    }
}
