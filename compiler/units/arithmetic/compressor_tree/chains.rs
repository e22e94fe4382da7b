//! Adds rows of partial products to running sums. Where carry chains merge logic, a row then costs only the LUTs that
//! make it, and just the first row of each sum is left for the tree to remove.

use super::heap::{BitHeap, GateRow, Kind};
use crate::bits::bits_for;
use crate::units::arithmetic::builder::Builder;
use crate::units::arithmetic::circuit::{Row, Wire, extended};

struct RunningSum {
    start: usize,
    row: Row,
    greatest: u128,
    /// `Gate` while it is only its first row.
    kind: Kind,
}

impl BitHeap {
    /// Turns the rows of gates into bits, after adding up to `length` of them in each chain.
    pub(super) fn chain_rows(&mut self, length: usize, circuit: &mut Builder) {
        let mut rows = std::mem::take(&mut self.gate_rows);
        rows.sort_by_key(|row| row.start);
        let mut carries = vec![Row::new(); self.width];
        let is_carry = |kind: Kind, wire: Wire| length > 1 && !kind.is_function() && circuit.level(wire) == 0;
        for bit in self.bits.extract_if(.., |bit| is_carry(bit.kind, bit.wire)) {
            carries[bit.column].push(bit.wire);
        }
        let mut rest = &rows[..];
        for chains_left in (1..=rows.len().div_ceil(length)).rev() {
            let (chain, later) = rest.split_at(rest.len().div_ceil(chains_left));
            self.add_chain(chain, &mut carries, circuit);
            rest = later;
        }
        for (column, wires) in carries.into_iter().enumerate() {
            wires.into_iter().for_each(|wire| self.add_at(&[wire], column, Kind::Plain, 0));
        }
    }

    fn add_chain(&mut self, rows: &[GateRow], carries: &mut [Row], circuit: &mut Builder) {
        let first = &rows[0];
        let mut sum =
            RunningSum { start: first.start, row: first.wires.clone(), greatest: first.greatest(), kind: Kind::Gate };
        for row in &rows[1..] {
            let shift = row.start - sum.start;
            let (finished, running) = sum.row.split_at(shift.min(sum.row.len()));
            self.add_at(finished, sum.start, sum.kind, 0);
            let carry = carries[row.start].pop().unwrap_or(Wire::ZERO);
            let greatest = (sum.greatest >> shift) + row.greatest() + u128::from(carry != Wire::ZERO);
            let width = (bits_for(greatest) as usize).min(self.width - row.start);
            let [first, second] =
                [running, &row.wires].map(|operand| extended(operand, running.len().max(row.wires.len()), Wire::ZERO));
            circuit.tally.adder_luts += row.wires.len();
            circuit.tally.gate_luts += if sum.kind == Kind::Gate { running.len() } else { 0 };
            let total = circuit.add(first, second, carry, width);
            sum = RunningSum { start: row.start, row: total, greatest, kind: Kind::Plain };
        }
        self.add_at(&sum.row, sum.start, sum.kind, 0);
    }
}
