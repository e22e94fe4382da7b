//! The unit that adds or multiplies two streams (`pleat_combine`).

use super::dot::{Dot, ResType, WeightSet};
use super::instance::{Bank, Instance, wiring};
use super::memory::Memory;
use super::results::Results;
use super::rules::{Events, Timing};
use super::{Format, Unit};
use crate::network::{Blend, Range};
use crate::target::{Device, Resources};

pub struct Combine<'a> {
    blends: &'a [Blend],
    product: bool,
    inputs: [Format; 2],
    output: Format,
    dot: Dot,
    folds: usize,
}

fn code_bits(inputs: [Format; 2]) -> u32 {
    inputs[0].bits.max(inputs[1].bits)
}

impl<'a> Combine<'a> {
    pub fn new(blends: &'a [Blend], product: bool, inputs: [Format; 2], output: Format, device: &Device) -> Self {
        let codes = Range::new(0, (1 << code_bits(inputs)) - 1);
        let factors = Range::around(blends.iter().flat_map(|blend| [blend.first, blend.second]));
        let weights = WeightSet::spanning(if product { factors.union(codes) } else { factors });
        let dot = Dot::new(2 + usize::from(product), (code_bits(inputs), codes), &weights, ResType::Lut, device);
        let folds = if blends.iter().all(|blend| *blend == blends[0]) { 1 } else { output.row_beats() };
        Self { blends, product, inputs, output, dot, folds }
    }

    fn results(&self) -> Results {
        Results::new(self.dot.cycles() + 1, 1)
    }

    fn memories(&self) -> [Memory; 2] {
        [2 * self.output.lanes * self.dot.weight_bits as usize, self.output.width()]
            .map(|width| Memory::rom(self.folds, width))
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

    fn cost(&self, device: &Device) -> Resources {
        let Resources { lut, ff, .. } = self.dot.cost(device);
        // Constant factors leave only the adders of their set bits.
        let kept = if self.folds == 1 { 0.4 } else { 1.0 };
        let lane = Resources::logic(
            lut * kept + f64::from(self.output.bits),
            ff * kept + f64::from(2 * code_bits(self.inputs)),
        );
        lane * self.output.lanes
            + self.memories().iter().map(|memory| memory.cost(device)).sum()
            + self.results().cost(self.output.width(), device)
    }

    fn instance(&self, device: &Device) -> Instance {
        let [factor_memory, offset_memory] = self.memories();
        let factors = Bank::new(factor_memory, device, |fold, word| {
            self.fold(fold)
                .flat_map(|blend| [blend.first, blend.second])
                .for_each(|factor| self.dot.encode(factor, word));
        });
        let offsets = Bank::new(offset_memory, device, |fold, word| {
            for blend in self.fold(fold) {
                word.push(
                    i128::from(blend.constant) - self.dot.lift(blend.first) - self.dot.lift(blend.second),
                    self.output.bits,
                );
            }
        });
        let instance = Instance::of("combine").numbers([
            ("LANES", self.output.lanes),
            ("FOLDS", self.folds),
            ("PRODUCT", self.product.into()),
            ("CODE_BITS", code_bits(self.inputs) as usize),
            ("OUT_BITS", self.output.bits as usize),
            ("CREDITS", self.results().credits),
        ]);
        let lanes = (0..2).flat_map(|input| (0..self.output.lanes).map(move |lane| (input, lane)));
        self.dot.configure(instance).rom("factors", factors).rom("offsets", offsets).wired(wiring(
            &self.inputs,
            lanes,
            code_bits(self.inputs),
        ))
    }
}
