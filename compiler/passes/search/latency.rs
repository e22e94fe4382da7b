//! Designs within a bound on the latency. Latency depends on how neighbouring layers overlap, which only the
//! timing model knows. So a design is improved by exchanging one layer's option at a time.

use std::collections::HashSet;
use std::rc::Rc;

use super::beam::{halves, least_target};
use super::budget::{Amounts, amounts};
use super::catalog::LayerOption;
use super::fit::{Fitter, Trial};
use crate::analysis::performance;
use crate::error::{Code, Error, Result};
use crate::network::folding::Folding;
use crate::passes::lower::lower;

/// The beats that all the exchanges together may put through the timing model, and what one counts for at least.
const MOST_BEATS: usize = 1 << 27;
const LEAST_BEATS: usize = 1 << 13;
/// How many of the best exchanges are built whole before a step is given up.
const TRIALS: usize = 8;

#[derive(Clone)]
struct Sketch {
    foldings: Vec<Folding>,
    latency: i64,
    price: f64,
    used: Amounts,
}

struct Exchanger<'a> {
    fitter: &'a Fitter<'a>,
    options: Vec<Vec<Rc<LayerOption>>>,
    beats_left: usize,
}

impl<'a> Exchanger<'a> {
    /// With the options for each of the `targets`.
    fn new(fitter: &'a Fitter<'a>, targets: &[usize]) -> Self {
        let options = |layer: usize| {
            let mut options: Vec<_> =
                targets.iter().flat_map(|&target| fitter.catalog.options(layer, target, &[])).collect();
            options.sort_by(|a, b| a.cost.price.total_cmp(&b.cost.price));
            // Of those with the same lanes and the same kinds of hard block, the cheapest will do.
            let mut seen = HashSet::new();
            options.retain(|option| {
                seen.insert((
                    option.folding.pe,
                    option.folding.simd,
                    option.folding.pixels,
                    option.cost.used.map(|amount| amount > 0.0),
                ))
            });
            options
        };
        Self { fitter, options: (0..fitter.catalog.plans.len()).map(options).collect(), beats_left: MOST_BEATS }
    }

    /// Without FIFOs in the cost, and with FIFOs without limit in the latency.
    fn sketch(&mut self, foldings: Vec<Folding>) -> Sketch {
        let device = self.fitter.catalog.device;
        let mut lowered = lower(self.fitter.catalog.plans, &foldings);
        lowered.add_timing();
        let design = &lowered.design;
        let beats: usize = design.links.iter().map(|link| link.format.beats()).sum();
        self.beats_left = self.beats_left.saturating_sub(beats.max(LEAST_BEATS));
        let used = lowered.rough_cost();
        Sketch {
            foldings,
            latency: performance::least_latency(design),
            price: device.price(used),
            used: amounts(used, device.family),
        }
    }

    /// Makes the exchange with the greatest `gain` above zero that `holds` for the whole design, until there is none.
    fn improve(
        &mut self,
        mut best: Trial,
        gain: impl Fn(&Sketch, &Sketch) -> f64,
        holds: impl Fn(&Trial, &Trial) -> bool,
    ) -> Trial {
        while self.beats_left > 0 {
            let present = self.sketch(best.foldings.clone());
            let budget = self.fitter.budget.less(std::array::from_fn(|kind| best.used[kind] - present.used[kind]));
            let most_options = self.options.iter().map(Vec::len).max().unwrap_or(0);
            let mut gains = Vec::new();
            // Each layer's cheapest options come first, in case the beats run out.
            for (rank, layer) in
                (0..most_options).flat_map(|rank| (0..present.foldings.len()).map(move |layer| (rank, layer)))
            {
                let Some(option) = self.options[layer].get(rank).filter(|_| self.beats_left > 0) else { continue };
                let mut foldings = present.foldings.clone();
                foldings[layer] = option.folding;
                let other = self.sketch(foldings);
                gains.extend(
                    Some((gain(&present, &other), other.foldings))
                        .filter(|gain| gain.0 > 0.0 && budget.admits(&other.used)),
                );
            }
            gains.sort_by(|a, b| b.0.total_cmp(&a.0));
            let mut trials =
                gains.into_iter().take(TRIALS).filter_map(|(_, foldings)| self.fitter.trial(foldings).ok());
            match trials.find(|trial| self.fitter.budget.admits(&trial.used) && holds(&best, trial)) {
                Some(better) => best = better,
                None => break,
            }
        }
        best
    }

