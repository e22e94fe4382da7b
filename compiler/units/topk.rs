//! The top-k unit (`pleat_topk`).

use super::credit_queue::CreditQueue;
use super::instance::Instance;
use super::max_plus::{Events, Timing};
use super::parts::{counters, registers};
use super::paths::Paths;
use super::stages::{Pipeline, Stages};
use super::{Format, Unit};
use crate::bits::tree_levels;
use crate::target::{Device, Resources, Term};

pub struct TopK {
    input: Format,
    /// One beat for each row, with k lanes.
    output: Format,
    pipeline: Pipeline,
}

impl TopK {
    pub fn new(input: Format, output: Format, device: &Device) -> Self {
        let delays = device.delays();
        // With more places, an entry comes from one of several.
        let choice_ns = delays.of_luts(if output.lanes == 1 { 1 } else { 2 });
        let merge_ns = delays.of_adder(input.bits as usize + 1) + choice_ns;
        let mut stages = Stages::new(device);
        let has_spare_lanes = !input.channels.is_multiple_of(input.lanes);
        stages.pass(delays.of_luts(has_spare_lanes.into()));
        for _ in 0..tree_levels(input.lanes) {
            stages.step(merge_ns);
        }
        stages.step(if input.row_beats() > 1 { merge_ns } else { 0.0 });
        Self { input, output, pipeline: stages.finish() }
    }

    fn credit_queue(&self) -> CreditQueue {
        CreditQueue::new(self.pipeline.cycles, self.input.row_beats())
    }

    /// The entries that wait in registers ahead of a level of the tree.
    fn held_entries(&self, level: u32) -> usize {
        let entries = self.input.lanes.div_ceil(1 << level) * self.output.lanes.min(1 << level);
        entries.min(self.input.lanes) * self.pipeline.registers_before(level)
    }
}

impl Unit for TopK {
    fn role(&self) -> &'static str {
        "rank"
    }

    fn inputs(&self) -> Vec<Format> {
        vec![self.input]
    }

    fn outputs(&self) -> Vec<Format> {
        vec![self.output]
    }

    fn timing(&self) -> Timing {
        self.credit_queue().rules_for_last(Timing::default(), Events::In(0), self.input.row_beats(), 1)
    }

    fn paths(&self, _: &Device) -> Paths {
        self.pipeline.paths
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let entry_bits = (self.input.bits + self.output.bits) as usize;
        let held: usize = (0..=tree_levels(self.input.lanes)).map(|level| self.held_entries(level)).sum();
        let best = if self.input.row_beats() > 1 { self.output.lanes } else { 0 };
        device.logic(Term::Ranking, 2.0 * entry_bits as f64, 0.0) * (self.input.lanes * self.output.lanes)
            + registers((held + best) * entry_bits, device)
            + self.credit_queue().cost(self.output.width(), device)
            + counters([self.input.row_beats(), self.input.channels], device)
    }

    fn instance(&self, _: &Device) -> Instance {
        self.pipeline.configure(Instance::of("topk")).numbers([
            ("LANES", self.input.lanes),
            ("CLASSES", self.input.channels),
            ("K", self.output.lanes),
            ("CODE_BITS", self.input.bits as usize),
            ("CREDITS", self.credit_queue().credits),
        ])
    }
}
