//! Finds the strides and carries with which a divider meets every threshold of every curve.
//!
//! The thresholds of a curve form a binary tree, with the middle one at its root. Where they are evenly spaced, each lies
//! its depth's stride from its parent, or one more. Thresholds that no code reaches, or that the clamp hides, may lie
//! anywhere beyond those that count.

use crate::bits::{bits_for, signed_bits};
use crate::integer::Range;
use crate::integer::map::{Curve, Staircase};

/// With more, the carries take more room than a multiplier.
const MOST_LEVEL_BITS: u32 = 10;
/// These two keep all sums of strides within 64 bits.
const MOST_CODE: i64 = 1 << 48;
const UNBOUNDED: i64 = 1 << 61;

pub struct Spacing {
    pub lines: Vec<Line>,
    pub levels: Range,
    /// Of the longest stride.
    pub stride_bits: u32,
    /// Of a code less the middle threshold, with the sign.
    pub remainder_bits: u32,
}

/// The thresholds of one curve.
pub struct Line {
    pub middle: i64,
    /// From the middle threshold to its children. It is halved at each depth, and rounded down.
    pub stride: i64,
    pub falls: bool,
    /// For each node of the tree, whether it lies one further from its parent. The children of `n` are `2n` and `2n + 1`.
    pub is_further: Vec<bool>,
}

/// Where the thresholds of a curve may lie. That of a count is the least code at which the search finds so much.
struct Bounds {
    level_bits: u32,
    /// By the count.
    places: Vec<Range>,
    falls: bool,
}

impl Bounds {
    fn new(stairs: &Staircase, levels: Range, level_bits: u32) -> Self {
        let most = (1 << level_bits) - 1;
        let falls = stairs.falls();
        let counted = |level: i64| if falls { most - level } else { level };
        let limits = Range::around([levels.low, levels.high].map(counted));
        let mut firsts = Vec::with_capacity(most as usize + 2);
        for (&start, &level) in stairs.starts.iter().zip(&stairs.levels) {
            firsts.resize(counted(level) as usize + 1, start);
        }
        firsts.resize(most as usize + 2, stairs.end + 1);
        let place = |count: i64| {
            let least = firsts[count.min(limits.high) as usize];
            let greatest = firsts[count.max(limits.low + 1) as usize];
            Range::new(
                if least == stairs.starts[0] { -UNBOUNDED } else { least },
                if greatest > stairs.end { UNBOUNDED } else { greatest },
            )
        };
        Self { level_bits, places: (0..=most).map(place).collect(), falls }
    }

    /// The strides that the outermost thresholds leave.
    fn strides(&self) -> std::ops::RangeInclusive<i64> {
        let places = &self.places;
        let last = places.len() - 1;
        let last_at_bottom = places[1..].partition_point(|place| place.high == places[1].high);
        let first_at_top = 1 + places[1..].partition_point(|place| place.low < places[last].low);
        let steps_in_stride = 1 << (self.level_bits - 2);
        let mut least = 0;
        for below in [last_at_bottom, last_at_bottom + 1] {
            for above in [first_at_top - 1, first_at_top].into_iter().filter(|&above| below < above) {
                let distance = places[above].low - places[below].high - 1;
                least = least.max(distance.max(0) * steps_in_stride / (above - below) as i64);
            }
        }
        // Each of two known thresholds hides less than one code.
        let known_steps = places[1..].iter().filter(|place| place.span() == 0).count().saturating_sub(1).max(1);
        least..=least + 2 * steps_in_stride / known_steps as i64 + 2
    }

    fn line(&self, stride: i64) -> Option<Line> {
        let nodes = self.places.len();
        let stride_to = |node: usize| stride >> (node.ilog2() - 1);
        // From the leaves up, the places that leave room for all that lies below.
        let mut places = vec![Range::new(0, 0); nodes];
        for node in (1..nodes).rev() {
            let count = ((2 * node + 1) << (self.level_bits - 1 - node.ilog2())) - nodes;
            let mut place = self.places[count];
            if let Some(&[left, right]) = places.get(2 * node..2 * node + 2) {
                let stride = stride_to(2 * node);
                place.low = place.low.max(left.low + stride).max(right.low - stride - 1);
                place.high = place.high.min(left.high + stride + 1).min(right.high - stride);
            }
            if place.low > place.high {
                return None;
            }
            places[node] = place;
        }

        let middle = 0.clamp(places[1].low, places[1].high);
        let mut thresholds = vec![middle; nodes];
        let mut is_further = vec![false; nodes];
        for node in 2..nodes {
            let direction = if node % 2 == 0 { -1 } else { 1 };
            let near = thresholds[node / 2] + direction * stride_to(node);
            is_further[node] = !(places[node].low..=places[node].high).contains(&near);
            thresholds[node] = near + direction * i64::from(is_further[node]);
        }
        Some(Line { middle, stride, falls: self.falls, is_further })
    }
}

