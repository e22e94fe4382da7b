//! The unit that adds or multiplies two streams (`pleat_elementwise`).

use super::arithmetic::builder::Builder;
use super::arithmetic::circuit::Wire;
use super::arithmetic::compressor_tree::BitHeap;
use super::bank::Bank;
use super::dot::form::WeightCode;
use super::dot::offsets::OffsetBits;
use super::dot::{Dot, Form, ResType, Surroundings, WeightSet};
use super::encoding::{CoefficientLayout, Encoding};
use super::instance::{Instance, wiring};
use super::max_plus::Timing;
use super::memory::Memory;
use super::parts::{counters, delay};
use super::paths::{Handshake, Paths};
use super::pipeline_end::PipelineEnd;
use super::stages::Stages;
use super::{Format, Unit};
use crate::integer::reload_limits::ReloadLimits;
use crate::integer::{Coefficients, Range};
use crate::target::{Device, Resources};

pub struct Elementwise<'a> {
    coefficients: &'a [Coefficients],
    product: bool,
    inputs: [Format; 2],
    output: Format,
    dot: Dot,
    layout: CoefficientLayout,
    /// Of the factors and of the offsets.
    memories: [Memory; 2],
    read_cycles: usize,
    end: PipelineEnd,
}

fn code_bits(inputs: [Format; 2]) -> u32 {
    inputs[0].bits.max(inputs[1].bits)
}

impl<'a> Elementwise<'a> {
    pub fn new(
        coefficients: &'a [Coefficients],
        product: bool,
        inputs: [Format; 2],
        output: Format,
        limits: Option<ReloadLimits>,
        feeds_port: bool,
        device: &Device,
    ) -> Self {
        let codes = Range::new(0, (1 << code_bits(inputs)) - 1);
        let actual = Range::around(coefficients.iter().flat_map(|set| [set.first, set.second]));
        let factors = limits.and_then(|limits| limits.factors).map_or(actual, |factors| factors.range);
        let form = match coefficients[0] {
            _ if product => Form::plain(factors.union(codes)),
            Coefficients { first, second, .. }
                if limits.is_none() && coefficients.iter().all(|set| (set.first, set.second) == (first, second)) =>
            {
                Form::Constant(vec![first, second])
            }
            _ => Form::new(code_bits(inputs), WeightSet::spanning(factors), ResType::Lut, device),
        };
        let code = WeightCode { form, lanes: 2 + usize::from(product), code_bits: code_bits(inputs) };
        let is_uniform =
            limits.map_or(coefficients.iter().all(|set| *set == coefficients[0]), |limits| limits.is_uniform);
        let folds = if is_uniform { 1 } else { output.row_beats() };
        let memories = [2 * output.lanes * code.form.weight_bits() as usize, output.width()]
            .map(|width| Memory::table(folds, width, limits.is_some()));
        let layout = CoefficientLayout { lanes: output.lanes, folds, sum_bits: output.bits, code: code.clone() };
        let offset_bits = match limits {
            Some(_) => OffsetBits::unknown(output.bits),
            None => OffsetBits::of(coefficients.iter().map(|&set| layout.offset(set)), output.bits),
        };

        let delays = device.delays();
        let mut stages = Stages::new(device);
        let read_cycles = stages.read_constants(&memories, 0, delays.of_adder(code.code_bits as usize), device);
        let output_ns = delays.lut_memory_write;
        let surroundings = Surroundings { input_ns: stages.arrival_ns(), is_added: false, output_ns };
        let add_up = |circuit: &mut Builder, mut heap: BitHeap, _: &[Wire], _: &[Wire]| {
            heap.add(&offset_bits.input(circuit), 0);
            heap.sum(circuit)
        };
        let dot = Dot::summed_by(add_up, surroundings, code, output.bits, device);
        stages.circuit(dot.paths(), dot.cycles(), output_ns);
        let end = PipelineEnd::new(stages.finish_at_once(), 1, output.width(), feeds_port, device);
        Self { coefficients, product, inputs, output, dot, layout, memories, read_cycles, end }
    }
}

impl Unit for Elementwise<'_> {
    fn role(&self) -> &'static str {
        "combine"
    }

    fn inputs(&self) -> Vec<Format> {
        self.inputs.to_vec()
    }

    fn outputs(&self) -> Vec<Format> {
        vec![self.output]
    }

    fn timing(&self) -> Timing {
        self.end.timing(Timing::joining())
    }

    fn paths(&self, _: &Device) -> Paths {
        self.end.paths
    }

    fn handshake(&self, device: &Device) -> Handshake {
        self.end.handshake(2, device)
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        self.dot.cost(self.output.lanes)
            + delay(self.inputs[0].width() + self.inputs[1].width(), self.read_cycles, device)
            + counters([self.layout.folds], device)
            + self.end.cost(device)
    }

    fn table_cost(&self, device: &Device) -> Resources {
        self.memories.iter().map(|memory| memory.cost(device)).sum()
    }

    fn instance(&self, device: &Device) -> Instance {
        let [factor_memory, offset_memory] = self.memories;
        let layout = self.layout.clone();
        let cycles = self.read_cycles.max(factor_memory.is_loaded.into());
        let factors = Bank::holding(layout.factors(self.coefficients), factor_memory, device);
        let offsets = Bank::holding(layout.offsets(self.coefficients), offset_memory, device);
        let instance = self.end.configure(Instance::of("elementwise")).numbers([
            ("LANES", self.output.lanes),
            ("FOLDS", self.layout.folds),
            ("PRODUCT", self.product.into()),
            ("CODE_BITS", code_bits(self.inputs) as usize),
            ("OUT_BITS", self.output.bits as usize),
            ("READ_CYCLES", self.read_cycles),
        ]);
        let lanes = (0..2).flat_map(|input| (0..self.output.lanes).map(move |lane| (input, lane)));
        self.dot
            .attach(instance, self.output.lanes, false)
            .rom("factors", factors, cycles)
            .kept_apart()
            .encoded(Encoding::CoefficientFactors(layout.clone()))
            .rom("offsets", offsets, cycles)
            .kept_apart()
            .encoded(Encoding::CoefficientOffsets(layout))
            .wired(wiring(&self.inputs, lanes, code_bits(self.inputs)))
    }
}
