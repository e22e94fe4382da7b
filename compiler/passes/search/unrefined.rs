//! What the beam search alone gives for each kind of goal. It meets a bound on the latency by its choice of target.

use super::fit::{Fitter, Trial};
use super::goal::Goal;
use super::size;
use crate::error::Result;

/// The most targets that are tried for a latency, and the same once one of them has met it.
const MOST_TARGETS: usize = 8;
const MOST_TARGETS_ONCE_MET: usize = 3;
/// Each aims at this share of the bound, since the latency follows the target only roughly.
const AIM: f64 = 0.97;
/// A design that uses this share of the bound is not slowed down further.
const CLOSE_ENOUGH: f64 = 0.9;
/// From one target to the next, the cycles fall to no less than this share.
const LEAST_STEP: f64 = 0.25;

/// The cheapest design within `most` cycles that takes its first layers from one that is `too_slow`, and the others from
/// one that is `quick`. It fills the gap that the steps in a layer's lanes leave between two targets.
fn spliced(fitter: &Fitter, too_slow: &Trial, quick: &Trial, most: usize) -> Trial {
    let mut best = quick.clone();
    let mut cuts = 1..quick.foldings().len();
    while !cuts.is_empty() {
        let cut = cuts.start.midpoint(cuts.end - 1);
        let trial = fitter.trial([&too_slow.foldings()[..cut], &quick.foldings()[cut..]].concat());
        let Ok(trial) = trial.and_then(|trial| trial.within_latency(Some(most))) else {
            cuts.end = cut;
            continue;
        };
        cuts.start = cut + 1;
        if trial.price < best.price && trial.interval <= too_slow.interval && fitter.budget.admits(&trial.used) {
            best = trial;
        }
    }
    best
}

/// The cheapest of a few designs whose latency is within `most`, or else the quickest. A faster target shortens all
/// layers alike.
fn for_latency(fitter: &Fitter, target: Option<usize>, most: usize) -> Result<Trial> {
    let fastest = fitter.catalog.fastest().0;
    let slowest = target.unwrap_or(most).min(fitter.catalog.slowest()).max(fastest);
    // The cheapest designs for a latency take about half of it in their slowest layer.
    let mut pace = target.unwrap_or(most / 2).clamp(fastest, slowest);
    let mut last = fitter.cheapest_or_faster(pace)?;
    let mut best = last.clone();
    let mut too_slow = None;
    let is_met = |trial: &Trial| trial.latency() <= most as i64;
    let rank = |trial: &Trial| (trial.latency().max(most as i64), trial.price as u64);
    for tried in 1..MOST_TARGETS {
        let used_share = last.latency().max(1) as f64 / most as f64;
        if (CLOSE_ENOUGH..=1.0).contains(&used_share) || is_met(&best) && tried >= MOST_TARGETS_ONCE_MET {
            break;
        }
        if !is_met(&last) {
            too_slow = Some(last.clone());
        }
        let next = ((last.interval * (AIM / used_share).max(LEAST_STEP)) as usize).clamp(fastest, slowest);
        let is_new = if is_met(&last) { next > pace } else { next < pace };
        if !is_new || size::check(fitter.catalog, Some(next)).is_err() {
            break;
        }
        let Ok(trial) = fitter.cheapest(next) else { break };
        best = std::cmp::min_by_key(best, trial.clone(), rank);
        last = trial;
        pace = next;
    }
    let has_time_to_spare = (best.latency() as f64) < CLOSE_ENOUGH * most as f64;
    Ok(too_slow.filter(|_| has_time_to_spare).map(|too_slow| spliced(fitter, &too_slow, &best, most)).unwrap_or(best))
}

/// `target` is the goal's, as far as it is within reach.
pub fn for_goal(fitter: &Fitter, goal: Goal, target: Option<usize>) -> Result<Trial> {
    let trial = match (target, goal.latency) {
        (Some(target), None) => fitter.cheapest_or_faster(target),
        (None, None) => fitter.fastest(),
        (None, Some(_)) if goal.share.is_some() => fitter.fastest(),
        (_, Some(most)) => for_latency(fitter, target, most),
    };
    trial?.within_latency(goal.latency)
}
