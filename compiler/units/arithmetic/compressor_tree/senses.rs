//! Which of an adder's operands are inverted bits. A carry chain needs a LUT to invert a bit, but the inverse of a sum
//! is the sum of the inverses, and some chains can subtract.

use super::heap::Kind;
use crate::target::CarryChain;

/// `Plain` or `Inverted`, for each of the two words.
#[derive(Clone, Copy)]
pub struct Senses {
    first: Kind,
    second: Kind,
}

fn opposite(kind: Kind) -> Kind {
    if kind == Kind::Plain { Kind::Inverted } else { Kind::Plain }
}

impl Senses {
    pub const ALL: [Self; 3] = [
        Self { first: Kind::Plain, second: Kind::Plain },
        Self { first: Kind::Plain, second: Kind::Inverted },
        Self { first: Kind::Inverted, second: Kind::Inverted },
    ];

    /// Whether the adder takes the inverses of all its bits, and gives the inverse of their sum.
    pub fn inverts_sum(self) -> bool {
        self.first == Kind::Inverted
    }

    /// In one column, where `count` gives the bits of some kinds.
    pub fn inverters(self, count: impl Fn(&[Kind]) -> usize, chain: CarryChain) -> usize {
        let lacking = |kind: Kind, wanted: usize| wanted.saturating_sub(count(&[kind])).min(count(&[opposite(kind)]));
        if chain.merges_logic {
            return lacking(self.first, 1).saturating_sub(count(&[Kind::One]));
        }
        let inverters = if self.first == self.second {
            lacking(self.first, 2)
        } else {
            lacking(self.first, 1) + if chain.subtracts { lacking(self.second, 1) } else { 1 }
        };
        inverters.saturating_sub(count(&[Kind::One, Kind::Pair, Kind::Gate]))
    }

    /// The order in which the first word takes the kinds. The first two need no LUT.
    pub fn first_order(self) -> [Kind; 5] {
        [self.first, Kind::One, opposite(self.first), Kind::Pair, Kind::Gate]
    }

    /// An adder that merges logic takes any kind there, and leaves those that first words need.
    pub fn second_order(self, chain: CarryChain) -> [Kind; 5] {
        let sense = if chain.merges_logic { opposite(self.first) } else { self.second };
        [Kind::Gate, Kind::Pair, sense, Kind::One, opposite(sense)]
    }

    pub fn carry_order(self, chain: CarryChain) -> [Kind; 5] {
        if chain.merges_logic {
            [Kind::One, Kind::Inverted, Kind::Plain, Kind::Pair, Kind::Gate]
        } else {
            self.first_order()
        }
    }
}
