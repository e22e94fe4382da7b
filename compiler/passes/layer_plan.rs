//! The units that one layer becomes at a given folding.

use super::chain::{Chain, Folding, chain_cycles, chain_output, cheapest, gearbox};
use super::matrix_plan::MatrixPlan;
use crate::bits::divisors;
use crate::dataflow::combine::Combine;
use crate::dataflow::memory::RamStyle;
use crate::dataflow::pick::{Join, Route};
use crate::dataflow::pool::Pool;
use crate::dataflow::topk::TopK;
use crate::dataflow::window::{Schedule, WindowUnit};
use crate::dataflow::{Format, Unit, requant};
use crate::network::{Layer, Network, Op, Reduction, Stream};
use crate::target::Device;

/// A layer, with all that is worth working out once for any folding.
pub struct LayerPlan<'a> {
    pub layer: &'a Layer,
    pub operands: Vec<Stream>,
    matrix: Option<MatrixPlan<'a>>,
    /// Of a pool's or a gather's window.
    schedule: Option<Schedule<'a>>,
    requant: Option<requant::Plan<'a>>,
    device: &'static Device,
}

impl<'a> LayerPlan<'a> {
    pub fn all(network: &'a Network, device: &'static Device) -> Vec<Self> {
        let plan = |layer: &'a Layer| {
            let operands: Vec<Stream> = layer.operands.iter().map(|&operand| network.operand(operand)).collect();
            let (window, matrix) = match &layer.op {
                Op::Matrix(matrix) => (None, Some(MatrixPlan::new(matrix, layer, operands[0].clone(), device))),
                Op::Pool { window, .. } => (window.as_ref(), None),
                Op::Gather(window) => (Some(window), None),
                _ => (None, None),
            };
            let schedule = window.map(|window| Schedule::new(window, operands[0].rows));
            Self { layer, operands, matrix, schedule, requant: requant::Plan::new(layer), device }
        };
        network.layers.iter().map(plan).collect()
    }

    /// The bits of the codes and of the weights.
    pub fn product_bits(&self) -> Option<(u32, u32)> {
        self.matrix.as_ref().map(|matrix| (self.operands[0].bits, matrix.weights.bits()))
    }

    pub fn is_fully_parallel(&self, folding: Folding) -> bool {
        self.matrix.as_ref().is_some_and(|matrix| matrix.is_fully_parallel(folding))
    }

    /// Whether a host writes the weights into a memory.
    pub fn loads_weights(&self, folding: Folding) -> bool {
        self.matrix.is_some() && self.layer.room.is_some() && !folding.is_external
    }

    pub fn cycles(&'a self, folding: Folding) -> usize {
        self.matrix.as_ref().map_or_else(|| chain_cycles(&self.chain(folding)), |matrix| matrix.cycles(folding))
    }

    pub fn chain(&'a self, folding: Folding) -> Chain<'a> {
        let device = self.device;
        let (input, output) = (Format::of(&self.operands[0], folding.pe), Format::of(&self.layer.result, folding.pe));
        let inputs = |lanes: usize| self.operands.iter().map(|operand| Format::of(operand, lanes)).collect::<Vec<_>>();
        let mut chain: Chain = match &self.layer.op {
            Op::Pass => {
                return self.requant.iter().map(|plan| plan.unit(folding.pe, 0, folding.res_type, device)).collect();
            }
            Op::Matrix(_) => {
                let matrix = self.matrix.as_ref().expect("a matrix has its plan");
                match matrix.chain(folding, || self.requant.as_ref()?.as_shift()) {
                    (requantizing, true) => return requantizing,
                    (chain, false) => chain,
                }
            }
            Op::Pool { reduction, .. } => self.pool_chain(*reduction, input, output, folding.simd),
            Op::Gather(_) => self.window(input, output, 1).into_iter().collect(),
            Op::Combine { product, blends } => {
                let inputs = [input, Format::of(&self.operands[1], folding.pe)];
                vec![Box::new(Combine::new(blends, *product, inputs, output, self.layer.room, device))]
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

    fn window(&'a self, input: Format, output: Format, ports: usize) -> Option<Box<dyn Unit + 'a>> {
        let (schedule, device) = (self.schedule.as_ref()?, self.device);
        // A pool's padding is always the code 0.
        let is_loaded = self.layer.room.is_some() && matches!(self.layer.op, Op::Gather(_));
        let ram_style = RamStyle::Auto;
        Some(Box::new(WindowUnit { schedule, input, output, groups: 1, ports, ram_style, is_loaded, device }))
    }

    fn pool_chain(&'a self, reduction: Reduction, input: Format, output: Format, taps: usize) -> Chain<'a> {
        let Some(schedule) = &self.schedule else {
            return vec![Box::new(Pool { reduction, input, output, taps: 1, folds: output.row_beats() })];
        };
        let patches =
            Format { rows: output.beats(), channels: schedule.window.taps(), lanes: taps, bits: input.width() as u32 };
        let pool = Pool { reduction, input: patches, output, taps, folds: 1 };
        self.window(input, patches, taps).into_iter().chain([Box::new(pool) as _]).collect()
    }
}
