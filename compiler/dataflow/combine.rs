//! The unit that adds or multiplies two streams (`pleat_combine`).

use super::bank::Bank;
use super::dot::{Dot, Form, ResType, WeightSet};
use super::instance::{Instance, wiring};
use super::memory::{Memory, read_cycles};
use super::parts::{adder_luts, counters, registers};
use super::results::Results;
use super::rules::{Events, Timing};
use super::{Format, Unit};
use crate::network::room::Room;
use crate::network::{Blend, Range};
use crate::target::{Device, Resources, Term};

pub struct Combine<'a> {
    blends: &'a [Blend],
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

impl<'a> Combine<'a> {
    pub fn new(
        blends: &'a [Blend],
        product: bool,
        inputs: [Format; 2],
        output: Format,
        room: Option<Room>,
        device: &Device,
    ) -> Self {
        let codes = Range::new(0, (1 << code_bits(inputs)) - 1);
        let actual = Range::around(blends.iter().flat_map(|blend| [blend.first, blend.second]));
        let factors = room.and_then(|room| room.factors).map_or(actual, |factors| factors.range);
        let form = match blends[0] {
            _ if product => Form::plain(factors.union(codes)),
            Blend { first, second, .. }
                if room.is_none() && blends.iter().all(|blend| (blend.first, blend.second) == (first, second)) =>
            {
                Form::Constant(vec![first, second])
            }
            _ => Form::new(code_bits(inputs), WeightSet::spanning(factors), ResType::Lut, 1, device),
        };
        let dot = Dot::new(form, 2 + usize::from(product), code_bits(inputs), output.bits, device);
        let is_uniform = room.map_or(blends.iter().all(|blend| *blend == blends[0]), |room| room.is_uniform);
        let folds = if is_uniform { 1 } else { output.row_beats() };
        let unit = Self { blends, product, inputs, output, dot, folds, read_cycles: 1, is_loaded: room.is_some() };
        Self { read_cycles: read_cycles(unit.memories(), device), ..unit }
    }

    fn results(&self) -> Results {
        Results::new(self.dot.cycles() + self.read_cycles, 1)
    }

    fn memories(&self) -> [Memory; 2] {
        [2 * self.output.lanes * self.dot.weight_bits as usize, self.output.width()]
            .map(|width| Memory::table(self.folds, width, self.is_loaded))
    }

    fn offset(&self, blend: Blend) -> i128 {
        i128::from(blend.constant) - self.dot.lift(blend.first) - self.dot.lift(blend.second)
    }

    fn fold(&self, fold: usize) -> impl Iterator<Item = Blend> + '_ {
        (fold * self.output.lanes..(fold + 1) * self.output.lanes)
            .map(|channel| self.blends[channel.min(self.blends.len() - 1)])
    }
}

impl Unit for Combine<'_> {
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
        self.results().rules(Timing::joining(), Events::In(0))
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let (lanes, sum_bits) = (self.output.lanes, self.output.bits as usize);
        let has_offsets = self.is_loaded || self.blends.iter().any(|blend| self.offset(*blend) != 0);
        self.dot.cost(lanes)
            + device.logic(Term::Accumulators, adder_luts(sum_bits, device), 0.0) * (lanes * usize::from(has_offsets))
            + registers(self.inputs[0].width() + self.inputs[1].width(), device)
            + counters([self.folds], device)
            + self.results().cost(self.output.width(), device)
    }

    fn table_cost(&self, device: &Device) -> Resources {
        self.memories().iter().map(|memory| memory.cost(device)).sum()
    }

    fn instance(&self, device: &Device) -> Instance {
        let [factor_memory, offset_memory] = self.memories();
        let factors = Bank::new(factor_memory, device, |fold, word| {
            self.fold(fold).for_each(|blend| self.dot.encode(&mut [blend.first, blend.second], word));
        });
        let offsets = Bank::new(offset_memory, device, |fold, word| {
            self.fold(fold).for_each(|blend| word.push(self.offset(blend), self.output.bits));
        });
        let instance = Instance::of("combine").numbers([
            ("LANES", self.output.lanes),
            ("FOLDS", self.folds),
            ("PRODUCT", self.product.into()),
            ("CODE_BITS", code_bits(self.inputs) as usize),
            ("OUT_BITS", self.output.bits as usize),
            ("READ_CYCLES", self.read_cycles),
            ("CREDITS", self.results().credits),
        ]);
        let lanes = (0..2).flat_map(|input| (0..self.output.lanes).map(move |lane| (input, lane)));
        self.dot
            .attach(instance, self.output.lanes, false)
            .rom("factors", factors, self.read_cycles)
            .rom("offsets", offsets, self.read_cycles)
            .wired(wiring(&self.inputs, lanes, code_bits(self.inputs)))
    }
}
