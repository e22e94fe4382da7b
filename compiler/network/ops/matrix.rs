//! Dense and convolutional layers.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::abreast;
use super::lowering::{Context, Lowering};
use super::operator::{ChannelUse, Kept, Operator, ReloadBounds, Rows, sum_bits};
use super::product::multiply;
use super::windows::{IdleLanes, Request, Windows};
use crate::bits::{divisors, signed_bits};
use crate::error::Result;
pub use crate::integer::Matrix;
use crate::integer::weight_set::WeightSet;
use crate::integer::window::Window;
use crate::integer::{Range, Stream};
use crate::network::folding::{Folding, useful_lanes};
use crate::units::dot::fields::Fields;
use crate::units::dot::packed::external_weight_bits;
use crate::units::dot::products::Products;
use crate::units::dot::{Dot, Form, ResType};
use crate::units::line_buffer::LineBuffer;
use crate::units::matvec::{MatVec, groups_per_vector};
use crate::units::memory::RamStyle;
use crate::units::port_lanes;
use crate::units::subgraph::{Subgraph, cheapest};
use crate::units::unrolled::Unrolled;
use crate::units::{Format, Unit};

/// The declared type, or else the narrowest of the usual ones that holds the weights.
fn weight_type(matrix: &Matrix) -> WeightSet {
    let reached = WeightSet::of(&matrix.weights).range;
    let needed = matrix.declared.map_or(reached, |declared| declared.range.union(reached));
    let holds = |set: &WeightSet| {
        set.range.union(needed) == set.range && matrix.weights.iter().all(|&weight| set.holds(weight.into()))
    };
    let ternary = WeightSet::spanning(Range::new(-1, 1));
    let reach = 1 << (signed_bits(needed.low.into(), needed.high.into()).max(2) - 1);
    let signed = WeightSet::spanning(Range::new(-reach, reach - 1));
    matrix.declared.into_iter().chain([WeightSet::BIPOLAR, ternary]).find(holds).unwrap_or(signed)
}

impl Operator for Matrix {
    fn result(&self, operands: &[Stream]) -> Result<Stream> {
        let operand = &operands[0];
        let padding = self.padding().map(|code| Range::new(code, code));
        let codes: Vec<Range> =
            operand.ranges.iter().map(|&codes| padding.map_or(codes, |padding| padding.union(codes))).collect();
        let group_inputs = operand.channels() / self.groups;
        let sums = |output: usize| {
            let group = output / (self.outputs() / self.groups);
            let of_group = &codes[group * group_inputs..][..group_inputs];
            let mut low = i128::from(self.biases[output]);
            let mut high = low;
            for (&weight, codes) in self.row(output).iter().zip(of_group.iter().cycle()) {
                let (least, most) = codes.times(weight.into());
                low += least;
                high += most;
            }
            Range::of_codes(low, high)
        };
        let rows = self.window.as_ref().map_or(operand.rows, Window::pixels);
        Ok(Stream::new(rows, (0..self.outputs()).map(sums).collect::<Result<_>>()?))
    }

    fn evaluate(&self, operands: &[Rows], result: &mut Vec<i64>) {
        multiply(self, operands[0], result);
    }

    fn lowering<'a>(&'a self, context: &Context<'a>) -> Box<dyn Lowering + 'a> {
        let reloadable = context.reload_limits.and_then(|limits| limits.factors);
        Box::new(MatrixLowering {
            matrix: self,
            weights: reloadable.unwrap_or_else(|| WeightSet::of(&self.weights)),
            windows: self.window.as_ref().map(|window| Windows::new(window, context.operands[0].rows)),
            dots: RefCell::default(),
            unrolled: OnceCell::new(),
        })
    }

    fn max_simd(&self) -> Option<usize> {
        Some(self.terms())
    }

