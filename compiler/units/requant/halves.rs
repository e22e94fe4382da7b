//! Cuts a map in two where all channels step at the same inputs, as behind a quantizer that they share.
//!
//! An exporter writes a bias on a sum as `quantize(quantize(sum) + bias)`. The two roundings leave no straight line, so
//! each channel would need thresholds of its own. Apart, the first half has one curve, and the second is straight.

use std::collections::BTreeSet;

use super::fit::Fit;
use crate::integer::Range;
use crate::integer::RowClasses;
use crate::integer::map::{Curve, Map, Staircase};

/// The shared quantizer may be this much finer than the channels' own. Beyond that, the inputs only happen to agree.
const MOST_FINENESS: usize = 4;

/// The maps that give the same as `map`, one after the other.
pub fn halves(map: &Map) -> Option<[Map; 2]> {
    let curves: Vec<&Staircase> = map.curves.iter().map(Curve::staircase).collect::<Option<_>>()?;
    let most_levels = MOST_FINENESS * curves.iter().map(|stairs| stairs.starts.len()).max()?;
    let mut edges = BTreeSet::new();
    for stairs in &curves {
        edges.extend(&stairs.starts[1..]);
        if edges.len() >= most_levels {
            return None;
        }
    }
    let edges: Vec<i64> = edges.into_iter().collect();
    let counted = through(map, &curves, &edges, (0..=edges.len() as i64).collect());
    let spaced = evenly_spaced(&edges).filter(|levels| levels[edges.len()] < most_levels as i64);
    let spaced = spaced.map(|levels| through(map, &curves, &edges, levels));
    let is_straight = |[_, second]: &[Map; 2]| Fit::with_own_limits(&second.curves).is_some();
    Some(spaced.filter(|spaced| is_straight(spaced) && !is_straight(&counted)).unwrap_or(counted))
}

/// Levels that skip those of the shared quantizer at which no channel steps, which show as longer gaps.
fn evenly_spaced(edges: &[i64]) -> Option<Vec<i64>> {
    let gaps = || edges.windows(2).map(|pair| pair[1] - pair[0]);
    let step = gaps().min()?;
    let mut levels = vec![0, 1];
    for gap in gaps() {
        levels.push(levels[levels.len() - 1] + (gap + step / 2) / step);
    }
    Some(levels)
}

/// The halves that meet in rising `levels`: one below the first of the `edges`, and one from each on.
fn through(map: &Map, curves: &[&Staircase], edges: &[i64], levels: Vec<i64>) -> [Map; 2] {
    let domain = Range::hull(map.curves.iter().map(Curve::domain));
    let shared = Curve::Staircase(Staircase { starts: [&[domain.low], edges].concat(), levels, end: domain.high });
    let rest = |stairs: &&Staircase| {
        let starts = stairs.starts.iter().map(|&start| shared.at(start)).collect();
        Curve::Staircase(Staircase { starts, levels: stairs.levels.clone(), end: shared.at(stairs.end) })
    };
    let second = Map {
        curves: curves.iter().map(rest).collect(),
        classes: map.classes.clone(),
        row_classes: map.row_classes.clone(),
        may_dip: map.may_dip,
        zero_level: None,
    };
    let classes = vec![vec![0; map.classes[0].len()]];
    [
        Map { curves: vec![shared], classes, row_classes: RowClasses::default(), may_dip: false, zero_level: None },
        second,
    ]
}
