//! Exchanges in a small design, each of which is put through the timing model.

use super::sketch::{Options, Sketch};
use crate::analysis::performance;
use crate::design::Design;
use crate::network::folding::Folding;
use crate::passes::lower::lower;
use crate::passes::search::budget::amounts;
use crate::passes::search::fit::{Fitter, Trial};

/// The beats that all the exchanges together may put through the timing model, and what one counts for at least.
const MOST_BEATS: usize = 1 << 27;
const LEAST_BEATS: usize = 1 << 13;
/// How many of the best exchanges are built whole before a step is given up.
const TRIALS: usize = 8;
/// The exchanges are worth beginning only if the beats last for this many rounds through all options.
const LEAST_ROUNDS: usize = 16;

fn beats(design: &Design) -> usize {
    design.links.iter().map(|link| link.format.beats()).sum()
}

/// Whether designs like this one are small enough for the exchanges.
pub fn is_affordable(design: &Design, options: &Options) -> bool {
    beats(design) * options.iter().map(Vec::len).sum::<usize>() <= MOST_BEATS / LEAST_ROUNDS
}

pub struct Exchanger<'a> {
    fitter: &'a Fitter<'a>,
    options: Options,
    beats_left: usize,
}

impl<'a> Exchanger<'a> {
    pub fn new(fitter: &'a Fitter<'a>, options: Options) -> Self {
        Self { fitter, options, beats_left: MOST_BEATS }
    }

    /// Without FIFOs in the cost, and with FIFOs without limit in the latency.
    fn sketch(&mut self, foldings: Vec<Folding>) -> Sketch {
        let device = self.fitter.catalog.device;
        let mut lowered = lower(self.fitter.catalog.plans, &foldings);
        lowered.add_timing();
        let design = &lowered.design;
        self.beats_left = self.beats_left.saturating_sub(beats(design).max(LEAST_BEATS));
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
            let present = self.sketch(best.foldings().to_vec());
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
    pub fn hasten(&mut self, start: Trial, most: i64) -> Trial {
        if start.latency() <= most {
            return start;
        }
        let gain = |from: &Sketch, to: &Sketch| from.gain_in_haste(to, most);
        self.improve(start, gain, |from, to| from.latency() > most && to.latency() < from.latency())
    }

    /// Gives up the cycles that save most, as long as the latency stays within `most`.
    pub fn relax(&mut self, start: Trial, most: i64) -> Trial {
        let gain = |from: &Sketch, to: &Sketch| from.gain_in_price(to, most);
        self.improve(start, gain, |from, to| to.latency() <= most && to.price < from.price)
    }
}
