//! Sums of a few neighbouring terms on a stream, each with a real weight: a map that multiplies, and a pool that adds.

use indexmap::IndexSet;

use crate::bits::divisors;
use crate::error::Result;
use crate::frontend::builder::Builder;
use crate::frontend::clamped_line::{ClampedLine, nearest_ramps};
use crate::frontend::fixed_point::{FULL_SCALE, is_lost, too_far_apart};
use crate::frontend::lattice::{self, NOISE};
use crate::frontend::refuse;
use crate::integer::map::{Curve, Map, Staircase};
use crate::integer::window::{Axis, Window};
use crate::integer::{Range, Reduction, RowClasses};
use crate::network::ops::Pool;
use crate::network::{Op, Operand, StreamId};

/// The greatest whole weight that is tried, and its tolerance. Two reals always have a ratio within the second.
const WHOLE_WEIGHTS: [(i64, f64); 2] = [(1 << 20, NOISE), (1 << 36, NOISE / 10.0)];
/// A product of fewer codes is listed, so that a table can give it.
const MOST_LISTED_CODES: i64 = 1 << 8;

/// The stream is cut into groups of `terms` rows of `channels`, and each group is summed to one row.
pub struct WeightedSum {
    pub stream: StreamId,
    pub terms: usize,
    pub channels: usize,
    /// The sets of weights, none of them negative. A set is for one row, or for the rows of a group in turn.
    pub classes: Vec<Vec<f64>>,
    /// Which set each row or group has.
    pub row_classes: RowClasses,
    /// The groups in each line, if they are the pixels of an image.
    pub image_width: Option<usize>,
}

/// Its stream, whose codes are so many of each channel's `units`.
pub struct Summed {
    pub stream: StreamId,
    pub units: Vec<f64>,
}

fn product(weight: i64, domain: Range) -> Curve {
    let last = if weight == 0 { domain.low } else { domain.high };
    let starts: Vec<i64> = (domain.low..=last).collect();
    let levels = starts.iter().map(|code| code * weight).collect();
    Curve::Staircase(Staircase { starts, levels, end: domain.high })
}

/// A window that takes `taps` rows at a time. Groups that are no image need the shortest tables as a square one.
fn in_groups(groups: usize, taps: usize, image_width: Option<usize>) -> Window {
    let squarest = || divisors(groups).min_by_key(|width| width + groups / width);
    let image_width = image_width.filter(|&width| (2..groups).contains(&width) && groups.is_multiple_of(width));
    let width = image_width.or_else(squarest).unwrap_or(1) as i64;
    let height = groups as i64 / width;
    let pitch = width * taps as i64;
    Window {
        rows: Axis { origins: (0..height).collect(), taps: 1, dilation: 1, extent: height, pitch },
        columns: Axis { origins: (0..pitch).step_by(taps).collect(), taps, dilation: 1, extent: pitch, pitch: 1 },
        padding: 0,
    }
}

impl WeightedSum {
    /// Each weight with the codes that it multiplies, set by set.
    fn products<'a>(&'a self, ranges: &'a [Range]) -> impl Iterator<Item = (f64, Range)> + Clone + 'a {
        self.classes.iter().flat_map(move |class| class.iter().copied().zip(ranges.iter().copied()))
    }

    /// For each channel the finest unit that its sum has room for, and a unit of all its weights if there is one.
    fn units(&self, ranges: &[Range]) -> Vec<(f64, Option<f64>)> {
        let mut by_channel: Vec<Vec<(f64, Range)>> = vec![Vec::new(); self.channels];
        for (at, product) in self.products(ranges).enumerate() {
            by_channel[at % self.channels].push(product);
        }
        let units = |products: &Vec<(f64, Range)>| {
            let peak = products.iter().map(|(weight, codes)| weight * codes.high as f64).fold(0.0, f64::max);
            if peak == 0.0 {
                return (f64::INFINITY, Some(f64::INFINITY));
            }
            let finest = peak * self.terms as f64 / FULL_SCALE;
            let weights = products.iter().map(|product| product.0);
            let whole = WHOLE_WEIGHTS
                .iter()
                .find_map(|&(most, tolerance)| lattice::unit_of_all(weights.clone(), most, tolerance));
            (finest, whole.filter(|&unit| unit >= finest))
        };
        by_channel.iter().map(units).collect()
    }

    fn map(&self, curves: Vec<Curve>) -> Map {
        let mut distinct = IndexSet::new();
        let numbers: Vec<u32> = curves.into_iter().map(|curve| distinct.insert_full(curve).0 as u32).collect();
        let classes = numbers.chunks(self.classes[0].len()).map(<[u32]>::to_vec).collect();
        Map {
            curves: distinct.into_iter().collect(),
            classes,
            row_classes: self.row_classes.clone(),
            may_dip: false,
            zero_level: None,
        }
    }

    pub fn build(&self, builder: &mut Builder, kind: &str) -> Result<Summed> {
        let row = self.classes[0].len();
        let source = builder.stream(self.stream).regrouped(row);
        let (finest, whole): (Vec<f64>, Vec<Option<f64>>) = self.units(&source.ranges).into_iter().unzip();
        let whole: Option<Vec<f64>> = whole.into_iter().collect();
        let is_rounded = whole.is_none();
        let units = whole.unwrap_or(finest);

        let products = self.products(&source.ranges).zip(units.iter().cycle());
        let lines: Vec<ClampedLine> =
            products.map(|((weight, codes), unit)| ClampedLine::straight(weight / unit, 0.0, codes)).collect();
        let whole_lines = || lines.iter().map(|line| ClampedLine::straight(line.slope.round(), 0.0, line.domain));
        let is_listed = !is_rounded && source.range().high < MOST_LISTED_CODES;
        let curves = if is_listed {
            Some(whole_lines().map(|line| product(line.slope as i64, line.domain)).collect())
        } else if is_rounded {
            nearest_ramps(&lines)
        } else {
            nearest_ramps(&whole_lines().collect::<Vec<_>>())
        };
        let loses_some = is_rounded && lines.iter().zip(units.iter().cycle()).any(|(line, &unit)| is_lost(line, unit));
        let curves = curves.filter(|_| !loses_some).ok_or_else(too_far_apart)?;
        if builder.keeps_types && !is_listed {
            let message = "it weighs values of more than 8 bits, which a reloadable design cannot";
            return Err(refuse(message, "build without reloadable weights, or put a quantizer of 8 bits ahead of it"));
        }

        let weighted = builder.add_map(self.stream, row, self.map(curves), 1);
        let inherited = builder.blur(self.stream);
        if is_rounded || inherited > 0.0 {
            let span = builder.stream(weighted).range().span() as f64;
            builder.mark_rounded(weighted, f64::from(u8::from(is_rounded)) + inherited * span);
        }
        let groups = source.elements() / self.channels / self.terms;
        let pool = Pool {
            reduction: Reduction::Sum,
            window: (groups > 1).then(|| in_groups(groups, self.terms, self.image_width)),
        };
        let stream = builder.add(kind, vec![Operand { stream: weighted, channels: self.channels }], Op::Pool(pool))?;
        // A channel that is always zero has no unit.
        let units = units.into_iter().map(|unit| if unit.is_finite() { unit } else { 0.0 }).collect();
        Ok(Summed { stream, units })
    }
}
