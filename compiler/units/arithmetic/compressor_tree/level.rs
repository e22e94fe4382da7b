//! One level of a compressor tree's counters and adders.
//!
//! A carry chain takes a LUT for each bit that it removes. Where it merges logic, that LUT has five inputs to spare,
//! so one operand can be any small function for nothing: a partial product, or a digit of the count of five bits.
//! Then three LUTs remove five bits.

use std::cmp::Reverse;
use std::ops::Range;

use super::counters::{Shape, count};
use super::heap::{BitHeap, Kind};
use super::senses::Senses;
use crate::units::arithmetic::builder::Builder;
use crate::units::arithmetic::circuit::{Row, Wire, inverse, is_difference};

const VARYING: [Kind; 2] = [Kind::Inverted, Kind::Plain];
const EXISTING: [Kind; 3] = [Kind::Inverted, Kind::Plain, Kind::One];
const FUNCTIONS: [Kind; 2] = [Kind::Gate, Kind::Pair];
const ALL: [Kind; 5] = [Kind::Plain, Kind::One, Kind::Inverted, Kind::Pair, Kind::Gate];

/// What an adder is for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Any,
    /// Its second operand has only functions.
    ForFunctions,
    Last,
}

/// The bits that one level can read. What it makes goes back on the heap.
pub struct Level<'a, 'd> {
    heap: &'a mut BitHeap,
    circuit: &'a mut Builder<'d>,
    number: usize,
    /// For each column and kind, in falling order, since the least is mostly taken.
    columns: Vec<[Row; 5]>,
}

impl<'a, 'd> Level<'a, 'd> {
    pub fn open(heap: &'a mut BitHeap, circuit: &'a mut Builder<'d>, number: usize) -> Self {
        let mut columns: Vec<[Row; 5]> = vec![Default::default(); heap.width];
        for bit in heap.bits.extract_if(.., |bit| bit.level <= number) {
            columns[bit.column][bit.kind as usize].push(bit.wire);
        }
        columns.iter_mut().flatten().for_each(|wires| wires.sort_unstable_by_key(|&wire| Reverse(wire)));
        Self { heap, circuit, number, columns }
    }

    pub fn close(self) {
        // A function can wait for the LUT of a later level's adder.
        let may_wait = self.circuit.family().carry_chain.merges_logic;
        for (column, mut kinds) in self.columns.into_iter().enumerate() {
            for mut kind in ALL {
                let mut wires = std::mem::take(&mut kinds[kind as usize]);
                wires.reverse();
                if FUNCTIONS.contains(&kind) && !may_wait {
                    self.circuit.tally.gate_luts += wires.len();
                    wires = self.circuit.built(wires);
                    kind = Kind::Plain;
                }
                wires.into_iter().for_each(|wire| self.heap.add_at(&[wire], column, kind, self.number + 1));
            }
        }
    }

    fn put(&mut self, column: usize, wire: Wire, kind: Kind) {
        if let Some(kinds) = self.columns.get_mut(column) {
            let wires = &mut kinds[kind as usize];
            wires.insert(wires.partition_point(|&other| other > wire), wire);
        }
    }

    fn count(&self, column: usize, kinds: &[Kind]) -> usize {
        self.columns.get(column).map_or(0, |wires| kinds.iter().map(|&kind| wires[kind as usize].len()).sum())
    }

    /// Extends `row` by a bit of the first kind that there is: if it can, by the next bit of the same word.
    fn take(&mut self, column: usize, kinds: &[Kind], row: &mut Row) -> Option<Kind> {
        let kind = kinds.iter().copied().find(|&kind| self.count(column, &[kind]) > 0);
        let taken = kind.and_then(|kind| {
            let wires = &mut self.columns[column][kind as usize];
            let wanted = row.last().map_or(Wire::ZERO, |wire| wire.next());
            match wires.binary_search_by(|wire| wanted.cmp(wire)) {
                Ok(place) => Some(wires.remove(place)),
                Err(_) => wires.pop(),
            }
        });
        row.push(taken.unwrap_or(Wire::ZERO));
        kind
    }

    /// Takes the bits for one more counter into `rows`: those of its column, of the next, and last a constant.
    fn take_counted(&mut self, column: usize, shape: Shape, kinds: &[Kind], rows: &mut [Row]) {
        for (place, row) in rows.iter_mut().enumerate() {
            match place {
                _ if place < shape.low => self.take(column, kinds, row),
                _ if place < shape.low + shape.high => self.take(column + 1, kinds, row),
                _ => self.take(column, if shape.can_add_one() { &[Kind::One] } else { &[] }, row),
            };
        }
    }

