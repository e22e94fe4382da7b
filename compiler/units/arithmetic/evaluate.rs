//! What a circuit gives for steady inputs.

use super::circuit::{Circuit, Op, Row, Wire};
use crate::bits::Bits;

fn number(bits: &[bool]) -> i128 {
    bits.iter().rev().fold(0, |number, &bit| number << 1 | i128::from(bit))
}

/// The words of `width` bits in the output.
pub fn evaluate(circuit: &Circuit, inputs: &[Bits], width: u32) -> Vec<i128> {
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
        let bit = |place: usize| {
            let set = || rows.iter().filter(|row| row[place]).count();
            match net.op {
                Op::Input(_) => input.unwrap().field(place, 1) == 1,
                Op::Copy | Op::Register | Op::And => set() == rows.len(),
                Op::Xor => set() % 2 == 1,
                Op::Majority => set() >= 2,
                Op::Choose => rows[if rows[0][place] { 1 } else { 2 }][place],
                Op::Add => rows.iter().map(|row| number(row)).sum::<i128>() >> place & 1 == 1,
                Op::MultiplyAdd(_) => {
                    (signed(&rows[0]) * signed(&rows[1]) + rows.get(2).map_or(0, signed)) >> place & 1 == 1
                }
            }
        };
        values.push((0..net.width).map(bit).collect());
    }
    read(&values, &circuit.output, circuit.cycles).chunks(width as usize).map(number).collect()
}
