//! Finds the least depths.
//!
//! A run of units that is too slow is cut in two, and each half is sized alone. FIFOs without limit on the
//! cut then keep the halves from holding each other up, and each of them in turn is made as shallow as the
//! interval allows. One place less was too slow for a part of the design, so it is too slow for the whole.
//!
//! For the same reason, a link needs at least the depth that a short run around it needs. That is mostly all that it
//! needs, so the search takes place in short runs, and a long one is only asked to confirm the result.
//!
//! A run without a place to spare has no time to spare either, so each longer run around it needs a search of its own.
//! In a huge design those would take minutes. Its FIFOs are sized roughly, with a margin that lets the longer runs pass.

use std::cmp::Reverse;
use std::ops::Range;

use super::bracket::{Bracket, Shallow};
use super::judge::{Judge, Need};
use super::runs;
use crate::analysis::events::Depth;
use crate::analysis::fill;
use crate::analysis::interval::Verdict;
use crate::design::Design;

/// FIFOs are sized to the place up to this product of a frame's beats and the design's joins.
const MOST_EXACT_WORK: usize = 1 << 25;
/// A rough search goes in steps of a depth over this, and its margin is as much again.
const TOLERANCE_DIVISOR: usize = 50;
/// The places that are added to each FIFO, one trial after the other, to make up for the cycles of new slices.
const SLICE_MARGINS: [usize; 2] = [0, 2];

/// A depth that was set, and is too shallow.
pub struct Shortfall {
    pub link: usize,
    pub depth: usize,
    pub needed: usize,
}

pub struct Sizer<'a> {
    design: &'a Design,
    judge: Judge<'a>,
    diamonds: Vec<Range<usize>>,
    depths: Vec<Depth>,
    /// The links whose depth is the sizer's to choose.
    is_free: Vec<bool>,
    is_rough: bool,
}

impl<'a> Sizer<'a> {
    /// With the `set` (link, depth) pairs, and no other FIFO.
    pub fn new(judge: Judge<'a>, set: &[(usize, usize)]) -> Self {
        let design = judge.model.design;
        let mut depths = vec![Some(0); design.links.len()];
        let mut is_free = vec![true; design.links.len()];
        for &(link, depth) in set {
            depths[link] = Some(depth);
            is_free[link] = false;
        }
        Self { design, judge, diamonds: runs::diamonds(design), depths, is_free, is_rough: false }
    }

    pub fn depths(self) -> Vec<usize> {
        self.depths.into_iter().map(Option::unwrap_or_default).collect()
    }

    pub fn suffices(&mut self, units: &Range<usize>) -> bool {
        self.judge.verdict(units, &self.depths) == Verdict::Keeps
    }

    /// Gives a link a depth, and returns that if it is too shallow for the run.
    fn try_depth(&mut self, link: usize, depth: usize, units: &Range<usize>) -> Option<Shallow> {
        self.depths[link] = Some(depth);
        match (self.judge.verdict(units, &self.depths), self.judge.need) {
            (Verdict::Keeps, _) => None,
            (Verdict::Slower(reached), Need::Interval(needed)) => {
                Some(Shallow { depth, excess: Some(reached.mean() - needed.mean()) })
            }
            _ => Some(Shallow { depth, excess: None }),
        }
    }

    /// Raises a link's depth to the least that suffices for a run, as one without limit does.
    fn raise(&mut self, link: usize, units: &Range<usize>) {
        let depth = self.depths[link].expect("a FIFO without limit cannot be raised");
        let Some(shallow) = self.try_depth(link, depth, units) else { return };
        let least = self.least_above(link, shallow, units);
        // A run that is most of the design has little around it that could need more.
        let needs_margin = self.is_rough
            && 2 * runs::beats(self.design, units) <= runs::beats(self.design, &self.judge.model.all_units());
        self.depths[link] = Some(least + if needs_margin { least / TOLERANCE_DIVISOR } else { 0 });
    }

    fn least_above(&mut self, link: usize, shallow: Shallow, units: &Range<usize>) -> usize {
        let format = self.design.links[link].format;
        let mut bracket = match (shallow.excess, self.judge.need) {
            (Some(excess), Need::Interval(interval)) => {
                // A loop passes the FIFO once or many times. So the beats that come in the time by which it is too
                // long are the most places that can be missing, and the first step goes part of that way.
                let most_missing = excess * format.beats() as f64 / interval.mean();
                Bracket::above(shallow, 1, (2.0 * most_missing.sqrt()).min(most_missing) as usize)
            }
            _ => {
                let running = fill::least_without_deadlock(self.judge.model, units.clone(), &self.depths, link);
                let Some(slow) = self.try_depth(link, running, units) else { return running };
                // The other branch takes whole pixels, so it gets ahead only once a further one has room.
                Bracket::above(slow, format.row_beats(), format.row_beats())
            }
        };
        if self.is_rough {
            bracket = bracket.roughly(self.depths[link].unwrap_or_default() / TOLERANCE_DIVISOR);
        }
        while let Some(depth) = bracket.trial() {
            match self.try_depth(link, depth, units) {
                Some(shallow) => bracket.too_shallow(shallow),
                None => bracket.suffices(depth),
            }
        }
        bracket.least()
    }

    /// Raises a link's depth to what the shorter runs around it need.
    fn raise_nearby(&mut self, link: usize, units: &Range<usize>) {
        for run in runs::around(self.design, &self.diamonds, link, units) {
            self.raise(link, &run);
        }
    }