impl Spacing {
    /// For monotone staircases.
    pub fn of(curves: &[Curve], code_bits: u32, level_bits: u32) -> Option<Self> {
        if !(2..=MOST_LEVEL_BITS).contains(&level_bits) {
            return None;
        }
        let levels = Range::hull(curves.iter().map(Curve::range));
        let line = |curve: &Curve| {
            let stairs = curve.staircase().filter(|stairs| stairs.end < MOST_CODE)?;
            let bounds = Bounds::new(stairs, levels, level_bits);
            bounds.strides().find_map(|stride| bounds.line(stride))
        };
        let lines: Vec<Line> = curves.iter().map(line).collect::<Option<_>>()?;
        let stride_bits = lines.iter().map(|line| bits_for(line.stride as u128)).max()?.max(level_bits - 1);
        let remainders = curves.iter().zip(&lines).map(|(curve, line)| {
            signed_bits((curve.domain().low - line.middle).into(), (curve.domain().high - line.middle).into())
        });
        let remainder_bits = remainders.max()?.max(code_bits + 1).max(stride_bits + 3);
        Some(Self { lines, levels, stride_bits, remainder_bits })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const END: i64 = 5000;

    fn tabulated(levels: Range, level: impl Fn(f64) -> f64) -> Curve {
        let at = |code: i64| (code, (level(code as f64).floor() as i64).clamp(levels.low, levels.high));
        let mut steps: Vec<(i64, i64)> = (0..=END).map(at).collect();
        steps.dedup_by_key(|step| step.1);
        let (starts, levels) = steps.into_iter().unzip();
        Curve::Staircase(Staircase { starts, levels, end: END })
    }

    fn divide(line: &Line, code: i64, level_bits: u32) -> i64 {
        let mut remainder = code - line.middle;
        let mut node = 2 + usize::from(remainder >= 0);
        for depth in 0..level_bits - 1 {
            let distance = (line.stride >> depth) + i64::from(line.is_further[node]);
            remainder += if remainder < 0 { distance } else { -distance };
            node = 2 * node + usize::from(remainder >= 0);
        }
        let count = node as i64 - (1 << level_bits);
        if line.falls { (1 << level_bits) - 1 - count } else { count }
    }

    #[test]
    fn every_straight_staircase_is_met_at_every_code() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let level_bits = random.u32(2..=8);
            let most = (1 << level_bits) - 1;
            let levels = Range::new(random.i64(0..=1), most - random.i64(0..=most / 3));
            // From dead channels to steps that skip levels, and with windows that lie partly outside the codes.
            let curves: Vec<Curve> = (0..3)
                .map(|_| {
                    let slope = (2.0 - 16.0 * random.f64()).exp2() * if random.bool() { 1.0 } else { -1.0 };
                    let centre = (1.4 * random.f64() - 0.2) * END as f64;
                    let height = random.f64() * most as f64;
                    tabulated(levels, |code| slope * (code - centre) + height)
                })
                .collect();
            let spacing = Spacing::of(&curves, 13, level_bits).unwrap_or_else(|| panic!("{curves:?}"));
            for (curve, line) in curves.iter().zip(&spacing.lines) {
                for code in 0..=END {
                    let level = divide(line, code, level_bits).clamp(spacing.levels.low, spacing.levels.high);
                    assert_eq!(level, curve.at(code));
                }
            }
        }
    }

    #[test]
    fn a_curved_activation_has_no_spacing() {
        assert!(Spacing::of(&[tabulated(Range::new(0, 15), |code| code.sqrt() / 4.0)], 13, 4).is_none());
    }
}