    fn digits_of(&mut self, shape: Shape, mut rows: Vec<Row>) -> Vec<Row> {
        let high = rows.drain(shape.low..shape.low + shape.high).collect();
        count(self.circuit, rows, high, shape.digits())
    }

    /// Counts `size` bits in each of the columns, in LUTs of its own.
    fn counter(&mut self, columns: Range<usize>, size: usize, kinds: &[Kind]) {
        let shape = Shape::of_column(size);
        let mut rows = vec![Row::new(); size + 1];
        columns.clone().for_each(|column| self.take_counted(column, shape, kinds, &mut rows));
        for (start, digits) in (columns.start..).zip(self.digits_of(shape, rows)) {
            self.circuit.tally.gate_luts += digits.len().min(self.heap.width.saturating_sub(start));
            self.heap.add_at(&self.circuit.built(digits), start, Kind::Plain, self.number + 1);
        }
    }

    /// Whether a counter has its bits, and leaves enough others for the adders into which its digits merge.
    /// `coming` has the digits that other counters will put into each column.
    fn pays(&self, column: usize, shape: Shape, coming: &[usize]) -> bool {
        let taken = |place: usize| [shape.low, shape.high, 0][place];
        if (0..2).any(|place| self.count(column + place, &VARYING) < taken(place)) {
            return false;
        }
        let is_alone = |place: &usize| {
            let at = column + place;
            let partners =
                self.count(at, if *place == 0 && shape.can_add_one() { &VARYING } else { &EXISTING }) - taken(*place);
            at < self.heap.width && self.count(at, &FUNCTIONS) + coming[at] >= partners
        };
        let mut alone = (0..shape.digits()).filter(is_alone);
        alone.clone().count() < shape.removed_bits() && alone.all(|place| taken(place) == 0)
    }

    /// One counter in each column where it pays, with its digits left for the LUTs of adders. Says if there was any.
    fn count_into_adders(&mut self, shape: Shape) -> bool {
        let mut rows = vec![Row::new(); shape.low + shape.high + 1];
        let mut coming = vec![0; self.heap.width + shape.digits()];
        let mut columns = Vec::new();
        for column in 0..self.heap.width {
            if self.pays(column, shape, &coming) {
                self.take_counted(column, shape, &VARYING, &mut rows);
                coming[column..column + shape.digits()].iter_mut().for_each(|digits| *digits += 1);
                columns.push(column);
            }
        }
        if columns.is_empty() {
            return false;
        }
        for (place, digits) in self.digits_of(shape, rows).into_iter().enumerate() {
            columns.iter().zip(digits).for_each(|(column, wire)| self.put(column + place, wire, Kind::Gate));
        }
        true
    }

    /// The end of the columns from `start` on that have `least` bits.
    fn run_end(&self, start: usize, least: usize, kinds: &[Kind]) -> usize {
        start + (start..self.heap.width).take_while(|&column| self.count(column, kinds) >= least).count()
    }

    /// Adds the last two rows, once all their bits are there.
    pub fn finish(&mut self, start: usize) {
        if self.heap.bits.iter().all(|bit| bit.column < start) {
            self.adder(start..self.heap.width, Role::Last);
        }
    }

    /// Those with which an adder of these columns needs the fewest inverters.
    fn senses(&self, columns: Range<usize>, role: Role) -> Senses {
        let chain = self.circuit.family().carry_chain;
        let inverters = |senses: &Senses| -> usize {
            let of_column = |column: usize| senses.inverters(|kinds| self.count(column, kinds), chain);
            columns.clone().map(of_column).sum()
        };
        // The bits of an inverted sum need a LUT each where they have no partner, and at the circuit's output.
        let has_partners = match role {
            Role::Any => true,
            Role::ForFunctions => columns.clone().all(|column| self.count(column, &FUNCTIONS) > 0),
            Role::Last => false,
        };
        let choices = Senses::ALL.into_iter().filter(|senses| has_partners || !senses.inverts_sum());
        choices.min_by_key(inverters).expect("there is always a choice")
    }

