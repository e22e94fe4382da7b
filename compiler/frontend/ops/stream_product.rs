//! The matrix product of two streams. The order in which the streams come decides which axes are its heads, and which
//! operand is kept as a matrix. So attention needs no transposition, wherever the exporter has put the heads.

use std::cmp::Reverse;

use super::factor::{Factor, Label};
use crate::error::Result;
use crate::frontend::builder::Builder;
use crate::frontend::constant::{Constant, Scalar};
use crate::frontend::tensor::{Origin, Tensor};
use crate::frontend::value::Value;
use crate::frontend::{lattice, shape};
use crate::limits::FUNCTIONS;
use crate::network::Op;
use crate::network::function::{Function, Step};
use crate::network::ops::MatMul;

/// A factor whose elements are each a slope times their code less `zero`. The terms of one sum have one slope.
struct Operand {
    factor: Factor,
    zero: i64,
    /// For each of its axes, the distance on the stream from one position to the next.
    strides: Vec<usize>,
}

/// The code that stands for zero, if the factor can be an operand that is summed along the `inner` axes.
fn common_zero(factor: &Factor, inner: &[Label]) -> Result<Option<i64>> {
    let by_sum = factor.merged(&[&factor.labels_where(|label| !inner.contains(label)), inner])?;
    let by_sum = by_sum.tensor()?;
    let zero = |function: &Function| function.as_affine().and_then(|(slope, offset)| lattice::zero_code(slope, offset));
    let first = zero(&by_sum.functions[0]);
    let have_it = by_sum.functions.iter().all(|function| zero(function) == first);
    Ok(if have_it && by_sum.choices.are_even_in_rows(by_sum.shape[1])? { first } else { None })
}

impl Operand {
    /// Absent where the terms of a sum lie on no one grid.
    fn new(builder: &mut Builder, factor: &Factor, inner: &[Label]) -> Result<Option<Self>> {
        let labelled = |tensor: &Tensor| Factor { value: Value::Tensor(tensor.clone()), labels: factor.labels.clone() };
        let mut tensor = builder.materialize(factor.value.tensor()?)?;
        if builder.blur(builder.stream_of(&tensor)?) > 0.0 {
            return Ok(None);
        }
        if common_zero(&labelled(&tensor), inner)?.is_none() {
            tensor = builder.level(&tensor, true).unwrap_or(tensor);
        }
        let Some(zero) = common_zero(&labelled(&tensor), inner)? else { return Ok(None) };
        // The last two positions, since a class token ahead of the others has no place of its own.
        let last = tensor.len() - 1;
        let distance = |stride: i64| tensor.sources.at(last).abs_diff(tensor.sources.at(last - stride as usize));
        let strides = shape::strides(&tensor.shape).into_iter().map(distance).collect();
        Ok(Some(Self { factor: labelled(&tensor), zero, strides }))
    }

    /// The slope of each sum's terms, to broadcast against a result with the axes of these `labels`.
    fn slopes(&self, labels: &[Label], inner: &[Label]) -> Result<Constant> {
        let by_sum = self.factor.merged(&[labels, inner])?;
        let by_sum = by_sum.tensor()?;
        let slope = |sum: usize| by_sum.function(sum * by_sum.shape[1]).as_affine().map_or(0.0, |line| line.0);
        if by_sum.functions.len() == 1 {
            return Ok(Constant::single(slope(0)));
        }
        FUNCTIONS.check(by_sum.shape[0])?;
        Ok(Constant::new(self.factor.extents(labels), (0..by_sum.shape[0]).map(slope).collect(), Scalar::FLOAT))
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
    let labels = [of_left, columns].concat();
    let sums = Tensor::over(Origin::Stream(stream), extents, vec![Function::affine(1.0, least as f64)]);
    let mut value = Value::Tensor(sums);
    for operand in [left, right] {
        value = value.mapped(&[&operand.slopes(&labels, inner)?], |slope| Ok(vec![Step::affine(slope[0], 0.0)]))?;
    }
    Ok(Factor { value, labels })
}

/// The product, summed along the `inner` axes. Absent where the layer would gain nothing or cannot take the operands: an
/// element-wise product and a sum then do the same.
pub fn multiply(builder: &mut Builder, first: &Factor, second: &Factor, inner: &[Label]) -> Result<Option<Factor>> {
    let has_own_axis = |one: &Factor, other: &Factor| one.labels.iter().any(|label| !other.labels.contains(label));
    let uses_elements_again = has_own_axis(first, second) || has_own_axis(second, first);
    if inner.is_empty() || !uses_elements_again || first.is_constant() || second.is_constant() {
        return Ok(None);
    }
    if first.value.is_outline() || second.value.is_outline() {
        // All products together may be beyond the limits on a tensor, although the result is not.
        let of_first = first.labels_where(|label| !inner.contains(label));
        let of_second = second.labels_where(|label| !first.labels.contains(label));
        let extents = [first.extents(&of_first), second.extents(&of_second)].concat();
        shape::size(&extents)?;
        return Ok(Some(Factor { value: Value::Outline(extents), labels: [of_first, of_second].concat() }));
    }
    // Its zero points are built in, so no retrained model could be loaded.
    if builder.keeps_types {
        return Ok(None);
    }
    let operands = [Operand::new(builder, first, inner)?, Operand::new(builder, second, inner)?];
    let [Some(first), Some(second)] = &operands else { return Ok(None) };
    let is_swapped = !first.runs_along(inner) && second.runs_along(inner);
    if is_swapped { build(builder, second, first, inner) } else { build(builder, first, second, inner) }.map(Some)
}
