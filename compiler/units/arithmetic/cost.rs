//! What a circuit is expected to become.

use std::collections::HashSet;

use super::circuit::{Net, Netlist, Op, Wire};
use crate::target::{Device, Resources, Term};

/// The parts of a circuit that do not vanish into others, counted while it is built.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub adder_luts: usize,
    pub gate_luts: usize,
    pub multipliers: usize,
    /// A rough count, for comparing trials.
    pub registers: f64,
}

impl Tally {
    /// Registers count for half their usual price, since most of those beside a circuit's LUTs stay unused.
    pub fn price(self, device: &Device) -> f64 {
        device.price(Resources::logic((self.adder_luts + self.gate_luts) as f64, self.registers / 2.0))
    }
}

/// The registers behind multipliers that synthesis leaves outside them. Only the bits that are read remain.
fn product_registers(nets: &[Net], output: &[Wire], device: &Device) -> usize {
    if device.family.multiplier.takes_registers {
        return 0;
    }
    let registers = |wire: &Wire| match nets[wire.net as usize].op {
        Op::MultiplyAdd(registers) => usize::from(registers.product) + usize::from(registers.sum),
        _ => 0,
    };
    let read = nets.iter().flat_map(|net| &net.operands).flatten().chain(output);
    let bits: HashSet<Wire> =
        read.filter(|wire| registers(wire) > 0).map(|&wire| Wire { inverted: false, ..wire }).collect();
    bits.iter().map(registers).sum()
}

pub fn code_registers(netlist: &Netlist) -> usize {
    let nets = netlist.nets.iter().zip(netlist.depends_on_codes_alone());
    nets.filter(|&(net, is_of_codes)| is_of_codes && net.op == Op::Register).map(|(net, _)| net.width).sum()
}

pub fn cost(nets: &[Net], output: &[Wire], tally: Tally, device: &Device) -> Resources {
    let bits = |op: Op| nets.iter().filter(|net| net.op == op).map(|net| net.width as f64).sum::<f64>();
    // Adders that merge logic invert their second operand and their carry for nothing.
    let is_bare = |operand: usize| operand == 0 || !device.family.carry_chain.merges_logic;
    let inverters: HashSet<&Wire> = (nets.iter().filter(|net| net.op == Op::Add))
        .flat_map(|net| net.operands.iter().enumerate().filter(|operand| is_bare(operand.0)))
        .flat_map(|(_, row)| row.iter().filter(|wire| wire.inverted && !wire.is_constant()))
        .collect();
    device.logic(Term::Adders, tally.adder_luts as f64, bits(Op::Register))
        + device.logic(Term::Gates, (tally.gate_luts + inverters.len()) as f64, 0.0)
        + Resources {
            dsp: tally.multipliers as f64,
            ..device.logic(Term::Products, 0.0, product_registers(nets, output, device) as f64)
        }
}
