//! The bit heap: the bits that a compressor tree has yet to add, each in the column of its worth.

use crate::units::arithmetic::circuit::{Row, Wire, constant};
use crate::units::arithmetic::formula::{Product, number, unsigned};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// It exists already.
    Plain,
    /// The inverse of such a bit.
    Inverted,
    /// The constant.
    One,
    /// A function of two bits, which has no LUT yet.
    Pair,
    /// The same of up to five.
    Gate,
}

impl Kind {
    pub(super) fn is_function(self) -> bool {
        matches!(self, Self::Pair | Self::Gate)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Bit {
    pub column: usize,
    pub wire: Wire,
    pub kind: Kind,
    /// The first level that may read it.
    pub level: usize,
}

/// A word whose bits are all of `Kind::Gate`.
#[derive(Clone)]
pub(super) struct GateRow {
    pub start: usize,
    pub wires: Row,
}

impl GateRow {
    pub fn greatest(&self) -> u128 {
        (1 << self.wires.len()) - 1
    }
}

#[derive(Clone)]
pub struct BitHeap {
    pub(super) bits: Vec<Bit>,
    pub(super) width: usize,
    pub(super) gate_rows: Vec<GateRow>,
    /// What all these come to.
    pub(super) products: Vec<Product>,
}

impl BitHeap {
    /// The sum is wanted modulo 2^`width`.
    pub fn new(width: u32) -> Self {
        Self { bits: Vec::new(), width: width as usize, gate_rows: Vec::new(), products: Vec::new() }
    }

    pub(super) fn for_trial(&self) -> Self {
        Self { bits: self.bits.clone(), width: self.width, gate_rows: self.gate_rows.clone(), products: Vec::new() }
    }

    /// Runs `fill`, and states that all it adds comes to these `products`.
    pub fn add_as(&mut self, products: Vec<Product>, fill: impl FnOnce(&mut Self)) {
        let before = self.products.len();
        fill(self);
        self.products.truncate(before);
        self.products.extend(products);
    }

    pub(super) fn add_at(&mut self, row: &[Wire], start: usize, kind: Kind, level: usize) {
        let bits = (start..self.width).zip(row).filter(|(_, wire)| **wire != Wire::ZERO);
        self.bits.extend(bits.map(|(column, &wire)| {
            let kind = match kind {
                _ if wire.is_constant() => Kind::One,
                Kind::Plain if wire.inverted => Kind::Inverted,
                _ => kind,
            };
            Bit { column, wire, kind, level }
        }));
    }

    pub fn add_functions(&mut self, row: &[Wire], shift: u32, kind: Kind) {
        self.products.push([unsigned(row, shift), number(1)]);
        let start = shift as usize;
        if kind == Kind::Gate && start < self.width {
            self.gate_rows.push(GateRow { start, wires: row[..row.len().min(self.width - start)].to_vec() });
        } else {
            self.add_at(row, start, kind, 0);
        }
    }

    pub fn add(&mut self, row: &[Wire], shift: u32) {
        self.add_functions(row, shift, Kind::Plain);
    }

    pub fn add_constant(&mut self, value: i128) {
        self.add_at(&constant(value, self.width), 0, Kind::One, 0);
        self.products.push([number(value), number(1)]);
    }
}
