//! Sizes the FIFOs on the timing model.
//!
//! A run of units that is too slow is cut in two, and each half is sized alone. FIFOs without limit on the
//! cut then keep the halves from holding each other up, and each of them in turn is made as shallow as the
//! interval allows. One place less was too slow for a part of the design, so it is too slow for the whole.

use std::ops::Range;

use super::folding_file::Settings;
use crate::analysis::events::{Depth, Model};
use crate::analysis::interval::{self, Interval, Verdict};
use crate::analysis::performance::{block_cycles, bottleneck};
use crate::design::{Design, Link};
use crate::error::{Code, Error, Result, suggest};

struct Sizer<'a> {
    model: &'a Model<'a>,
    depths: Vec<Depth>,
    /// The links whose depth is the sizer's to choose.
    is_free: Vec<bool>,
    interval: Interval,
}

impl Sizer<'_> {
    fn verdict(&self, units: &Range<usize>) -> Verdict {
        interval::check(&self.model.graph(units.clone(), &self.depths), self.interval)
    }

    fn keeps_up(&self, units: &Range<usize>) -> bool {
        self.verdict(units) == Verdict::Keeps
    }

    fn deadlocks(&self) -> bool {
        let graph = self.model.graph(self.model.all_units(), &self.depths);
        !graph.sweep(&mut graph.blank_times(), 1)
    }

    /// The links from one of `producers` to one of `consumers`.
    fn links(&self, producers: Range<usize>, consumers: Range<usize>) -> Vec<usize> {
        let design = self.model.design;
        let joins = |&link: &usize| {
            let Link { from, to, .. } = design.links[link];
            from.is_some_and(|pin| producers.contains(&pin.unit)) && to.is_some_and(|pin| consumers.contains(&pin.unit))
        };
        (0..design.links.len()).filter(joins).collect()
    }

    /// Gives a link the least depth at which `suffices` holds, as it does without a limit.
    fn minimize(&mut self, link: usize, suffices: impl Fn(&Self) -> bool) -> usize {
        let mut try_depth = |depth: usize| {
            self.depths[link] = Some(depth);
            suffices(self)
        };
        let mut least = 0;
        let mut enough = 0;
        while !try_depth(enough) {
            least = enough + 1;
            enough = 4 * enough + 1;
        }
        while least < enough {
            let middle = (least + enough) / 2;
            if try_depth(middle) { enough = middle } else { least = middle + 1 }
        }
        self.depths[link] = Some(enough);
        enough
    }

    /// Sizes a run of units that is too slow as it is.
    fn repair(&mut self, units: Range<usize>) {
        let formats = |links: Vec<usize>| links.into_iter().map(|link| self.model.design.links[link].format);
        let traffic = |&cut: &usize| {
            formats(self.links(units.start..cut, cut..units.end))
                .map(|format| format.beats() * format.width())
                .sum::<usize>()
        };
        // Where a frame has the fewest bits, a FIFO buys the most time.
        let margin = (units.len() / 4).max(1);
        let Some(cut) = (units.start + margin..=units.end - margin).min_by_key(traffic) else { return };
        let halves = [units.start..cut, cut..units.end];
        for half in halves.clone() {
            if !self.keeps_up(&half) {
                self.repair(half);
            }
        }
        let mut links = self.links(halves[0].clone(), halves[1].clone());
        if links.iter().any(|&link| !self.is_free[link]) {
            // A depth that the user set ties the halves together.
            links = self.links(units.clone(), units.clone());
            links.retain(|&link| self.is_free[link]);
        }
        links.iter().for_each(|&link| self.depths[link] = None);
        links.sort_by_key(|&link| std::cmp::Reverse(self.model.design.links[link].format.width()));
        for link in links {
            self.minimize(link, |sizer| sizer.keeps_up(&units));
        }
    }

    fn set_free_links(&mut self, depth: Depth) {
        self.depths.iter_mut().zip(&self.is_free).filter(|(_, is_free)| **is_free).for_each(|(slot, _)| *slot = depth);
    }

    /// Puts the set depths back one by one, into FIFOs without limit, and lists those with which `suffices`
    /// fails, each with the depth that it needs.
    fn too_shallow(&mut self, set: &[(usize, usize)], suffices: impl Fn(&Self) -> bool) -> Vec<(usize, usize, usize)> {
        self.depths.fill(None);
        let mut found = Vec::new();
        for &(link, depth) in set {
            self.depths[link] = Some(depth);
            if !suffices(self) {
                found.push((link, depth, self.minimize(link, &suffices)));
            }
        }
        found
    }
}

