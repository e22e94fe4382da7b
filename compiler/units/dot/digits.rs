//! Products in LUTs. One operand is cut into digits, and each digit selects a multiple of the other: a row
//! whose bits have four inputs at most. A negative multiple is left as an inverse, which lifts the product.

use serde::{Deserialize, Serialize};

use crate::bits::{bits_for, signed_bits};
use crate::integer::Range;
use crate::integer::weight_set::WeightSet;
use crate::units::arithmetic::builder::Builder;
use crate::units::arithmetic::circuit::{Op, Row, Wire, extended, inverse};
use crate::units::arithmetic::compressor_tree::{BitHeap, Kind};
use crate::units::arithmetic::formula::{Product, number, unsigned};

/// A digit's values. One of two bits is stored modulo 4.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Digit {
    /// 0, or else 1 or -1.
    Binary {
        is_negative: bool,
    },
    /// 1 or -1.
    Bipolar,
    Ternary,
    /// From -2 to 1, or from -1 to 2.
    Quaternary {
        least: i64,
    },
}

impl Digit {
    fn bits(self) -> u32 {
        if matches!(self, Self::Binary { .. } | Self::Bipolar) { 1 } else { 2 }
    }

    fn row_bits(self, multiplicand_bits: u32) -> u32 {
        multiplicand_bits + u32::from(matches!(self, Self::Quaternary { .. }))
    }

    /// From its stored bits: how far it is above its least value, and whether it is negative.
    fn decode(self, circuit: &mut Builder, digit: &[Wire]) -> (Row, Wire) {
        let [low, high] = [digit[0], digit[digit.len() - 1]];
        let mut gate = |op: Op| circuit.gate(op, vec![vec![low], vec![high]])[0];
        match self {
            Self::Binary { is_negative: false } => (vec![low], Wire::ZERO),
            Self::Binary { is_negative: true } => (vec![!low], low),
            Self::Bipolar => (vec![Wire::ZERO, !low], low),
            Self::Quaternary { least: -2 } => (vec![low, !high], high),
            Self::Ternary | Self::Quaternary { .. } => (vec![!low, gate(Op::Xor)], gate(Op::And)),
        }
    }

    /// `above` continues the multiplicand: zero, or its sign.
    fn select(self, circuit: &mut Builder, digit: &[Wire], multiplicand: &[Wire], above: Wire) -> (Row, Kind) {
        let width = self.row_bits(multiplicand.len() as u32) as usize;
        let once = extended(multiplicand, width, above);
        let [low, high] = [0, digit.len() - 1].map(|bit| vec![digit[bit]; width]);
        let mut gate = |op: Op, operands: Vec<Row>| circuit.gate(op, operands);
        match self {
            Self::Binary { is_negative } => {
                (gate(Op::And, vec![if is_negative { inverse(&once) } else { once }, low]), Kind::Pair)
            }
            Self::Bipolar => (gate(Op::Xor, vec![once, low]), Kind::Pair),
            Self::Ternary => {
                let odd = gate(Op::Xor, vec![once, high]);
                (gate(Op::And, vec![odd, low]), Kind::Gate)
            }
            Self::Quaternary { least } => {
                let twice = [&[Wire::ZERO], multiplicand].concat();
                let even = gate(Op::And, vec![if least == -2 { inverse(&twice) } else { twice }, high.clone()]);
                let odd = gate(Op::Xor, vec![once, high]);
                (gate(Op::Choose, vec![low, odd, even]), Kind::Gate)
            }
        }
    }
}

/// The weights are stored as digits, which select multiples of the code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WeightDigits {
    /// From the lowest up.
    pub digits: Vec<Digit>,
    /// The weight whose digits are all at their least.
    pub least: i64,
}

