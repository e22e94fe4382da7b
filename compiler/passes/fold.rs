//! Chooses the PE, SIMD and multipliers that the folding file leaves open.

use super::folding_file::Pinned;
use super::layer_plan::{Folding, LayerPlan, chain_cost, chain_cycles, chain_output, gearbox, useful_lanes};
use super::lower;
use crate::analysis::resources;
use crate::dataflow::Format;
use crate::dataflow::dot::ResType;
use crate::error::Error;
use crate::target::{Device, Resources};

/// Products of fewer bits than 4 by 8 are cheaper in LUTs than the logic around a hard multiplier.
const LEAST_MULTIPLIER_BITS: u32 = 32;
/// With no goal, a design takes this share of the device's logic and multipliers.
const DEFAULT_SHARE: f64 = 0.25;
/// Part of that share is left for the FIFOs, which are sized later.
const FIFO_ALLOWANCE: f64 = 0.97;

/// The most cycles for a frame, if the user has said.
pub type Goal = Option<usize>;

#[derive(Clone, Copy)]
struct Chooser<'a> {
    plans: &'a [LayerPlan<'a>],
    pins: &'a [Pinned],
    device: &'static Device,
}

impl Chooser<'_> {
    fn folding(self, layer: usize, pe: usize, simd: usize) -> Folding {
        let (plan, pinned) = (&self.plans[layer], self.pins[layer]);
        let is_wide = plan.product_bits().is_none_or(|(codes, weights)| codes * weights >= LEAST_MULTIPLIER_BITS);
        let folding = Folding {
            pe: pinned.pe.unwrap_or(pe).min(plan.max_pe()),
            simd: pinned.simd.unwrap_or(simd).min(plan.max_simd().unwrap_or(1)),
            ram_style: pinned.ram_style.unwrap_or_default(),
            res_type: ResType::Lut,
        };
        // Constant weights are a few adders each.
        let multiplies = is_wide && self.device.capacity.dsp > 0.0 && !plan.is_fully_parallel(folding);
        Folding { res_type: pinned.res_type.unwrap_or(if multiplies { ResType::Dsp } else { ResType::Lut }), ..folding }
    }

    fn cycles(self, layer: usize, lanes: usize) -> usize {
        self.plans[layer].cycles(self.folding(layer, lanes, lanes))
    }

    fn cost(self, layer: usize, folding: Folding) -> Resources {
        chain_cost(&self.plans[layer].chain(folding), self.device)
    }

    /// For each PE, the least SIMD that is enough, and the next ones that suit the layer or its producer.
    fn candidates(self, layer: usize, target: usize, offered_lanes: usize) -> Vec<Folding> {
        let plan = &self.plans[layer];
        let (outputs, terms) = (plan.max_pe(), plan.max_simd().unwrap_or(1));
        let mut candidates = Vec::new();
        for pe in useful_lanes(outputs).chain([offered_lanes]).map(|pe| self.folding(layer, pe, 1).pe) {
            let steps = target / (plan.layer.result.rows * outputs.div_ceil(pe));
            let least = terms.div_ceil(steps.max(1));
            let dividing = |whole: usize| {
                (least..=whole).find(|simd| whole.is_multiple_of(*simd)).unwrap_or(least.next_multiple_of(whole))
            };
            let suited =
                [least, dividing(terms), dividing(plan.operands[0].channels()), least.next_multiple_of(offered_lanes)];
            candidates.extend(suited.into_iter().filter(|_| steps > 0).map(|simd| self.folding(layer, pe, simd)));
        }
        candidates.push(self.folding(layer, usize::MAX, usize::MAX));
        candidates.sort_by_key(|folding| (folding.pe * folding.simd, folding.pe));
        candidates.dedup();
        candidates
    }

    /// The cheapest folding of each layer in turn that takes at most `target` cycles, with its gearboxes.
    fn fold(self, target: usize) -> Vec<Folding> {
        let (mut foldings, mut formats): (Vec<Folding>, Vec<Option<Format>>) = (Vec::new(), vec![None]);
        for (layer, plan) in self.plans.iter().enumerate() {
            let offered: Vec<Option<Format>> =
                plan.layer.operands.iter().map(|operand| formats[operand.stream]).collect();
            let mut best: Option<(f64, Folding, Format)> = None;
            let mut most_lanes = usize::MAX;
            for folding in self.candidates(layer, target, offered[0].map_or(1, |format| format.lanes)) {
                if folding.pe * folding.simd > most_lanes {
                    break;
                }
                let chain = plan.chain(folding);
                if chain_cycles(&chain) > target {
                    continue;
                }
                // Far more lanes than the fewest that will do never pay.
                most_lanes = most_lanes.min(folding.pe * folding.simd * 3 / 2 + 2);
                let gearboxes =
                    offered.iter().zip(chain[0].inputs()).filter_map(|(from, to)| gearbox((*from)?, to, self.device));
                let price = self.device.price(
                    gearboxes.map(|gearbox| gearbox.rough_cost(self.device)).sum::<Resources>()
                        + chain_cost(&chain, self.device),
                );
                if best.is_none_or(|best| price < best.0) {
                    best = Some((price, folding, chain_output(&chain)));
                }
            }
            let (_, folding, format) = best.expect("the target is within every layer's reach");
            foldings.push(folding);
            formats.push(Some(format));
        }
        foldings
    }

    /// Leaves hard multipliers to the layers where each saves most, as long as `budget` lasts.
    fn share_multipliers(self, mut foldings: Vec<Folding>, mut budget: f64) -> Vec<Folding> {
        let mut claims = Vec::new();
        for (layer, folding) in foldings.iter_mut().enumerate().filter(|(_, folding)| folding.res_type == ResType::Dsp)
        {
            let with = self.cost(layer, *folding);
            if self.pins[layer].res_type.is_some() {
                budget -= with.dsp;
                continue;
            }
            folding.res_type = ResType::Lut;
            if with.dsp > 0.0 {
                claims.push(((self.cost(layer, *folding).lut - with.lut) / with.dsp, with.dsp, layer));
            }
        }
        claims.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, multipliers, layer) in claims {
            if multipliers <= budget {
                budget -= multipliers;
                foldings[layer].res_type = ResType::Dsp;
            }
        }
        foldings
    }

    /// The fastest design within the default share, or else the slowest.
    fn by_default(self, fastest: usize) -> Vec<Folding> {
        let capacity = self.device.capacity;
        let attempt = |target: usize| self.share_multipliers(self.fold(target), capacity.dsp * DEFAULT_SHARE);
        let fits = |foldings: &[Folding]| {
            let used = resources::rough_total(&lower::design(self.plans, foldings, self.device));
            (used.lut / capacity.lut).max(used.ff / capacity.ff) <= DEFAULT_SHARE * FIFO_ALLOWANCE
        };
        let slowest = (0..self.plans.len()).map(|layer| self.cycles(layer, 1)).max().unwrap_or(1).max(fastest);
        // If the share is out of reach, multipliers beyond it are better than still more LUTs.
        let mut best = Some(attempt(slowest))
            .filter(|foldings| fits(foldings))
            .unwrap_or_else(|| self.share_multipliers(self.fold(slowest), capacity.dsp));
        let (mut too_fast, mut slow_enough) = (fastest - 1, slowest);
        while slow_enough - too_fast > (slow_enough / 200).max(1) {
            let target =
                (((too_fast + 1) as f64 * slow_enough as f64).sqrt() as usize).clamp(too_fast + 1, slow_enough - 1);
            let foldings = attempt(target);
            if fits(&foldings) {
                (best, slow_enough) = (foldings, target);
            } else {
                too_fast = target;
            }
        }
        best
    }
}

