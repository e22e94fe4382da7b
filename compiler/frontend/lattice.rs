//! Recovers whole numbers from reals: common units, and fractions that stand in for a ratio.

use crate::network::function::TIE_TOLERANCE;

/// The relative error that a few float64 operations leave.
pub const NOISE: f64 = 1e-14;

pub fn whole(value: f64) -> Option<i64> {
    let nearest = value.round();
    ((value - nearest).abs() <= 1e-10 + NOISE * value.abs() && nearest.abs() < 1e18).then_some(nearest as i64)
}

#[derive(Debug, PartialEq)]
pub enum Fraction {
    /// Equal to the ratio within the tolerance.
    Exact(i64, i64),
    /// The simplest fraction with a denominator above the limit that has no simpler one between itself
    /// and the ratio. It compares with every simpler fraction as the ratio does.
    Near(i64, i64),
}

/// Descends the continued fraction of `ratio`, which is not negative.
pub fn fraction(ratio: f64, limit: i64, tolerance: f64) -> Option<Fraction> {
    if !(0.0..1e12).contains(&ratio) {
        return None;
    }
    let scale = 2f64.powi(80);
    let mut dividend = (ratio * scale) as i128;
    let mut divisor = scale as i128;
    let mut older = (0i128, 1i128);
    let mut newer = (1i128, 0i128);
    loop {
        let quotient = dividend / divisor;
        let turns = if newer.1 == 0 { quotient } else { quotient.min((i128::from(limit) - older.1) / newer.1 + 1) };
        (older, newer) = (newer, (older.0 + turns * newer.0, older.1 + turns * newer.1));
        (dividend, divisor) = (divisor, dividend % divisor);
        let p = i64::try_from(newer.0).ok()?;
        let q = i64::try_from(newer.1).ok()?;
        if q > limit {
            return Some(Fraction::Near(p, q));
        }
        if divisor == 0 || (p as f64 / q as f64 - ratio).abs() <= tolerance {
            return Some(Fraction::Exact(p, q));
        }
    }
}

/// A fraction `p/q` with `q` above the `limit`, for which `a·ratio·q` is within a hundredth of `a·p` for any `a` up to that
/// limit. The search gives up once `q` has reached `most`, or where an exact fraction comes first.
pub fn close_fraction(ratio: f64, limit: i64, most: i64) -> Option<(i64, i64)> {
    let mut least = limit;
    while least < most {
        let Fraction::Near(p, q) = fraction(ratio, least, ratio * NOISE / 10.0)? else { return None };
        if limit as f64 * (ratio * q as f64 - p as f64).abs() <= 0.01 {
            return Some((p, q));
        }
        least = q;
    }
    None
}

/// The greatest unit of which all values are multiples, none of them more than `limit` times.
/// It is zero if they all are. The tolerance is relative to the greatest value.
pub fn unit(values: impl Iterator<Item = f64> + Clone, limit: i64, tolerance: f64) -> Option<f64> {
    let peak = values.clone().try_fold(0f64, |peak, value| value.is_finite().then(|| peak.max(value.abs())))?;
    let mut parts = 1;
    for value in values.filter(|&value| value != 0.0) {
        let multiple = value.abs() / peak * parts as f64;
        let tolerance = tolerance * parts as f64;
        if (multiple - (multiple + 0.5) as i64 as f64).abs() > tolerance {
            let Fraction::Exact(_, finer) = fraction(multiple, limit / parts, tolerance)? else { return None };
            parts *= finer;
        }
    }
    Some(peak / parts as f64)
}

/// The same, but only a value that is next to nothing may count as zero. Beside a mask, all others would seem to be.
pub fn unit_of_all(values: impl Iterator<Item = f64> + Clone, limit: i64, tolerance: f64) -> Option<f64> {
    let unit = unit(values.clone(), limit, tolerance)?;
    values.map(f64::abs).all(|size| size <= TIE_TOLERANCE || size >= unit / 2.0).then_some(unit)
}

/// The code at which `slope·code + offset` is zero. A mask's slope does not make its offset count as nothing.
pub fn zero_code(slope: f64, offset: f64) -> Option<i64> {
    let is_zero = |&code: &i64| (slope * code as f64 + offset).abs() <= TIE_TOLERANCE + 2.0 * NOISE * offset.abs();
    whole(-offset / slope).filter(is_zero)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_unit_of_quantized_weights_is_their_scale() {
        let scale = f64::from(0.0123f32);
        let found = unit([-32767.0, 6.0, 0.0, 1000.0].iter().map(|code| code * scale), 1 << 20, NOISE).unwrap();
        assert!((found / scale - 1.0).abs() < 1e-15);
        assert_eq!(unit([0.1234567f32, 0.7654321, 0.31].iter().map(|&value| value.into()), 1 << 20, NOISE), None);
    }

    #[test]
    fn fractions_of_pi() {
        assert_eq!(fraction(std::f64::consts::PI, 6, NOISE), Some(Fraction::Near(22, 7)));
        assert_eq!(fraction(std::f64::consts::PI, 7, NOISE), Some(Fraction::Near(25, 8)));
        assert_eq!(fraction(std::f64::consts::PI, 106, NOISE), Some(Fraction::Near(355, 113)));
        assert_eq!(fraction(0.75, 100, NOISE), Some(Fraction::Exact(3, 4)));
    }
}
