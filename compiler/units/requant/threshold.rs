//! The requantizer that makes a binary search among thresholds, or reads a table (`pleat_threshold`).

use super::sets::Sets;
use crate::bits::{bits_for, index_bits};
use crate::target::{Device, Resources, Term};
use crate::units::bank::Bank;
use crate::units::credit_queue::CreditQueue;
use crate::units::encoding::{Encoding, SearchLayout};
use crate::units::instance::{Instance, Sharing};
use crate::units::max_plus::{Events, Timing};
use crate::units::memory::{Memory, read_cycles};
use crate::units::parts::{delay, registers};
use crate::units::{Format, Unit};

pub const MAX_STAGES: u32 = 17;
const MAX_TABLE_INPUT_BITS: u32 = 12;

pub struct Threshold<'a> {
    sets: Sets<'a>,
    stages: u32,
    looks_up: bool,
    read_cycles: usize,
}

impl<'a> Threshold<'a> {
    /// The forms that can hold the map: counting thresholds, finding the step and looking up its level, and a plain table.
    pub(super) fn forms(sets: Sets<'a>, device: &Device) -> impl Iterator<Item = Self> {
        let survey = sets.survey;
        let out_bits = sets.output().bits;
        let forms = [
            (survey.is_monotone && out_bits <= MAX_STAGES).then_some((out_bits, false)),
            survey.most_steps.map(|steps| (index_bits(steps), true)),
            (sets.input().bits <= MAX_TABLE_INPUT_BITS).then_some((0, true)),
        ];
        forms.into_iter().flatten().map(move |(stages, looks_up)| {
            let unit = Self { sets, stages, looks_up, read_cycles: 1 };
            Self { read_cycles: read_cycles(unit.memories(), device), ..unit }
        })
    }

    /// Wide enough for a threshold that no input reaches.
    fn threshold_bits(&self) -> u32 {
        bits_for(self.sets.survey.last_input as u128 + 1).max(self.sets.input().bits)
    }

    fn layout(&self) -> SearchLayout {
        SearchLayout {
            sets: self.sets.layout(),
            in_bits: self.sets.input().bits,
            out_bits: self.sets.output().bits,
            stages: self.stages,
            threshold_bits: self.threshold_bits(),
            looks_up: self.looks_up,
        }
    }

    fn credit_queue(&self) -> CreditQueue {
        CreditQueue::new(
            (self.read_cycles + 1) * self.stages as usize + self.read_cycles * usize::from(self.looks_up) + 1,
            1,
        )
    }

    fn threshold_memory(&self, stage: u32) -> Memory {
        self.sets.memory(self.sets.count() << stage, self.threshold_bits() as usize)
    }

    fn level_memory(&self) -> Memory {
        if self.looks_up {
            self.sets.memory(self.sets.count() << self.layout().step_bits(), self.sets.output().bits as usize)
        } else {
            self.sets.memory(self.sets.count(), 1)
        }
    }

    /// Of one lane.
    fn memories(&self) -> impl Iterator<Item = Memory> + '_ {
        (0..self.stages).map(|stage| self.threshold_memory(stage)).chain([self.level_memory()])
    }

    fn threshold_banks(&self, device: &Device) -> Vec<Bank> {
        if self.stages == 0 {
            // The module has the port even so.
            let bits = self.threshold_bits();
            return vec![Bank::new(Memory::rom(1, bits as usize), device, |_, word| word.push(0, bits))];
        }
        let stages = self.layout().thresholds(&self.sets.stored_map()).into_iter().zip((0..self.stages).cycle());
        stages.map(|(words, stage)| Bank::holding(words, self.threshold_memory(stage), device)).collect()
    }
}

impl Unit for Threshold<'_> {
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
        self.credit_queue().rules(Timing::default(), Events::In(0))
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let in_bits = f64::from(self.sets.input().bits);
        let stages = f64::from(self.stages);
        let lanes = self.sets.lanes;
        let code_bits = self.sets.input().bits as usize;
        let carried = delay(lanes * code_bits + self.sets.bits() as usize, self.read_cycles + 1, device);
        device.logic(Term::Comparators, stages * in_bits, stages * stages) * lanes
            + carried * self.stages as usize
            + registers(if self.stages == 0 { lanes * code_bits } else { 0 }, device)
            + self.sets.cost(device)
            + self.credit_queue().cost(self.sets.output().width(), device)
    }

    fn table_cost(&self, device: &Device) -> Resources {
        self.copy_table_cost(device) + self.sets.row_memory().cost(device)
    }

    fn copy_table_cost(&self, device: &Device) -> Resources {
        let lane: Resources = self.memories().map(|memory| memory.cost(device)).sum();
        lane * self.sets.lanes
    }

    fn instance(&self, device: &Device) -> Instance {
        let layout = self.layout();
        let lanes = layout.levels(&self.sets.stored_map()).into_iter();
        let levels = lanes.map(|words| Bank::holding(words, self.level_memory(), device)).collect();
        let address_bits = self.sets.bits() + layout.step_bits();
        (self.sets.instance("threshold", device))
            .numbers([
                ("STAGES", self.stages as usize),
                ("THRESHOLD_BITS", self.threshold_bits() as usize),
                ("LOOKUP", self.looks_up.into()),
                ("READ_CYCLES", self.read_cycles),
                ("CREDITS", self.credit_queue().credits),
            ])
            .table("thresholds", address_bits, self.threshold_banks(device), self.read_cycles)
            .encoded(Encoding::SearchThresholds(layout))
            .shared(Sharing::None)
            .table("levels", address_bits, levels, self.read_cycles)
            .encoded(Encoding::SearchLevels(layout))
            .shared(Sharing::None)
    }
}
