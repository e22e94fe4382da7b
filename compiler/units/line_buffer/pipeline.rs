//! Where the clock needs registers in a line buffer, from the cycle that starts a read to its taps.

use super::LineBuffer;
use crate::bits::index_bits;
use crate::units::memory::RamStyle;
use crate::units::paths::{Paths, control_ns, register_file_ns, selection_ns, table_ns};

/// The registers behind each step of an address: the tap's offset, its sum with the base, and the wrap into the ring.
pub(super) struct AddressStages {
    pub cycles: [usize; 3],
    /// Of all stages, up to the memory's own register.
    longest_ns: f64,
}

impl AddressStages {
    pub fn total_cycles(&self) -> usize {
        self.cycles.iter().sum()
    }
}

impl LineBuffer<'_> {
    /// The ring's own depth follows from the stages, so this takes the bits of its pixels.
    fn address_adder_ns(&self) -> f64 {
        self.device.delays().of_adder(index_bits(self.capacity()) as usize + 1)
    }

    /// When a tap's offset is known.
    fn offset_ns(&self) -> f64 {
        let offsets = self.turns().next_power_of_two() * self.banks.count();
        // Synthesis finds the table in a choice among constants only if one LUT holds it.
        let is_small = offsets <= 1 << self.device.family.lut_inputs;
        let lookup = if is_small { table_ns(offsets, self.device) } else { selection_ns(offsets, self.device) };
        self.device.delays().register + lookup
    }

    fn needs_register(&self, arrival_ns: f64, step_ns: f64) -> bool {
        arrival_ns > self.device.delays().register && arrival_ns + step_ns > self.device.stage_ns()
    }

    /// The most cycles from the start of a read to its address at the memory, whatever that is built from.
    pub(super) fn most_address_cycles(&self) -> usize {
        2 + usize::from(self.needs_register(self.offset_ns(), self.address_adder_ns()))
    }

    pub(super) fn address_stages(&self) -> AddressStages {
        let delays = self.device.delays();
        let adder = self.address_adder_ns();
        let wrap = if self.depth().is_power_of_two() { 0.0 } else { adder + delays.lut };
        let mut stages = AddressStages { cycles: [0; 3], longest_ns: 0.0 };
        let mut arrival_ns = self.offset_ns();
        for (before, step_ns) in [adder, wrap, self.memory().lookup_ns(self.device)].into_iter().enumerate() {
            if step_ns > 0.0 && self.needs_register(arrival_ns, step_ns) {
                stages.cycles[before] = 1;
                arrival_ns = delays.register;
            }
            arrival_ns += step_ns;
            stages.longest_ns = stages.longest_ns.max(arrival_ns);
        }
        stages
    }

    /// From the memories' words into the queue.
    fn tap_ns(&self) -> f64 {
        let options = self.banks.count() + usize::from(self.steering.is_padded);
        selection_ns(options, self.device) + self.device.delays().lut_memory_write
    }

    /// The registers behind the memory's own.
    pub(super) fn word_cycles(&self) -> usize {
        let delays = self.device.delays();
        // Blocks stand in columns of their own, so their wires take about as long as a LUT more.
        let is_late = self.memory().word_after_ns(1, self.device) + delays.lut + self.tap_ns() > self.device.stage_ns();
        usize::from(is_late && self.memory().chosen_style(self.device) != RamStyle::Distributed)
    }

    /// From the tables' words, through one adder, to `base`.
    fn base_ns(&self) -> f64 {
        self.address_adder_ns() + self.device.delays().of_luts(2)
    }

    /// Whether the clock leaves no time to wrap `base` after its move, so that the tables hold a wrapped move too.
    pub(super) fn has_wrapped_moves(&self) -> bool {
        let in_turn = self.device.delays().register + self.base_ns() + self.address_adder_ns();
        in_turn > self.device.stage_ns() && !self.depth().is_power_of_two()
    }

    pub(super) fn longest_paths(&self) -> Paths {
        let device = self.device;
        let delays = device.delays();
        let memory = self.memory();
        let stages = self.address_stages();
        let [rows, columns] = self.table_memories();
        let entry = rows.word_ns(device).max(columns.word_ns(device));
        let wraps_in_turn = !self.has_wrapped_moves() && !self.depth().is_power_of_two();
        let read_cycles = 1 + self.word_cycles();
        let inside = [
            stages.longest_ns,
            memory.longest_read_ns(read_cycles, device),
            memory.word_after_ns(read_cycles, device) + self.tap_ns(),
            entry + self.base_ns() + if wraps_in_turn { self.address_adder_ns() } else { 0.0 },
            // The marks, and whether a tap is inside the image.
            entry + control_ns(2, device) + delays.of_adder(self.mark_bits() as usize),
            entry + delays.of_luts(1 - stages.cycles[0]) + selection_ns(self.turns(), device),
            // The end of a pixel looks up the next entries.
            delays.register + control_ns(3, device) + rows.lookup_ns(device).max(columns.lookup_ns(device)),
        ];
        Paths {
            inside: inside.into_iter().fold(0.0, f64::max),
            from_input: delays.lut_memory_write,
            to_output: register_file_ns(self.credit_queue().credits, device),
            through: None,
        }
    }
}
