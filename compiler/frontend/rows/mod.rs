//! Takes a Softmax or a norm from the host's steps into the hardware, once the quantizer behind it is known. That
//! quantizer's step decides how many bits it needs. `docs/attention.md` has the error analysis.

mod norm;
mod softmax;
mod steepness;

use super::arrange::restored;
use super::builder::Builder;
use super::steps::declared_levels;
use super::tensor::{Origin, Tail, Tensor};
use super::{lattice, refuse};
use crate::error::{Error, Result};
use crate::integer::Separable;
use crate::network::Op;
use crate::network::function::{Function, Rounding, Step, TIE_TOLERANCE};
use crate::network::host::Stage;

/// A value within this share of a quantizer's step from a boundary may round either way.
const STEP_TOLERANCE: f64 = 1.0 / (1 << 20) as f64;
/// Values on wider codes have too many steps to look for a grid among them.
const MOST_LEVELLED_BITS: u32 = 16;

/// The host's work under a tensor, if that is one Softmax or norm of quantized data, and a quantizer follows it.
fn quantized_rows(tensor: &Tensor) -> Option<&Tail> {
    let Origin::Host(tail) = &tensor.origin else { return None };
    let is_quantized = |function: &Function| function.as_constant().is_some() || first_quantizer(function).is_some();
    let is_alone = tail.row_node.is_some() && tail.stages.len() == 1 && !tail.start.stays_with_host();
    (is_alone && tensor.functions.iter().all(is_quantized)).then_some(tail)
}

fn first_quantizer(function: &Function) -> Option<usize> {
    function.0.iter().position(|step| declared_levels(step).is_some())
}

/// The same function with all its ties rounded up. They may go either way, and its steps then lie on one line.
fn without_ties(function: &Function) -> Function {
    let Some(at) = first_quantizer(function) else { return function.clone() };
    let Step::Round { mode: Rounding::HalfEven | Rounding::HalfUp | Rounding::HalfDown, zero_point, low, high } =
        function.0[at]
    else {
        return function.clone();
    };
    let upwards = [Step::affine(1.0, 0.5), Step::Round { mode: Rounding::Floor, zero_point, low, high }];
    Function::of([&function.0[..at], &upwards, &function.0[at + 1..]].concat())
}

fn off_any_grid() -> Error {
    refuse(
        "its input has values that share no scale, and 53 bits cannot hold them finely enough for a result within 2^-20 of a step",
        "put a quantizer right ahead of it; for a norm, a greater epsilon also helps",
    )
}

fn too_wide() -> Error {
    refuse(
        "the steps behind it are so fine, or its input is so wide, that a result within 2^-20 of a step takes too many bits",
        "give the quantizers right ahead of it and right behind it at most 16 bits, and scales that suit their values",
    )
}

/// A matrix whose elements are all a `slope` times their code, plus an offset that is the same along each row.
struct OnGrid {
    matrix: Tensor,
    slope: f64,
    /// How far its values may be off.
    error: f64,
}

/// What one code is worth, if the same function with that slope serves all elements of a row.
fn common_slope(tensor: &Tensor, needs_zero: bool) -> Result<Option<f64>> {
    let lines: Option<Vec<(f64, f64)>> = tensor.functions.iter().map(Function::as_affine).collect();
    let Some(lines) = lines.filter(|lines| lines.iter().all(|line| line.0 == lines[0].0 && line.0 > 0.0)) else {
        return Ok(None);
    };
    let is_common = match lines[..] {
        [(slope, offset)] => !needs_zero || lattice::zero_code(slope, offset).is_some(),
        _ => !needs_zero && tensor.choices.are_even_in_rows(tensor.shape[1])?,
    };
    Ok(is_common.then_some(lines[0].0))
}

impl Builder {
    /// For a tensor that a node has just given. A quantized norm goes to the hardware at once. A Softmax at the model's
    /// end stays with the host, and so does a norm there that the hardware cannot take.
    pub fn in_hardware_if_due(&mut self, tensor: Tensor, reaches_a_matrix: impl Fn() -> bool) -> Result<Tensor> {
        let Some(tail) = quantized_rows(&tensor) else { return Ok(tensor) };
        if reaches_a_matrix() {
            return self.rows_in_hardware(&tensor);
        }
        if !matches!(tail.stages[0], Stage::Normalize { .. }) {
            return Ok(tensor);
        }
        self.rows_in_hardware(&tensor).or_else(|error| if self.must_start_again() { Err(error) } else { Ok(tensor) })
    }

    /// The same tensor on a stream, if it is a Softmax or a norm with its quantizer. Any other stays as it is.
    pub fn rows_in_hardware(&mut self, tensor: &Tensor) -> Result<Tensor> {
        let Some(tail) = quantized_rows(tensor) else { return Ok(tensor.clone()) };
        let node = tail.row_node.clone().unwrap_or_default();
        let reader = std::mem::replace(&mut self.node, node);
        let built = self.build_rows(tensor, tail);
        let node = std::mem::replace(&mut self.node, reader);
        built.map_err(|error| error.at(format!("behind node {node:?}")))
    }

