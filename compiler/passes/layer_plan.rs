//! The units that one layer becomes at a given folding.

use crate::bits::divisors;
use crate::dataflow::combine::Combine;
use crate::dataflow::dot::{Dot, ResType, WeightSet};
use crate::dataflow::gearbox::Gearbox;
use crate::dataflow::matvec::{MatVec, groups_per_vector};
use crate::dataflow::memory::RamStyle;
use crate::dataflow::pick::{Join, Route};
use crate::dataflow::pool::Pool;
use crate::dataflow::topk::TopK;
use crate::dataflow::window::{Schedule, WindowUnit};
use crate::dataflow::{Format, Unit, requant};
use crate::network::{Layer, Matrix, Network, Op, Range, Reduction, Stream};
use crate::target::{Device, Resources};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Folding {
    pub pe: usize,
    pub simd: usize,
    pub ram_style: RamStyle,
    pub res_type: ResType,
}

/// Units in a row. The first takes the layer's operands.
pub type Chain<'a> = Vec<Box<dyn Unit + 'a>>;

pub fn chain_cycles(chain: &Chain) -> usize {
    chain.iter().map(|unit| unit.cycles()).max().unwrap_or(1)
}

pub fn chain_cost(chain: &Chain, device: &Device) -> Resources {
    chain.iter().map(|unit| unit.cost(device)).sum()
}

pub fn chain_output(chain: &Chain) -> Format {
    chain[chain.len() - 1].outputs()[0]
}

pub fn gearbox(from: Format, to: Format) -> Option<Box<dyn Unit>> {
    (!from.matches(to)).then(|| Box::new(Gearbox::new(from, to)) as _)
}

/// The numbers of lanes that are the fewest for some number of beats.
pub fn useful_lanes(count: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(1), move |&lanes| (lanes < count).then(|| count.div_ceil(count.div_ceil(lanes) - 1)))
}

/// The cheapest of the options that take at most `pace` cycles, or else of the fastest.
fn cheapest<'a, T>(options: impl Iterator<Item = (Chain<'a>, T)>, pace: usize, device: &Device) -> (Chain<'a>, T) {
    let rated = options.map(|option| {
        ((chain_cycles(&option.0).max(pace), device.price(chain_cost(&option.0, device)) as u64), option)
    });
    rated.min_by_key(|(rating, _)| *rating).expect("there is always an option").1
}

/// A layer, with all that is worth working out once for any folding.
pub struct LayerPlan<'a> {
    pub layer: &'a Layer,
    pub operands: Vec<Stream>,
    weights: Option<WeightSet>,
    schedule: Option<Schedule<'a>>,
    requant: Option<requant::Plan<'a>>,
}