    fn suffices_nearby(&mut self, link: usize, units: &Range<usize>) -> bool {
        runs::around(self.design, &self.diamonds, link, units).into_iter().all(|run| self.suffices(&run))
    }

    /// Gives each of the `links` in turn the least depth that suffices, while the later ones have no limit. A quick
    /// pass asks only the short runs around each link. If that is not enough, a thorough one also asks the whole run.
    fn minimize(&mut self, links: &[usize], units: &Range<usize>) {
        // What a rough search has given a link before is about what it needs now.
        let start = |&link: &usize| if self.is_rough { self.depths[link] } else { Some(0) };
        let starts: Vec<Depth> = links.iter().map(start).collect();
        for is_thorough in [false, true] {
            links.iter().for_each(|&link| self.depths[link] = None);
            for (position, (&link, &start)) in links.iter().zip(&starts).enumerate() {
                // The earlier links may hold up a run around this one even while it has no limit. Then no depth suffices.
                if !is_thorough && position > 0 && !self.suffices_nearby(link, units) {
                    break;
                }
                self.depths[link] = start;
                self.raise_nearby(link, units);
                if is_thorough {
                    self.raise(link, units);
                }
            }
            if self.suffices(units) {
                return;
            }
        }
    }

    /// Sizes a run of units that is too slow as it is.
    fn repair(&mut self, units: Range<usize>) {
        let halves = runs::halves(self.design, &units);
        for half in halves.iter().flatten() {
            self.repair_if_slow(half.clone());
        }
        // A loop ties all its units together, and so does a depth that the user set on the cut.
        let on_cut = halves.map(|[first, second]| runs::links_between(self.design, &first, &second));
        let on_cut = on_cut.filter(|links| links.iter().all(|&link| self.is_free[link]));
        let mut links = on_cut.unwrap_or_else(|| runs::links_between(self.design, &units, &units));
        links.retain(|&link| self.is_free[link]);
        links.sort_by_key(|&link| Reverse(self.design.links[link].format.width()));
        self.minimize(&links, &units);
    }

    fn repair_if_slow(&mut self, units: Range<usize>) {
        if !self.suffices(&units) {
            self.repair(units);
        }
    }

    fn is_huge(&self) -> bool {
        runs::beats(self.design, &self.judge.model.all_units()) * self.diamonds.len() > MOST_EXACT_WORK
    }

    /// Takes places from a link for as long as the whole design can spare them.
    fn lower(&mut self, link: usize) {
        let all = self.judge.model.all_units();
        while let Some(depth @ 1..) = self.depths[link] {
            self.depths[link] = Some(depth - 1);
            if !self.suffices_nearby(link, &all) || !self.suffices(&all) {
                self.depths[link] = Some(depth);
                return;
            }
        }
    }

    /// Starts from the design's own depths, which were sized for other slices. Says whether those FIFOs can do.
    pub fn resize_all(&mut self) -> bool {
        let design = self.design;
        let all = self.judge.model.all_units();
        let mut links: Vec<usize> = design.fifo_links().collect();
        let is_huge = self.is_huge();
        let can_do = SLICE_MARGINS.into_iter().any(|margin| {
            for &link in &links {
                let depth = design.links[link].depth;
                // A huge design keeps the margin, which must then be small beside the depth.
                self.depths[link] = Some(depth + if is_huge { margin.min(depth / TOLERANCE_DIVISOR) } else { margin });
            }
            self.suffices(&all)
        });
        if can_do && !is_huge {
            links.sort_by_key(|&link| Reverse(design.links[link].format.width()));
            links.into_iter().for_each(|link| self.lower(link));
        }
        can_do
    }

    /// Gives all free links their depths.
    pub fn size_all(&mut self) {
        let all = self.judge.model.all_units();
        self.is_rough = self.is_huge();
        if self.is_rough {
            // Mostly these are all that need FIFOs, and one check of the whole then confirms them.
            for diamond in runs::innermost(&self.diamonds) {
                self.repair_if_slow(diamond);
            }
        }
        self.repair_if_slow(all.clone());
        // The judge knows this verdict already, so every build can afford it.
        assert!(self.suffices(&all), "the FIFOs are too shallow, which is a fault in pleat");
    }

    /// Puts the set depths back one by one, into FIFOs without limit, and lists those that do not suffice.
    pub fn too_shallow(mut self, set: &[(usize, usize)]) -> Vec<Shortfall> {
        self.depths.fill(None);
        let mut found = Vec::new();
        self.put_back(set, &mut found);
        found
    }

    /// Most depths suffice, so they are tried together, and by halves if that fails.
    fn put_back(&mut self, set: &[(usize, usize)], found: &mut Vec<Shortfall>) {
        let all = self.judge.model.all_units();
        set.iter().for_each(|&(link, depth)| self.depths[link] = Some(depth));
        if self.suffices(&all) {
            return;
        }
        if let &[(link, depth)] = set {
            self.raise_nearby(link, &all);
            self.raise(link, &all);
            found.extend(self.depths[link].map(|needed| Shortfall { link, depth, needed }));
            return;
        }
        let (earlier, later) = set.split_at(set.len() / 2);
        later.iter().for_each(|&(link, _)| self.depths[link] = None);
        self.put_back(earlier, found);
        self.put_back(later, found);
    }
}