    fn build_rows(&mut self, tensor: &Tensor, tail: &Tail) -> Result<Tensor> {
        if self.keeps_types {
            let message =
                "the scales around a Softmax or a norm are built into its hardware, so no host can load others";
            return Err(refuse(message, "build without reloadable weights"));
        }
        let start = if tail.start.is_ahead_of_port() { self.enter(&tail.start)? } else { tail.start.clone() };
        // The host's steps may have other readers, which start from the same codes.
        self.keep_codes(&start);
        let in_rows = |builder: &Self, row: usize| {
            let order = builder.row_order(&start, row)?;
            Ok::<_, Error>((start.gathered(vec![start.len() / row, row], &order)?, order))
        };
        let (results, order) = match tail.stages[0] {
            Stage::Softmax { row, logarithm: false } => {
                let (scores, order) = in_rows(self, row)?;
                (softmax::build(self, &scores, &tensor.functions)?, order)
            }
            Stage::Normalize { row, centres, epsilon } => {
                let (values, order) = in_rows(self, row)?;
                (norm::build(self, &values, centres, epsilon, &tensor.functions)?, order)
            }
            _ => {
                let remedy = "use a Softmax with a quantizer, and take the Log of that";
                return Err(refuse("a LogSoftmax can only end a model", remedy));
            }
        };
        let results = restored(&results, &order, &start.shape)?.gathered(tensor.shape.clone(), &tensor.sources)?;
        results.refined(&tensor.choices, |decoding, choice| {
            decoding.clone().then(without_ties(&tensor.functions[choice]).0)
        })
    }

    /// The elements in the order of their stream if that keeps each `row` together, and else in their own.
    fn row_order(&self, tensor: &Tensor, row: usize) -> Result<Separable> {
        let on_stream = tensor.sources.inverse(self.stream(self.stream_of(tensor)?).elements())?;
        Ok(match on_stream {
            Some(order) if order.quotients(row)?.constant_run().is_multiple_of(row) => order,
            _ => Separable::identity(tensor.len()),
        })
    }

    /// Puts a matrix on a stream of its own rows. Values that lie on no grid are rounded onto one, and may then be off by
    /// the `tolerance` at most.
    fn on_one_grid(&mut self, matrix: &Tensor, needs_zero: bool, tolerance: f64) -> Result<OnGrid> {
        let mut matrix = self.materialize(matrix)?;
        let is_narrow = self.stream(self.stream_of(&matrix)?).bits <= MOST_LEVELLED_BITS;
        if is_narrow && common_slope(&matrix, needs_zero)?.is_none() {
            matrix = self.level(&matrix, needs_zero).unwrap_or(matrix);
        }
        let coarsest = ((tolerance - self.rounding_error(&matrix)?) / 2.0).min(TIE_TOLERANCE);
        if common_slope(&matrix, needs_zero)?.is_none_or(|slope| slope < coarsest / 4.0) {
            // With a power of two between a slope and the unit, a shift does for the multiplier.
            let slopes = matrix.functions.iter().filter_map(Function::as_affine).map(|line| line.0.abs());
            let slope = slopes.filter(|&slope| slope > 0.0).reduce(f64::max).unwrap_or(1.0);
            let unit = slope * (coarsest / slope).log2().floor().exp2();
            matrix = self.fixed_point_in(&matrix, unit).map_err(|_| off_any_grid())?;
            self.note_wide_sum()?;
        }
        let slope = common_slope(&matrix, needs_zero)?.ok_or_else(off_any_grid)?;
        let error = self.rounding_error(&matrix)?;
        if error > tolerance {
            return Err(off_any_grid());
        }
        Ok(OnGrid { matrix: self.arrange(&matrix, matrix.shape[1])?, slope, error })
    }

    /// How far the roundings ahead of a tensor may have moved its values.
    fn rounding_error(&self, tensor: &Tensor) -> Result<f64> {
        let blur = self.blur(self.stream_of(tensor)?);
        Ok(if blur > 0.0 { blur * self.span(tensor)? } else { 0.0 })
    }

    /// Adds the layer that works on the rows of a `matrix`. Its codes are worth what the `decoding` says.
    fn add_rows(&mut self, kind: &str, matrix: &Tensor, op: Op, decoding: Function) -> Result<Tensor> {
        let operand = self.operand(matrix, matrix.shape[1])?.0;
        let stream = self.add(kind, vec![operand], op)?;
        // Its tolerance has taken in the roundings ahead of it.
        self.blurs.remove(&stream);
        Ok(Tensor::over(Origin::Stream(stream), matrix.shape.clone(), vec![decoding]))
    }
}
