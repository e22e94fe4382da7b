//! The registers between a step of the matrix-vector unit and its dot products, as far as the clock needs them.

use super::MatVec;
use crate::bits::index_bits;
use crate::units::credit_queue::CreditQueue;
use crate::units::memory::{Memory, RamStyle};
use crate::units::paths::{Paths, control_ns, counter_ns, selection_ns};

pub struct Pipeline {
    /// From a step to the words of its memories.
    pub read_cycles: usize,
    /// Whether the codes and the weights pass a further register ahead of the multipliers.
    pub holds_operands: bool,
    pub queue: CreditQueue,
}

impl MatVec<'_> {
    fn operand_memories(&self) -> impl Iterator<Item = Memory> {
        let buffer = self.is_buffered().then(|| self.buffer());
        buffer.into_iter().chain((!self.is_external).then(|| self.weight_memory()))
    }

    /// From the clock to the codes and the weights.
    fn operands_ns(&self, read_cycles: usize) -> f64 {
        let words = self.operand_memories().map(|memory| memory.word_after_ns(read_cycles, self.device));
        let own_group = selection_ns(self.groups().min(self.passes()), self.device);
        words.fold(self.device.delays().register, f64::max) + own_group
    }

    /// The whole path from the biases, or from the sums so far, into the queue.
    fn accumulator_ns(&self, read_cycles: usize) -> f64 {
        let delays = self.device.delays();
        let biases = self.bias_table().map_or(delays.register, |table| table.word_after_ns(read_cycles, self.device));
        let has_choice = self.steps() > 1 && self.folds() > 1 && !self.device.family.carry_chain.merges_logic;
        biases
            + delays.of_luts(has_choice.into())
            + delays.of_adder(self.result.bits as usize)
            + delays.lut_memory_write
    }

    pub(super) fn pipeline(&self) -> Pipeline {
        let stage_ns = self.device.stage_ns();
        let first_stage = self.dot.first_stage_ns();
        let are_in_time = |read_cycles: usize| self.operands_ns(read_cycles) + first_stage <= stage_ns;
        let is_block = |memory: Memory| memory.chosen_style(self.device) != RamStyle::Distributed;
        let holds_words = self.operand_memories().any(is_block) && !are_in_time(1);
        let holds_biases = self.bias_table().is_some_and(is_block) && self.accumulator_ns(1) > stage_ns;
        let read_cycles = 1 + usize::from(holds_words || holds_biases);
        let holds_operands = !are_in_time(read_cycles) && self.operands_ns(read_cycles) > self.device.delays().register;
        let delay = read_cycles + usize::from(holds_operands) + self.dot.cycles();
        let queue = CreditQueue::cheapest(delay, self.steps(), self.sums_width(), self.device);
        Pipeline { read_cycles, holds_operands, queue }
    }

    pub(super) fn longest_paths(&self) -> Paths {
        let device = self.device;
        let delays = device.delays();
        let Pipeline { read_cycles, holds_operands, queue } = self.pipeline();
        let memories = self.operand_memories().chain(self.bias_table());
        let reads = memories.map(|memory| memory.longest_read_ns(read_cycles, device));
        let paths = [
            self.operands_ns(read_cycles) + if holds_operands { 0.0 } else { self.dot.first_stage_ns() },
            self.dot.longest_path(),
            self.accumulator_ns(read_cycles),
            counter_ns(index_bits(self.steps() * self.folds()), device),
            delays.register + control_ns(2, device) + delays.enable,
        ];
        let is_ragged = !self.matrix.terms().is_multiple_of(self.simd);
        Paths {
            inside: reads.chain(paths).fold(0.0, f64::max),
            from_input: delays.of_luts(is_ragged.into())
                + if self.is_buffered() { delays.lut_memory_write } else { 0.0 },
            to_output: queue.output_ns(device),
            through: None,
        }
    }
}
