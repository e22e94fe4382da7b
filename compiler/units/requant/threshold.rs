//! The requantizer that makes a binary search among thresholds, or reads a table (`pleat_threshold`).

use super::sets::Sets;
use crate::bits::{bits_for, index_bits};
use crate::target::{Device, Resources, Term};
use crate::units::bank::Bank;
use crate::units::encoding::{Encoding, SearchLayout};
use crate::units::instance::{Instance, MOST_MERGED_WORDS, Sharing};
use crate::units::max_plus::Timing;
use crate::units::memory::Memory;
use crate::units::parts::{delay, registers};
use crate::units::paths::{Handshake, Paths, table_ns};
use crate::units::pipeline_end::PipelineEnd;
use crate::units::stages::{Pipeline, Stages};
use crate::units::{Format, Unit};

pub const MAX_STAGES: u32 = 17;
const MAX_TABLE_INPUT_BITS: u32 = 12;
/// A table that joins the LUTs of a comparator slows them by this share of its own delay.
const MERGED_TABLE_SHARE: f64 = 0.2;

pub struct Threshold<'a> {
    sets: Sets<'a>,
    stages: u32,
    looks_up: bool,
    pipeline: Pipeline,
    end: PipelineEnd,
}

/// Adds the step that reads a memory. Unless it `follows_input`, its address is known ahead of the input's data.
fn read(stages: &mut Stages, memory: Memory, follows_input: bool, device: &Device) {
    if memory.is_clocked(device) {
        stages.clocked_step(memory.lookup_ns(device), memory.word_after_ns(1, device));
    } else if follows_input {
        let joins_comparator = device.family.carry_chain.merges_logic && memory.depth <= MOST_MERGED_WORDS;
        stages.step(table_ns(memory.depth, device) * if joins_comparator { MERGED_TABLE_SHARE } else { 1.0 });
    } else {
        stages.step_beside(table_ns(memory.depth, device));
    }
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
            let unit = Self { sets, stages, looks_up, pipeline: Pipeline::default(), end: PipelineEnd::default() };
            let pipeline = unit.place_registers(device);
            Self { pipeline, end: sets.end_of(pipeline, 1, device), ..unit }
        })
    }

    fn place_registers(&self, device: &Device) -> Pipeline {
        let delays = device.delays();
        let mut stages = self.sets.first_steps(device);
        for stage in 0..self.stages {
            read(&mut stages, self.threshold_memory(stage), stage > 0, device);
            stages.step(delays.of_adder(self.threshold_bits() as usize));
        }
        if self.looks_up {
            read(&mut stages, self.level_memory(), true, device);
        } else if self.sets.is_loaded || self.sets.survey.any_falls {
            stages.step(delays.lut);
            let flags = self.level_memory();
            let in_luts = delays.register + table_ns(flags.depth, device);
            stages.wait_until(delays.lut + if flags.is_block(device) { delays.block_ram_read } else { in_luts });
        } else {
            stages.step(0.0);
        }
        stages.finish()
    }

    /// From the comparison of the stage before, or from the input, to that of this stage.
    fn stage_cycles(&self, stage: u32, device: &Device) -> usize {
        self.pipeline.registers_before(2 * stage)
            + usize::from(self.threshold_memory(stage).is_clocked(device))
            + self.pipeline.registers_before(2 * stage + 1)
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
        self.end.timing(Timing::default())
    }

    fn paths(&self, _: &Device) -> Paths {
        self.end.paths
    }

    fn handshake(&self, device: &Device) -> Handshake {
        self.end.handshake(1, device)
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let input = self.sets.input();
        let stage = |stage: u32| {
            let cycles = self.stage_cycles(stage, device);
            device.logic(Term::Comparators, input.bits.into(), (stage as usize * cycles) as f64) * input.lanes
                + delay(input.width() + self.sets.bits() as usize, cycles, device)
        };
        let step_bits = self.layout().step_bits() as usize * self.pipeline.registers_before(2 * self.stages);
        (0..self.stages).map(stage).sum::<Resources>()
            + registers(step_bits * input.lanes, device)
            + self.sets.cost(device)
            + self.end.cost(device)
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
        let clocked = self.memories().zip(0..).map(|(memory, place)| i64::from(memory.is_clocked(device)) << place);
        let cycles = usize::from(self.sets.is_loaded);
        (self.pipeline.configure(self.end.configure(self.sets.instance("threshold", device))))
            .sized("CLOCKED", clocked.sum::<i64>(), self.stages + 1)
            .numbers([
                ("STAGES", self.stages as usize),
                ("THRESHOLD_BITS", self.threshold_bits() as usize),
                ("LOOKUP", self.looks_up.into()),
            ])
            .table("thresholds", address_bits, self.threshold_banks(device), cycles)
            .kept_apart()
            .encoded(Encoding::SearchThresholds(layout))
            .shared(Sharing::None)
            .table("levels", address_bits, levels, cycles)
            .kept_apart()
            .encoded(Encoding::SearchLevels(layout))
            .shared(Sharing::None)
    }
}
