//! The bit heap: the bits that a compressor tree has yet to add, each in the column of its worth.

use crate::units::arithmetic::circuit::{Row, Wire};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// It exists already.
    Plain,
    /// The inverse of such a bit, or a constant.
    Inverted,
    /// A function of two bits, which has no LUT yet.
    Pair,
    /// The same of up to five.
    Gate,
}

#[derive(Clone, Copy)]
pub(super) struct Bit {
    pub column: usize,
    pub wire: Wire,
    pub kind: Kind,
    /// The first level that may read it.
    pub level: usize,
    /// For a function, the column in which its row starts, and how many such rows came before.
    pub start: usize,
    pub rank: usize,
}

#[derive(Clone)]
pub struct BitHeap {
    pub(super) bits: Vec<Bit>,
    pub(super) width: usize,
    /// The rows of `Kind::Gate` that start in each column.
    pub(super) gate_rows: Vec<usize>,
}

impl BitHeap {
    /// The sum is wanted modulo 2^`width`.
    pub fn new(width: u32) -> Self {
        Self { bits: Vec::new(), width: width as usize, gate_rows: vec![0; width as usize] }
    }

    pub(super) fn add_at(&mut self, row: &[Wire], start: usize, kind: Kind, level: usize) {
        let Some(&rank) = self.gate_rows.get(start) else { return };
        let bits = (start..self.width).zip(row).filter(|(_, wire)| **wire != Wire::ZERO);
        self.bits.extend(bits.map(|(column, &wire)| {
            let kind = if kind == Kind::Plain && wire.inverted { Kind::Inverted } else { kind };
            Bit { column, wire, kind, level, start, rank }
        }));
    }

    pub fn add_functions(&mut self, row: &[Wire], shift: u32, kind: Kind) {
        self.add_at(row, shift as usize, kind, 0);
        if let Some(rows) = self.gate_rows.get_mut(shift as usize) {
            *rows += usize::from(kind == Kind::Gate);
        }
    }

    pub fn add(&mut self, row: &[Wire], shift: u32) {
        self.add_functions(row, shift, Kind::Plain);
    }

    pub fn add_constant(&mut self, value: i128) {
        let row: Row =
            (0..self.width).map(|bit| Wire { inverted: value >> bit.min(127) & 1 == 1, ..Wire::ZERO }).collect();
        self.add(&row, 0);
    }
}