    fn finn_node(&self) -> Option<&'static str> {
        let is_depthwise = self.groups > 1 && self.terms() == self.taps();
        Some(if is_depthwise { "VVAU" } else { "MVAU" })
    }

    fn matrix(&self) -> Option<&Matrix> {
        Some(self)
    }

    fn window_mut(&mut self) -> Option<&mut Window> {
        self.window.as_mut()
    }

    fn kernel(&self) -> Option<&Window> {
        self.window.as_ref()
    }

    fn makes_sums(&self) -> bool {
        true
    }

    fn takes_requantizer(&self) -> bool {
        true
    }

    fn channel_use(&self) -> ChannelUse {
        match self.groups {
            1 => ChannelUse::Dense,
            groups if groups == self.outputs() => ChannelUse::Channelwise,
            _ => ChannelUse::Fixed,
        }
    }

    /// A removed channel of the operand is constant or has no weights, so its products move into the biases.
    fn keep_channels(&mut self, operand: &Stream, of_operand: Kept, of_result: Kept) {
        // An output with a group of its own keeps all its weights.
        let of_row = if self.groups == 1 { of_operand } else { Kept(&[true]) };
        let removed: Vec<bool> = of_row.0.iter().map(|is_kept| !is_kept).collect();
        let mut weights = Vec::new();
        let mut biases = Vec::new();
        for output in of_result.filter(0..self.outputs()) {
            let terms = self.row(output).iter().zip(operand.ranges.iter().cycle());
            let fixed: i64 = Kept(&removed).filter(terms).map(|(&weight, range)| i64::from(weight) * range.low).sum();
            weights.extend(of_row.filter(self.row(output)));
            biases.push(self.biases[output] + fixed);
        }
        if self.groups > 1 {
            self.groups = biases.len();
        }
        self.weights = weights;
        self.biases = biases;
    }

    fn forget_trained_constants(&mut self) {
        self.weights.clear();
        self.biases.clear();
        self.declared = None;
        if let Some(window) = &mut self.window {
            window.padding = 0;
        }
    }

    fn factors(&self) -> Vec<i64> {
        self.weights.iter().map(|&weight| weight.into()).collect()
    }

    fn is_uniform(&self) -> bool {
        false
    }

    fn reload_bounds(&self, operands: &[Stream]) -> ReloadBounds {
        let weights = weight_type(self);
        let greatest = weights.range.low.abs().max(weights.range.high.abs());
        let result_bits = sum_bits(self.terms() as u128 * greatest as u128, operands[0].bits);
        ReloadBounds { factors: Some(weights), result_bits }
    }
}

/// A circuit's lanes, those of them in hard multipliers, and the packing there.
type DotKey = (usize, usize, Option<Fields>);

struct MatrixLowering<'a> {
    matrix: &'a Matrix,
    weights: WeightSet,
    windows: Option<Windows>,
    /// The circuits that have been built.
    dots: RefCell<FxHashMap<DotKey, Dot>>,
    unrolled: OnceCell<Unrolled>,
}

/// The units that bring the windows to a convolution's arithmetic.
struct Feeders<'a> {
    units: Subgraph<'a>,
    /// The channels of a group that they read at a time.
    fold_channels: usize,
}

/// How a line buffer reads a convolution's windows, one by one.
struct Reading<'a> {
    request: Request,
    buffer: LineBuffer<'a>,
    /// That buffer, and the gearbox behind it.
    units: Subgraph<'a>,
}

/// Loaded weights take the layer's `ram_style` themselves.
fn buffer_style(context: &Context, folding: Folding) -> RamStyle {
    if context.is_loaded() && !folding.is_external { RamStyle::Auto } else { folding.ram_style }
}

/// The other styles are for the weights.
fn line_buffer_style(context: &Context, folding: Folding) -> RamStyle {
    if buffer_style(context, folding) == RamStyle::Ultra { RamStyle::Ultra } else { RamStyle::Auto }
}

