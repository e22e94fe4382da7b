//! The dot product of two streams. Neither operand can be encoded ahead of time, so each is brought to a plain number
//! as it enters its buffer, and all lifts are constants.

use std::rc::Rc;

use crate::bits::{signed_bits, tree_levels};
use crate::integer::Range;
use crate::target::Device;
use crate::units::arithmetic::builder::{Builder, Surroundings};
use crate::units::arithmetic::circuit::{Circuit, Row};
use crate::units::arithmetic::compressor_tree::BitHeap;
use crate::units::arithmetic::multiply_add::{cascade, longest_cascade};
use crate::units::dot::ResType;
use crate::units::dot::digits::CodeDigits;

#[derive(Clone)]
pub struct Products {
    pub circuit: Rc<Circuit>,
    pub code_bits: u32,
    pub weight_bits: u32,
    /// The left number that stands for zero. On the right, zero does.
    pub code_zero: i64,
    /// What the circuit adds to the sum of a step's products.
    pub lift: i128,
}

/// What the operands' values can be, and what their sum needs.
#[derive(Clone, Copy)]
pub struct Operands {
    pub left: Range,
    pub right: Range,
    pub lanes: usize,
    pub sum_bits: u32,
    /// Whether sums differ in their number of steps, so that no bias can take out the lifts.
    pub has_uneven_steps: bool,
}

fn twos_complement_bits(values: Range) -> u32 {
    signed_bits(values.low.into(), values.high.into()).max(2)
}

/// The circuit, and the left and the right number of each lane.
fn with_inputs(lanes: usize, bits: [u32; 2], device: &Device) -> (Builder<'_>, Vec<[Row; 2]>) {
    let mut circuit = Builder::new(device, Surroundings::accumulated(device));
    let [code_bits, weight_bits] = bits.map(|bits| bits as usize);
    let codes = circuit.input("codes", lanes * code_bits);
    let weights = circuit.input("weights", lanes * weight_bits);
    let pairs = codes.chunks(code_bits).zip(weights.chunks(weight_bits));
    (circuit, pairs.map(|(code, weight)| [code.to_vec(), weight.to_vec()]).collect())
}

/// The circuit that adds up the `heap`, and what is left of the `lift` in its sum.
fn summed(mut circuit: Builder, mut heap: BitHeap, lift: i128, operands: Operands) -> (Rc<Circuit>, i128) {
    if operands.has_uneven_steps {
        heap.add_constant(-lift);
    }
    let sum = heap.sum(&mut circuit);
    (Rc::new(circuit.finish(vec![sum])), if operands.has_uneven_steps { 0 } else { lift })
}

impl Products {
    /// Hard multipliers serve only products that fit one, and that synthesis finds worth one.
    pub fn new(operands: Operands, res_type: ResType, device: &Device) -> Self {
        let multiplier = &device.family.multiplier;
        let [left, right] = [operands.left, operands.right].map(twos_complement_bits);
        let fits = left.min(right) <= multiplier.narrow_bits && left.max(right) <= multiplier.wide_bits;
        let is_worth_one = (left + right).min(operands.sum_bits) as usize >= multiplier.least_product_bits;
        if res_type == ResType::Dsp && fits && is_worth_one {
            Self::in_multipliers(operands, device)
        } else {
            Self::in_luts(operands, device)
        }
    }

    /// The digits of the left number select multiples of the right one. Each digit of two bits is worth two less than
    /// it reads, so the left number is stored that much higher, in the fewest bits that then hold it.
    fn in_luts(operands: Operands, device: &Device) -> Self {
        let Operands { left, right, lanes, sum_bits, .. } = operands;
        let digits = CodeDigits::new(right);
        let zero_for = |bits: u32| digits.lift(0, bits) - digits.lift(1, bits);
        let holds = |&bits: &u32| {
            let zero = zero_for(bits);
            zero + i128::from(left.low.min(0)) >= 0 && (zero + i128::from(left.high.max(0))) >> bits == 0
        };
        let code_bits = (1..).find(holds).expect("both ends of the range grow with the bits");
        let (mut circuit, pairs) = with_inputs(lanes, [code_bits, digits.weight_bits], device);
        let mut heap = BitHeap::new(sum_bits);
        pairs.iter().for_each(|[code, weight]| digits.multiply(&mut circuit, &mut heap, code, weight, 0));
        let (circuit, lift) = summed(circuit, heap, digits.lift(0, code_bits) * lanes as i128, operands);
        Self { circuit, code_bits, weight_bits: digits.weight_bits, code_zero: zero_for(code_bits) as i64, lift }
    }

    /// Both numbers are in two's complement. The sum of each cascade is lifted by inverting its sign.
    fn in_multipliers(operands: Operands, device: &Device) -> Self {
        let Operands { left, right, lanes, sum_bits, .. } = operands;
        let [code_bits, weight_bits] = [left, right].map(twos_complement_bits);
        let (mut circuit, pairs) = with_inputs(lanes, [code_bits, weight_bits], device);
        let length = if device.family.multiplier.has_post_adder { longest_cascade(lanes, false, device) } else { 1 };
        let mut heap = BitHeap::new(sum_bits);
        let mut lift = 0;
        for pairs in pairs.chunks(length) {
            let bits = (code_bits + weight_bits + tree_levels(pairs.len())).min(sum_bits) as usize;
            let mut sum = cascade(&mut circuit, pairs.to_vec(), None, bits, bits);
            sum[bits - 1] = !sum[bits - 1];
            heap.add(&sum, 0);
            lift += 1 << (bits - 1);
        }
        circuit.tally.multipliers += lanes;
        let (circuit, lift) = summed(circuit, heap, lift, operands);
        Self { circuit, code_bits, weight_bits, code_zero: 0, lift }
    }
}
