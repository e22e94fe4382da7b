//! What a circuit gives for steady inputs.

use super::circuit::{Circuit, Netlist, Op, Row, Wire};
use super::formula::behavioural;
use crate::bits::Bits;

fn number(bits: &[bool]) -> i128 {
    bits.iter().rev().fold(0, |number, &bit| number << 1 | i128::from(bit))
}

/// The words of `width` bits in the output, on which both its netlists must agree.
pub fn evaluate(circuit: &Circuit, inputs: &[Bits], width: u32) -> Vec<i128> {
    let words = evaluate_netlist(&circuit.structural, circuit.cycles, inputs, width);
    assert_eq!(evaluate_netlist(&behavioural(circuit), circuit.cycles, inputs, width), words, "the formulas differ");
    words
}

fn evaluate_netlist(circuit: &Netlist, cycles: usize, inputs: &[Bits], width: u32) -> Vec<i128> {
    let mut values: Vec<Vec<bool>> = vec![vec![false]];
    let mut inputs = inputs.iter();
    let read = |values: &[Vec<bool>], row: &[Wire], stage: usize| -> Vec<bool> {
        assert!(row.iter().all(|wire| wire.is_constant() || circuit.nets[wire.net as usize].stage == stage));
        row.iter().map(|wire| values[wire.net as usize][wire.index as usize] != wire.inverted).collect()
    };
    for net in &circuit.nets[1..] {
        let operand = |(operand, row): (usize, &Row)| read(&values, row, net.stage_of(operand));
        let rows: Vec<Vec<bool>> = net.operands.iter().enumerate().map(operand).collect();
        let input = matches!(net.op, Op::Input(_)).then(|| inputs.next().unwrap());
        let signed = |row: &Vec<bool>| number(row) - (i128::from(row[row.len() - 1]) << row.len());
        let pairs = rows.chunks(2).filter(|_| net.op == Op::Formula);
        let formula = pairs.map(|pair| signed(&pair[0]).wrapping_mul(signed(&pair[1]))).fold(0, i128::wrapping_add);
        let bit = |place: usize| {
            let set = || rows.iter().filter(|row| row[place]).count();
            match net.op {
                Op::Input(_) => input.unwrap().field(place, 1) == 1,
                Op::Copy | Op::Register | Op::And => set() == rows.len(),
                Op::Xor => set() % 2 == 1,
                Op::Majority => set() >= 2,
                Op::Choose => rows[if rows[0][place] { 1 } else { 2 }][place],
                Op::Formula => formula >> place & 1 == 1,
                Op::Add => rows.iter().map(|row| number(row)).sum::<i128>() >> place & 1 == 1,
                Op::MultiplyAdd(_) => {
                    (signed(&rows[0]) * signed(&rows[1]) + rows.get(2).map_or(0, signed)) >> place & 1 == 1
                }
            }
        };
        values.push((0..net.width).map(bit).collect());
    }
    read(&values, &circuit.output, cycles).chunks(width as usize).map(number).collect()
}
