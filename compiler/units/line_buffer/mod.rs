//! The line buffer (`pleat_line_buffer`).

mod banks;
mod pipeline;
mod schedule;
mod steering;
mod timing;

use std::rc::Rc;

pub use self::banks::Banks;
pub use self::schedule::Schedule;
use self::steering::Entry;
pub use self::steering::Steering;
#[cfg(test)]
pub use self::timing::add_ring_rules;
use super::bank::Bank;
use super::credit_queue::CreditQueue;
use super::instance::Instance;
use super::max_plus::{Events, Timing};
use super::memory::{Memory, RamStyle};
use super::padding::Padding;
use super::parts::{counters, registers, selection};
use super::paths::Paths;
use super::{Format, Movement, Unit};
use crate::bits::{Bits, index_bits, signed_bits};
use crate::target::{Device, Resources, Term};

#[derive(Clone)]
pub struct LineBuffer<'a> {
    pub steering: Rc<Steering>,
    /// A beat is a word.
    pub input: Format,
    /// How the consumer sees the beats.
    pub output: Format,
    /// The groups among a word's channels, which leave interleaved.
    pub groups: usize,
    /// The taps in an output beat.
    pub ports: usize,
    pub banks: Banks,
    /// The pixels that the ring holds.
    pub held_pixels: usize,
    pub ram_style: RamStyle,
    /// Whether a host loads the padding's code.
    pub is_loaded: bool,
    pub device: &'a Device,
}

impl LineBuffer<'_> {
    /// The same buffer, in the banks that make it cheapest, or with copies of a ring that is too small for banks to pay.
    pub fn banked(self) -> Self {
        let options = Banks::options(&self.steering, self.folds(), self.ports);
        let in_banks: Vec<Self> = options.into_iter().map(|banks| Self { banks, ..self.clone() }).collect();
        let price = |buffer: &Self| buffer.device.price(buffer.logic_cost(buffer.device)) as u64;
        [self].into_iter().chain(in_banks).min_by_key(price).expect("there is the buffer itself")
    }

    fn schedule(&self) -> &Schedule<'static> {
        &self.steering.schedule
    }

    /// The words of a pixel.
    pub fn folds(&self) -> usize {
        self.input.beats() / self.schedule().input_pixels as usize
    }

    /// The beats in which one word of every tap leaves.
    pub fn turns(&self) -> usize {
        self.steering.window().taps().div_ceil(self.ports)
    }

    /// In words. Two more cover the cycle that a word takes to be seen, and its place to be seen free.
    fn capacity(&self) -> usize {
        self.held_pixels * self.folds() + 2
    }

    /// The words of an input row where a gap follows it, and else 1.
    fn row_words(&self) -> usize {
        self.steering.image_width.filter(|_| self.banks.row_gap > 0).map_or(1, |width| width * self.folds())
    }

    /// Of the whole ring, with its gaps.
    fn depth(&self) -> usize {
        // A read reaches the memory some cycles after its word was given up, so the writer stays that far behind.
        let words = self.capacity() + self.most_address_cycles();
        let with_gaps = words + words.div_ceil(self.row_words()) * self.banks.row_gap;
        with_gaps.max(2 * self.banks.count()).next_multiple_of(self.banks.count() << self.banks.shift)
    }

    /// One bank, or one copy of the ring.
    pub fn memory(&self) -> Memory {
        Memory { style: self.ram_style, ..Memory::ram(self.depth() / self.banks.count(), self.input.width()) }
    }

    fn credit_queue(&self) -> CreditQueue {
        CreditQueue::new(self.address_stages().total_cycles() + 1 + self.word_cycles(), 1)
    }

    pub fn mark_bits(&self) -> u32 {
        let furthest = self.steering.longest_move() + self.schedule().marks(0).need + 1;
        let bound = 2 * self.capacity() as i64 + furthest * self.folds() as i64;
        signed_bits((-bound).into(), bound.into())
    }

    fn table_memories(&self) -> [Memory; 2] {
        let window = self.steering.window();
        let base_moves = 1 + u32::from(self.has_wrapped_moves());
        let moves = (base_moves * index_bits(self.depth()) + 2 * self.mark_bits()) as usize;
        [
            Memory::rom(self.steering.rows.entries.len(), moves + window.rows.taps + 1),
            Memory::rom(self.steering.columns.entries.len(), moves + window.columns.taps),
        ]
    }

    fn in_ring(&self, words: i64) -> i64 {
        words.rem_euclid(self.depth() as i64)
    }

    /// The words that lie between two pixels, so many pixels and input rows apart.
    fn distance(&self, pixels: i64, rows: i64) -> i64 {
        pixels * self.folds() as i64 + rows * self.banks.row_gap as i64
    }

    fn tables(&self, device: &Device) -> [Bank; 2] {
        let folds = self.folds() as i64;
        let address_bits = index_bits(self.depth());
        let mark_bits = self.mark_bits();
        let encode = |entry: &Entry, word: &mut Bits| {
            let base_move = self.in_ring(self.distance(entry.base, entry.rows) - (folds - 1));
            word.push(base_move.into(), address_bits);
            // Like `base`, `need` has moved on with each fold but the last. The Verilog adds both marks' moves negated.
            word.push((folds - 1 - entry.need * folds).into(), mark_bits);
            word.push((-entry.keep * folds).into(), mark_bits);
            if self.has_wrapped_moves() {
                word.push((base_move - self.depth() as i64).into(), address_bits);
            }
            entry.is_inside.iter().for_each(|&is_inside| word.push(is_inside.into(), 1));
        };
        let [row_memory, column_memory] = self.table_memories();
        let rows = Bank::new(row_memory, device, |index, word| {
            let entry = &self.steering.rows.entries[index];
            encode(entry, word);
            word.push(entry.releases.into(), 1);
        });
        [rows, Bank::new(column_memory, device, |index, word| encode(&self.steering.columns.entries[index], word))]
    }
}

