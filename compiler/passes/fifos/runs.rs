//! Runs of consecutive units, which the sizer checks alone.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::design::{Design, Link};

/// The units that are added on each side of a link's own run, one trial after the other.
const MARGINS: [usize; 4] = [0, 4, 16, 64];

pub fn covers(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// The links from one of `producers` to one of `consumers`, in their order.
pub fn links_between(design: &Design, producers: &Range<usize>, consumers: &Range<usize>) -> Vec<usize> {
    let joins = |&link: &usize| {
        let Link { from, to, .. } = design.links[link];
        from.is_some_and(|pin| producers.contains(&pin.unit)) && to.is_some_and(|pin| consumers.contains(&pin.unit))
    };
    (0..design.links.len()).filter(joins).collect()
}

/// What a check of the run costs, roughly.
pub fn beats(design: &Design, units: &Range<usize>) -> usize {
    links_between(design, units, units).into_iter().map(|link| design.links[link].format.beats()).sum()
}

/// Two runs of at least a quarter each. They meet where a frame has the fewest bits, as a FIFO buys most time there.
///
/// A cut that would part a loop moves to its end, and a run that is one loop has no halves. Each half could keep the
/// interval and yet delay a beat, which on a loop makes the interval longer.
pub fn halves(design: &Design, units: &Range<usize>) -> Option<[Range<usize>; 2]> {
    let traffic = |&cut: &usize| {
        let links = links_between(design, &(units.start..cut), &(cut..units.end));
        let formats = links.into_iter().map(|link| design.links[link].format);
        formats.map(|format| format.beats() * format.width()).sum::<usize>()
    };
    let margin = (units.len() / 4).max(1);
    let cut = (units.start + margin..=units.end - margin).min_by_key(traffic)?;
    let ways_back = links_between(design, units, units).into_iter().filter_map(|link| design.links[link].way_back());
    let ways_back: Vec<Range<usize>> = ways_back.collect();
    let parts_no_loop = |&cut: &usize| ways_back.iter().all(|way| cut <= way.start || way.end <= cut);
    let cut = (units.start + 1..units.end).filter(parts_no_loop).min_by_key(|other| other.abs_diff(cut))?;
    Some([units.start..cut, cut..units.end])
}

/// For each unit with several inputs, the run from the fork where its branches part.
pub fn diamonds(design: &Design) -> Vec<Range<usize>> {
    let mut producers = vec![Vec::new(); design.units.len()];
    for link in design.links.iter().filter(|link| link.way_back().is_none()) {
        if let (Some(from), Some(to)) = (link.from, link.to) {
            producers[to.unit].push(from.unit);
        }
    }
    let ending_at = |join: usize| {
        let mut branches: BTreeSet<usize> = producers[join].iter().copied().collect();
        while branches.len() > 1 {
            let latest = branches.pop_last()?;
            branches.extend(&producers[latest]);
        }
        Some(*branches.first()?..join + 1)
    };
    (0..design.units.len()).filter(|&unit| producers[unit].len() > 1).filter_map(ending_at).collect()
}

/// Those that have no other within them.
pub fn innermost(diamonds: &[Range<usize>]) -> Vec<Range<usize>> {
    let is_innermost = |own: &&Range<usize>| diamonds.iter().all(|other| other == *own || !covers(own, other));
    diamonds.iter().filter(is_innermost).cloned().collect()
}

/// Ever longer runs around a link, each of which is at most half as costly to check as the next, or as `units`.
pub fn around(design: &Design, diamonds: &[Range<usize>], link: usize, units: &Range<usize>) -> Vec<Range<usize>> {
    let Link { from: Some(from), to: Some(to), .. } = design.links[link] else { return Vec::new() };
    let ends = from.unit.min(to.unit)..from.unit.max(to.unit) + 1;
    let enclosing = diamonds.iter().filter(|diamond| covers(diamond, &ends) && covers(units, diamond));
    let own = enclosing.min_by_key(|diamond| diamond.len()).unwrap_or(&ends);
    let most = beats(design, units) / 2;
    let mut least = 0;
    let mut runs = Vec::new();
    for margin in MARGINS {
        let run = own.start.saturating_sub(margin).max(units.start)..(own.end + margin).min(units.end);
        let cost = beats(design, &run);
        if (least..=most).contains(&cost) {
            least = 2 * cost;
            runs.push(run);
        }
    }
    runs
}
