//! Counters: gates that give the sum of a few bits in one column, or in two neighbouring ones.

use crate::bits::bits_for;
use crate::units::arithmetic::builder::Builder;
use crate::units::arithmetic::circuit::{Op, Row, Wire};

/// The bits that a counter takes from its own column, and from the next.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub low: usize,
    pub high: usize,
}

const FIVE: Shape = Shape::of_column(5);
const FOUR_AND_ONE: Shape = Shape { low: 4, high: 1 };
const THREE_AND_TWO: Shape = Shape { low: 3, high: 2 };
const THREE: Shape = Shape::of_column(3);
const TWO_AND_TWO: Shape = Shape { low: 2, high: 2 };

/// Counters whose digits can merge into adders, in the order in which they take their bits. No order is best for all heaps.
pub const MERGING: [&[Shape]; 5] = [
    &[FIVE, FOUR_AND_ONE, THREE_AND_TWO, THREE, TWO_AND_TWO],
    &[FIVE, FOUR_AND_ONE, THREE_AND_TWO],
    &[FOUR_AND_ONE, FIVE, THREE_AND_TWO, TWO_AND_TWO, THREE],
    &[FIVE, THREE_AND_TWO, FOUR_AND_ONE, TWO_AND_TWO],
    &[FOUR_AND_ONE, THREE_AND_TWO, FIVE],
];

impl Shape {
    pub const fn of_column(low: usize) -> Self {
        Self { low, high: 0 }
    }

    fn greatest(self) -> usize {
        self.low + 2 * self.high
    }

    pub fn digits(self) -> usize {
        bits_for(self.greatest() as u128) as usize
    }

    pub fn removed_bits(self) -> usize {
        self.low + self.high - self.digits()
    }

    /// A constant takes no input of a LUT, but the digits must have room for it.
    pub fn can_add_one(self) -> bool {
        self.low < 6 && self.greatest() + 1 < 1 << self.digits()
    }
}

/// Gives a row of ones and a row of carries for the bits of two or three rows.
fn add_bits(circuit: &mut Builder, rows: Vec<Row>) -> [Row; 2] {
    let carry = if rows.len() == 3 { Op::Majority } else { Op::And };
    [circuit.gate(Op::Xor, rows.clone()), circuit.gate(carry, rows)]
}

/// Reduces the rows of one column to a single row, and returns that with the carries.
fn add_column(circuit: &mut Builder, mut rows: Vec<Row>) -> (Row, Vec<Row>) {
    let mut carries = Vec::new();
    while rows.len() > 1 {
        let taken = rows.drain(..rows.len().min(3)).collect();
        let [ones, carry] = add_bits(circuit, taken);
        rows.push(ones);
        carries.push(carry);
    }
    (rows.remove(0), carries)
}

/// The digits of several counters of one shape, as floating gates. Each row has one bit for each counter.
pub fn count(circuit: &mut Builder, low: Vec<Row>, high: Vec<Row>, digits: usize) -> Vec<Row> {
    // A row that is read several times is written out once.
    let mut named = |rows: Vec<Row>| -> Vec<Row> {
        let is_slice = |row: &Row| row.windows(2).all(|pair| pair[0].next() == pair[1]);
        let used = rows.into_iter().filter(|row| row.iter().any(|&wire| wire != Wire::ZERO));
        used.map(|row| if is_slice(&row) { row } else { circuit.gate(Op::Copy, vec![row]) }).collect()
    };
    let low = named(low);
    let high = named(high);
    let (ones, carries) = add_column(circuit, low);
    let (twos, carries) = add_column(circuit, [high, carries].concat());
    if digits == 2 {
        return vec![ones, twos];
    }
    vec![ones, twos, circuit.gate(Op::Xor, carries)]
}
