//! The units that one layer becomes at a given folding.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use crate::bits::divisors;
use crate::dataflow::combine::Combine;
use crate::dataflow::dot::{Dot, Form, ResType, WeightSet};
use crate::dataflow::gearbox::Gearbox;
use crate::dataflow::matvec::{MatVec, groups_per_vector};
use crate::dataflow::memory::RamStyle;
use crate::dataflow::narrow::Narrow;
use crate::dataflow::pick::{Join, Route};
use crate::dataflow::pool::Pool;
use crate::dataflow::topk::TopK;
use crate::dataflow::unrolled::Unrolled;
use crate::dataflow::widen::Widen;
use crate::dataflow::window::{Schedule, WindowUnit};
use crate::dataflow::{Format, Unit, requant};
use crate::network::{Layer, Matrix, Network, Op, Reduction, Stream};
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
    chain.iter().map(|unit| unit.rough_cost(device)).sum()
}

pub fn chain_output(chain: &Chain) -> Format {
    chain[chain.len() - 1].outputs()[0]
}

/// The cheapest that joins two formats, unless they match.
pub fn gearbox(from: Format, to: Format, device: &Device) -> Option<Box<dyn Unit>> {
    if from.matches(to) {
        return None;
    }
    let options: [Option<Box<dyn Unit>>; 3] = [
        Narrow::new(from, to).map(|unit| Box::new(unit) as _),
        Widen::new(from, to).map(|unit| Box::new(unit) as _),
        Some(Box::new(Gearbox::new(from, to))),
    ];
    options.into_iter().flatten().min_by_key(|unit| device.price(unit.rough_cost(device)) as u64)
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
    device: &'static Device,
    /// By their lanes, their outputs and their kind of resource.
    dots: RefCell<HashMap<(usize, usize, ResType), Dot>>,
    unrolled: OnceCell<Unrolled>,
}