impl WeightDigits {
    /// With as many digits of two bits as the weights' range has room for.
    pub fn recoded(weights: WeightSet) -> Self {
        let Range { low, high } = weights.range.union(Range::new(0, 0));
        if (low, high) == (-1, 1) {
            return Self {
                digits: vec![if weights.has_only_ends { Digit::Bipolar } else { Digit::Ternary }],
                least: -1,
            };
        }
        let mut bits = bits_for((high - low) as u128);
        // Each digit's least value is a field of `depth`, which must lie between these two.
        let shallowest = -i128::from(low);
        let deepest = (1 << bits) - 1 - i128::from(high);
        let mut digits = Vec::new();
        let mut depth = 0;
        while bits > 0 {
            let options = [(2, 2), (2, 1), (1, 1), (1, 0)].into_iter().filter(|&(width, _)| width <= bits);
            let mut fitting = options.filter(|&(width, field)| {
                let start = depth + (field << (bits - width));
                start <= deepest && start + (1 << (bits - width)) > shallowest
            });
            let (width, field) = fitting.next().expect("one of a bit's two values fits");
            digits.insert(
                0,
                if width == 2 {
                    Digit::Quaternary { least: -field as i64 }
                } else {
                    Digit::Binary { is_negative: field == 1 }
                },
            );
            bits -= width;
            depth += field << bits;
        }
        Self { digits, least: -depth as i64 }
    }

    /// Stored as plain numbers, in two's complement if some are negative.
    pub fn plain(weights: Range) -> Self {
        let bits = plain_bits(weights);
        let is_signed = weights.low < 0;
        let digits = (1..=bits).map(|place| Digit::Binary { is_negative: is_signed && place == bits }).collect();
        Self { digits, least: if is_signed { -1 << (bits - 1) } else { 0 } }
    }

    fn placed(&self) -> impl Iterator<Item = (u32, Digit)> + '_ {
        self.digits.iter().scan(0, |next, &digit| Some((std::mem::replace(next, *next + digit.bits()), digit)))
    }

    fn values(&self, weight: i64) -> impl Iterator<Item = (u32, Digit, i64)> + '_ {
        self.placed().map(move |(shift, digit)| {
            let field = |number: i64| number >> shift & ((1 << digit.bits()) - 1);
            (
                shift,
                digit,
                if digit == Digit::Bipolar { weight } else { field(weight - self.least) - field(-self.least) },
            )
        })
    }

    pub fn weight_bits(&self) -> u32 {
        self.digits.iter().map(|digit| digit.bits()).sum()
    }

    pub fn heap_bits(&self, code_bits: u32) -> u32 {
        self.digits.iter().map(|digit| digit.row_bits(code_bits)).sum()
    }

    pub fn idle_weight(&self) -> i64 {
        (self.digits == [Digit::Bipolar]).into()
    }

    pub fn encode(&self, weight: i64) -> i64 {
        let stored = |digit: Digit, value: i64| match digit {
            Digit::Bipolar => (value < 0).into(),
            _ => value & ((1 << digit.bits()) - 1),
        };
        self.values(weight).map(|(shift, digit, value)| stored(digit, value) << shift).sum()
    }

    pub fn lift(&self, weight: i64, code_bits: u32) -> i128 {
        let inverses = self.values(weight).filter(|&(_, _, value)| value < 0);
        inverses.map(|(shift, digit, _)| ((1 << digit.row_bits(code_bits)) - 1) << shift).sum()
    }

    /// The product with its lifts.
    fn formula(&self, circuit: &mut Builder, code: &[Wire], weight: &[Wire]) -> Vec<Product> {
        let mut above_least = Row::new();
        let mut products = Vec::new();
        for (shift, digit) in self.placed() {
            let (field, is_negative) = digit.decode(circuit, &weight[shift as usize..][..digit.bits() as usize]);
            above_least.extend(field);
            let lift = ((1 << digit.row_bits(code.len() as u32)) - 1) << shift;
            products.extend((is_negative != Wire::ZERO).then(|| [unsigned(&[is_negative], 0), number(lift)]));
        }
        let least = i128::from(self.least);
        let bits = signed_bits(least, least + (1 << above_least.len()) - 1);
        let value =
            circuit.formula([[unsigned(&above_least, 0), number(1)], [number(least), number(1)]], bits as usize);
        products.insert(0, [unsigned(code, 0), value]);
        products
    }

    pub fn multiply(&self, circuit: &mut Builder, heap: &mut BitHeap, code: &[Wire], weight: &[Wire]) {
        heap.add_as(self.formula(circuit, code, weight), |heap| {
            for (shift, digit) in self.placed() {
                let (row, kind) =
                    digit.select(circuit, &weight[shift as usize..][..digit.bits() as usize], code, Wire::ZERO);
                heap.add_functions(&row, shift, kind);
            }
        });
    }
}

