//! The requantizer that multiplies and shifts (`pleat_scale`).

use super::fit::Fit;
use super::{Rounding, Sets};
use crate::dataflow::bank::Bank;
use crate::dataflow::dot::Dot;
use crate::dataflow::instance::Instance;
use crate::dataflow::memory::Memory;
use crate::dataflow::parts::{adder_luts, clamp, delay};
use crate::dataflow::results::Results;
use crate::dataflow::rules::{Events, Timing};
use crate::dataflow::{Format, Unit};
use crate::target::{Device, Resources, Term};

pub struct Scale<'a> {
    sets: Sets<'a>,
    fit: &'a Fit,
    rounding: Rounding,
    dot: &'a Dot,
}

impl<'a> Scale<'a> {
    pub(super) fn new(sets: Sets<'a>, fit: &'a Fit, dot: &'a Dot) -> Self {
        Self { sets, fit, rounding: Rounding::new(fit, sets.output().bits), dot }
    }

    fn results(&self) -> Results {
        Results::new(self.dot.cycles() + usize::from(self.rounding.has_ties()) + 3, 1)
    }

    fn memories(&self) -> [Memory; 2] {
        let factor_sets = if self.fit.factors.span() == 0 { 1 } else { self.sets.count() };
        let memory = |depth: usize, bits: u32| Memory::rom(depth, self.sets.lanes * bits as usize);
        [memory(factor_sets, self.dot.weight_bits), memory(self.sets.count(), self.rounding.sum_bits)]
    }

    fn lines(&self, set: usize) -> impl Iterator<Item = (i64, i128)> + '_ {
        (0..self.sets.lanes).map(move |lane| self.fit.lines[self.sets.curve(set, lane)])
    }
}

impl Unit for Scale<'_> {
    fn role(&self) -> &'static str {
        "requant"
    }

    fn inputs(&self) -> Vec<Format> {
        vec![self.sets.input()]
    }

    fn outputs(&self) -> Vec<Format> {
        vec![self.sets.output()]
    }

    fn timing(&self) -> Timing {
        self.results().rules(Timing::default(), Events::In(0))
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let (Rounding { sum_bits, out_bits, .. }, lanes) = (self.rounding, self.sets.lanes);
        let deciding_bits = self.rounding.deciding_bits();
        // On AMD parts, adding a constant takes the carry chain alone.
        let adder = adder_luts(sum_bits as usize, device)
            / if device.family.is_amd() && self.sets.count() == 1 { 2.0 } else { 1.0 };
        self.dot.cost(lanes)
            + (device.logic(Term::Accumulators, adder, deciding_bits.into()) + clamp(deciding_bits, out_bits, device))
                * lanes
            + delay(self.sets.input().width(), 2, device)
            + delay(self.sets.bits() as usize, self.dot.cycles(), device)
            + self.sets.cost(device)
            + self.results().cost(self.sets.output().width(), device)
    }

    fn table_cost(&self, device: &Device) -> Resources {
        self.memories().into_iter().chain([self.sets.row_memory()]).map(|memory| memory.cost(device)).sum()
    }

    fn instance(&self, device: &Device) -> Instance {
        let [factor_memory, offset_memory] = self.memories();
        let factors = Bank::new(factor_memory, device, |set, word| {
            self.lines(set).for_each(|(factor, _)| self.dot.encode(&mut [factor], word))
        });
        let offsets = Bank::new(offset_memory, device, |set, word| {
            self.lines(set)
                .for_each(|(factor, offset)| word.push(offset - self.dot.lift(factor), self.rounding.sum_bits));
        });
        let instance =
            self.rounding.configure(self.sets.instance("scale", device)).numbers([("CREDITS", self.results().credits)]);
        self.dot.attach(instance, self.sets.lanes, false).table("factors", self.sets.bits(), vec![factors]).table(
            "offsets",
            self.sets.bits(),
            vec![offsets],
        )
    }
}
