//! The unit that adds or multiplies two streams (`pleat_elementwise`).

use super::bank::Bank;
use super::credit_queue::CreditQueue;
use super::dot::{Dot, Form, ResType, WeightSet};
use super::encoding::{CoefficientLayout, Encoding};
use super::instance::{Instance, wiring};
use super::max_plus::{Events, Timing};
use super::memory::{Memory, read_cycles};
use super::parts::{adder_luts, counters, registers};
use super::{Format, Unit};
use crate::integer::reload_limits::ReloadLimits;
use crate::integer::{Coefficients, Range};
use crate::target::{Device, Resources, Term};

pub struct Elementwise<'a> {
    coefficients: &'a [Coefficients],
    product: bool,
    inputs: [Format; 2],
    output: Format,
    dot: Dot,
    folds: usize,
    read_cycles: usize,
    is_loaded: bool,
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
        let dot = Dot::new(form, 2 + usize::from(product), code_bits(inputs), output.bits, device);
        let is_uniform =
            limits.map_or(coefficients.iter().all(|set| *set == coefficients[0]), |limits| limits.is_uniform);
        let folds = if is_uniform { 1 } else { output.row_beats() };
        let unit =
            Self { coefficients, product, inputs, output, dot, folds, read_cycles: 1, is_loaded: limits.is_some() };
        Self { read_cycles: read_cycles(unit.memories(), device), ..unit }
    }

    fn credit_queue(&self) -> CreditQueue {
        CreditQueue::new(self.dot.cycles() + self.read_cycles, 1)
    }

    fn memories(&self) -> [Memory; 2] {
        [2 * self.output.lanes * self.dot.weight_bits as usize, self.output.width()]
            .map(|width| Memory::table(self.folds, width, self.is_loaded))
    }

    fn layout(&self) -> CoefficientLayout {
        CoefficientLayout {
            lanes: self.output.lanes,
            folds: self.folds,
            sum_bits: self.output.bits,
            code: self.dot.code.clone(),
        }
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
        self.credit_queue().rules(Timing::joining(), Events::In(0))
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let lanes = self.output.lanes;
        let sum_bits = self.output.bits as usize;
        let layout = self.layout();
        let has_offsets = self.is_loaded || self.coefficients.iter().any(|set| layout.offset(*set) != 0);
        self.dot.cost(lanes)
            + device.logic(Term::Accumulators, adder_luts(sum_bits, device), 0.0) * (lanes * usize::from(has_offsets))
            + registers(self.inputs[0].width() + self.inputs[1].width(), device)
            + counters([self.folds], device)
            + self.credit_queue().cost(self.output.width(), device)
    }

    fn table_cost(&self, device: &Device) -> Resources {
        self.memories().iter().map(|memory| memory.cost(device)).sum()
    }

    fn instance(&self, device: &Device) -> Instance {
        let [factor_memory, offset_memory] = self.memories();
        let layout = self.layout();
        let factors = Bank::holding(layout.factors(self.coefficients), factor_memory, device);
        let offsets = Bank::holding(layout.offsets(self.coefficients), offset_memory, device);
        let instance = Instance::of("elementwise").numbers([
            ("LANES", self.output.lanes),
            ("FOLDS", self.folds),
            ("PRODUCT", self.product.into()),
            ("CODE_BITS", code_bits(self.inputs) as usize),
            ("OUT_BITS", self.output.bits as usize),
            ("READ_CYCLES", self.read_cycles),
            ("CREDITS", self.credit_queue().credits),
        ]);
        let lanes = (0..2).flat_map(|input| (0..self.output.lanes).map(move |lane| (input, lane)));
        self.dot
            .attach(instance, self.output.lanes, false)
            .rom("factors", factors, self.read_cycles)
            .encoded(Encoding::CoefficientFactors(layout.clone()))
            .rom("offsets", offsets, self.read_cycles)
            .encoded(Encoding::CoefficientOffsets(layout))
            .wired(wiring(&self.inputs, lanes, code_bits(self.inputs)))
    }
}
