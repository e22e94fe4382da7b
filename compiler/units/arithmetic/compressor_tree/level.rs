//! One level of a compressor tree's counters and adders.
//!
//! A carry chain takes a LUT for each bit that it removes. Where it merges logic, that LUT has five inputs to spare,
//! so one operand can be any small function for nothing: a partial product, or a digit of the count of five bits.
//! Then three LUTs remove five bits.

use std::collections::BTreeSet;

use super::heap::{Bit, BitHeap, Kind};
use crate::bits::bits_for;
use crate::units::arithmetic::builder::Builder;
use crate::units::arithmetic::circuit::{Op, Row, Wire};

const EXISTING: [Kind; 2] = [Kind::Inverted, Kind::Plain];
const FUNCTIONS: [Kind; 2] = [Kind::Gate, Kind::Pair];
/// The order in which each input of an adder takes the kinds.
const BARE_FIRST: [Kind; 4] = [Kind::Plain, Kind::Inverted, Kind::Pair, Kind::Gate];
const FUNCTIONS_FIRST: [Kind; 4] = [Kind::Gate, Kind::Pair, Kind::Inverted, Kind::Plain];

/// The bits that one level can read. What it makes goes back on the heap.
pub struct Level<'a, 'd> {
    heap: &'a mut BitHeap,
    circuit: &'a mut Builder<'d>,
    number: usize,
    /// For each column and kind. A serial number tells equal wires apart.
    columns: Vec<[BTreeSet<(Wire, usize)>; 4]>,
    serial: usize,
}

impl<'a, 'd> Level<'a, 'd> {
    pub fn open(heap: &'a mut BitHeap, circuit: &'a mut Builder<'d>, number: usize) -> Self {
        let (ready, later): (Vec<Bit>, _) = heap.bits.iter().partition(|bit| bit.level <= number);
        heap.bits = later;
        let mut level = Self { columns: vec![Default::default(); heap.width], heap, circuit, number, serial: 0 };
        ready.into_iter().for_each(|bit| level.put(bit.column, bit.wire, bit.kind));
        level
    }

