//! A pipelined circuit of word-wide gates, adders and multipliers, as it is written out.

use std::ops::Not;

use crate::target::{CarryChain, Family, Resources};
use crate::units::paths::Paths;

/// One bit of a net. Net 0 is the constant zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire {
    pub net: u32,
    pub index: u32,
    pub inverted: bool,
}

impl Wire {
    pub const ZERO: Self = Self { net: 0, index: 0, inverted: false };

    pub fn is_constant(self) -> bool {
        self.net == 0
    }

    /// The next higher bit of the same net.
    pub fn next(self) -> Self {
        Self { index: self.index + 1, ..self }
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        Self { inverted: !self.inverted, ..self }
    }
}

/// A word, from its low bit up.
pub type Row = Vec<Wire>;

pub fn inverse(row: &[Wire]) -> Row {
    row.iter().map(|&wire| !wire).collect()
}

pub fn extended(row: &[Wire], width: usize, filler: Wire) -> Row {
    row.iter().copied().chain(std::iter::repeat(filler)).take(width).collect()
}

pub fn whole(net: usize, width: usize) -> Row {
    (0..width as u32).map(|index| Wire { net: net as u32, index, inverted: false }).collect()
}

/// `value` modulo 2^`width`.
pub fn constant(value: i128, width: usize) -> Row {
    (0..width).map(|bit| Wire { inverted: value >> bit.min(127) & 1 == 1, ..Wire::ZERO }).collect()
}

/// Whether an adder with this second operand is written as a difference.
pub fn is_difference(second: &[Wire], chain: CarryChain) -> bool {
    let varying = || second.iter().filter(|wire| !wire.is_constant());
    chain.merges_logic || chain.subtracts && 2 * varying().filter(|wire| wire.inverted).count() > varying().count()
}

/// Whether a bit needs a LUT to invert it on its way into an adder, as its first or second word or its carry.
pub fn needs_inverter(wire: Wire, operand: usize, is_difference: bool, chain: CarryChain) -> bool {
    let is_free = match operand {
        1 if is_difference => chain.merges_logic || wire.inverted,
        2 if is_difference => true,
        _ => !wire.inverted,
    };
    !is_free && !wire.is_constant()
}

/// The registers within a hard multiplier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MultiplierRegisters {
    /// Ahead of each factor.
    pub inputs: usize,
    pub product: bool,
    pub sum: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Input(&'static str),
    Copy,
    And,
    Xor,
    Majority,
    /// Bit by bit, the second operand where the first is set, and else the third.
    Choose,
    /// Two words and a carry, with the carry out on top.
    Add,
    /// The product of two words, plus a third of the result's width if there is one. All are in two's complement.
    MultiplyAdd(MultiplierRegisters),
    /// The sum of the products of each two operands, in two's complement.
    Formula,
    Register,
}

impl Op {
    /// Whether each bit of the result depends on the same bit of the operands alone.
    pub fn is_bitwise(self) -> bool {
        matches!(self, Self::Copy | Self::And | Self::Xor | Self::Majority | Self::Choose | Self::Register)
    }
}

#[derive(Clone, Debug)]
pub struct Net {
    pub op: Op,
    pub operands: Vec<Row>,
    pub width: usize,
    /// The registers between the circuit's inputs and the result.
    pub stage: usize,
    /// For each operand, the net's own registers that it passes. Empty if there are none.
    pub leads: Vec<usize>,
}

impl Net {
    /// The stage from which an operand is read.
    pub fn stage_of(&self, operand: usize) -> usize {
        self.stage - self.leads.get(operand).unwrap_or(&0)
    }
}

#[derive(Debug)]
pub struct Netlist {
    /// Each after its operands.
    pub nets: Vec<Net>,
    pub output: Row,
}

/// A circuit's nets without their registers, with both its compressor trees and their formulas.
#[derive(Debug)]
pub struct Formulas {
    pub(super) nets: Vec<Net>,
    /// For each net, whether it is a floating gate.
    pub(super) floating: Vec<bool>,
    /// Each bit that comes out of a compressor tree, with the same bit of its formula.
    pub(super) equal_bits: Vec<(Wire, Wire)>,
    pub(super) output: Row,
}

#[derive(Debug)]
pub struct Circuit {
    pub family: &'static Family,
    /// With compressor trees. The cost and the paths are those of this one.
    pub structural: Netlist,
    /// What the behavioural netlist is made from. Most circuits are only compared, and never need it.
    pub formulas: Formulas,
    /// Of each word of the output.
    pub word_bits: usize,
    /// The registers between the inputs and the output.
    pub cycles: usize,
    pub cost: Resources,
    /// The part of that which depends on the codes alone.
    pub code_cost: Resources,
    /// Those that end at the output include what follows it.
    pub paths: Paths,
    /// From a register to the next, with the circuit's surroundings.
    pub longest_path: f64,
}

impl Netlist {
    /// For each net, whether copies of the circuit that read the same codes can share it.
    pub fn depends_on_codes_alone(&self) -> Vec<bool> {
        let mut answers: Vec<bool> = Vec::new();
        for net in &self.nets {
            let is_other_input = matches!(net.op, Op::Input(name) if name != "codes");
            answers.push(!is_other_input && net.operands.iter().flatten().all(|wire| answers[wire.net as usize]));
        }
        answers
    }

    pub fn inputs(&self) -> impl Iterator<Item = (&'static str, usize)> + '_ {
        self.nets.iter().filter_map(|net| if let Op::Input(name) = net.op { Some((name, net.width)) } else { None })
    }
}
