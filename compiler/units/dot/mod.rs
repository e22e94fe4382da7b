//! The pipelined dot product of unsigned codes and stored weights, modulo the width of its sum.
//!
//! Every product is lifted by an amount that depends on its weight alone, so that only unsigned bits are added.
//! Whoever uses the sum takes the lifts out of its bias.

pub mod digits;
pub mod form;
pub mod multipliers;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use super::arithmetic::builder::Builder;
pub use super::arithmetic::builder::Surroundings;
use super::arithmetic::circuit::{Circuit, Row, Wire};
use super::arithmetic::compressor_tree::BitHeap;
use super::arithmetic::constants::{self, Sum};
use super::instance::{Arithmetic, Instance};
use crate::integer::Range;
pub use crate::integer::weight_set::WeightSet;
use crate::target::{Device, Resources};
use form::WeightCode;
pub use form::{Form, ResType};

#[derive(Clone, Debug)]
pub struct Dot {
    pub code: WeightCode,
    pub weight_bits: u32,
    circuit: Rc<Circuit>,
}

impl Dot {
    pub fn new(form: Form, lanes: usize, code_bits: u32, sum_bits: u32, device: &Device) -> Self {
        Self::within(Surroundings::accumulated(device), form, lanes, code_bits, sum_bits, device)
    }

    pub fn within(
        surroundings: Surroundings,
        form: Form,
        lanes: usize,
        code_bits: u32,
        sum_bits: u32,
        device: &Device,
    ) -> Self {
        let weight_bits = form.weight_bits();
        let outputs = form.outputs();
        let mut circuit = Builder::new(device, surroundings);
        let codes = circuit.input("codes", lanes * code_bits as usize);
        let weights = circuit.input("weights", outputs * lanes * weight_bits as usize);
        let codes: Vec<&[Wire]> = codes.chunks(code_bits as usize).collect();
        let weights: Vec<&[Wire]> = weights.chunks(weight_bits as usize).collect();
        let mut heaps = vec![BitHeap::new(sum_bits); outputs];
        for (lane, (code, weight)) in codes.iter().zip(&weights).enumerate() {
            match &form {
                Form::WeightDigits(digits) => digits.multiply(&mut circuit, &mut heaps[0], code, weight),
                Form::CodeDigits(digits) => digits.multiply(&mut circuit, &mut heaps[0], code, weight, 0),
                Form::Tiled(tiled) => tiled.multiply(&mut circuit, &mut heaps[0], code, weight),
                Form::Packed(packed) => {
                    let of_lane: Vec<&[Wire]> = weights[lane..].iter().step_by(lanes).copied().collect();
                    packed.multiply(&mut circuit, &mut heaps, code, &of_lane);
                }
                Form::Constant(_) => {}
            }
        }
        if let Form::Constant(weights) = &form {
            let inputs: Vec<(Row, Range)> =
                codes.iter().map(|code| (code.to_vec(), Range::new(0, (1 << code_bits) - 1))).collect();
            let sum = Sum {
                weights: weights.iter().map(|&weight| weight.into()).enumerate().collect(),
                constant: 0,
                width: sum_bits,
            };
            heaps = constants::heaps(&mut circuit, &inputs, &[sum]);
        }
        let sums = heaps.into_iter().map(|heap| heap.sum(&mut circuit)).collect();
        Self { code: WeightCode { form, lanes, code_bits }, weight_bits, circuit: Rc::new(circuit.finish(sums)) }
    }

    pub fn cycles(&self) -> usize {
        self.circuit.cycles
    }

    /// From a register to the next, with the surroundings.
    pub fn longest_path(&self) -> f64 {
        self.circuit.longest_path
    }

    /// From its inputs to the next register, which may lie beyond the circuit.
    pub fn first_stage_ns(&self) -> f64 {
        self.circuit.paths.through.unwrap_or(self.circuit.paths.from_input)
    }

    /// The bits of a sum that are not always zero.
    pub fn varying_bits(&self) -> usize {
        self.circuit.output.iter().filter(|wire| !wire.is_constant()).count() / self.code.form.outputs()
    }

    pub fn cost(&self, outputs: usize) -> Resources {
        self.circuit.cost * (outputs / self.code.form.outputs())
    }

    /// Gives a unit the circuits for so many outputs, which may all read the same codes.
    pub fn attach(&self, instance: Instance, outputs: usize, shares_codes: bool) -> Instance {
        let arithmetic =
            Arithmetic { circuit: self.circuit.clone(), copies: outputs / self.code.form.outputs(), shares_codes };
        instance
            .numbers([("DOT_CYCLES", self.cycles()), ("WEIGHT_BITS", self.weight_bits as usize)])
            .computing(arithmetic)
    }
}
