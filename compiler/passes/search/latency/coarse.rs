//! Exchanges in a big design. They are made on the coarse model, which a whole design corrects from time to time.

use std::rc::Rc;

use super::overlap::Overlap;
use super::sketch::{Options, Sketch};
use crate::passes::search::budget::{Budget, sum};
use crate::passes::search::catalog::{Cost, LayerOption};
use crate::passes::search::fit::{Fitter, Trial};

/// The whole designs that are made from one start.
const CORRECTIONS: usize = 5;
/// After each that misses the bound, the next aims lower by this share of it.
const RETREAT: f64 = 0.004;
/// A design that uses this share of the bound is not corrected further.
const CLOSE_ENOUGH: f64 = 0.99;

/// An option for each layer, and what they come to.
#[derive(Clone)]
struct Choice {
    options: Vec<Rc<LayerOption>>,
    sketch: Sketch,
}

struct Exchange<'o> {
    gain: f64,
    layer: usize,
    option: &'o Rc<LayerOption>,
}

pub struct Coarse<'a> {
    pub fitter: &'a Fitter<'a>,
    pub options: &'a Options,
    pub overlap: &'a Overlap,
}

impl Coarse<'_> {
    /// Of a layer's option, with the gearboxes ahead of it.
    fn costs(&self, options: &[Rc<LayerOption>], layer: usize) -> Cost {
        let catalog = self.fitter.catalog;
        let mut total = options[layer].cost;
        for (operand, &wanted) in catalog.plans[layer].layer.operands.iter().zip(&options[layer].inputs) {
            let offered = operand.stream.layer().map(|producer| options[producer].output);
            if let Some(offered) = offered.filter(|offered| !offered.matches(wanted)) {
                let gearbox = catalog.gearbox(offered, wanted);
                total = Cost { price: total.price + gearbox.price, used: sum(total.used, gearbox.used) };
            }
        }
        total
    }

    fn choice(&self, options: Vec<Rc<LayerOption>>) -> Choice {
        let foldings = options.iter().map(|option| option.folding).collect();
        let mut sketch = Sketch { foldings, latency: self.overlap.latency(&options), price: 0.0, used: [0.0; _] };
        for layer in 0..options.len() {
            let cost = self.costs(&options, layer);
            sketch.price += cost.price;
            sketch.used = sum(sketch.used, cost.used);
        }
        Choice { options, sketch }
    }

    /// Makes the exchange with the greatest `gain` above zero, until there is none. One exchange changes the gains of
    /// the others little, so only the best is rated again, and all of them only when none is left.
    fn improve(&self, mut best: Choice, budget: Budget, gain: impl Fn(&Sketch, &Sketch) -> f64) -> Choice {
        let rate = |from: &Choice, layer: usize, option: &Rc<LayerOption>| {
            let mut options = from.options.clone();
            options[layer] = option.clone();
            let to = self.choice(options);
            let is_within = budget.admits(&to.sketch.used);
            Some((gain(&from.sketch, &to.sketch), to)).filter(|(gain, _)| *gain > 0.0 && is_within)
        };
        loop {
            // The best is the last.
            let mut exchanges: Vec<Exchange> = Vec::new();
            for (layer, options) in self.options.iter().enumerate() {
                let rated = |option| Some(Exchange { gain: rate(&best, layer, option)?.0, layer, option });
                exchanges.extend(options.iter().filter_map(rated));
            }
            if exchanges.is_empty() {
                return best;
            }
            exchanges.sort_by(|a, b| a.gain.total_cmp(&b.gain));
            while let Some(exchange) = exchanges.pop() {
                let Some((gain, other)) = rate(&best, exchange.layer, exchange.option) else { continue };
                let rank = exchanges.partition_point(|rival| rival.gain <= gain);
                if rank == exchanges.len() {
                    best = other;
                } else {
                    exchanges.insert(rank, Exchange { gain, ..exchange });
                }
            }
        }
    }

    /// The foldings that the coarse model expects to be the cheapest within `most`, with its error at `from` taken out.
    fn proposal(&self, from: &Trial, most: i64) -> Sketch {
        let options = from.foldings().iter().enumerate();
        let mut choice =
            self.choice(options.map(|(layer, &folding)| self.fitter.catalog.option(layer, folding)).collect());
        let budget = self.fitter.budget.less(std::array::from_fn(|kind| from.used[kind] - choice.sketch.used[kind]));
        let most = (most as f64 * choice.sketch.latency as f64 / from.latency() as f64) as i64;
        if choice.sketch.latency > most {
            choice = self.improve(choice, budget, |from, to| from.gain_in_haste(to, most));
        }
        self.improve(choice, budget, |from, to| from.gain_in_price(to, most)).sketch
    }

    /// The cheapest design with a latency within `most`, or else the quickest that was found.
    pub fn meet(&self, start: Trial, most: i64) -> Trial {
        let rating = |trial: &Trial| trial.latency_then_price(most);
        let mut best = start.clone();
        let mut last = start;
        let mut aim = most;
        for _ in 0..CORRECTIONS {
            let foldings = self.proposal(&last, aim).foldings;
            let is_new = foldings != last.foldings();
            let Some(trial) = is_new.then(|| self.fitter.trial(foldings).ok()).flatten() else { break };
            if self.fitter.budget.admits(&trial.used) && rating(&trial) < rating(&best) {
                best = trial.clone();
                if (CLOSE_ENOUGH..=1.0).contains(&(best.latency() as f64 / most as f64)) {
                    break;
                }
            }
            if trial.latency() > most {
                aim -= (RETREAT * most as f64).ceil() as i64;
            }
            last = trial;
        }
        best
    }
}
