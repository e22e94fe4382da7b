//! The requantizer that multiplies and shifts (`pleat_multiply_shift`).

use super::fit::Fit;
use super::rounding::Rounding;
use super::sets::Sets;
use crate::target::{Device, Resources, Term};
use crate::units::bank::Bank;
use crate::units::credit_queue::CreditQueue;
use crate::units::dot::Dot;
use crate::units::encoding::{Encoding, LineLayout};
use crate::units::instance::{Instance, Sharing};
use crate::units::max_plus::{Events, Pattern, Timing};
use crate::units::memory::{Memory, read_cycles};
use crate::units::parts::{adder_luts, clamp, counters, delay, registers, selection};
use crate::units::{Format, Unit};

pub struct MultiplyShift<'a> {
    sets: Sets<'a>,
    fit: &'a Fit,
    rounding: Rounding,
    /// The bits of a code that one step multiplies.
    digit_bits: u32,
    dot: Dot,
    read_cycles: usize,
}

impl<'a> MultiplyShift<'a> {
    pub(super) fn new(sets: Sets<'a>, fit: &'a Fit, digit_bits: u32, dot: Dot, device: &Device) -> Self {
        let unit =
            Self { sets, fit, rounding: Rounding::new(fit, sets.output().bits), digit_bits, dot, read_cycles: 1 };
        Self { read_cycles: read_cycles(unit.memories().into_iter().chain(unit.limit_memory()), device), ..unit }
    }

    fn steps(&self) -> usize {
        self.sets.input().bits.div_ceil(self.digit_bits) as usize
    }

    fn credit_queue(&self) -> CreditQueue {
        let delay = self.steps() + self.read_cycles + self.dot.cycles() + usize::from(self.rounding.has_ties()) + 1;
        CreditQueue::new(delay, self.steps())
    }

    fn has_one_factor(&self) -> bool {
        self.fit.factors.span() == 0
    }

    fn memories(&self) -> [Memory; 2] {
        let factor_sets = if self.has_one_factor() { 1 } else { self.sets.count() };
        let memory = |depth: usize, bits: u32| self.sets.memory(depth, self.sets.lanes * bits as usize);
        [memory(factor_sets, self.dot.weight_bits), memory(self.sets.count(), self.rounding.sum_bits)]
    }

    fn limit_width(&self) -> usize {
        2 * self.sets.output().width()
    }

    fn limit_memory(&self) -> Option<Memory> {
        self.fit.own_limits.is_some().then(|| Memory::rom(self.sets.count(), self.limit_width()))
    }

    /// Limits that change from beat to beat take whole comparators, and an address that waits for the level.
    fn limit_cost(&self, device: &Device) -> Resources {
        if self.fit.own_limits.is_none() || self.sets.count() == 1 {
            return Resources::default();
        }
        let out_bits = self.rounding.out_bits;
        let lane = device.logic(Term::Comparators, f64::from(out_bits), 0.0) + selection(3, out_bits as usize, device);
        lane * self.sets.lanes + delay(self.sets.bits() as usize, 1 + usize::from(self.rounding.has_ties()), device)
    }

    fn with_limits(&self, instance: Instance, device: &Device) -> Instance {
        let Some((limits, memory)) = self.fit.own_limits.as_ref().zip(self.limit_memory()) else {
            let instance = instance.idle_output("limits_address", self.sets.bits() as usize);
            return instance.idle_input("limits_data", self.limit_width());
        };
        let bank = Bank::new(memory, device, |set, word| {
            for lane in 0..self.sets.lanes {
                self.rounding.push_limits(limits[self.sets.layout().curve_index(self.sets.map, set, lane)], word);
            }
        });
        let instance = instance.numbers([("OWN_LIMITS", 1)]);
        instance.table("limits", self.sets.bits(), vec![bank], self.read_cycles).shared(self.sets.sharing())
    }

    fn layout(&self) -> LineLayout {
        LineLayout {
            sets: self.sets.layout(),
            in_bits: self.sets.input().bits,
            sum_bits: self.rounding.sum_bits,
            has_one_factor: self.has_one_factor(),
            code: self.dot.code.clone(),
        }
    }
}

impl Unit for MultiplyShift<'_> {
    fn role(&self) -> &'static str {
        "requant"
    }

    fn inputs(&self) -> Vec<Format> {
        vec![self.sets.input()]
    }

    fn outputs(&self) -> Vec<Format> {
        vec![self.sets.output()]
    }

    fn cycles(&self) -> usize {
        self.sets.input().beats() * self.steps()
    }

    fn timing(&self) -> Timing {
        self.credit_queue().rules(Timing::default(), Events::In(0)).wait(
            Events::In(0),
            Events::In(0),
            self.steps(),
            Pattern::lagging(1),
        )
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let Rounding { sum_bits, out_bits, .. } = self.rounding;
        let lanes = self.sets.lanes;
        let deciding_bits = self.rounding.deciding_bits();
        let merges = device.family.carry_chain.merges_logic;
        // Where logic merges, adding a constant takes the carry chain alone.
        let adder = adder_luts(sum_bits as usize, device) / if merges && self.sets.count() == 1 { 2.0 } else { 1.0 };
        // The code shifts, and the sum starts from the offset or from itself.
        let chosen_bits = self.sets.input().bits - self.digit_bits + if merges { 0 } else { sum_bits };
        let stepping = (selection(2, chosen_bits as usize, device)
            + registers((sum_bits - deciding_bits) as usize, device))
            * lanes
            + counters([self.steps()], device);
        self.dot.cost(lanes)
            + (device.logic(Term::Accumulators, adder, deciding_bits.into()) + clamp(deciding_bits, out_bits, device))
                * lanes
            + registers(self.sets.input().width() + self.read_cycles * self.digit_bits as usize * lanes, device)
            + stepping * usize::from(self.steps() > 1)
            + delay(self.sets.bits() as usize, self.dot.cycles(), device)
            + self.limit_cost(device)
            + self.sets.cost(device)
            + self.credit_queue().cost(self.sets.output().width(), device)
    }

    fn table_cost(&self, device: &Device) -> Resources {
        let memories = self.memories().into_iter().chain(self.limit_memory()).chain([self.sets.row_memory()]);
        memories.map(|memory| memory.cost(device)).sum()
    }

    fn copy_table_cost(&self, device: &Device) -> Resources {
        let own =
            self.memories().into_iter().chain(self.limit_memory()).filter(|_| self.sets.sharing() == Sharing::None);
        own.map(|memory| memory.cost(device)).sum()
    }

    fn instance(&self, device: &Device) -> Instance {
        let [factor_memory, offset_memory] = self.memories();
        let layout = self.layout();
        let factors = Bank::holding(layout.factors(self.sets.map, &self.fit.lines), factor_memory, device);
        let offsets = Bank::holding(layout.offsets(self.sets.map, &self.fit.lines), offset_memory, device);
        let instance = self.rounding.configure(self.sets.instance("multiply_shift", device)).numbers([
            ("DIGIT_BITS", self.digit_bits as usize),
            ("READ_CYCLES", self.read_cycles),
            ("CREDITS", self.credit_queue().credits),
        ]);
        (self.dot.attach(self.with_limits(instance, device), self.sets.lanes, false))
            .table("factors", self.sets.bits(), vec![factors], self.read_cycles)
            .encoded(Encoding::LineFactors(layout.clone()))
            .shared(self.sets.sharing())
            .table("offsets", self.sets.bits(), vec![offsets], self.read_cycles)
            .encoded(Encoding::LineOffsets(layout))
            .shared(self.sets.sharing())
    }
}
