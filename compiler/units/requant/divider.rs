//! The requantizer that divides by the step between evenly spaced thresholds (`pleat_divider`). It takes one short
//! adder for each bit of a level, and one bit of table for each threshold.

use super::rounding::clamp_ns;
use super::sets::Sets;
use super::spacing::{Line, Spacing};
use crate::bits::tree_levels;
use crate::target::{Device, Resources, Term};
use crate::units::bank::Bank;
use crate::units::instance::{Instance, Sharing};
use crate::units::max_plus::Timing;
use crate::units::memory::{Memory, RamStyle};
use crate::units::parts::{adder_luts, choosing_adder_ns, delay, registers};
use crate::units::paths::{Handshake, Paths, table_ns};
use crate::units::pipeline_end::PipelineEnd;
use crate::units::stages::Pipeline;
use crate::units::{Format, Unit};

/// Neighbouring carries belong to different sets. Those of one curve have a pattern that misleads synthesis into half as
/// many LUTs again.
const MOST_LOW_SET_BITS: u32 = 3;

pub struct Divider<'a> {
    sets: Sets<'a>,
    spacing: &'a Spacing,
    any_falls: bool,
    pipeline: Pipeline,
    end: PipelineEnd,
}

/// A block's word would come too late for the stage that needs it.
fn in_luts(depth: usize, width: usize) -> Memory {
    Memory::rom(depth, width).styled(RamStyle::Distributed)
}

impl<'a> Divider<'a> {
    pub(super) fn new(sets: Sets<'a>, spacing: &'a Spacing, device: &Device) -> Self {
        let any_falls = spacing.lines.iter().any(|line| line.falls);
        let unit = Self { sets, spacing, any_falls, pipeline: Pipeline::default(), end: PipelineEnd::default() };
        let pipeline = unit.place_registers(device);
        Self { pipeline, end: sets.end_of(pipeline, 1, device), ..unit }
    }

    fn stages(&self) -> u32 {
        self.sets.output().bits
    }

    /// The bits of the stride that a stage adds, or for the first stage hands on.
    fn stride_bits(&self, stage: u32) -> usize {
        (self.spacing.stride_bits - stage.saturating_sub(1)) as usize
    }

    fn remainder_bits(&self, stage: u32) -> usize {
        match stage {
            0 => self.spacing.remainder_bits as usize,
            _ if stage == self.stages() - 1 => self.stride_bits(stage) + 2,
            _ => self.stride_bits(stage) + 3,
        }
    }

    fn has_limits(&self) -> bool {
        self.spacing.levels.span() < (1 << self.stages()) - 1
    }

    fn place_registers(&self, device: &Device) -> Pipeline {
        let delays = device.delays();
        let mut stages = self.sets.first_steps(device);
        stages.step_beside(table_ns(self.sets.count(), device));
        for stage in 0..self.stages() {
            // After the first stage, a sign decides between adding and subtracting.
            let bits = self.remainder_bits(stage);
            let adder = if stage == 0 { delays.of_adder(bits) } else { choosing_adder_ns(bits, device) };
            let carries =
                if stage < self.stages() - 1 { table_ns(self.carry_memory(stage).depth, device) } else { 0.0 };
            stages.step(adder.max(carries));
        }
        let limits = if self.has_limits() { clamp_ns(self.stages(), device) } else { 0.0 };
        stages.step(limits.max(delays.of_luts(self.any_falls.into())));
        if self.any_falls && stages.cycles() > 0 {
            // Whether a curve falls waits in a shift register, which is as slow to read as a memory.
            stages.wait_until(delays.lut_memory_read + delays.of_luts(2));
        }
        stages.finish()
    }

    fn line_memory(&self) -> Memory {
        let bits = self.spacing.remainder_bits + self.spacing.stride_bits + 1;
        in_luts(self.sets.count(), self.sets.lanes * bits as usize)
    }

    fn low_set_bits(&self) -> u32 {
        tree_levels(self.sets.count()).min(MOST_LOW_SET_BITS)
    }

    /// What a stage reads for the next: a carry for each sign that it may find.
    fn carry_memory(&self, stage: u32) -> Memory {
        in_luts(self.sets.count().next_multiple_of(1 << self.low_set_bits()) << stage, 2)
    }

