//! The line buffer (`pleat_line_buffer`).

mod schedule;
mod timing;

use self::schedule::Marks;
pub use self::schedule::Schedule;
use super::bank::Bank;
use super::credit_queue::CreditQueue;
use super::encoding::{Encoding, padding_word};
use super::instance::Instance;
use super::max_plus::{Events, Timing};
use super::memory::{Memory, RamStyle, read_cycles};
use super::parts::{counters, selection};
use super::{Format, Movement, Unit};
use crate::bits::{Bits, index_bits, signed_bits};
use crate::integer::window::Axis;
use crate::target::{Device, Resources, Term};

/// From the cycle that starts a read to its address at the memory.
const ADDRESS_CYCLES: usize = 2;
/// A read reaches the memory two cycles after its word was given up, so the writer stays that far behind.
const GUARD_WORDS: usize = 2;

pub struct LineBuffer<'a> {
    pub schedule: &'a Schedule<'a>,
    /// Its lanes are the channels of a word.
    pub input: Format,
    /// How the consumer sees the beats.
    pub output: Format,
    pub groups: usize,
    pub ports: usize,
    pub ram_style: RamStyle,
    /// Whether a host loads the padding's code, which follows the zero point of the input.
    pub is_loaded: bool,
    pub device: &'a Device,
}

impl LineBuffer<'_> {
    fn folds(&self) -> i64 {
        self.input.row_beats() as i64
    }

    fn pixel_beats(&self) -> usize {
        self.input.row_beats() * self.schedule.window.taps().div_ceil(self.ports)
    }

    /// In words. Two more cover the cycle that a word takes to be seen, and its place to be seen free.
    fn capacity(&self) -> usize {
        self.schedule.capacity * self.input.row_beats() + 2
    }

    pub fn ring(&self) -> Memory {
        Memory { style: self.ram_style, ..Memory::ram(self.capacity() + GUARD_WORDS, self.input.width()) }
    }

    fn credit_queue(&self) -> CreditQueue {
        CreditQueue::new(ADDRESS_CYCLES + read_cycles([self.ring()], self.device), 1)
    }

    fn mark_bits(&self) -> u32 {
        let longest = |(from, to): &(Marks, Marks)| (to.need - from.need).abs() + (to.keep - from.keep).abs();
        let longest = self.schedule.moves().iter().flatten().map(longest).max().unwrap_or(0);
        let bound = 2 * self.capacity() as i64 + (longest + self.schedule.marks(0).need + 1) * self.folds();
        signed_bits((-bound).into(), bound.into())
    }

    fn table_memories(&self) -> [Memory; 2] {
        let window = &self.schedule.window;
        let moves = (index_bits(self.ring().depth) + 2 * self.mark_bits()) as usize;
        [
            Memory::rom(window.rows.positions(), moves + window.rows.taps + 1),
            Memory::rom(window.columns.positions(), moves + window.columns.taps),
        ]
    }
}

