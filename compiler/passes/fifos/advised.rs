//! The depths to advise in place of set ones that are too shallow.

use super::judge::{Judge, Need};
use super::sizer::{Shortfall, Sizer};
use crate::analysis::events::Model;
use crate::design::Design;
use crate::passes::clock::{Stop, place_slices};

/// A deeper FIFO can lose a register slice, and the beats that it held. So the `set` depths are raised until they meet
/// the `need` with the slices that they bring.
pub fn advised_depths(design: &Design, units: &[Stop], set: &[(usize, usize)], need: Need) -> Vec<Shortfall> {
    let mut trial = design.clone();
    set.iter().for_each(|&(link, depth)| trial.links[link].depth = depth);
    loop {
        let present: Vec<(usize, usize)> = set.iter().map(|&(link, _)| (link, trial.links[link].depth)).collect();
        let found = Sizer::new(Judge::new(&Model::new(&trial), need), &[]).too_shallow(&present);
        found.iter().for_each(|fifo| trial.links[fifo.link].depth = fifo.needed);
        if found.is_empty() || !place_slices(&mut trial, units) {
            break;
        }
    }
    let all = set.iter().map(|&(link, depth)| Shortfall { link, depth, needed: trial.links[link].depth });
    all.filter(|fifo| fifo.needed > fifo.depth).collect()
}