impl MatrixLowering<'_> {
    fn group_inputs(&self, context: &Context) -> usize {
        context.operands[0].channels() / self.matrix.groups
    }

    fn unrolled(&self, context: &Context, folding: Folding) -> Option<&Unrolled> {
        let build = || {
            // Behind a window, a requantizer of its own may have fewer lanes, and a port has to keep those.
            let may_widen_port = context.feeds_port && self.windows.is_some();
            let plan = context.requantizer.as_ref().filter(|plan| !may_widen_port || plan.is_plain_shift());
            let shift = plan.and_then(|plan| plan.as_shift());
            Unrolled::new(self.matrix, &context.operands[0], context.result, shift, context.device)
        };
        let is_unrolled = self.is_fully_parallel(context, folding) && folding.lanes_in_multipliers() == 0;
        is_unrolled.then(|| self.unrolled.get_or_init(build))
    }

    fn dot(&self, context: &Context, folding: Folding) -> Dot {
        let device = context.device;
        let code_bits = context.operands[0].bits;
        let outputs = if groups_per_vector(self.matrix, folding.pe) == 1 { folding.pe } else { 1 };
        let products = Products {
            outputs,
            lanes: folding.simd,
            code_bits,
            weights: self.weights,
            sum_bits: context.result.bits,
            stored_bits: folding
                .is_external
                .then(|| external_weight_bits(code_bits, self.weights.range, outputs, device.family)),
        };
        let dsp_lanes = folding.lanes_in_multipliers();
        let form = Form::of_matrix(products, dsp_lanes, device);
        let key = (folding.simd, dsp_lanes, form.fields());
        let build = || Dot::new(form, folding.simd, code_bits, products.sum_bits, device);
        self.dots.borrow_mut().entry(key).or_insert_with(build).clone()
    }

    fn matvec<'s>(&'s self, context: &'s Context<'s>, folding: Folding, dot: Dot) -> MatVec<'s> {
        MatVec {
            matrix: self.matrix,
            result: context.result,
            code_bits: context.operands[0].bits,
            pe: folding.pe,
            simd: folding.simd,
            fold_channels: self.group_inputs(context),
            dot,
            weight_style: folding.ram_style,
            buffer_style: buffer_style(context, folding),
            is_loaded: context.is_loaded(),
            is_external: folding.is_external,
            device: context.device,
        }
    }

    /// The cheapest that keeps up with the `consumer`, without banks and tap registers.
    fn reading<'s>(
        &self,
        context: &Context<'s>,
        windows: &Windows,
        folding: Folding,
        consumer: &dyn Unit,
    ) -> Reading<'s> {
        let group_inputs = self.group_inputs(context);
        let vectors = consumer.inputs()[0];
        let groups = groups_per_vector(self.matrix, folding.pe);
        let ram_style = line_buffer_style(context, folding);
        let pace = consumer.cycles();
        let option = |fold_channels: usize, ports: usize| {
            let request = Request {
                word_channels: groups * fold_channels,
                groups,
                ram_style,
                ..Request::channelwise(folding, pace)
            };
            let output = Format { lanes: fold_channels * ports, ..vectors };
            let buffer = windows.line_buffer(context, request, ports, output);
            let mut units = Subgraph::of(Box::new(buffer.clone()));
            units.convert(output, vectors, context.device);
            Reading { request, buffer, units }
        };
        // The line buffer reads part of a pixel, or a whole one, or several taps of whole ones.
        let may_cut = groups == 1 && !self.is_fully_parallel(context, folding);
        let parts = divisors(group_inputs).filter(|&channels| may_cut || channels == group_inputs);
        let enough = folding.simd.div_ceil(group_inputs);
        let taps = useful_lanes(self.matrix.taps()).filter(|&ports| ports < enough).chain([enough]);
        let options = parts.map(|channels| option(channels, 1)).chain(taps.map(|ports| option(group_inputs, ports)));
        let mut options: Vec<Reading> = options.collect();
        if context.reads_port {
            let cycles = |reading: &Reading| reading.units.cycles().max(pace);
            let least_cycles = options.iter().map(cycles).min();
            let fastest = options.iter().filter(|reading| Some(cycles(reading)) == least_cycles);
            let lanes = port_lanes::window::lanes(fastest.map(|reading| &reading.buffer), vectors);
            options.retain(|reading| Some(reading.buffer.input.lanes) == lanes);
        }
        cheapest(options, |reading| &reading.units, pace, context.device)
    }

    /// For the windows of several pixels, whose arithmetic would take `cycles` for them one by one.
    fn request_abreast(&self, context: &Context, folding: Folding, cycles: usize) -> Request {
        let groups = groups_per_vector(self.matrix, folding.pe);
        Request {
            pixels: folding.pixels,
            word_channels: groups * self.group_inputs(context),
            groups,
            pace: context.result_groups(folding.pixels).scaled(cycles),
            ram_style: line_buffer_style(context, folding),
            reads_each_tap: folding.reads_each_tap,
        }
    }

    fn feeders<'s>(&'s self, context: &'s Context<'s>, folding: Folding, consumer: &dyn Unit) -> Feeders<'s> {
        let Some(windows) = &self.windows else {
            return Feeders { units: Subgraph::default(), fold_channels: self.group_inputs(context) };
        };
        let Reading { request, buffer, .. } = self.reading(context, windows, folding, consumer);
        Feeders {
            units: windows.one_by_one(context, request, buffer, consumer.inputs()[0], IdleLanes::Ignored),
            fold_channels: request.word_channels / request.groups,
        }
    }
}

