//! Chooses the PE, SIMD and multipliers that the folding file leaves open.

use super::chain::{Folding, chain_cost, chain_cycles, chain_output, gearbox, useful_lanes};
use super::folding_file::Pinned;
use super::layer_plan::LayerPlan;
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
/// The partial designs that the search carries from one layer to the next.
const STARTS: usize = 5;
/// A layer of up to this many weights may be unrolled even where the target does not call for it.
const MOST_SPARE_CONSTANTS: usize = 1 << 14;

/// What the user asks of the design.
#[derive(Clone, Copy, Debug, Default)]
pub struct Goal {
    /// The most cycles for a frame.
    pub cycles: Option<usize>,
    /// The greatest share of each of the device's resources, from 0 to 1.
    pub share: Option<f64>,
    pub latency: Option<usize>,
    /// The devices that the design is cut across.
    #[allow(dead_code)]
    pub devices: Option<usize>,
}

struct LayerOption {
    folding: Folding,
    price: f64,
    inputs: Vec<Format>,
    output: Format,
}

/// The foldings of the first layers, and the format of each stream so far.
struct Start {
    price: f64,
    foldings: Vec<Folding>,
    formats: Vec<Option<Format>>,
}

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
            pe: pinned.pe.unwrap_or(pe).min(plan.layer.max_pe()),
            simd: pinned.simd.unwrap_or(simd).min(plan.layer.max_simd().unwrap_or(1)),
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
    fn candidates(self, layer: usize, target: usize, offered_lanes: &[usize]) -> Vec<Folding> {
        let plan = &self.plans[layer];
        let (outputs, terms) = (plan.layer.max_pe(), plan.layer.max_simd().unwrap_or(1));
        let mut candidates = Vec::new();
        for pe in useful_lanes(outputs).chain(offered_lanes.iter().copied()).map(|pe| self.folding(layer, pe, 1).pe) {
            let steps = target / (plan.layer.result.rows * outputs.div_ceil(pe));
            let least = terms.div_ceil(steps.max(1));
            let dividing = |whole: usize| {
                (least..=whole).find(|simd| whole.is_multiple_of(*simd)).unwrap_or(least.next_multiple_of(whole))
            };
            let suited = [least, dividing(terms), dividing(plan.operands[0].channels())];
            let suited = suited.into_iter().chain(offered_lanes.iter().map(|&lanes| least.next_multiple_of(lanes)));
            candidates.extend(suited.filter(|_| steps > 0).map(|simd| self.folding(layer, pe, simd)));
        }
        candidates.push(self.folding(layer, usize::MAX, usize::MAX));
        candidates.sort_by_key(|folding| (folding.pe * folding.simd, folding.pe));
        candidates.dedup();
        candidates
    }

    /// A layer's foldings that take at most `target` cycles and are worth comparing.
    fn options(self, layer: usize, target: usize, offered_lanes: &[usize]) -> Vec<LayerOption> {
        let (plan, mut options, mut fewest_lanes) = (&self.plans[layer], Vec::new(), usize::MAX);
        for folding in self.candidates(layer, target, offered_lanes) {
            // Far more lanes than the fewest that will do never pay, unless the weights become constants.
            let lanes = folding.pe * folding.simd;
            let allowance = if plan.is_fully_parallel(folding) && lanes <= MOST_SPARE_CONSTANTS { 4.0 } else { 1.5 };
            if lanes as f64 > fewest_lanes as f64 * allowance + 2.0 {
                continue;
            }
            let chain = plan.chain(folding);
            if chain_cycles(&chain) <= target {
                fewest_lanes = fewest_lanes.min(lanes);
                let price = self.device.price(chain_cost(&chain, self.device));
                options.push(LayerOption { folding, price, inputs: chain[0].inputs(), output: chain_output(&chain) });
            }
        }
        options
    }

    /// The cheapest foldings that take at most `target` cycles, with the gearboxes between them. The layers are
    /// taken in turn, and the best few starts that end in different formats are carried on.
    fn fold(self, target: usize) -> Vec<Folding> {
        let mut starts = vec![Start { price: 0.0, foldings: Vec::new(), formats: vec![None] }];
        for (layer, plan) in self.plans.iter().enumerate() {
            let offered = |start: &Start| -> Vec<_> {
                plan.layer.operands.iter().map(|operand| start.formats[operand.stream]).collect()
            };
            let lanes: Vec<usize> =
                starts.iter().map(|start| offered(start)[0].map_or(1, |format| format.lanes)).collect();
            let options = self.options(layer, target, &lanes);
            let join = |(start, option): (&Start, &LayerOption)| -> f64 {
                let pairs = offered(start).into_iter().zip(&option.inputs);
                let gearboxes = pairs.filter_map(|(from, &to)| gearbox(from?, to, self.device));
                start.price + option.price + self.device.price(gearboxes.map(|unit| unit.rough_cost(self.device)).sum())
            };
            let pairs = starts.iter().flat_map(|start| options.iter().map(move |option| (start, option)));
            let mut joined: Vec<_> = pairs.map(|pair| (join(pair), pair)).collect();
            joined.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut longer: Vec<Start> = Vec::new();
            for (price, (start, option)) in joined {
                if longer.len() < STARTS && longer.iter().all(|other| other.formats[layer + 1] != Some(option.output)) {
                    let foldings = [&start.foldings[..], &[option.folding]].concat();
                    longer.push(Start {
                        price,
                        foldings,
                        formats: [&start.formats[..], &[Some(option.output)]].concat(),
                    });
                }
            }
            starts = longer;
        }
        starts.into_iter().next().expect("the target is within every layer's reach").foldings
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
        for (_, multipliers, layer) in claims.into_iter().filter(|claim| claim.0 > 0.0) {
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
    if let Some(target) = goal.cycles.filter(|&target| target < fastest) {
        let (name, cause) = (
            &plans[limit].layer.name,
            if is_set(&limit) { "as the folding file sets it" } else { "at full parallelism" },
        );
        let message = format!("the target of {target} cycles a frame is out of reach: {name} takes {fastest} {cause}");
        warnings.push(Error::warning("target", message, "this is the fastest design that the settings allow"));
    }
    // Without a goal, the layers that the folding file sets give the pace, with one lane where it is silent.
    let pace = goal.cycles.or_else(|| (0..plans.len()).filter(is_set).map(|layer| chooser.cycles(layer, 1)).max());
    match pace {
        Some(pace) => chooser.share_multipliers(chooser.fold(pace.max(fastest)), device.capacity.dsp),
        None => chooser.by_default(fastest),
    }
}
