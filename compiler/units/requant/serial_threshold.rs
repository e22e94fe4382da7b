//! The requantizer that tries one threshold after another (`pleat_serial_threshold`). Where outputs are
//! rare, its one memory and one comparator stand in for those of all the stages of a binary search.

use super::sets::Sets;
use crate::target::{Device, Resources, Term};
use crate::units::bank::Bank;
use crate::units::credit_queue::CreditQueue;
use crate::units::encoding::{Encoding, TreeLayout};
use crate::units::instance::{Instance, Sharing};
use crate::units::max_plus::{Events, Pattern, Timing};
use crate::units::memory::Memory;
use crate::units::parts::{counters, registers};
use crate::units::paths::Paths;
use crate::units::{Format, Unit};

pub struct SerialThreshold<'a> {
    sets: Sets<'a>,
    read_cycles: usize,
}

impl<'a> SerialThreshold<'a> {
    pub(super) fn new(sets: Sets<'a>, device: &Device) -> Self {
        let unit = Self { sets, read_cycles: 1 };
        let word_ns = unit.memory().word_after_ns(1, device);
        let is_late = word_ns > device.delays().register && word_ns + unit.comparison_ns(device) > device.stage_ns();
        Self { read_cycles: 1 + usize::from(is_late), ..unit }
    }

    fn comparison_ns(&self, device: &Device) -> f64 {
        device.delays().of_adder(self.sets.input().bits as usize + 1) + device.delays().lut
    }

    fn rounds(&self) -> u32 {
        self.sets.output().bits
    }

    fn beat_cycles(&self) -> usize {
        self.rounds() as usize * (self.read_cycles + 1) + 1
    }

    fn credit_queue(&self) -> CreditQueue {
        CreditQueue::new(self.beat_cycles(), self.beat_cycles())
    }

    /// Of one lane. A word has a threshold, which may lie above every input, and whether its curve falls.
    fn memory(&self) -> Memory {
        self.sets.memory(self.sets.count() << self.rounds(), self.sets.input().bits as usize + 2)
    }
}

impl Unit for SerialThreshold<'_> {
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
        self.sets.input().beats() * self.beat_cycles()
    }

    fn timing(&self) -> Timing {
        let timing = self.credit_queue().rules(Timing::default(), Events::In(0));
        timing.wait(Events::In(0), Events::In(0), self.beat_cycles(), Pattern::lagging(1))
    }

    fn paths(&self, device: &Device) -> Paths {
        let mut stages = self.sets.first_steps(device);
        stages.note_path(self.memory().word_after_ns(self.read_cycles, device) + self.comparison_ns(device));
        stages.note_path(self.memory().longest_read_ns(self.read_cycles, device));
        stages.require_register();
        stages.finish().paths
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let input = self.sets.input();
        let rounds = f64::from(self.rounds());
        device.logic(Term::Comparators, f64::from(input.bits) + rounds, rounds) * input.lanes
            + registers(input.width() + self.sets.bits() as usize, device)
            + counters([self.rounds() as usize, self.read_cycles + 1], device)
            + self.sets.cost(device)
            + self.credit_queue().cost(self.sets.output().width(), device)
    }

    fn table_cost(&self, device: &Device) -> Resources {
        self.copy_table_cost(device) + self.sets.row_memory().cost(device)
    }

    fn copy_table_cost(&self, device: &Device) -> Resources {
        self.memory().cost(device) * self.sets.lanes
    }

    fn instance(&self, device: &Device) -> Instance {
        let layout = TreeLayout { sets: self.sets.layout(), in_bits: self.sets.input().bits, out_bits: self.rounds() };
        let lanes = layout.thresholds(self.sets.map).into_iter();
        let banks = lanes.map(|words| Bank::holding(words, self.memory(), device)).collect();
        (self.sets.instance("serial_threshold", device))
            .numbers([("READ_CYCLES", self.read_cycles), ("CREDITS", self.credit_queue().credits)])
            .table("thresholds", self.sets.bits() + self.rounds(), banks, self.read_cycles)
            .encoded(Encoding::TreeThresholds(layout))
            .shared(Sharing::None)
    }
}
