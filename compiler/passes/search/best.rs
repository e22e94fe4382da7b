//! The best design within a budget for each kind of goal. The beam search gives a start, which is then refined.

use super::beam::least_target;
use super::fit::{Fitter, Trial};
use super::refine::{Aim, Objective, refine};
use super::size;
use crate::error::{Code, Result};

/// Refinement is not expected to cut the beam search's interval to less than this share.
const LEAST_REFINED_INTERVAL: f64 = 0.7;
/// A start with this many times the latency that is allowed is near enough for refinement.
const NEAR_LATENCY: f64 = 1.15;
/// In one step towards such a start, the target falls to no less than this share.
const LEAST_TARGET_STEP: f64 = 0.25;

fn meets(fitter: &Fitter, trial: &Trial, aim: Aim) -> bool {
    fitter.budget.admits(&trial.used)
        && trial.interval <= aim.interval as f64
        && aim.latency.is_none_or(|most| trial.latency() <= most as i64)
}

fn refined(fitter: &Fitter, start: Trial, aim: Aim) -> Trial {
    fitter.catalog.with_pixels(|| refine(fitter, start, aim))
}

fn whole_cycles(trial: &Trial) -> usize {
    trial.interval.ceil() as usize
}

/// A design of at most `target` cycles a frame.
fn any(fitter: &Fitter, target: usize) -> Result<Trial> {
    fitter.cheapest_or_faster(target).or_else(|error| {
        if error.code != Code::NoFit || fitter.is_hopeless(target) {
            return Err(error);
        }
        let aim = Aim { objective: Objective::Fit, interval: target, latency: None };
        let trial = refined(fitter, fitter.nearest(target)?, aim);
        if meets(fitter, &trial, aim) { Ok(trial) } else { Err(error) }
    })
}

/// The design with the least interval that refinement makes of the `start`, down to `least` cycles.
fn hastened(fitter: &Fitter, start: Trial, least: usize, objective: Objective, latency: Option<usize>) -> Trial {
    let mut best = start;
    least_target(least.max(fitter.catalog.fastest().0), whole_cycles(&best), |interval| {
        if fitter.is_hopeless(interval) {
            return None;
        }
        let aim = Aim { objective, interval, latency };
        let trial = Some(refined(fitter, best.clone(), aim)).filter(|trial| meets(fitter, trial, aim))?;
        best = trial;
        Some(((), whole_cycles(&best)))
    });
    best
}

fn of_least_interval(fitter: &Fitter) -> Result<Trial> {
    let start = fitter.fastest()?;
    let least = (LEAST_REFINED_INTERVAL * start.interval) as usize;
    Ok(hastened(fitter, start, least, Objective::Fit, None))
}

fn cheapened(fitter: &Fitter, start: Trial, target: usize, latency: Option<usize>) -> Trial {
    refined(fitter, start, Aim { objective: Objective::Price, interval: target, latency })
}

/// The least latency at no more than `target` cycles a frame, which must be within `most_latency`.
pub fn quickest(fitter: &Fitter, target: Option<usize>, most_latency: Option<usize>) -> Result<Trial> {
    let mut start = of_least_interval(fitter)?;
    if let Some(target) = target.filter(|&target| start.interval > target as f64) {
        start = any(fitter, target)?;
    }
    let interval = target.unwrap_or(usize::MAX).max(whole_cycles(&start));
    let trial = refined(fitter, start, Aim { objective: Objective::Latency, interval, latency: None });
    trial.within_latency(most_latency)
}

/// The least interval, and the least price for that. The design may have to slow down for its latency.
pub fn fastest(fitter: &Fitter, most_latency: Option<usize>) -> Result<Trial> {
    let mut trial = of_least_interval(fitter)?;
    if most_latency.is_some_and(|most| trial.latency() > most as i64) {
        let quickest = quickest(fitter, None, most_latency)?;
        trial = hastened(fitter, quickest, whole_cycles(&trial), Objective::Latency, most_latency);
    }
    let interval = whole_cycles(&trial);
    Ok(cheapened(fitter, trial, interval, most_latency))
}

/// A design whose latency is near `most`. A faster target shortens all layers alike.
fn near_latency(fitter: &Fitter, mut trial: Trial, most: usize) -> Trial {
    let fastest = fitter.catalog.fastest().0;
    let mut target = whole_cycles(&trial);
    while trial.latency() as f64 > NEAR_LATENCY * most as f64 && target > fastest {
        let step = (most as f64 / trial.latency() as f64).max(LEAST_TARGET_STEP);
        target = ((target as f64 * step) as usize).max(fastest);
        match size::check(fitter.catalog, Some(target)).and_then(|()| fitter.cheapest(target)) {
            Ok(faster) => trial = faster,
            Err(_) => break,
        }
    }
    trial
}

/// The least price at no more than `target` cycles a frame.
pub fn cheapest(fitter: &Fitter, target: Option<usize>, most_latency: Option<usize>) -> Result<Trial> {
    let catalog = fitter.catalog;
    // The cheapest designs for a latency take about half of it in their slowest layer.
    let pace = target.or(most_latency.map(|most| most / 2)).unwrap_or(usize::MAX);
    let start = any(fitter, pace.min(catalog.slowest()).max(catalog.fastest().0))?;
    let interval = target.or(most_latency).unwrap_or(usize::MAX).max(whole_cycles(&start));
    let Some(most) = most_latency else { return Ok(cheapened(fitter, start, interval, None)) };

    let trial = cheapened(fitter, near_latency(fitter, start, most), interval, most_latency);
    if trial.latency() <= most as i64 || fitter.budget.share.is_none() {
        return trial.within_latency(most_latency);
    }
    Ok(cheapened(fitter, quickest(fitter, target, most_latency)?, interval, most_latency))
}
