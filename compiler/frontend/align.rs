//! Moves whole-numbered offsets into a matrix layer's biases, so that one function serves all its channels.

use super::builder::Builder;
use super::lattice;
use super::tensor::Tensor;
use crate::bits::signed_bits;
use crate::integer::{Range, Stream};
use crate::network::Op;
use crate::network::function::{Function, Step};

/// No bias of 32 bits moves a sum further.
const MOST_SHIFT: f64 = (1u64 << 32) as f64;

/// The slope and offset that a function starts with, and the rest of it.
pub fn leading_affine(function: &Function) -> (f64, f64, &[Step]) {
    match &function.0[..] {
        [Step::Affine { scale, offset }, rest @ ..] => (*scale, *offset, rest),
        rest => (1.0, 0.0, rest),
    }
}

impl Builder {
    /// The same tensor with one function, if its functions differ only by shifts of the sums of a matrix
    /// layer that nothing else reads. With `signed`, the codes become two's complement numbers with the top bit inverted.
    pub fn align_biases(&mut self, tensor: &Tensor, signed: bool) -> Option<Tensor> {
        let stream = self.stream_of(tensor).ok().filter(|stream| !self.keeps_types && !self.shared.contains(stream))?;
        let layer = &mut self.layers[stream.layer()?];
        let Op::Matrix(matrix) = &mut layer.op else { return None };
        let (slope, first_offset, rest) = leading_affine(&tensor.functions[0]);
        // Beside an offset such as a mask's, the other channels' offsets would be lost in the rounding.
        if (first_offset / slope).abs() > MOST_SHIFT {
            return None;
        }
        let origin = if signed && lattice::whole(first_offset / slope).is_some() { 0.0 } else { first_offset };
        let shift = |function| {
            let (own_slope, offset, own_rest) = leading_affine(function);
            (own_slope == slope && own_rest == rest).then(|| lattice::whole((offset - origin) / slope))?
        };
        let function_shifts: Vec<i64> = tensor.functions.iter().map(shift).collect::<Option<_>>()?;
        let mut shifts = vec![None; matrix.outputs()];
        for (choice, output) in tensor.choices_by_channel(matrix.outputs()).ok()? {
            let shift = function_shifts[choice];
            if *shifts[output].get_or_insert(shift) != shift {
                return None;
            }
        }
        let shifts: Vec<i64> = shifts.into_iter().collect::<Option<_>>()?;
        let shifted = |by: i64| {
            layer
                .output
                .ranges
                .iter()
                .zip(&shifts)
                .map(move |(range, shift)| Range::new(range.low + shift + by, range.high + shift + by))
        };
        let sums = Range::hull(shifted(0));
        let bits = signed_bits(sums.low.into(), sums.high.into());
        let lift = if signed { 1 << (bits - 1) } else { -sums.low };
        Range::of_codes(0, (sums.high + lift).into()).ok()?;
        let mut output = Stream::new(layer.output.rows, shifted(lift).collect());
        if signed {
            output.bits = bits;
        } else if output.bits > layer.output.bits + 1 {
            return None;
        }
        matrix.biases.iter_mut().zip(&shifts).for_each(|(bias, shift)| *bias += shift + lift);
        layer.result = output.clone();
        layer.output = output;
        let function = Function::affine(slope, origin - slope * lift as f64).then(rest.iter().cloned());
        Some(tensor.with_functions(vec![function; tensor.functions.len()]))
    }
}