fn plain_bits(weights: Range) -> u32 {
    if weights.low < 0 { signed_bits(weights.low.into(), weights.high.into()) } else { bits_for(weights.high as u128) }
}

/// Each two bits of the code, less two, select a multiple of the weight, which is stored as a plain number.
/// This halves the rows for weights that fill their range, and so cannot be recoded.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeDigits {
    pub weight_bits: u32,
    pub is_signed: bool,
}

impl CodeDigits {
    pub fn new(weights: Range) -> Self {
        Self { weight_bits: plain_bits(weights), is_signed: weights.low < 0 }
    }

    fn signed_bits(self) -> u32 {
        self.weight_bits + u32::from(!self.is_signed)
    }

    pub fn heap_bits(self, code_bits: u32) -> u32 {
        code_bits / 2 * (self.signed_bits() + 2) + code_bits % 2 * self.weight_bits
    }

    pub fn lift(self, weight: i64, code_bits: u32) -> i128 {
        let pairs: i128 =
            (0..code_bits / 2).map(|pair| ((1 << self.signed_bits()) - 2 * i128::from(weight)) << (2 * pair)).sum();
        pairs + (i128::from(self.is_signed && code_bits % 2 == 1) << (self.weight_bits + code_bits - 2))
    }

    /// `code` has its place at `start`.
    pub fn multiply(self, circuit: &mut Builder, heap: &mut BitHeap, code: &[Wire], weight: &[Wire], start: u32) {
        if code.is_empty() {
            return;
        }
        // The lift is linear in the weight, so it is the same as a smaller code and a constant.
        let [at_zero, at_one] = [0, 1].map(|weight| self.lift(weight, code.len() as u32) << start);
        let parts = [[unsigned(code, start), number(1)], [number(at_one - at_zero), number(1)]];
        let lowered = circuit.formula(parts, start as usize + code.len() + 1);
        let signed = extended(weight, self.signed_bits() as usize, Wire::ZERO);
        let products = vec![[lowered, signed.clone()], [number(at_zero), number(1)]];
        heap.add_as(products, |heap| self.add_rows(circuit, heap, code, &signed, start));
    }

    fn add_rows(self, circuit: &mut Builder, heap: &mut BitHeap, code: &[Wire], signed: &[Wire], start: u32) {
        let weight = &signed[..self.weight_bits as usize];
        for (shift, digit) in (start..).step_by(2).zip(code.chunks(2)) {
            let (mut row, kind) = match *digit {
                [low, high] => {
                    // The inverse is one short of the negative.
                    heap.add(&[!high], shift);
                    Digit::Quaternary { least: -2 }.select(circuit, &[low, !high], signed, signed[signed.len() - 1])
                }
                _ => Digit::Binary { is_negative: false }.select(circuit, digit, weight, Wire::ZERO),
            };
            if let Some(sign) = row.pop_if(|_| self.is_signed || digit.len() == 2) {
                row.extend(circuit.gate(Op::Copy, vec![vec![!sign]]));
            }
            heap.add_functions(&row, shift, kind);
        }
    }
}
