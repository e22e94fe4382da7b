//! The unit that weighs streams by a gate one bit in each cycle (`pleat_serial_gated_sum`). Whatever the weights are, a
//! lane has one wide adder.

use super::bank::Bank;
use super::credit_queue::CreditQueue;
use super::instance::{Instance, Sharing, wiring};
use super::max_plus::{Events, Pattern, Timing};
use super::memory::{Memory, RamStyle};
use super::parts::{adder_luts, counters, registers, selection};
use super::paths::{Paths, selection_ns, table_ns};
use super::{Format, Unit};
use crate::bits::signed_bits;
use crate::integer::gated_sum::GatedSum;
use crate::target::{Device, Resources, Term};

/// A beat takes these beyond its steps: to be taken, for its last term, and twice in the queue.
const SPARE_CYCLES: usize = 4;

pub struct SerialGatedSum<'a> {
    pub gated_sum: &'a GatedSum,
    /// The gate is the first.
    pub inputs: Vec<Format>,
    pub output: Format,
}

impl SerialGatedSum<'_> {
    fn code_bits(&self) -> u32 {
        self.inputs.iter().map(|input| input.bits).fold(1, u32::max)
    }

    fn products(&self) -> usize {
        if self.gated_sum.has_products() { self.inputs.len() - 1 } else { 0 }
    }

    fn steps(&self) -> u32 {
        let widest_operand = self.inputs[1..].iter().map(|input| input.bits).fold(1, u32::max);
        if self.gated_sum.has_products() { self.inputs[0].bits + widest_operand } else { self.code_bits() }
    }

    pub fn beat_cycles(&self) -> usize {
        self.steps() as usize + SPARE_CYCLES
    }

    /// Of the gate, the operands and their products with the gate, as in an address of the table.
    fn weights(&self) -> impl Iterator<Item = i128> {
        let GatedSum { gated, direct, .. } = self.gated_sum;
        [&gated.constant].into_iter().chain(&direct.weights).chain(&gated.weights).map(|&weight| weight.into())
    }

    /// Each step halves the sum, so it never exceeds its start by more than twice the weights.
    fn sum_bits(&self) -> u32 {
        let reach = 2 * self.weights().map(i128::abs).sum::<i128>() + i128::from(self.gated_sum.direct.constant).abs();
        signed_bits(-reach, reach).max((self.gated_sum.shift + self.output.bits).saturating_sub(self.steps())).max(2)
    }

    fn address_bits(&self) -> u32 {
        2 * self.inputs.len() as u32 - 1
    }

    fn terms(&self, device: &Device) -> Bank {
        let memory = Memory::rom(1 << self.address_bits(), self.sum_bits() as usize).styled(RamStyle::Distributed);
        Bank::new(memory, device, |address, word| {
            let set = self.weights().enumerate().filter(|(place, _)| address >> place & 1 == 1);
            word.push(set.map(|(_, weight)| weight).sum(), memory.width as u32);
        })
    }

    fn credit_queue(&self) -> CreditQueue {
        CreditQueue::new(self.beat_cycles() - 2, self.beat_cycles())
    }
}

impl Unit for SerialGatedSum<'_> {
    fn role(&self) -> &'static str {
        "combine"
    }

    fn inputs(&self) -> Vec<Format> {
        self.inputs.clone()
    }

    fn outputs(&self) -> Vec<Format> {
        vec![self.output]
    }

    fn cycles(&self) -> usize {
        self.output.beats() * self.beat_cycles()
    }

    fn timing(&self) -> Timing {
        let timing = self.credit_queue().rules(Timing::joining(), Events::In(0));
        timing.wait(Events::In(0), Events::In(0), self.beat_cycles(), Pattern::lagging(1))
    }

    fn paths(&self, device: &Device) -> Paths {
        let delays = device.delays();
        let bit = delays.register + selection_ns(self.code_bits() as usize + 1, device);
        let lookup = delays.register + 2.0 * delays.lut + table_ns(1 << self.address_bits(), device);
        let product = delays.register + delays.lut + delays.of_adder(self.code_bits() as usize + 1);
        let sum = delays.register + delays.of_adder(self.sum_bits() as usize);
        Paths { inside: bit.max(lookup).max(product).max(sum), to_output: delays.register, ..Paths::default() }
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let code_bits = self.code_bits() as usize;
        let accumulator = |bits: usize| device.logic(Term::Accumulators, adder_luts(bits, device), bits as f64);
        let operand = registers(code_bits + 1, device) + selection(code_bits + 1, 1, device);
        let product = accumulator(code_bits) + device.logic(Term::Gates, code_bits as f64, 0.0);
        let lane = operand * self.inputs.len()
            + product * self.products()
            + accumulator(self.sum_bits() as usize)
            + registers(self.steps().saturating_sub(self.gated_sum.shift) as usize, device);
        lane * self.output.lanes
            + counters([self.beat_cycles()], device)
            + device.logic(Term::Queues, 6.0, 3.0)
            + self.credit_queue().cost(self.output.width(), device)
    }

    fn table_cost(&self, device: &Device) -> Resources {
        self.terms(device).cost(device) * self.output.lanes
    }

    fn copy_table_cost(&self, device: &Device) -> Resources {
        self.table_cost(device)
    }

    fn instance(&self, device: &Device) -> Instance {
        let inputs = self.inputs.len();
        let lanes = self.output.lanes;
        let codes = (0..lanes).flat_map(|lane| (0..inputs).map(move |input| (input, lane)));
        Instance::of("serial_gated_sum")
            .numbers([
                ("INPUTS", inputs),
                ("LANES", lanes),
                ("CODE_BITS", self.code_bits() as usize),
                ("GATES", self.gated_sum.has_products().into()),
                ("STEPS", self.steps() as usize),
                ("SUM_BITS", self.sum_bits() as usize),
                ("SHIFT", self.gated_sum.shift as usize),
                ("OUT_BITS", self.output.bits as usize),
            ])
            .sized("FIRST", self.gated_sum.direct.constant, self.sum_bits())
            .table("terms", self.address_bits(), (0..lanes).map(|_| self.terms(device)).collect(), 1)
            .shared(Sharing::None)
            .wired(wiring(&self.inputs, codes, self.code_bits()))
    }
}