impl Unit for LineBuffer<'_> {
    fn role(&self) -> &'static str {
        "window"
    }

    fn movement(&self) -> Option<Movement> {
        (self.steering.window().taps() == 1).then_some(Movement::Pixels)
    }

    fn inputs(&self) -> Vec<Format> {
        vec![self.input]
    }

    fn outputs(&self) -> Vec<Format> {
        vec![self.output]
    }

    fn timing(&self) -> Timing {
        let timing = self.credit_queue().rules(Timing::with_steps(self.output.beats()), Events::Step);
        timing::add_ring_rules(timing, self.schedule(), self.folds(), self.turns(), self.capacity())
    }

    fn paths(&self, _: &Device) -> Paths {
        self.longest_paths()
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let address = f64::from(index_bits(self.depth()));
        let marks = f64::from(self.mark_bits());
        let banks = self.banks.count();
        let offset_varies = self.turns() > 1 || banks > 1;
        // All memories have the same address bits below those of the bank.
        let own_bits = address - f64::from(self.banks.shift);
        let address_flip_flops = self.address_stages().total_cycles() as f64 * own_bits + 4.0;
        let memory = self.memory().cost(device)
            + device.logic(Term::WindowPorts, own_bits * if offset_varies { 4.0 } else { 3.0 }, address_flip_flops);
        let port = selection(banks + usize::from(self.steering.is_padded), self.input.width(), device)
            + registers(self.banks.bits as usize * self.credit_queue().delay, device);
        let skipping_gaps = counters([self.row_words()], device) + device.logic(Term::Windows, 2.0 * address, 0.0);
        memory * if banks > 1 { banks } else { self.ports }
            + port * self.ports
            + skipping_gaps * usize::from(self.banks.row_gap > 0)
            + device.logic(Term::Windows, address, address) * usize::from(self.has_wrapped_moves())
            + counters([self.depth(), self.turns(), self.folds()], device)
            + self.steering.rows.counter_cost(device)
            + self.steering.columns.counter_cost(device)
            + self.credit_queue().cost(self.output.width(), device)
            + device.logic(Term::Windows, 4.0 * address + 3.0 * marks, address + 2.0 * marks)
            + registers(2 * self.banks.shift as usize, device)
    }

    /// Most entries of a table are alike, so that few of its columns differ.
    fn table_cost(&self, device: &Device) -> Resources {
        self.table_memories().iter().map(|table| Memory::rom(table.depth, 6).cost(device)).sum()
    }

    fn instance(&self, device: &Device) -> Instance {
        let Steering { rows, columns, is_padded, .. } = &*self.steering;
        let window = self.steering.window();
        let [row_pitch, column_pitch] = banks::pitches(&self.steering, self.folds(), self.banks.row_gap);
        let [offset_cycles, sum_cycles, wrap_cycles] = self.address_stages().cycles;
        let instance = Instance::of("line_buffer")
            .numbers([
                ("LANES", self.input.lanes),
                ("GROUPS", self.groups),
                ("FOLDS", self.folds()),
                ("PORTS", self.ports),
                ("BANK_BITS", self.banks.bits as usize),
                ("BANK_SHIFT", self.banks.shift as usize),
                ("ROW_WORDS", self.row_words()),
                ("ROW_GAP", self.banks.row_gap),
                ("KERNEL_ROWS", window.rows.taps),
                ("KERNEL_COLUMNS", window.columns.taps),
                ("ROW_PITCH", self.in_ring(row_pitch) as usize),
                ("COLUMN_PITCH", self.in_ring(column_pitch) as usize),
                ("DEPTH", self.depth()),
                ("STYLE", self.memory().style_number(device)),
                ("OFFSET_CYCLES", offset_cycles),
                ("SUM_CYCLES", sum_cycles),
                ("WRAP_CYCLES", wrap_cycles),
                ("WORD_CYCLES", self.word_cycles()),
                ("WRAPPED_MOVES", self.has_wrapped_moves().into()),
                ("MARK_BITS", self.mark_bits() as usize),
                ("CREDITS", self.credit_queue().credits),
            ])
            .numbers(rows.parameters(["ROW_ENTRIES", "ROW_LOOP_FIRST", "ROW_LOOP_LAST", "ROW_TRIPS"]))
            .numbers(columns.parameters(["COLUMN_ENTRIES", "COLUMN_LOOP_FIRST", "COLUMN_LOOP_LAST", "COLUMN_TRIPS"]));
        let padding = Padding { code: window.padding, code_bits: self.input.bits, is_loaded: self.is_loaded };
        let first = self.schedule().marks(0);
        let first_base = self.in_ring(self.distance(first.base, window.rows.origins[0]));
        let folds = self.folds() as i64;
        let [row_table, column_table] = self.tables(device);
        padding
            .attach(instance, *is_padded, device)
            .sized("FIRST_BASE", first_base, index_bits(self.depth()))
            .sized("FIRST_LEAD", -first.need * folds - 1, self.mark_bits())
            .sized("FIRST_EXCESS", -first.keep * folds - self.capacity() as i64, self.mark_bits())
            .rom("rows", row_table, 1)
            .rom("columns", column_table, 1)
    }
}
