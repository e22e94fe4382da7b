//! The unit that weighs one or two streams by a gate (`pleat_gated_sum`).
//!
//! Constant weights are shifts and adds, so that a lane has one multiplier: for the gate times a sum of the others.

use std::rc::Rc;

use super::arithmetic::builder::{Builder, Surroundings};
use super::arithmetic::circuit::{Circuit, Row};
use super::arithmetic::constants::{Sum, add_up, heaps};
use super::dot::digits::{CodeDigits, WeightDigits};
use super::instance::{Arithmetic, Instance, wiring};
use super::max_plus::Timing;
use super::paths::{Handshake, Paths};
use super::pipeline_end::PipelineEnd;
use super::stages::{Pipeline, Stages};
use super::{Format, Unit};
use crate::bits::bits_for;
use crate::integer::gated_sum::{self, extremes};
use crate::integer::{Range, Stream};
use crate::target::{Device, Resources};

/// The arithmetic of one element.
pub struct Lane {
    circuit: Rc<Circuit>,
    pipeline: Pipeline,
    /// Each operand is extended to these.
    code_bits: u32,
}

/// How the gate selects the multiples of the gated sum.
#[derive(Clone, Copy, PartialEq)]
enum Digits {
    /// That sum is a constant.
    None,
    OneBit,
    /// Half the rows, but they lift the product by a multiple of that sum.
    TwoBits,
}

fn circuit(
    gated_sum: &gated_sum::GatedSum,
    inputs: &[(Row, Range)],
    bits: u32,
    digits: Digits,
    mut circuit: Builder,
) -> Circuit {
    let ranges: Vec<Range> = inputs[1..].iter().map(|input| input.1).collect();
    // Less its least value, the gated sum is unsigned.
    let (least, most) = extremes(&ranges, |codes| gated_sum.gated.at(codes));
    let gated = Sum {
        weights: (1..).zip(gated_sum.gated.weights.iter().map(|&weight| weight.into())).collect(),
        constant: i128::from(gated_sum.gated.constant) - least,
        width: bits_for((most - least) as u128),
    };
    let gate = &inputs[0].0[..bits_for(inputs[0].1.high as u128) as usize];
    let in_pairs = CodeDigits { weight_bits: gated.width, is_signed: false };
    let [lift, lift_at_one] = match digits {
        Digits::None | Digits::OneBit => [0, 0],
        Digits::TwoBits => [0, 1].map(|weight| in_pairs.lift(weight, gate.len() as u32)),
    };
    let lifted = lift_at_one - lift;
    let others = gated.weights.iter().zip(&gated_sum.direct.weights);
    let others = others.map(|(&(input, gated), &direct)| (input, i128::from(direct) - lifted * gated));
    let direct = Sum {
        weights: [(0, least)].into_iter().chain(others).collect(),
        constant: i128::from(gated_sum.direct.constant) - lift - lifted * gated.constant,
        width: gated_sum.shift + bits,
    };
    let gated = if digits == Digits::None { Row::new() } else { add_up(&mut circuit, inputs, &[gated]).remove(0) };
    let mut heap = heaps(&mut circuit, inputs, &[direct]).remove(0);
    match digits {
        Digits::None => {}
        Digits::OneBit => {
            WeightDigits::plain(Range::new(0, inputs[0].1.high)).multiply(&mut circuit, &mut heap, &gated, gate);
        }
        Digits::TwoBits => in_pairs.multiply(&mut circuit, &mut heap, gate, &gated, 0),
    }
    let result = heap.sum(&mut circuit).split_off(gated_sum.shift as usize);
    circuit.finish(vec![result])
}

impl Lane {
    /// The gate is the first of the `operands`, and the result has so many `bits`.
    pub fn new(gated_sum: &gated_sum::GatedSum, operands: &[Stream], bits: u32, device: &Device) -> Self {
        let code_bits = operands.iter().map(|operand| operand.bits).fold(1, u32::max);
        let mut stages = Stages::new(device);
        let output_ns = device.delays().lut_memory_write;
        let surroundings = Surroundings { input_ns: stages.arrival_ns(), is_added: false, output_ns };
        let build = |digits: Digits| {
            let mut builder = Builder::new(device, surroundings);
            let codes = builder.input("codes", operands.len() * code_bits as usize);
            let codes = codes.chunks(code_bits as usize).map(<[_]>::to_vec);
            let inputs: Vec<(Row, Range)> = codes.zip(operands.iter().map(Stream::range)).collect();
            circuit(gated_sum, &inputs, bits, digits, builder)
        };
        let price = |circuit: &Circuit| device.price(circuit.cost) as u64;
        let circuit = if gated_sum.has_products() {
            std::cmp::min_by_key(build(Digits::OneBit), build(Digits::TwoBits), price)
        } else {
            build(Digits::None)
        };
        stages.circuit(circuit.paths, circuit.cycles, output_ns);
        Self { circuit: Rc::new(circuit), pipeline: stages.finish_at_once(), code_bits }
    }
}

pub struct GatedSum<'a> {
    lane: &'a Lane,
    inputs: Vec<Format>,
    output: Format,
    end: PipelineEnd,
}

impl<'a> GatedSum<'a> {
    pub fn new(lane: &'a Lane, inputs: Vec<Format>, output: Format, feeds_port: bool, device: &Device) -> Self {
        Self { lane, inputs, output, end: PipelineEnd::new(lane.pipeline, 1, output.width(), feeds_port, device) }
    }
}

impl Unit for GatedSum<'_> {
    fn role(&self) -> &'static str {
        "combine"
    }

    fn inputs(&self) -> Vec<Format> {
        self.inputs.clone()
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
        self.lane.circuit.cost * self.output.lanes + self.end.cost(device)
    }

    fn instance(&self, _: &Device) -> Instance {
        let Lane { circuit, code_bits, .. } = self.lane;
        let inputs = self.inputs.len();
        let lanes = self.output.lanes;
        let codes = (0..lanes).flat_map(|lane| (0..inputs).map(move |input| (input, lane)));
        let instance = self.end.configure(Instance::of("gated_sum")).numbers([
            ("INPUTS", inputs),
            ("IN_WIDTH", lanes * inputs * *code_bits as usize),
            ("OUT_WIDTH", self.output.width()),
            ("DOT_CYCLES", circuit.cycles),
        ]);
        instance.computing(Arithmetic::new(circuit.clone(), lanes, false)).wired(wiring(
            &self.inputs,
            codes,
            *code_bits,
        ))
    }
}
