//! The requantizer that multiplies and shifts (`pleat_scale`).

use super::Sets;
use super::fit::{Fit, Ties};
use crate::dataflow::dot::{Dot, ResType, WeightSet};
use crate::dataflow::instance::{Bank, Instance};
use crate::dataflow::memory::Memory;
use crate::dataflow::results::Results;
use crate::dataflow::rules::{Events, Timing};
use crate::dataflow::{Format, Unit};
use crate::target::{Device, Resources};

pub struct Scale<'a> {
    sets: Sets<'a>,
    fit: &'a Fit,
    dot: Dot,
}

impl<'a> Scale<'a> {
    pub(super) fn new(sets: Sets<'a>, fit: &'a Fit, res_type: ResType, device: &Device) -> Self {
        let codes = (sets.input().bits, sets.plan.input.range());
        Self { sets, fit, dot: Dot::new(1, codes, &WeightSet::spanning(fit.factors), res_type, device) }
    }

    fn sum_bits(&self) -> u32 {
        self.fit.sum_bits.max(self.fit.shift + self.sets.output().bits + 1)
    }

    fn results(&self) -> Results {
        Results::new(self.dot.cycles() + usize::from(self.fit.ties != Ties::Up) + 3, 1)
    }

    fn memories(&self) -> [Memory; 2] {
        let factor_sets = if self.fit.factors.span() == 0 { 1 } else { self.sets.count() };
        let memory = |depth: usize, bits: u32| Memory::rom(depth, self.sets.lanes * bits as usize);
        [memory(factor_sets, self.dot.weight_bits), memory(self.sets.count(), self.sum_bits())]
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

    fn cost(&self, device: &Device) -> Resources {
        let mut product = self.dot.cost(device);
        if self.fit.factors.span() == 0 && product.dsp == 0.0 {
            // A constant factor needs an adder for each set bit after the first, and no selection.
            let adders = self.fit.factors.low.count_ones().min(self.dot.weight_bits).saturating_sub(1);
            product.lut = f64::from(adders * (self.sets.input().bits + 2));
        }
        let (in_bits, sum_bits, out_bits) =
            (f64::from(self.sets.input().bits), f64::from(self.sum_bits()), f64::from(self.sets.output().bits));
        (product + Resources::logic(sum_bits + 2.0 * out_bits, 2.0 * in_bits + sum_bits - f64::from(self.fit.shift)))
            * self.sets.lanes
            + self.memories().iter().map(|memory| memory.cost(device)).sum()
            + self.sets.cost(device)
            + self.results().cost(self.sets.output().width(), device)
    }

    fn instance(&self, device: &Device) -> Instance {
        let [factor_memory, offset_memory] = self.memories();
        let factors = Bank::new(factor_memory, device, |set, word| {
            self.lines(set).for_each(|(factor, _)| self.dot.encode(factor, word))
        });
        let offsets = Bank::new(offset_memory, device, |set, word| {
            self.lines(set).for_each(|(factor, offset)| word.push(offset - self.dot.lift(factor), self.sum_bits()));
        });
        let instance = (self.sets.instance("scale", device))
            .numbers([
                ("SUM_BITS", self.sum_bits() as usize),
                ("SHIFT", self.fit.shift as usize),
                ("TIES", self.fit.ties as usize),
                ("CREDITS", self.results().credits),
            ])
            .sized("LOW", self.fit.levels.low, self.sets.output().bits)
            .sized("HIGH", self.fit.levels.high, self.sets.output().bits);
        self.dot.configure(instance).table("factors", self.sets.bits(), vec![factors]).table(
            "offsets",
            self.sets.bits(),
            vec![offsets],
        )
    }
}