pub fn choose<'a>(
    plans: &'a [LayerPlan<'a>],
    pins: &'a [Pinned],
    goal: Goal,
    device: &'static Device,
    warnings: &mut Vec<Error>,
) -> Vec<Folding> {
    let chooser = Chooser { plans, pins, device };
    let limits = (0..plans.len()).rev().map(|layer| (chooser.cycles(layer, usize::MAX), layer));
    let (fastest, limit) = limits.max_by_key(|limit| limit.0).unwrap_or((1, 0));
    let is_set = |layer: &usize| pins[*layer].pe.or(pins[*layer].simd).is_some();
    if let Some(target) = goal.filter(|&target| target < fastest) {
        let (name, cause) = (
            &plans[limit].layer.name,
            if is_set(&limit) { "as the folding file sets it" } else { "at full parallelism" },
        );
        let message = format!("the target of {target} cycles a frame is out of reach: {name} takes {fastest} {cause}");
        warnings.push(Error::warning("target", message, "this is the fastest design that the settings allow"));
    }
    // Without a goal, the layers that the folding file sets give the pace, with one lane where it is silent.
    let pace = goal.or_else(|| (0..plans.len()).filter(is_set).map(|layer| chooser.cycles(layer, 1)).max());
    match pace {
        Some(pace) => chooser.share_multipliers(chooser.fold(pace.max(fastest)), device.capacity.dsp),
        None => chooser.by_default(fastest),
    }
}
