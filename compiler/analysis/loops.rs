//! The cycles that a frame takes on its way round a loop.

use std::ops::Range;

use super::events::Model;
use super::interval::{self, Interval};
use crate::design::{Design, LimitingLoop};

/// Each of the design's loops, with the interval that its units keep where no FIFO has a limit.
pub fn intervals(design: &Design) -> Vec<(Range<usize>, Interval)> {
    let model = Model::new(design);
    let unlimited = vec![None; design.links.len()];
    let with_interval = |units: Range<usize>| {
        let slowest = design.units[units.clone()].iter().map(|unit| unit.cycles).max().unwrap_or(1);
        let found = interval::find(&model.graph(units.clone(), &unlimited), Interval::whole(slowest));
        (units, found.expect("a loop starts with a value, so it cannot deadlock without limits"))
    };
    design.loops().into_iter().map(with_interval).collect()
}

/// The blocks that a run of units lies in.
pub fn blocks_of(design: &Design, units: &Range<usize>) -> Range<usize> {
    design.units[units.start].block..design.units[units.end - 1].block + 1
}

/// The slowest loop, if it is slower than every unit.
pub fn limiting(design: &Design) -> Option<LimitingLoop> {
    let slowest_unit = design.units.iter().map(|unit| unit.cycles).max()?;
    let (units, interval) = intervals(design).into_iter().max_by(|a, b| a.1.mean().total_cmp(&b.1.mean()))?;
    (interval.mean() > slowest_unit as f64)
        .then(|| LimitingLoop { blocks: blocks_of(design, &units), cycles: interval.mean() })
}