impl<'a> LayerPlan<'a> {
    pub fn all(network: &'a Network, device: &'static Device) -> Vec<Self> {
        let plan = |layer: &'a Layer| {
            let operands: Vec<Stream> = layer.operands.iter().map(|&operand| network.operand(operand)).collect();
            let (window, weights) = match &layer.op {
                Op::Matrix(matrix) => (matrix.window.as_ref(), Some(WeightSet::of(&matrix.weights))),
                Op::Pool { window, .. } => (window.as_ref(), None),
                Op::Gather(window) => (Some(window), None),
                _ => (None, None),
            };
            let schedule = window.map(|window| Schedule::new(window, operands[0].rows));
            let (requant, dots, unrolled) = (requant::Plan::new(layer), RefCell::default(), OnceCell::new());
            Self { layer, operands, weights, schedule, requant, device, dots, unrolled }
        };
        network.layers.iter().map(plan).collect()
    }

    /// The bits of the codes and of the weights.
    pub fn product_bits(&self) -> Option<(u32, u32)> {
        self.weights.as_ref().map(|weights| (self.operands[0].bits, weights.bits()))
    }

    /// Whether the folding makes all of a matrix's products at once.
    pub fn is_fully_parallel(&self, folding: Folding) -> bool {
        self.layer.has_weights() && (folding.pe, Some(folding.simd)) == (self.layer.max_pe(), self.layer.max_simd())
    }

    /// The cycles of a frame, found without building an unrolled matrix or a wide dot product.
    pub fn cycles(&'a self, folding: Folding) -> usize {
        let Op::Matrix(matrix) = &self.layer.op else { return chain_cycles(&self.chain(folding)) };
        let unit =
            self.matvec(matrix, folding, self.dot(Folding { pe: 1, simd: 1, res_type: ResType::Lut, ..folding }));
        chain_cycles(&self.feeders(matrix, folding, &unit).0).max(unit.cycles())
    }

    pub fn chain(&'a self, folding: Folding) -> Chain<'a> {
        let device = self.device;
        let (input, output) = (Format::of(&self.operands[0], folding.pe), Format::of(&self.layer.result, folding.pe));
        let inputs = |lanes: usize| self.operands.iter().map(|operand| Format::of(operand, lanes)).collect::<Vec<_>>();
        let mut chain: Chain = match &self.layer.op {
            Op::Pass => {
                return self.requant.iter().map(|plan| plan.unit(folding.pe, 0, folding.res_type, device)).collect();
            }
            Op::Matrix(matrix) if self.is_fully_parallel(folding) && folding.res_type == ResType::Lut => {
                let (chain, requantizes) = self.unrolled_chain(matrix, folding);
                if requantizes {
                    return chain;
                }
                chain
            }
            Op::Matrix(matrix) => {
                let mut unit = self.matvec(matrix, folding, self.dot(folding));
                let mut chain;
                (chain, unit.fold_channels) = self.feeders(matrix, folding, &unit);
                chain.push(Box::new(unit));
                chain
            }
            Op::Pool { reduction, .. } => self.pool_chain(*reduction, input, output, folding.simd),
            Op::Gather(_) => self.window(input, output, 1, 1, RamStyle::Auto).into_iter().collect(),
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
                let unit = plan.unit(lanes, pace, folding.res_type, device);
                let gearbox = gearbox(sums, unit.inputs()[0], device).map(|gearbox| gearbox as Box<dyn Unit + 'a>);
                (gearbox.into_iter().chain([unit]).collect(), ())
            };
            chain.extend(cheapest([fewest, dividing, sums.lanes].into_iter().map(option), pace, device).0);
        }
        chain
    }

    fn window(
        &'a self,
        input: Format,
        output: Format,
        groups: usize,
        ports: usize,
        ram_style: RamStyle,
    ) -> Option<Box<dyn Unit + 'a>> {
        self.schedule.as_ref().map(|schedule| {
            Box::new(WindowUnit { schedule, input, output, groups, ports, ram_style, device: self.device }) as _
        })
    }

    fn pool_chain(&'a self, reduction: Reduction, input: Format, output: Format, taps: usize) -> Chain<'a> {
        let Some(schedule) = &self.schedule else {
            return vec![Box::new(Pool { reduction, input, output, taps: 1, folds: output.row_beats() })];
        };
        let patches =
            Format { rows: output.beats(), channels: schedule.window.taps(), lanes: taps, bits: input.width() as u32 };
        let pool = Pool { reduction, input: patches, output, taps, folds: 1 };
        self.window(input, patches, 1, taps, RamStyle::Auto).into_iter().chain([Box::new(pool) as _]).collect()
    }

    fn dot(&self, folding: Folding) -> Dot {
        let (code_bits, weights) = (self.operands[0].bits, self.weights.expect("a matrix has weights"));
        let shares_codes = matches!(&self.layer.op, Op::Matrix(matrix) if groups_per_vector(matrix, folding.pe) == 1);
        let form =
            Form::new(code_bits, weights, folding.res_type, if shares_codes { folding.pe } else { 1 }, self.device);
        let key = (folding.simd, form.outputs(), folding.res_type);
        let build = || Dot::new(form, folding.simd, code_bits, self.layer.result.bits, self.device);
        self.dots.borrow_mut().entry(key).or_insert_with(build).clone()
    }

    fn matvec(&'a self, matrix: &'a Matrix, folding: Folding, dot: Dot) -> MatVec<'a> {
        let (input, Folding { pe, simd, ram_style, .. }) = (&self.operands[0], folding);
        let fold_channels = input.channels() / matrix.groups;
        MatVec {
            matrix,
            result: &self.layer.result,
            code_bits: input.bits,
            pe,
            simd,
            fold_channels,
            dot,
            ram_style,
            device: self.device,
        }
    }

    /// The window and the gearbox ahead of a convolution's unit, and the channels of a group that they read at a time.
    fn feeders(&'a self, matrix: &'a Matrix, folding: Folding, unit: &dyn Unit) -> (Chain<'a>, usize) {
        let (input, vectors) = (&self.operands[0], unit.inputs()[0]);
        let (groups, group_inputs) = (groups_per_vector(matrix, folding.pe), input.channels() / matrix.groups);
        if self.schedule.is_none() {
            return (Vec::new(), group_inputs);
        }
        // The window reads part of a pixel, or a whole one, or several taps of whole ones.
        let may_cut = groups == 1 && !self.is_fully_parallel(folding);
        let parts = divisors(group_inputs)
            .filter(|&channels| may_cut || channels == group_inputs)
            .map(|channels| (channels, 1));
        let enough = folding.simd.div_ceil(group_inputs);
        let taps = useful_lanes(matrix.taps())
            .filter(|&ports| ports < enough)
            .chain([enough])
            .map(|ports| (group_inputs, ports));
        let option = |(channels, ports): (usize, usize)| {
            let output = Format { lanes: channels * ports, ..vectors };
            let window = self.window(Format::of(input, groups * channels), output, groups, ports, folding.ram_style);
            (
                window.into_iter().chain(gearbox(output, vectors, self.device).map(|gearbox| gearbox as _)).collect(),
                channels,
            )
        };
        cheapest(parts.chain(taps).map(option), unit.cycles(), self.device)
    }

    /// Also returns whether the chain requantizes.
    fn unrolled_chain(&'a self, matrix: &'a Matrix, folding: Folding) -> (Chain<'a>, bool) {
        let unit = self.unrolled.get_or_init(|| {
            let shift = self.requant.as_ref().and_then(requant::Plan::as_shift);
            Unrolled::new(matrix, &self.operands[0], &self.layer.result, shift, self.device)
        });
        let mut chain = self.feeders(matrix, folding, unit).0;
        chain.push(Box::new(unit.clone()));
        (chain, unit.requantizes())
    }
}
