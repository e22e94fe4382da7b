//! What a refinement looks for.

use crate::passes::search::budget::{Amounts, Budget, NAMES};

/// What the lesser of price and latency counts for: a tenth less of it is worth a thousandth more of the other.
const TIE_BREAK: f64 = 0.01;

#[derive(Clone, Copy, PartialEq)]
pub enum Objective {
    /// Any design within the limits will do.
    Fit,
    Price,
    Latency,
}

#[derive(Clone, Copy)]
pub struct Aim {
    pub objective: Objective,
    /// The most cycles for a frame.
    pub interval: usize,
    pub latency: Option<usize>,
}

/// What a design comes to.
#[derive(Clone, Copy)]
pub struct Totals {
    pub price: f64,
    pub latency: f64,
    pub used: Amounts,
}

/// For each resource and then for the latency, the share by which it is over its limit. Room to spare is negative.
pub type Excesses = [f64; NAMES.len() + 1];

/// Rates designs for an aim, in shares of one design's price and latency.
#[derive(Clone, Copy)]
pub struct Judge {
    price_weight: f64,
    latency_weight: f64,
    budget: Budget,
    most_latency: f64,
}

impl Judge {
    pub fn new(aim: Aim, budget: Budget, usual: Totals) -> Self {
        let [price_weight, latency_weight] = match aim.objective {
            Objective::Fit => [1.0, 0.0],
            Objective::Price => [1.0, TIE_BREAK],
            Objective::Latency => [TIE_BREAK, 1.0],
        };
        Self {
            price_weight: price_weight / usual.price,
            latency_weight: latency_weight / usual.latency.max(1.0),
            budget,
            most_latency: aim.latency.map_or(f64::INFINITY, |cycles| cycles as f64),
        }
    }

    /// For a model that gives the `modelled` totals where they are in fact the `real` ones. A further share of each
    /// limit is `kept_back`.
    pub fn corrected(self, modelled: Totals, real: Totals, kept_back: Excesses) -> Self {
        let limit = |kind: usize| {
            (self.budget.limits[kind] * (1.0 - kept_back[kind])).round() - (real.used[kind] - modelled.used[kind])
        };
        let most_latency = self.most_latency * (1.0 - kept_back[NAMES.len()]) - (real.latency - modelled.latency);
        Self { budget: Budget { limits: std::array::from_fn(limit), ..self.budget }, most_latency, ..self }
    }

    /// Lower is better.
    pub fn score(&self, totals: &Totals) -> f64 {
        self.price_weight * totals.price + self.latency_weight * totals.latency
    }

    pub fn excesses(&self, totals: &Totals) -> Excesses {
        // Sums of estimates are not exact.
        let excess = |amount: f64, limit: f64| {
            if limit.is_finite() { (amount - limit - 1e-6) / limit.max(1.0) } else { -1.0 }
        };
        std::array::from_fn(|kind| match totals.used.get(kind) {
            Some(&used) => excess(used, self.budget.limits[kind]),
            None => excess(totals.latency, self.most_latency),
        })
    }

    pub fn admits(&self, totals: &Totals) -> bool {
        self.excesses(totals).iter().all(|&excess| excess <= 0.0)
    }

    /// Orders designs by their excess of resources, then by that of latency, and then by their score.
    pub fn rank(&self, totals: &Totals) -> [f64; 3] {
        let [resources @ .., latency] = self.excesses(totals).map(|excess| excess.max(0.0));
        [resources.iter().sum(), latency, self.score(totals)]
    }
}