impl Unit for LineBuffer<'_> {
    fn role(&self) -> &'static str {
        "window"
    }

    fn movement(&self) -> Option<Movement> {
        (self.schedule.window.taps() == 1).then_some(Movement::Pixels)
    }

    fn inputs(&self) -> Vec<Format> {
        vec![self.input]
    }

    fn outputs(&self) -> Vec<Format> {
        vec![self.output]
    }

    fn timing(&self) -> Timing {
        let reads = self.output.beats();
        let timing = self.credit_queue().rules(Timing::with_steps(reads), Events::Step);
        timing::add_ring_rules(timing, self.schedule, self.input.row_beats(), self.pixel_beats(), self.capacity())
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let address = f64::from(index_bits(self.ring().depth));
        let marks = f64::from(self.mark_bits());
        let window = &self.schedule.window;
        let ring = self.ring();
        let turns = window.taps().div_ceil(self.ports);
        let port = ring.cost(device)
            + selection(1 + usize::from(window.is_padded()), ring.width, device)
            + device.logic(Term::WindowPorts, address * if turns > 1 { 4.0 } else { 3.0 }, 2.0 * address + 4.0);
        port * self.ports
            + counters(
                [ring.depth, turns, self.folds() as usize, window.rows.positions(), window.columns.positions()],
                device,
            )
            + self.credit_queue().cost(self.output.width(), device)
            + device.logic(Term::Windows, 4.0 * address + 6.0 * marks, address + 2.0 * marks)
    }

    /// Most entries of a table are alike, so that few of its columns differ.
    fn table_cost(&self, device: &Device) -> Resources {
        self.table_memories().iter().map(|table| Memory::rom(table.depth, 6).cost(device)).sum()
    }

    fn instance(&self, device: &Device) -> Instance {
        let window = &self.schedule.window;
        let depth = self.ring().depth;
        let folds = self.folds();
        let address_bits = index_bits(depth);
        let mark_bits = self.mark_bits();
        let in_ring = |words: i64| words.rem_euclid(depth as i64);
        let entry = |(from, to): (Marks, Marks), axis: &Axis, position: usize, word: &mut Bits| {
            word.push(in_ring((to.base - from.base) * folds - (folds - 1)).into(), address_bits);
            word.push(((to.need - from.need) * folds).into(), mark_bits);
            word.push(((to.keep - from.keep) * folds).into(), mark_bits);
            axis.offsets(position).for_each(|tap| word.push(tap.is_some().into(), 1));
        };
        let [row_moves, column_moves] = self.schedule.moves();
        let [row_memory, column_memory] = self.table_memories();
        let rows = Bank::new(row_memory, device, |row, word| {
            entry(row_moves[row], &window.rows, row, word);
            word.push(self.schedule.releases_along(row).into(), 1);
        });
        let columns =
            Bank::new(column_memory, device, |column, word| entry(column_moves[column], &window.columns, column, word));
        let pitch = |axis: &Axis| in_ring(axis.dilation * axis.pitch * folds) as usize;
        let first = self.schedule.marks(0);
        let loads_padding = self.is_loaded && window.is_padded();
        let mut instance = Instance::of("line_buffer").numbers([
            ("LANES", self.input.lanes),
            ("CODE_BITS", self.input.bits as usize),
            ("LOADED_PADDING", loads_padding.into()),
            ("GROUPS", self.groups),
            ("FOLDS", folds as usize),
            ("PORTS", self.ports),
            ("KERNEL_ROWS", window.rows.taps),
            ("KERNEL_COLUMNS", window.columns.taps),
            ("ROW_PITCH", pitch(&window.rows)),
            ("COLUMN_PITCH", pitch(&window.columns)),
            ("ROWS", window.rows.positions()),
            ("COLUMNS", window.columns.positions()),
            ("DEPTH", depth),
            ("STYLE", self.ring().style_number(device)),
            ("MARK_BITS", mark_bits as usize),
            ("CREDITS", self.credit_queue().credits),
        ]);
        if loads_padding {
            let code_bits = self.input.bits;
            let register = Memory::table(1, code_bits as usize, true);
            let padding = Bank::holding(padding_word(window.padding, code_bits), register, device);
            instance = instance.rom("padding", padding, 1).encoded(Encoding::Padding { code_bits });
        } else {
            // No tap of a loaded window reads it, and the Verilog must not follow the model.
            instance = instance.sized("PADDING", if self.is_loaded { 0 } else { window.padding }, self.input.bits);
            instance = instance.idle_output("padding_address", 1).idle_input("padding_data", self.input.bits as usize);
        }
        instance
            .sized("FIRST_BASE", in_ring(first.base * folds), address_bits)
            .sized("FIRST_LEAD", -(first.need + 1) * folds, mark_bits)
            .sized("FIRST_ROOM", first.keep * folds + self.capacity() as i64 - 1, mark_bits)
            .rom("rows", rows, 1)
            .rom("columns", columns, 1)
    }
}