impl<'a> LayerPlan<'a> {
    pub fn all(network: &'a Network) -> Vec<Self> {
        let plan = |layer: &'a Layer| {
            let operands: Vec<Stream> = layer.operands.iter().map(|&operand| network.operand(operand)).collect();
            let (window, weights) = match &layer.op {
                Op::Matrix(matrix) => (matrix.window.as_ref(), Some(WeightSet::of(&matrix.weights))),
                Op::Pool { window, .. } => (window.as_ref(), None),
                Op::Gather(window) => (Some(window), None),
                _ => (None, None),
            };
            let schedule = window.map(|window| Schedule::new(window, operands[0].rows));
            Self { layer, operands, weights, schedule, requant: requant::Plan::new(layer) }
        };
        network.layers.iter().map(plan).collect()
    }

    pub fn max_pe(&self) -> usize {
        if let Op::TopK(_) = self.layer.op { self.operands[0].channels() } else { self.layer.result.channels() }
    }

    /// Absent where the layer has no such setting.
    pub fn max_simd(&self) -> Option<usize> {
        match &self.layer.op {
            Op::Matrix(matrix) => Some(matrix.terms()),
            Op::Pool { window, .. } => window.as_ref().map(|window| window.taps()),
            _ => None,
        }
    }

    pub fn has_weights(&self) -> bool {
        self.weights.is_some()
    }

    pub fn can_multiply(&self) -> bool {
        self.has_weights() || self.requant.is_some()
    }

    /// The bits of the codes and of the weights.
    pub fn product_bits(&self) -> Option<(u32, u32)> {
        self.weights.as_ref().map(|weights| (self.operands[0].bits, weights.bits()))
    }

    pub fn chain(&'a self, folding: Folding, device: &Device) -> Chain<'a> {
        let (input, output) = (Format::of(&self.operands[0], folding.pe), Format::of(&self.layer.result, folding.pe));
        let inputs = |lanes: usize| self.operands.iter().map(|operand| Format::of(operand, lanes)).collect::<Vec<_>>();
        let mut chain: Chain = match &self.layer.op {
            Op::Pass => {
                return self.requant.iter().map(|plan| plan.unit(folding.pe, folding.res_type, device)).collect();
            }
            Op::Matrix(matrix) => self.matrix_chain(matrix, folding, device),
            Op::Pool { reduction, .. } => self.pool_chain(*reduction, input, output, folding.simd),
            Op::Gather(_) => self.window(input, output, 1, 1).into_iter().collect(),
            Op::Combine { product, blends } => {
                let inputs = [input, Format::of(&self.operands[1], folding.pe)];
                vec![Box::new(Combine::new(blends, *product, inputs, output, device))]
            }
            Op::Pick(picks) => {
                let whole_rows =
                    Join { picks, inputs: inputs(usize::MAX), output: Format::of(&self.layer.result, usize::MAX) };
                vec![
                    Route::new(picks, inputs(folding.pe), output)
                        .map_or(Box::new(whole_rows) as _, |route| Box::new(route) as _),
                ]
            }
            Op::TopK(k) => vec![Box::new(TopK { input, output: Format::of(&self.layer.result, *k) })],
        };
        if let Some(plan) = &self.requant {
            // As few lanes as the layer's pace needs, unless a few more make the gearbox simpler.
            let (pace, sums) = (chain_cycles(&chain), chain_output(&chain));
            let fewest = sums.channels.div_ceil(pace / sums.rows).min(sums.lanes);
            let dividing = divisors(sums.lanes).find(|&lanes| lanes >= fewest).unwrap_or(sums.lanes);
            let option = |lanes: usize| {
                let unit = plan.unit(lanes, folding.res_type, device);
                let gearbox = gearbox(sums, unit.inputs()[0]).map(|gearbox| gearbox as Box<dyn Unit + 'a>);
                (gearbox.into_iter().chain([unit]).collect(), ())
            };
            chain.extend(cheapest([fewest, dividing, sums.lanes].into_iter().map(option), pace, device).0);
        }
        chain
    }

    fn window(&'a self, input: Format, output: Format, groups: usize, ports: usize) -> Option<Box<dyn Unit + 'a>> {
        self.schedule.as_ref().map(|schedule| Box::new(WindowUnit { schedule, input, output, groups, ports }) as _)
    }

    fn pool_chain(&'a self, reduction: Reduction, input: Format, output: Format, taps: usize) -> Chain<'a> {
        let Some(schedule) = &self.schedule else {
            return vec![Box::new(Pool { reduction, input, output, taps: 1, folds: output.row_beats() })];
        };
        let patches =
            Format { rows: output.beats(), channels: schedule.window.taps(), lanes: taps, bits: input.width() as u32 };
        let pool = Pool { reduction, input: patches, output, taps, folds: 1 };
        self.window(input, patches, 1, taps).into_iter().chain([Box::new(pool) as _]).collect()
    }

    fn matrix_chain(&'a self, matrix: &'a Matrix, folding: Folding, device: &Device) -> Chain<'a> {
        let (input, weights) = (&self.operands[0], self.weights.as_ref().expect("a matrix has weights"));
        let padding =
            matrix.window.as_ref().filter(|window| window.is_padded()).map(|window| Range::around([window.padding]));
        let codes = Range::hull(padding.into_iter().chain([input.range()]));
        let group_inputs = input.channels() / matrix.groups;
        let mut unit = MatVec {
            matrix,
            result: &self.layer.result,
            code_bits: input.bits,
            idle_code: codes.low,
            pe: folding.pe,
            simd: folding.simd,
            fold_channels: group_inputs,
            dot: Dot::new(folding.simd, (input.bits, codes), weights, folding.res_type, device),
            ram_style: folding.ram_style,
        };
        let mut chain = Vec::new();
        if self.schedule.is_some() {
            // The window reads part of a pixel, or a whole one, or several taps of whole ones.
            let (groups, vectors) = (groups_per_vector(matrix, folding.pe), unit.inputs()[0]);
            let parts = divisors(group_inputs)
                .filter(|&channels| groups == 1 || channels == group_inputs)
                .map(|channels| (channels, 1));
            let enough = folding.simd.div_ceil(group_inputs);
            let taps = useful_lanes(matrix.taps())
                .filter(|&ports| ports < enough)
                .chain([enough])
                .map(|ports| (group_inputs, ports));
            let option = |(channels, ports): (usize, usize)| {
                let output = Format { lanes: channels * ports, ..vectors };
                let window = self.window(Format::of(input, groups * channels), output, groups, ports);
                (window.into_iter().chain(gearbox(output, vectors).map(|gearbox| gearbox as _)).collect(), channels)
            };
            (chain, unit.fold_channels) = cheapest(parts.chain(taps).map(option), unit.cycles(), device);
        }
        chain.push(Box::new(unit));
        chain
    }
}
