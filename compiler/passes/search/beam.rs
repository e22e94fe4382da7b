//! The cheapest foldings that meet a target within a budget, counting the gearboxes between the layers.
//!
//! The layers are taken in turn. A partial design is carried on unless another that ends in the same format is
//! as cheap and uses no more of any limited resource, or it leaves too little for the layers to come.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::budget::{Amounts, Budget, NAMES, sum, weighed};
use super::catalog::{Catalog, Cost, LayerOption};
use crate::network::StreamId;
use crate::network::folding::Folding;
use crate::units::Format;

/// The formats for which the next layer gets options of their own.
const OFFERED_FORMATS: usize = 5;
const SURCHARGE_ROUNDS: usize = 60;

#[derive(Clone, Default)]
pub struct Partial {
    pub cost: Cost,
    options: Vec<Rc<LayerOption>>,
}

impl Partial {
    pub fn foldings(&self) -> Vec<Folding> {
        self.options.iter().map(|option| option.folding).collect()
    }

    pub fn cycles(&self) -> usize {
        self.options.iter().map(|option| option.cycles).max().unwrap_or(1)
    }

    /// An input port has no format of its own, and a later layer none yet.
    fn format(&self, stream: StreamId) -> Option<Format> {
        Some(self.options.get(stream.layer()?.0)?.output)
    }
}

/// Each layer chosen alone, with no gearboxes.
pub struct Relaxation {
    /// What a unit of each resource must cost beyond its price, for the cheapest options to be within the budget.
    surcharges: Amounts,
    /// The least that the layers after each one use.
    least_after: Vec<Amounts>,
    /// The choice that came nearest to the budget.
    pub nearest: Partial,
}

impl Relaxation {
    pub fn new(catalog: &Catalog, target: usize, budget: Budget) -> Self {
        let layers: Vec<_> = (0..catalog.plans.len()).map(|layer| catalog.options(layer, target, &[])).collect();
        let mut least_after = vec![Amounts::default(); layers.len()];
        for (layer, options) in layers.iter().enumerate().skip(1).rev() {
            let least = |kind: usize| options.iter().map(|option| option.cost.used[kind]).fold(f64::INFINITY, f64::min);
            least_after[layer - 1] = sum(least_after[layer], std::array::from_fn(least));
        }
        let choose = |surcharges: &Amounts| {
            let rate = |option: &LayerOption| option.cost.price + weighed(&option.cost.used, surcharges);
            let cheapest =
                layers.iter().filter_map(|options| options.iter().min_by(|a, b| rate(a).total_cmp(&rate(b))));
            let options: Vec<_> = cheapest.cloned().collect();
            Partial { cost: options.iter().map(|option| option.cost).sum(), options }
        };
        let mut surcharges = Amounts::default();
        let mut best = Self { nearest: choose(&surcharges), surcharges, least_after };
        let mut choice = best.nearest.clone();
        for _ in 0..SURCHARGE_ROUNDS {
            if budget.admits(&choice.cost.used) {
                break;
            }
            for (kind, surcharge) in surcharges.iter_mut().enumerate() {
                let used = choice.cost.used[kind];
                let limit = budget.limits[kind];
                *surcharge = if used > limit {
                    (*surcharge * 1.3).max(0.03 * choice.cost.price / used)
                } else {
                    *surcharge * 0.9
                };
            }
            choice = choose(&surcharges);
            if budget.strain(&choice.cost.used) < budget.strain(&best.nearest.cost.used) {
                best.nearest = choice.clone();
                best.surcharges = surcharges;
            }
        }
        best
    }
}

