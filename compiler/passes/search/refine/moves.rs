//! The random changes that the annealing tries.

use fastrand::Rng;

use super::menu::{Menu, Pick};
use super::sketch::{Model, Sketch};

/// How far along its shortlist a layer may go in one move.
const REACHES: [usize; 4] = [6, 20, 60, usize::MAX];
/// A run of layers changes its pace by up to this factor.
const MOST_PACE_CHANGE: f64 = 1.25;
/// The layers of a run that take less than this share of its cycles do not hold it up, and stay as they are.
const PACING_SHARE: f64 = 0.75;
/// The slowest options of its kind within a pace, of which a layer takes the cheapest.
const PACED_OPTIONS: usize = 10;

/// Makes a move, and returns the first layer that it may have changed.
pub fn make(model: &Model, sketch: &mut Sketch, rng: &mut Rng) -> usize {
    match rng.u32(0..10) {
        0 => change_pace(model, sketch, rng),
        1..=3 => change_layer(model, sketch, rng).min(change_layer(model, sketch, rng)),
        _ => change_layer(model, sketch, rng),
    }
}

/// The same on every machine, which a range of `usize` is not.
fn below(rng: &mut Rng, count: usize) -> usize {
    rng.u64(0..count as u64) as usize
}

/// An index below `count` that is within `reach` of another.
fn near(rng: &mut Rng, index: usize, reach: usize, count: usize) -> usize {
    let first = index.saturating_sub(reach);
    first + below(rng, index.saturating_add(reach).min(count - 1) + 1 - first)
}

fn change_layer(model: &Model, sketch: &mut Sketch, rng: &mut Rng) -> usize {
    let layer = below(rng, sketch.picks.len());
    let menu = &model.menus[layer];
    let old = sketch.picks[layer];
    let splits = rng.u32(0..4) == 0 && menu.can_split(old.entry);
    let pick = if splits { other_split(menu, old, rng) } else { other_entry(menu, old, rng) };
    model.set(sketch, layer, pick);
    layer
}

fn other_split(menu: &Menu, old: Pick, rng: &mut Rng) -> Pick {
    let simd = menu.option(old.entry).folding.simd;
    let dsp_lanes = match rng.u32(0..4) {
        0 => 0,
        1 => simd,
        2 => below(rng, simd + 1),
        _ => near(rng, old.dsp_lanes.unwrap_or(simd), 2, simd + 1),
    };
    menu.split(old.entry, dsp_lanes)
}

fn other_entry(menu: &Menu, old: Pick, rng: &mut Rng) -> Pick {
    let shortlist = menu.shortlist();
    let cycles = menu.option(old.entry).cycles;
    // Many entries may have the same cycles.
    let faster = menu.within(cycles - 1).len();
    let place = faster + below(rng, menu.within(cycles).len() - faster + 1);
    let reach = REACHES[below(rng, REACHES.len())];
    let entry = shortlist[near(rng, place.min(shortlist.len() - 1), reach, shortlist.len())];
    if rng.u32(0..3) == 0 { Pick { entry, dsp_lanes: None } } else { menu.split_like(entry, old) }
}

/// Where several layers are equally slow, no one of them gains anything by being faster.
fn change_pace(model: &Model, sketch: &mut Sketch, rng: &mut Rng) -> usize {
    let count = sketch.picks.len();
    let ends = [below(rng, count), below(rng, count)];
    let first = if rng.bool() { 0 } else { ends[0].min(ends[1]) };
    let run = first..=ends[0].max(ends[1]);
    let slowest = run.clone().map(|layer| model.option(&sketch.picks, layer).cycles).max().unwrap_or(1) as f64;
    let factor = 1.0 + rng.f64() * (MOST_PACE_CHANGE - 1.0);
    let pace = if rng.bool() { slowest * factor } else { slowest / factor };
    for layer in run {
        if model.option(&sketch.picks, layer).cycles as f64 >= PACING_SHARE * slowest
            && let Some(pick) = at_pace(model, &sketch.picks, layer, pace.round() as usize)
        {
            model.set(sketch, layer, pick);
        }
    }
    first
}

/// A cheap pick of the layer's present kind that takes at most so many `cycles`.
pub fn at_pace(model: &Model, picks: &[Pick], layer: usize, cycles: usize) -> Option<Pick> {
    let menu = &model.menus[layer];
    let old = picks[layer];
    let alike = menu.within(cycles).iter().rev().filter(|&&entry| menu.kind(entry) == menu.kind(old.entry));
    let pick = |&entry: &usize| match old.dsp_lanes {
        Some(_) => menu.split_like(entry, old),
        None => Pick { entry, dsp_lanes: None },
    };
    alike.take(PACED_OPTIONS).map(pick).min_by_key(|&pick| model.cost(picks, layer, pick).price as u64)
}