    pub fn close(self) {
        // A function can wait for the LUT of a later level's adder.
        let may_wait = self.circuit.family().carry_chain.merges_logic;
        for (column, kinds) in self.columns.iter().enumerate() {
            for mut kind in BARE_FIRST {
                let mut wires: Row = kinds[kind as usize].iter().map(|&(wire, _)| wire).collect();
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
        self.serial += 1;
        if let Some(kinds) = self.columns.get_mut(column) {
            kinds[kind as usize].insert((wire, self.serial));
        }
    }

    fn count(&self, column: usize, kinds: &[Kind]) -> usize {
        self.columns.get(column).map_or(0, |sets| kinds.iter().map(|&kind| sets[kind as usize].len()).sum())
    }

    /// Extends `row` by a bit of the first kind that there is: if it can, by the next bit of the same word.
    fn take(&mut self, column: usize, kinds: &[Kind], row: &mut Row) -> Option<Kind> {
        let kind = kinds.iter().copied().find(|&kind| self.count(column, &[kind]) > 0);
        let taken = kind.and_then(|kind| {
            let set = &mut self.columns[column][kind as usize];
            let wanted = row.last().map_or(Wire::ZERO, |wire| wire.next());
            let found = *set.range((wanted, 0)..).next().filter(|found| found.0 == wanted).or(set.first())?;
            set.take(&found)
        });
        row.push(taken.map_or(Wire::ZERO, |taken| taken.0));
        kind
    }

    /// The digits of the count of set bits in each column of three, five or six rows.
    fn count_rows(&mut self, rows: Vec<Row>) -> Vec<Row> {
        let mut gate = |op: Op, rows: &[&Row]| self.circuit.gate(op, rows.iter().copied().cloned().collect());
        let is_slice = |row: &Row| row.windows(2).all(|pair| pair[0].next() == pair[1]);
        let rows: Vec<Row> =
            rows.into_iter().map(|row| if is_slice(&row) { row } else { gate(Op::Copy, &[&row]) }).collect();
        let mut add =
            |rows: &[&Row]| [Op::Xor, if rows.len() == 3 { Op::Majority } else { Op::And }].map(|op| gate(op, rows));
        let [ones, twos] = add(&[&rows[0], &rows[1], &rows[2]]);
        let (ones, carries) = match &rows[3..] {
            [] => return vec![ones, twos],
            [fourth, fifth] => {
                let [ones, carry] = add(&[&ones, fourth, fifth]);
                (ones, vec![twos, carry])
            }
            others => {
                let [more_ones, more_twos] = add(&others.iter().collect::<Vec<_>>());
                let [ones, carry] = add(&[&ones, &more_ones]);
                (ones, vec![twos, more_twos, carry])
            }
        };
        let [twos, fours] = add(&carries.iter().collect::<Vec<_>>());
        vec![ones, twos, fours]
    }

    /// Counts `size` bits in each of the columns, in LUTs of its own or, if it `merges`, in those of this level's adders.
    fn counter(&mut self, columns: std::ops::Range<usize>, size: usize, kinds: &[Kind], merges: bool) {
        let mut rows = vec![Row::new(); size];
        for column in columns.clone() {
            rows.iter_mut().for_each(|row| _ = self.take(column, kinds, row));
        }
        for (place, digits) in self.count_rows(rows).into_iter().enumerate() {
            let start = columns.start + place;
            if merges {
                (start..).zip(digits).for_each(|(column, wire)| self.put(column, wire, Kind::Gate));
            } else {
                self.circuit.tally.gate_luts += digits.len().min(self.heap.width.saturating_sub(start));
                self.heap.add_at(&self.circuit.built(digits), start, Kind::Plain, self.number + 1);
            }
        }
    }

    /// The end of the columns from `start` on where a count of `size` bits finds adders to merge into.
    fn merging_end(&self, start: usize, size: usize) -> usize {
        let digits = bits_for(size as u128) as usize;
        let spare = |column: usize, pending: usize| {
            self.count(column, &EXISTING).saturating_sub(self.count(column, &FUNCTIONS) + pending)
        };
        let pays = |column: &usize| {
            let pending = |place: usize| (column - start).min(digits - 1 - place);
            let is_alone =
                |place: &usize| column + place < self.heap.width && spare(column + place, pending(*place)) == 0;
            spare(*column, pending(0)) > size && (1..digits).filter(is_alone).count() < digits - 1
        };
        start + (start..self.heap.width).take_while(pays).count()
    }

    /// The end of the columns from `start` on that have `least` bits.
    fn run_end(&self, start: usize, least: usize, kinds: &[Kind]) -> usize {
        start + (start..self.heap.width).take_while(|&column| self.count(column, kinds) >= least).count()
    }

    /// Adds the last two rows, once all their bits are there.
    pub fn finish(&mut self, start: usize) {
        if self.heap.bits.iter().all(|bit| bit.column < start) {
            self.adder(start, self.heap.width);
        }
    }

    fn adder(&mut self, start: usize, end: usize) {
        let [mut first, mut second, mut carry] = [Row::new(), Row::new(), Row::new()];
        let is_function = |kind: Option<Kind>| usize::from(kind.is_some_and(|kind| FUNCTIONS.contains(&kind)));
        let mut joins = 0;
        let mut bare_functions = 0;
        let mut merged_functions = 0;
        for column in start..end {
            let alone = self.count(column, &BARE_FIRST) == 1;
            let bare = self.take(column, if alone { &[Kind::Plain] } else { &BARE_FIRST }, &mut first);
            let merged = self.take(column, &FUNCTIONS_FIRST, &mut second);
            joins += usize::from(merged.is_some());
            bare_functions += is_function(bare);
            merged_functions += is_function(merged);
        }
        bare_functions += is_function(self.take(start, &BARE_FIRST, &mut carry));
        let width = (end + 1).min(self.heap.width) - start;
        let chain = self.circuit.family().carry_chain;
        let tally = &mut self.circuit.tally;
        if chain.merges_logic {
            tally.gate_luts += bare_functions;
            tally.adder_luts += joins;
        } else {
            let chain_bits = if chain.carry_out_takes_lut { width } else { end - start };
            tally.gate_luts += bare_functions + merged_functions;
            tally.adder_luts += chain_bits.next_multiple_of(chain.cell_bits);
        }
        let sum = self.circuit.add(first, second, carry[0], width);
        self.heap.add_at(&sum, start, Kind::Plain, self.number + 1);
    }

    /// Counts three functions of two bits at a time, which takes LUTs of six inputs.
    fn count_pairs(&mut self) {
        for start in 0..self.heap.width {
            while self.count(start, &[Kind::Pair]) >= 3 {
                self.counter(start..self.run_end(start, 3, &[Kind::Pair]), 3, &[Kind::Pair], false);
            }
        }
    }

    /// Counts `size` bits at a time, wherever the digits can merge into the LUTs of adders.
    fn count_into_adders(&mut self, size: usize) {
        for start in 0..self.heap.width {
            while let end = self.merging_end(start, size)
                && end > start
            {
                self.counter(start..end, size, &EXISTING, true);
            }
        }
    }

    pub fn compress(&mut self, is_hasty: bool) {
        let has_wide_luts = self.circuit.family().lut_inputs >= 6;
        if has_wide_luts {
            self.count_pairs();
        }
        if self.circuit.family().carry_chain.merges_logic {
            self.count_into_adders(5);
            self.count_into_adders(3);
        }
        let counter_size = if has_wide_luts { 6 } else { 3 };
        for start in 0..self.heap.width {
            while let end = self.run_end(start, 2, &BARE_FIRST)
                && end > start
            {
                let bits = self.count(start, &BARE_FIRST);
                let existing = self.count(start, &EXISTING);
                let is_short = end == start + 1;
                if bits == 2 && (is_short || !is_hasty) {
                    break;
                }
                // In one column alone, a carry chain is no smaller than plain LUTs.
                if is_short && existing == bits && bits >= counter_size {
                    self.counter(start..end, counter_size, &EXISTING, false);
                } else {
                    self.adder(start, end);
                }
            }
        }
    }
}