/// Whether a stream's name is that of a gearbox, of tap registers or of a requantizer, which the compiler adds to a layer as it sees fit.
fn comes_and_goes(design: &Design, name: &str) -> bool {
    let Some((layer, unit)) = name.split_once('.') else { return false };
    let Some(block) = design.blocks.iter().position(|block| block.name == layer) else { return false };
    match unit.strip_suffix("_gearbox") {
        None => ["requant", "taps"].contains(&unit),
        Some("requant" | "taps") => true,
        Some(fed) => design.units_of(block).iter().any(|own| own.name == fed.trim_end_matches(char::is_numeric)),
    }
}

/// The (link, depth) pairs that the settings fix, those that the user named last.
fn set_depths(design: &Design, settings: &Settings, warnings: &mut Vec<Error>) -> Result<Vec<(usize, usize)>> {
    let inner: Vec<usize> = design.inner_links().collect();
    let names: Vec<String> = inner.iter().map(|&link| design.link_name(link)).collect();
    let mut set = Vec::new();
    let mut errors = Vec::new();
    for fifo in &settings.fifos {
        match names.iter().position(|name| *name == fifo.name) {
            Some(position) => set.push((inner[position], fifo.depth)),
            None if comes_and_goes(design, &fifo.name) => {
                let message = format!("this design needs no stream `{}`, so it has no FIFO there", fifo.name);
                warnings.push(Error::warning(Code::Folding, message, "remove the line").at(&fifo.place));
            }
            None => {
                let remedy = suggest(&fifo.name, names.iter().map(String::as_str));
                errors.push(
                    Error::input(Code::Folding, format!("this design has no stream `{}`", fifo.name), remedy)
                        .at(&fifo.place),
                );
            }
        }
    }
    Error::gather(errors)?;
    let mut unnamed: Vec<usize> =
        design.inner_links().filter(|link| !settings.sizes_fifos && set.iter().all(|named| named.0 != *link)).collect();
    // A deadlock is then laid to the stream into a join, where a FIFO cures it.
    unnamed.sort_by_key(|&link| design.links[link].to.map(|pin| design.units[pin.unit].inputs.len()));
    Ok(unnamed.into_iter().map(|link| (link, 0)).chain(set).collect())
}

/// The depth of every link, and the interval that results.
pub fn size(design: &Design, settings: &Settings, warnings: &mut Vec<Error>) -> Result<(Vec<usize>, Interval)> {
    let model = &Model::new(design);
    let all = model.all_units();
    let set = set_depths(design, settings, warnings)?;
    let links = design.links.len();
    let interval = Interval::whole(block_cycles(design, bottleneck(design)));
    let mut sizer = Sizer { model, depths: vec![Some(0); links], is_free: vec![true; links], interval };
    let apply_settings = |sizer: &mut Sizer, others: Depth| {
        for &(link, depth) in &set {
            sizer.depths[link] = Some(depth);
            sizer.is_free[link] = false;
        }
        sizer.set_free_links(others);
    };
    apply_settings(&mut sizer, Some(0));
    if !sizer.keeps_up(&all) {
        sizer.interval =
            interval::find(&model.graph(all.clone(), &vec![None; links]), interval).expect("no unit deadlocks alone");
        apply_settings(&mut sizer, None);
        let reached = if set.is_empty() {
            Some(sizer.interval)
        } else {
            interval::find(&model.graph(all.clone(), &sizer.depths), sizer.interval)
        };
        if reached != Some(sizer.interval) {
            let for_speed = sizer.too_shallow(&set, |sizer| sizer.keeps_up(&all));
            let list: Vec<String> =
                for_speed.iter().map(|&(link, _, needed)| format!("`{}: {needed}`", design.link_name(link))).collect();
            let remedy = format!(
                "for the full throughput set {} under `fifos`, or leave the depths to `fifo_sizing: auto`",
                list.join(", ")
            );
            let Some(reached) = reached else {
                let errors =
                    sizer.too_shallow(&set, |sizer| !sizer.deadlocks()).into_iter().map(|(link, depth, needed)| {
                        let message = format!(
                            "the FIFO `{}` has a depth of {depth}, and deadlocks below {needed}",
                            design.link_name(link)
                        );
                        Error::check(Code::Deadlock, message, &remedy)
                    });
                return Error::gather(errors.collect()).map(|()| unreachable!("FIFOs without limit do not deadlock"));
            };
            let message = format!(
                "the FIFO depths raise the interval from {} to {} cycles",
                sizer.interval.mean(),
                reached.mean()
            );
            warnings.push(Error::warning(Code::FifoDepth, message, remedy));
            sizer.interval = reached;
        }
        apply_settings(&mut sizer, Some(0));
        if settings.sizes_fifos {
            sizer.repair(all);
        }
    }
    Ok((sizer.depths.into_iter().map(Option::unwrap_or_default).collect(), sizer.interval))
}
