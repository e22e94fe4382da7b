//! TFLite's two roundings with one multiplier.
//!
//! The second rounding drops n bits, and its ties go away from zero. So the steps lie on one straight line, except that
//! those above zero come 2^-n of a level early. A multiplier gives that line with n bits of fraction, and `tie_break`
//! raises the levels that have all of them set.

use super::fit::{Fit, TieWindow};
use crate::integer::Range;
use crate::integer::map::{Curve, Map};
use crate::integer::{Ramp, Stream};

pub struct TwoRoundings {
    /// The level that stands for zero.
    pub zero: i64,
    /// The n of each curve, or 0 for one without ties.
    pub tie_bits: Vec<u32>,
}

/// The multiplier's share of the work.
pub struct Line {
    pub map: Map,
    pub output: Stream,
    pub fit: Fit,
}

impl TwoRoundings {
    /// For a map that has a `zero_level`, if the form gives each of its steps on the stream `output`.
    pub fn of(map: &Map, output: &Stream) -> Option<(Self, Line)> {
        let zero = map.zero_level?;
        let reached = Range::hull(map.curves.iter().map(Curve::range));
        let mut windows: Vec<TieWindow> = Vec::new();
        for curve in &map.curves {
            // Curves that agree need no table.
            let favourite = windows.last().map(|window| window.bits).filter(|&bits| bits > 0);
            let tried = favourite.into_iter().chain(0..=TieWindow::MOST_BITS);
            windows.push(tried.map(|bits| TieWindow { zero, bits }).find(|window| window.suits(curve, reached))?);
        }
        let roundings = Self { zero, tie_bits: windows.iter().map(|window| window.bits).collect() };
        let kept = Some(roundings.fraction_bits()).filter(|&bits| bits > 0 && zero < 1 << output.bits)?;
        let whole = Fit::with_windows(&map.curves, &windows)?;
        let levels = Range::new(whole.levels.low << kept, whole.levels.high << kept);
        let fit = Fit { shift: whole.shift - kept, levels, ..whole };
        let ramp = |(curve, &(factor, offset)): (&Curve, &(i64, i128))| {
            Curve::Ramp(Ramp { factor, offset, shift: fit.shift, ties: fit.ties, levels, domain: curve.domain() })
        };
        let map =
            Map { curves: map.curves.iter().zip(&fit.lines).map(ramp).collect(), zero_level: None, ..map.clone() };
        let output = Stream { rows: output.rows, bits: output.bits + kept, ranges: vec![levels; output.channels()] };
        Some((roundings, Line { map, output, fit }))
    }

    pub fn fraction_bits(&self) -> u32 {
        self.tie_bits.iter().copied().max().unwrap_or(0)
    }

    /// The bits of the fraction that only some curves look at.
    pub fn varying_bits(&self) -> u32 {
        self.fraction_bits() - self.tie_bits.iter().copied().min().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::integer::RowClasses;
    use crate::integer::map::Staircase;

    const END: i64 = 30000;

    /// Rounds `factor · (code − centre)` to so many `bits` of fraction, and then to a whole number away from zero.
    fn tabulated(factor: f64, bits: i32, centre: i64, zero: i64) -> Curve {
        let scale = 2f64.powi(bits);
        let level = |code: i64| (((code - centre) as f64 * factor * scale + 0.5).floor() / scale).round() as i64;
        let mut steps: Vec<(i64, i64)> = (0..=END).map(|code| (code, (level(code) + zero).clamp(0, 255))).collect();
        steps.dedup_by_key(|step| step.1);
        let (starts, levels) = steps.into_iter().unzip();
        Curve::Staircase(Staircase { starts, levels, end: END })
    }

    #[test]
    fn one_line_and_its_ties_give_every_code_of_every_curve() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10 {
            let zero = random.i64(20..235);
            // One that never reaches zero, one without ties, and three as a layer has them.
            let mut curves = vec![tabulated(0.00313, 8, -900, zero), tabulated(0.7137, 0, 5000, zero)];
            for bits in [(); 3].map(|()| random.i32(2..9)) {
                let factor = (0.5 + random.f64() / 2.0) / 2f64.powi(bits);
                curves.push(tabulated(factor, bits, random.i64(12000..18000), zero));
            }
            assert!(Fit::of(&curves).is_none());
            let classes = vec![(0..5).collect()];
            let map =
                Map { curves, classes, row_classes: RowClasses::default(), may_dip: false, zero_level: Some(zero) };
            let (roundings, line) = TwoRoundings::of(&map, &Stream::new(1, map.output_ranges())).unwrap();
            let kept = roundings.fraction_bits();
            for ((curve, fine), bits) in map.curves.iter().zip(&line.map.curves).zip(roundings.tie_bits) {
                for code in 0..=END {
                    let floor = fine.at(code) >> kept;
                    let is_tie = bits > 0 && (fine.at(code) >> (kept - bits)).trailing_ones() >= bits;
                    assert_eq!(floor + i64::from(is_tie && floor >= zero), curve.at(code));
                }
            }
        }
    }
}