impl Lowering for MatrixLowering<'_> {
    fn lower<'s>(&'s self, context: &'s Context<'s>, folding: Folding) -> Subgraph<'s> {
        if let Some(unrolled) = self.unrolled(context, folding) {
            let mut units = self.feeders(context, folding, unrolled).units;
            units.push(Box::new(unrolled.clone()));
            return units;
        }
        let matvec = self.matvec(context, folding, self.dot(context, folding));
        let Feeders { mut units, fold_channels } = self.feeders(context, folding, &matvec);
        units.push(Box::new(MatVec { fold_channels, ..matvec }));
        units
    }

    fn lower_abreast<'s>(&'s self, context: &'s Context<'s>, folding: Folding) -> Subgraph<'s> {
        let mut units = Subgraph::of(match self.unrolled(context, folding) {
            Some(unrolled) => Box::new(unrolled.clone()),
            None => Box::new(self.matvec(context, folding, self.dot(context, folding))),
        });
        let request = self.request_abreast(context, folding, units.cycles());
        if !self.requantizes(context, folding) {
            context.requantize(&mut units, folding);
        }
        match &self.windows {
            Some(windows) => abreast::behind_windows(context, windows, request, units),
            None => context.abreast(units, folding.pixels),
        }
    }

    /// An unrolled matrix takes in a requantizer that only shifts.
    fn requantizes(&self, context: &Context, folding: Folding) -> bool {
        self.unrolled(context, folding).is_some_and(Unrolled::requantizes)
    }

    /// The cycles do not depend on the circuit, so the smallest stands in for it.
    fn quick_cycles(&self, context: &Context, folding: Folding) -> Option<usize> {
        let smallest = self.dot(context, Folding { pe: 1, simd: 1, res_type: ResType::Lut, ..folding });
        let matvec = self.matvec(context, folding, smallest);
        if folding.pixels > 1 {
            let request = self.request_abreast(context, folding, matvec.cycles());
            let reading = self.windows.as_ref().map(|windows| windows.abreast(context, request).cycles());
            return Some(reading.unwrap_or(0).max(request.pace));
        }
        let reading = self.windows.as_ref().map(|windows| self.reading(context, windows, folding, &matvec));
        Some(reading.map_or(0, |reading| reading.units.cycles()).max(matvec.cycles()))
    }

    fn is_fully_parallel(&self, context: &Context, folding: Folding) -> bool {
        let has_constant_weights = !context.is_loaded() && !folding.is_external;
        has_constant_weights && folding.pe == self.matrix.outputs() && folding.simd == self.matrix.terms()
    }

    fn weight_bits(&self) -> Option<u32> {
        Some(self.weights.bits())
    }
}
