//! The units that make a dense or convolutional layer's sums, at a given folding.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use super::chain::{Chain, Folding, chain_cycles, cheapest, gearbox, useful_lanes};
use crate::bits::divisors;
use crate::dataflow::dot::{Dot, Form, ResType, WeightSet};
use crate::dataflow::matvec::{MatVec, groups_per_vector};
use crate::dataflow::memory::RamStyle;
use crate::dataflow::requant::Shift;
use crate::dataflow::unrolled::Unrolled;
use crate::dataflow::window::{Schedule, WindowUnit};
use crate::dataflow::{Format, Unit};
use crate::network::{Layer, Matrix, Stream};
use crate::target::Device;

/// It keeps the circuits that it has built, since many foldings have the same.
pub struct MatrixPlan<'a> {
    matrix: &'a Matrix,
    input: Stream,
    result: &'a Stream,
    pub weights: WeightSet,
    is_loaded: bool,
    schedule: Option<Schedule<'a>>,
    device: &'static Device,
    /// By their lanes, their outputs and their kind of resource.
    dots: RefCell<HashMap<(usize, usize, ResType), Dot>>,
    unrolled: OnceCell<Unrolled>,
}

impl<'a> MatrixPlan<'a> {
    pub fn new(matrix: &'a Matrix, layer: &'a Layer, input: Stream, device: &'static Device) -> Self {
        let schedule = matrix.window.as_ref().map(|window| Schedule::new(window, input.rows));
        let weights = layer.room.and_then(|room| room.factors).unwrap_or_else(|| WeightSet::of(&matrix.weights));
        let (result, is_loaded) = (&layer.result, layer.room.is_some());
        let (dots, unrolled) = (RefCell::default(), OnceCell::new());
        Self { matrix, input, result, weights, is_loaded, schedule, device, dots, unrolled }
    }

    /// Whether the folding makes all products at once, with weights that are constants.
    pub fn is_fully_parallel(&self, folding: Folding) -> bool {
        !self.is_loaded
            && !folding.is_external
            && (folding.pe, folding.simd) == (self.matrix.outputs(), self.matrix.terms())
    }

    /// The cycles of a frame, found without building a big circuit.
    pub fn cycles(&'a self, folding: Folding) -> usize {
        let unit = self.matvec(folding, self.dot(Folding { pe: 1, simd: 1, res_type: ResType::Lut, ..folding }));
        chain_cycles(&self.feeders(folding, &unit).0).max(unit.cycles())
    }

    /// Also returns whether the chain has taken in the layer's requantizer, which it may if that is a `shift`.
    pub fn chain(&'a self, folding: Folding, shift: impl FnOnce() -> Option<Shift>) -> (Chain<'a>, bool) {
        if self.is_fully_parallel(folding) && folding.res_type == ResType::Lut {
            let unit = self
                .unrolled
                .get_or_init(|| Unrolled::new(self.matrix, &self.input, self.result, shift(), self.device));
            let mut chain = self.feeders(folding, unit).0;
            chain.push(Box::new(unit.clone()));
            return (chain, unit.requantizes());
        }
        let unit = self.matvec(folding, self.dot(folding));
        let (mut chain, fold_channels) = self.feeders(folding, &unit);
        chain.push(Box::new(MatVec { fold_channels, ..unit }));
        (chain, false)
    }

    fn group_inputs(&self) -> usize {
        self.input.channels() / self.matrix.groups
    }

    fn dot(&self, Folding { pe, simd, res_type, .. }: Folding) -> Dot {
        let sharing_codes = if groups_per_vector(self.matrix, pe) == 1 { pe } else { 1 };
        let form = Form::new(self.input.bits, self.weights, res_type, sharing_codes, self.device);
        let key = (simd, form.outputs(), res_type);
        let build = || Dot::new(form, simd, self.input.bits, self.result.bits, self.device);
        self.dots.borrow_mut().entry(key).or_insert_with(build).clone()
    }

    /// Loaded weights take any style themselves.
    fn buffer_style(&self, folding: Folding) -> RamStyle {
        if self.is_loaded && !folding.is_external { RamStyle::Auto } else { folding.ram_style }
    }

    fn matvec(&self, folding: Folding, dot: Dot) -> MatVec<'a> {
        let Self { matrix, result, is_loaded, device, .. } = *self;
        let Folding { pe, simd, ram_style: weight_style, is_external, .. } = folding;
        let buffer_style = self.buffer_style(folding);
        let (code_bits, fold_channels) = (self.input.bits, self.group_inputs());
        MatVec {
            matrix,
            result,
            code_bits,
            pe,
            simd,
            fold_channels,
            dot,
            weight_style,
            buffer_style,
            is_loaded,
            is_external,
            device,
        }
    }

    /// The window and the gearbox ahead of a convolution's unit, and the channels of a group that they read at a time.
    fn feeders(&'a self, folding: Folding, unit: &dyn Unit) -> (Chain<'a>, usize) {
        let (vectors, group_inputs, device) = (unit.inputs()[0], self.group_inputs(), self.device);
        let Some(schedule) = &self.schedule else { return (Vec::new(), group_inputs) };
        // The window reads part of a pixel, or a whole one, or several taps of whole ones.
        let groups = groups_per_vector(self.matrix, folding.pe);
        let may_cut = groups == 1 && !self.is_fully_parallel(folding);
        let parts = divisors(group_inputs).filter(|&channels| may_cut || channels == group_inputs);
        let enough = folding.simd.div_ceil(group_inputs);
        let taps = useful_lanes(self.matrix.taps()).filter(|&ports| ports < enough).chain([enough]);
        let option = |(channels, ports): (usize, usize)| {
            let (input, output) =
                (Format::of(&self.input, groups * channels), Format { lanes: channels * ports, ..vectors });
            let (ram_style, is_loaded) = (self.buffer_style(folding), self.is_loaded);
            let window = WindowUnit { schedule, input, output, groups, ports, ram_style, is_loaded, device };
            let mut chain: Chain = vec![Box::new(window)];
            chain.extend(gearbox(output, vectors, device).map(|gearbox| gearbox as _));
            (chain, channels)
        };
        let options = parts.map(|channels| (channels, 1)).chain(taps.map(|ports| (group_inputs, ports)));
        cheapest(options.map(option), unit.cycles(), device)
    }
}
