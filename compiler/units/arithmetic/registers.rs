//! Puts registers between the stages of a circuit, for just the bits that a later stage reads.

use super::circuit::{Net, Netlist, Op, Row, Wire, whole};

/// Something for each net, for each stage from its own on, and for each of its bits.
type PerBit<T> = Vec<Vec<Vec<T>>>;

/// The bits that are read in each stage, or kept there for a later one.
fn needed_bits(nets: &[Net], floating: &[bool], output: &[Wire], cycles: usize) -> PerBit<bool> {
    let mut needed: PerBit<bool> = vec![Vec::new(); nets.len()];
    let need = |needed: &mut PerBit<bool>, wire: Wire, stage: usize| {
        let net = &nets[wire.net as usize];
        let stages = &mut needed[wire.net as usize];
        while stages.len() <= stage - net.stage {
            stages.push(vec![false; net.width]);
        }
        stages[stage - net.stage][wire.index as usize] = true;
    };
    output.iter().for_each(|&wire| need(&mut needed, wire, cycles));
    for (number, net) in nets.iter().enumerate().skip(1).rev() {
        let mut stages = std::mem::take(&mut needed[number]);
        for delay in (0..stages.len()).rev() {
            if delay > 0 && !floating[number] {
                (0..net.width).for_each(|bit| stages[delay - 1][bit] |= stages[delay][bit]);
                continue;
            }
            for (operand, row) in net.operands.iter().enumerate() {
                let read = row.iter().enumerate().filter(|&(bit, _)| !net.op.is_bitwise() || stages[delay][bit]);
                read.for_each(|(_, &wire)| need(&mut needed, wire, net.stage_of(operand) + delay));
            }
        }
        needed[number] = stages;
    }
    needed
}

/// A `floating` gate is made in each stage that reads it.
pub fn with_registers(nets: &[Net], floating: &[bool], output: &[Wire], cycles: usize) -> Netlist {
    let needed = needed_bits(nets, floating, output, cycles);
    let mut placed = vec![nets[0].clone()];
    let mut homes: PerBit<Wire> = vec![Vec::new(); nets.len()];
    let find = |homes: &PerBit<Wire>, wire: Wire, stage: usize| {
        if wire.is_constant() {
            return wire;
        }
        let delay = stage - nets[wire.net as usize].stage;
        Wire { inverted: wire.inverted, ..homes[wire.net as usize][delay][wire.index as usize] }
    };
    for (number, net) in nets.iter().enumerate().skip(1) {
        if needed[number].is_empty() && matches!(net.op, Op::Input(_)) {
            placed.push(net.clone());
        }
        for (delay, is_needed) in needed[number].iter().enumerate() {
            let is_register = delay > 0 && !floating[number];
            let is_bitwise = is_register || net.op.is_bitwise();
            let bits: Vec<usize> = (0..net.width).filter(|&bit| is_needed[bit] || !is_bitwise).collect();
            let stage = net.stage + delay;
            let width = bits.len();
            let operand = |(operand, row): (usize, &Row)| {
                let read = row.iter().enumerate().filter(|&(bit, _)| !is_bitwise || is_needed[bit]);
                read.map(|(_, &wire)| find(&homes, wire, net.stage_of(operand) + delay)).collect()
            };
            let made = if is_register {
                let before = bits.iter().map(|&bit| homes[number][delay - 1][bit]).collect();
                Net { op: Op::Register, operands: vec![before], width, stage, leads: vec![1] }
            } else {
                let operands = net.operands.iter().enumerate().map(operand).collect();
                Net { op: net.op, operands, width, stage, leads: net.leads.clone() }
            };
            let mut home = vec![Wire::ZERO; net.width];
            bits.iter().zip(whole(placed.len(), width)).for_each(|(&bit, wire)| home[bit] = wire);
            homes[number].push(home);
            placed.extend((width > 0).then_some(made));
        }
    }
    Netlist { nets: placed, output: output.iter().map(|&wire| find(&homes, wire, cycles)).collect() }
}
