//! The offsets that a dot product adds, as one more row on its heap.

use crate::units::arithmetic::builder::Builder;
use crate::units::arithmetic::circuit::{Row, Wire};

/// For each bit, its value if all offsets agree in it.
pub struct OffsetBits(Vec<Option<bool>>);

impl OffsetBits {
    /// Of these offsets, in two's complement.
    pub fn of(offsets: impl IntoIterator<Item = i128>, bits: u32) -> Self {
        let mut in_all = -1;
        let mut in_any = 0;
        for offset in offsets {
            in_all &= offset;
            in_any |= offset;
        }
        let bit_of = |value: i128, place: u32| value >> place.min(i128::BITS - 1) & 1 == 1;
        let agreed = |place: u32| Some(bit_of(in_all, place)).filter(|&bit| bit == bit_of(in_any, place));
        Self((0..bits).map(agreed).collect())
    }

    /// Of offsets that a host loads.
    pub fn unknown(bits: u32) -> Self {
        Self(vec![None; bits as usize])
    }

    pub fn varying(&self) -> usize {
        self.0.iter().filter(|bit| bit.is_none()).count()
    }

    /// Gives a circuit the input `offsets`, with constants in the place of the bits that never change.
    pub fn input(&self, circuit: &mut Builder) -> Row {
        let wire = |(wire, bit): (Wire, &Option<bool>)| bit.map_or(wire, |inverted| Wire { inverted, ..Wire::ZERO });
        circuit.input("offsets", self.0.len()).into_iter().zip(&self.0).map(wire).collect()
    }
}