    /// Buys the cycles that cost least, until the latency is within `most`.
    fn hasten(&mut self, start: Trial, most: i64) -> Trial {
        if start.latency <= most {
            return start;
        }
        let gain = |from: &Sketch, to: &Sketch| {
            (from.latency - to.latency.max(most)) as f64 / (to.price - from.price).max(1.0)
        };
        self.improve(start, gain, |from, to| from.latency > most && to.latency < from.latency)
    }

    /// Gives up the cycles that save most, as long as the latency stays within `most`.
    fn relax(&mut self, start: Trial, most: i64) -> Trial {
        let gain = |from: &Sketch, to: &Sketch| {
            if to.latency > most {
                return 0.0;
            }
            (from.price - to.price) / (to.latency - from.latency).max(1) as f64
        };
        self.improve(start, gain, |from, to| to.latency <= most && to.price < from.price)
    }
}

fn within(trial: Trial, most: usize) -> Result<Trial> {
    if trial.latency <= most as i64 {
        return Ok(trial);
    }
    let message = format!(
        "no design was found with a latency of at most {most} cycles: the least is estimated at {}",
        trial.latency
    );
    Err(Error::check(
        Code::Latency,
        message,
        "raise --max-latency-cycles or --fit, or leave more of the folding file open, as --pin does",
    ))
}

/// The cheapest design of at most `target` cycles a frame.
pub fn cheapest<'a>(fitter: &'a Fitter<'a>, target: usize, most: usize) -> Result<Trial> {
    let slow = fitter.cheapest_or_faster(target)?;
    let fastest = fitter.catalog.fastest().0;
    let bound = most as i64;
    if slow.latency <= bound {
        return Ok(slow);
    }
    // A faster target shortens all layers alike. Exchanges then start from there, and from the slow side.
    let mut quickest = slow.clone();
    let mut fast_enough = None;
    for faster in halves(target, fastest).into_iter().skip(1) {
        let Ok(trial) = fitter.cheapest(faster) else { break };
        quickest = std::cmp::min_by_key(quickest, trial, |trial| trial.latency);
        if quickest.latency <= bound {
            fast_enough = Some(faster);
            break;
        }
    }
    let least = fast_enough.map_or(quickest.interval as usize, |faster| (faster / 2).max(fastest));
    let mut found = Vec::new();
    for start in [quickest, slow] {
        let mut exchanger = Exchanger::new(fitter, &halves(target, least));
        let hastened = exchanger.hasten(start, bound);
        found.push(if hastened.latency <= bound { exchanger.relax(hastened, bound) } else { hastened });
    }
    within(
        found
            .into_iter()
            .min_by_key(|trial| (trial.latency.max(bound), trial.price as u64))
            .expect("there are two starts"),
        most,
    )
}

/// The fastest design within the budget, which may have to slow down for its latency.
pub fn fastest<'a>(fitter: &'a Fitter<'a>, most: usize) -> Result<Trial> {
    let start = fitter.fastest()?;
    let least = fitter.catalog.fastest().0;
    let interval = start.interval.ceil() as usize;
    let bound = most as i64;
    let attempt = |target: usize| {
        let start =
            if target == interval { start.clone() } else { fitter.cheapest(target).unwrap_or_else(|_| start.clone()) };
        Exchanger::new(fitter, &halves(target, (interval / 4).max(least))).hasten(start, bound)
    };
    let at_full_speed = attempt(interval);
    if at_full_speed.latency <= bound || interval >= most {
        return within(at_full_speed, most);
    }
    let slower =
        |target: usize| Some(attempt(target)).filter(|trial| trial.latency <= bound).map(|trial| (trial, target));
    within(least_target(interval + 1, (interval * 3 / 2).min(most) + 1, slower).unwrap_or(at_full_speed), most)
}
