//! The matrix product of two streams. The order in which the streams come decides which axes are its heads, and which
//! operand is kept as a matrix. So attention needs no transposition, wherever the exporter has put the heads.

use std::cmp::Reverse;

use super::factor::{Factor, Label};
use crate::error::Result;
use crate::frontend::builder::Builder;
use crate::frontend::tensor::{Origin, Tensor};
use crate::frontend::value::Value;
use crate::frontend::{lattice, shape};
use crate::network::Op;
use crate::network::function::Function;
use crate::network::ops::MatMul;

/// A factor whose elements are all `slope` times their code less `zero`.
struct Operand {
    factor: Factor,
    slope: f64,
    zero: i64,
    /// For each of its axes, the distance on the stream from one position to the next.
    strides: Vec<usize>,
}

fn slope_and_zero(tensor: &Tensor) -> Option<(f64, i64)> {
    let [function] = &tensor.functions[..] else { return None };
    let (slope, offset) = function.as_affine()?;
    Some((slope, lattice::zero_code(slope, offset)?))
}

impl Operand {
    /// Absent where the tensor's values lie on no one grid.
    fn new(builder: &mut Builder, tensor: &Tensor, labels: &[Label]) -> Result<Option<Self>> {
        let mut tensor = builder.materialize(tensor)?;
        if builder.blur(builder.stream_of(&tensor)?) > 0.0 {
            return Ok(None);
        }
        if slope_and_zero(&tensor).is_none() {
            let Ok(levelled) = builder.level(&tensor, true) else { return Ok(None) };
            tensor = levelled;
        }
        let Some((slope, zero)) = slope_and_zero(&tensor) else { return Ok(None) };
        // The last two positions, since a class token ahead of the others has no place of its own.
        let last = tensor.len() - 1;
        let distance = |stride: i64| tensor.sources.at(last).abs_diff(tensor.sources.at(last - stride as usize));
        let strides = shape::strides(&tensor.shape).into_iter().map(distance).collect();
        Ok(Some(Self {
            factor: Factor { value: Value::Tensor(tensor), labels: labels.to_vec() },
            slope,
            zero,
            strides,
        }))
    }

    fn stride(&self, label: Label) -> usize {
        self.factor.axis(label).map_or(0, |axis| self.strides[axis])
    }

    /// Those of its labels that are `wanted`, the slowest on the stream first.
    fn labels_where(&self, wanted: impl Fn(&Label) -> bool) -> Vec<Label> {
        let mut labels = self.factor.labels_where(wanted);
        labels.sort_by_key(|&label| Reverse(self.stride(label)));
        labels
    }

    fn runs_along(&self, inner: &[Label]) -> bool {
        self.labels_where(|_| true).last().is_some_and(|fastest| inner.contains(fastest))
    }

    fn size(&self, labels: &[Label]) -> usize {
        self.factor.extents(labels).iter().product()
    }

    /// Puts it on a stream with its `labels` in this order, of which the last make a row.
    fn arranged(&self, builder: &mut Builder, labels: [&[Label]; 4]) -> Result<crate::network::Operand> {
        let channels = self.size(labels[3]);
        let tensor = builder.arrange(self.factor.arranged(&labels.concat())?.tensor()?, channels)?;
        Ok(builder.operand(&tensor, channels)?.0)
    }
}

/// `left` streams by as vectors, and `right` is kept.
fn build(builder: &mut Builder, left: &Operand, right: &Operand, inner: &[Label]) -> Result<Factor> {
    let is_shared = |label: &Label| left.factor.labels.contains(label) && right.factor.labels.contains(label);
    let rows = left.labels_where(|label| !is_shared(label));
    let columns = right.labels_where(|label| !is_shared(label));
    let terms = left.labels_where(|label| inner.contains(label));
    let is_by_output =
        right.labels_where(|label| !is_shared(label) || inner.contains(label)).last().is_none_or(is_shared);
    let (matrix_rows, matrix_columns) = if is_by_output { (&columns, &terms) } else { (&terms, &columns) };
    // A head is an axis of both that changes within a row. Each position along the others has a matrix of its own.
    let (guide, slowest_row) = if rows.is_empty() { (right, matrix_rows.first()) } else { (left, rows.first()) };
    let is_head = |&label: &Label| slowest_row.is_none_or(|&row| guide.stride(label) < guide.stride(row));
    let batch = guide.labels_where(|label| is_shared(label) && !inner.contains(label));
    let (heads, outer): (Vec<Label>, Vec<Label>) = batch.into_iter().partition(is_head);

    let operands = vec![
        left.arranged(builder, [&outer, &rows, &heads, &terms])?,
        right.arranged(builder, [&outer, matrix_rows, &heads, matrix_columns])?,
    ];
    let mut product = MatMul {
        vectors: left.size(&rows) * left.size(&heads),
        heads: left.size(&heads),
        terms: left.size(&terms),
        outputs: right.size(&columns),
        is_by_output,
        zeros: [left.zero, right.zero],
        bias: 0,
        skips: None,
    };
    let streams: Vec<_> = operands.iter().map(|operand| builder.stream(operand.stream).clone()).collect();
    // The layer refuses sums that are too wide for this.
    let least = product.sums(&streams).0 as i64;
    product.bias = least.wrapping_neg();
    let stream = builder.add("matmul", operands, Op::MatMul(product))?;

    let of_left = [outer, rows, heads].concat();
    let extents = [left.factor.extents(&of_left), right.factor.extents(&columns)].concat();
    let slope = left.slope * right.slope;
    let sums = Tensor::over(Origin::Stream(stream), extents, vec![Function::affine(slope, slope * least as f64)]);
    Ok(Factor { value: Value::Tensor(sums), labels: [of_left, columns].concat() })
}

/// The product, summed along the `inner` axes. Absent where the layer would gain nothing or cannot take the operands: an
/// element-wise product and a sum then do the same.
pub fn multiply(builder: &mut Builder, first: &Factor, second: &Factor, inner: &[Label]) -> Result<Option<Factor>> {
    let has_own_axis = |one: &Factor, other: &Factor| one.labels.iter().any(|label| !other.labels.contains(label));
    let uses_elements_again = has_own_axis(first, second) || has_own_axis(second, first);
    if inner.is_empty() || !uses_elements_again || first.is_constant() || second.is_constant() {
        return Ok(None);
    }
    let (Value::Tensor(left), Value::Tensor(right)) = (&first.value, &second.value) else {
        // All products together may be beyond the limits on a tensor, although the result is not.
        let of_first = first.labels_where(|label| !inner.contains(label));
        let of_second = second.labels_where(|label| !first.labels.contains(label));
        let extents = [first.extents(&of_first), second.extents(&of_second)].concat();
        shape::size(&extents)?;
        return Ok(Some(Factor { value: Value::Outline(extents), labels: [of_first, of_second].concat() }));
    };
    // Its zero points are built in, so no retrained model could be loaded.
    if builder.keeps_types {
        return Ok(None);
    }
    let operands = [Operand::new(builder, left, &first.labels)?, Operand::new(builder, right, &second.labels)?];
    let [Some(first), Some(second)] = &operands else { return Ok(None) };
    let is_swapped = !first.runs_along(inner) && second.runs_along(inner);
    if is_swapped { build(builder, second, first, inner) } else { build(builder, first, second, inner) }.map(Some)
}