    fn carry_cost(&self, device: &Device) -> Resources {
        let lane: Resources = (0..self.stages() - 1).map(|stage| self.carry_memory(stage).cost(device)).sum();
        lane * self.sets.lanes
    }

    fn line(&self, set: usize, lane: usize) -> &Line {
        &self.spacing.lines[self.sets.layout().curve_index(self.sets.map, set, lane)]
    }

    fn carry_bank(&self, lane: usize, stage: u32, device: &Device) -> Bank {
        Bank::new(self.carry_memory(stage), device, |address, word| {
            let neighbours = 1 << self.low_set_bits();
            let set = ((address / neighbours) >> stage) * neighbours + address % neighbours;
            let line = self.line(set.min(self.sets.count() - 1), lane);
            let node = (1 << stage) + address / neighbours % (1 << stage);
            word.push(line.is_further[2 * node + 1].into(), 1);
            // Subtracting adds the inverse and a carry of one.
            word.push((!line.is_further[2 * node]).into(), 1);
        })
    }

    fn stage_cost(&self, stage: u32, device: &Device) -> Resources {
        let bits = self.remainder_bits(stage);
        if stage == 0 {
            let code_bits = self.sets.input().bits as usize;
            let cycles = self.pipeline.registers_before(0) + self.pipeline.registers_before(1);
            return device.logic(Term::Adders, adder_luts(bits, device), 0.0) + delay(code_bits, cycles, device);
        }
        let spare_bits = self.remainder_bits(stage - 1) - bits;
        let narrowing = 1 + spare_bits / (device.family.lut_inputs as usize - 1);
        let inverters = if device.family.carry_chain.merges_logic { 0 } else { self.stride_bits(stage) + 2 };
        let held = self.remainder_bits(stage - 1) + self.stride_bits(stage) + stage as usize;
        device.logic(Term::Adders, adder_luts(bits + 1, device), 0.0)
            + device.logic(Term::Gates, (narrowing + inverters) as f64, 0.0)
            + registers(held * self.pipeline.registers_before(stage + 1), device)
    }
}

impl Unit for Divider<'_> {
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
        let level_luts = if self.any_falls || self.has_limits() { self.stages() } else { 0 };
        let stages: Resources = (0..self.stages()).map(|stage| self.stage_cost(stage, device)).sum();
        let lane = stages
            + device.logic(Term::Clamps, level_luts.into(), 0.0)
            + delay(self.any_falls.into(), self.pipeline.cycles, device);
        lane * self.sets.lanes
            + registers(self.sets.bits() as usize * self.pipeline.cycles.saturating_sub(1), device)
            + self.sets.cost(device)
            + self.end.cost(device)
    }

    fn table_cost(&self, device: &Device) -> Resources {
        self.line_memory().cost(device) + self.carry_cost(device) + self.sets.row_memory().cost(device)
    }

    fn copy_table_cost(&self, device: &Device) -> Resources {
        let has_own_lines = self.sets.sharing() == Sharing::None;
        self.line_memory().cost(device) * usize::from(has_own_lines) + self.carry_cost(device)
    }

    fn instance(&self, device: &Device) -> Instance {
        let Spacing { levels, stride_bits, remainder_bits, .. } = *self.spacing;
        let lines = Bank::new(self.line_memory(), device, |set, word| {
            for line in (0..self.sets.lanes).map(|lane| self.line(set, lane)) {
                word.push((line.middle - 1).into(), remainder_bits);
                word.push(line.stride.into(), stride_bits);
                word.push(line.falls.into(), 1);
            }
        });
        let of_lane = |lane: usize| (0..self.stages() - 1).map(move |stage| self.carry_bank(lane, stage, device));
        let carries = (0..self.sets.lanes).flat_map(of_lane).collect();
        (self.pipeline.configure(self.end.configure(self.sets.instance("divider", device))))
            .numbers([
                ("REMAINDER_BITS", remainder_bits as usize),
                ("STRIDE_BITS", stride_bits as usize),
                ("LOW_SET_BITS", self.low_set_bits() as usize),
            ])
            .sized("LOW", levels.low, self.stages())
            .sized("HIGH", levels.high, self.stages())
            .table("lines", self.sets.bits(), vec![lines], 0)
            .kept_apart()
            .shared(self.sets.sharing())
            .table("carries", self.sets.bits() + self.stages(), carries, 0)
            .kept_apart()
            .shared(Sharing::None)
    }
}