    fn adder(&mut self, columns: Range<usize>, role: Role) {
        let Range { start, end } = columns;
        let chain = self.circuit.family().carry_chain;
        let senses = self.senses(columns, role);
        let seconds = senses.second_order(chain);
        let seconds = if role == Role::ForFunctions { &FUNCTIONS[..] } else { &seconds };
        let [mut first, mut second, mut carry] = [Row::new(), Row::new(), Row::new()];
        let is_function = |kind: Option<Kind>| usize::from(kind.is_some_and(Kind::is_function));
        let mut joins = 0;
        let mut bare_functions = 0;
        let mut merged_functions = 0;
        for column in start..end {
            let firsts = senses.first_order();
            let is_alone = self.count(column, &ALL) == 1;
            let bare = self.take(column, if is_alone { &firsts[..2] } else { &firsts }, &mut first);
            let merged = self.take(column, seconds, &mut second);
            joins += usize::from(merged.is_some());
            bare_functions += is_function(bare);
            merged_functions += is_function(merged);
        }
        bare_functions += is_function(self.take(start, &senses.carry_order(chain), &mut carry));
        let in_sense = |row: Row| if senses.inverts_sum() { inverse(&row) } else { row };
        let [first, second, carry] = [first, second, carry].map(in_sense);
        let width = (end + 1).min(self.heap.width) - start;
        let tally = &mut self.circuit.tally;
        if chain.merges_logic {
            tally.gate_luts += bare_functions;
            tally.adder_luts += joins;
        } else {
            let low_bits = 1 + usize::from(carry[0].inverted && !carry[0].is_constant());
            let low_bits = if is_difference(&second, chain) { low_bits } else { 0 };
            let chain_bits = low_bits + if chain.carry_out_takes_lut { width } else { end - start };
            tally.gate_luts += bare_functions + merged_functions;
            tally.adder_luts += chain_bits.next_multiple_of(chain.cell_bits);
        }
        let sum = in_sense(self.circuit.add(first, second, carry[0], width));
        self.heap.add_at(&sum, start, Kind::Plain, self.number + 1);
    }

    /// Counts three functions of two bits at a time, which takes LUTs of six inputs. Yosys avoids
    /// those, and gives one of the functions a further LUT.
    fn count_pairs(&mut self) {
        for start in 0..self.heap.width {
            while self.count(start, &[Kind::Pair]) >= 3 {
                let columns = start..self.run_end(start, 3, &[Kind::Pair]);
                self.circuit.tally.gate_luts += columns.len();
                self.counter(columns, 3, &[Kind::Pair]);
            }
        }
    }

    /// Adders for the functions alone, which leave all other bits to later counters. Says if there was any.
    fn merge_functions(&mut self) -> bool {
        let width = self.heap.width;
        let mut has_merged = false;
        for start in 0..width {
            while self.count(start, &FUNCTIONS) > 0 && self.count(start, &EXISTING) > 0 && self.count(start, &ALL) > 2 {
                let run = start..self.run_end(start, 1, &EXISTING);
                let last = run.rev().find(|&column| self.count(column, &FUNCTIONS) > 0).unwrap_or(start);
                self.adder(start..last + 1, Role::ForFunctions);
                has_merged = true;
            }
        }
        has_merged
    }

    /// In haste, bits that found no counter are added as they are, at a LUT each.
    pub fn compress(&mut self, counters: &[Shape], is_hasty: bool) {
        let has_wide_luts = self.circuit.family().lut_inputs >= 6;
        if has_wide_luts {
            self.count_pairs();
        }
        if self.circuit.family().carry_chain.merges_logic {
            for &shape in counters {
                while self.count_into_adders(shape) {}
            }
            if self.merge_functions() && !is_hasty {
                return;
            }
        }
        let counter_size = if has_wide_luts { 6 } else { 3 };
        for start in 0..self.heap.width {
            while let end = self.run_end(start, 2, &ALL)
                && end > start
            {
                let bits = self.count(start, &ALL);
                let is_short = end == start + 1;
                if bits == 2 && (is_short || !is_hasty) {
                    break;
                }
                // In one column alone, a carry chain is no smaller than plain LUTs.
                if is_short && self.count(start, &FUNCTIONS) == 0 && self.count(start, &VARYING) >= counter_size {
                    self.counter(start..end, counter_size, &VARYING);
                } else {
                    self.adder(start..end, Role::Any);
                }
            }
        }
    }
}