fn extended(
    catalog: &Catalog,
    partials: &[Partial],
    target: usize,
    budget: Budget,
    surcharges: &Amounts,
    width: usize,
) -> Vec<Partial> {
    let layer = partials[0].options.len();
    let offered = |partial: &Partial| -> Vec<Option<Format>> {
        catalog.plans[layer].layer.operands.iter().map(|operand| partial.format(operand.stream)).collect()
    };
    let mut lanes = indexmap::IndexSet::new();
    lanes.extend(partials.iter().map(|partial| offered(partial)[0].map_or(1, |format| format.lanes)));
    let options = catalog.options(layer, target, &lanes.into_iter().take(OFFERED_FORMATS).collect::<Vec<_>>());

    let mut with_gearboxes: FxHashMap<Vec<Option<Format>>, Vec<Cost>> = FxHashMap::default();
    let mut pairs = Vec::new();
    for partial in partials {
        let costs = with_gearboxes.entry(offered(partial)).or_insert_with_key(|offered| {
            let cost = |option: &Rc<LayerOption>| {
                let gearboxes =
                    offered.iter().zip(&option.inputs).filter_map(|(from, &to)| Some(catalog.gearbox((*from)?, to)));
                option.cost + gearboxes.sum()
            };
            options.iter().map(cost).collect()
        });
        let totals = costs.iter().map(|&cost| partial.cost + cost).zip(&options);
        let within = totals.filter(|(cost, _)| budget.admits(&cost.used));
        pairs
            .extend(within.map(|(cost, option)| (cost.price + weighed(&cost.used, surcharges), cost, partial, option)));
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));

    let limited: Vec<usize> = (0..NAMES.len()).filter(|&kind| budget.limits[kind].is_finite()).collect();
    let mut longer: Vec<Partial> = Vec::new();
    for (_, cost, partial, option) in pairs {
        let is_better = |other: &Partial| {
            other.cost.price <= cost.price
                && limited.iter().all(|&kind| other.cost.used[kind] <= cost.used[kind])
                && other.options[layer].output == option.output
        };
        if !longer.iter().any(is_better) {
            longer.push(Partial { cost, options: [&partial.options[..], std::slice::from_ref(option)].concat() });
            if longer.len() == width {
                break;
            }
        }
    }
    longer
}

/// Up to `width` designs, the cheapest first.
pub fn search(catalog: &Catalog, target: usize, budget: Budget, width: usize) -> Vec<Partial> {
    let is_limited = budget.limits.iter().any(|limit| limit.is_finite());
    let relaxation = is_limited.then(|| Relaxation::new(catalog, target, budget));
    let mut partials = vec![Partial::default()];
    for layer in 0..catalog.plans.len() {
        let (left, surcharges) = relaxation.as_ref().map_or((budget, Amounts::default()), |relaxation| {
            (budget.less(relaxation.least_after[layer]), relaxation.surcharges)
        });
        partials = extended(catalog, &partials, target, left, &surcharges, width);
        if partials.is_empty() {
            break;
        }
    }
    partials.sort_by(|a, b| a.cost.price.total_cmp(&b.cost.price));
    partials
}

/// `target` and its halves, down to `least`.
pub fn halves(target: usize, least: usize) -> Vec<usize> {
    std::iter::successors(Some(target), |&target| (target > least).then(|| (target / 2).max(least))).collect()
}

/// The least target from `fastest` to `slow_enough` at which `attempt` succeeds, within one part in 200.
/// An attempt gives its design, and the cycles that it really takes.
pub fn least_target<T>(
    fastest: usize,
    mut slow_enough: usize,
    mut attempt: impl FnMut(usize) -> Option<(T, usize)>,
) -> Option<T> {
    let mut too_fast = fastest - 1;
    let mut best = None;
    while slow_enough.saturating_sub(too_fast) > (slow_enough / 200).max(1) {
        let target =
            (((too_fast + 1) as f64 * slow_enough as f64).sqrt() as usize).clamp(too_fast + 1, slow_enough - 1);
        match attempt(target) {
            Some((design, cycles)) => {
                best = Some(design);
                slow_enough = cycles.min(target);
            }
            None => too_fast = target,
        }
    }
    best
}
