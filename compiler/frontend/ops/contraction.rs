//! Products of tensors that are summed along some axes, which is what Einsum and MatMul come to.

use super::factor::{Factor, Label, batch_labels};
use super::{arithmetic, conv, matrix, pool, stream_product};
use crate::error::Result;
use crate::frontend::builder::Builder;
use crate::frontend::constant::{Constant, Scalar};
use crate::frontend::damaged;
use crate::frontend::node::Node;
use crate::frontend::value::Value;
use crate::network::function::Join;

impl Factor {
    /// Sums along all axes but the `kept` ones.
    fn summed(self, builder: &mut Builder, node: &Node, kept: &[Label]) -> Result<Self> {
        let dropped = self.labels_where(|label| !kept.contains(label));
        if dropped.is_empty() {
            return Ok(self);
        }
        let labels = self.labels_where(|label| kept.contains(label));
        let sums = match self.merged(&[&dropped, &labels])? {
            Value::Constant(terms) => {
                let count = terms.shape[1];
                let sum = |first: usize| terms.values[first..].iter().step_by(count).sum();
                Value::Constant(Constant::list((0..count).map(sum).collect(), terms.scalar))
            }
            terms => {
                let first_axis = Value::Constant(Constant::list(vec![0.0], Scalar::INDEX));
                node.import_as("ReduceSum", &[], vec![terms, first_axis], |node| pool::reduce(builder, node))?
            }
        };
        Ok(Self { value: sums.reshaped(self.extents(&labels))?, labels })
    }
}

/// A layer for `data` times constant `weights`, which is summed along the `inner` axes.
fn matrix_product(
    builder: &mut Builder,
    node: &Node,
    data: &Factor,
    weights: &Factor,
    inner: &[Label],
) -> Result<Factor> {
    let rows = data.labels_where(|label| !weights.labels.contains(label));
    let groups = data.labels_where(|label| weights.labels.contains(label) && !inner.contains(label));
    let outputs = weights.labels_where(|label| !data.labels.contains(label));
    let sums = if groups.is_empty() {
        matrix::multiply(builder, &data.merged(&[&rows, inner])?, &weights.merged(&[inner, &outputs])?)?
    } else {
        // A matrix for each group is a grouped convolution with a kernel of one pixel.
        let image = data.merged(&[&[], &[&groups, inner].concat(), &rows])?;
        let filters = weights.merged(&[&[&groups[..], &outputs].concat(), inner, &[]])?;
        let count = data.extents(&groups).iter().product::<usize>() as i64;
        let sums =
            node.import_as("Conv", &[("group", count)], vec![image, filters], |node| conv::conv(builder, node))?;
        sums.transposed(&[0, 2, 1])?
    };
    let extents = [data.extents(&rows), data.extents(&groups), weights.extents(&outputs)].concat();
    Ok(Factor { value: sums.reshaped(extents)?, labels: [rows, groups, outputs].concat() })
}

/// The product of two factors, summed along all axes but the `kept` ones.
fn product(builder: &mut Builder, node: &Node, left: Factor, right: Factor, kept: &[Label]) -> Result<Factor> {
    // Summing one factor must not move the codes under the other.
    if let (Value::Tensor(first), Value::Tensor(second)) = (&left.value, &right.value)
        && first.origin == second.origin
    {
        builder.keep_codes(first);
    }
    let left = left.summed(builder, node, &[kept, &right.labels].concat())?;
    let right = right.summed(builder, node, &[kept, &left.labels].concat())?;
    let (first, second) = if left.is_constant() { (right, left) } else { (left, right) };
    let inner = first.labels_where(|label| !kept.contains(label));
    if !first.is_constant() && second.is_constant() && !inner.is_empty() {
        return matrix_product(builder, node, &first, &second, &inner);
    }
    if let Some(product) = stream_product::multiply(builder, &first, &second, &inner)? {
        return Ok(product);
    }
    let labels = [first.labels.clone(), second.labels_where(|label| !first.labels.contains(label))].concat();
    let value =
        arithmetic::join(builder, Join::Multiply, &first.arranged(&labels)?, &second.arranged(&labels)?, false)?;
    Factor { value, labels }.summed(builder, node, kept)
}

fn check_extents(operands: &[(&Value, Vec<Label>)]) -> Result<()> {
    let mut seen: Vec<(Label, usize)> = Vec::new();
    for (value, labels) in operands {
        for (&label, &extent) in labels.iter().zip(value.shape()).filter(|(_, extent)| **extent != 1) {
            if extent == 0 || seen.iter().any(|&(other, length)| other == label && length != extent) {
                let shapes: Vec<&[usize]> = operands.iter().map(|operand| operand.0.shape()).collect();
                return Err(damaged(format!("its operands have the shapes {shapes:?}, which do not go together")));
            }
            seen.push((label, extent));
        }
    }
    Ok(())
}

/// The product of one or more `operands` with a label on each axis, summed along all axes that the `result` lacks.
pub fn contract(
    builder: &mut Builder,
    node: &Node,
    operands: &[(&Value, Vec<Label>)],
    result: &[Label],
) -> Result<Value> {
    check_extents(operands)?;
    let mut so_far = Factor::new(operands[0].0, &operands[0].1)?;
    for (index, (value, labels)) in operands.iter().enumerate().skip(1) {
        let later = operands[index + 1..].iter().flat_map(|operand| &operand.1);
        let kept: Vec<Label> = result.iter().chain(later).copied().collect();
        so_far = product(builder, node, so_far, Factor::new(value, labels)?, &kept)?;
    }
    so_far.summed(builder, node, result)?.arranged(result)
}

/// As NumPy's `matmul`.
pub fn multiply(builder: &mut Builder, node: &Node, left: &Value, right: &Value) -> Result<Value> {
    let inner_of_right = right.shape().get(right.rank().saturating_sub(2));
    if left.rank() == 0 || left.shape().last() != inner_of_right {
        return Err(damaged(format!("it multiplies the shapes {:?} and {:?}", left.shape(), right.shape())));
    }
    let is_one_matrix = right.shape().iter().rev().skip(2).all(|&extent| extent == 1) && !right.shape().contains(&0);
    if !matches!(left, Value::Constant(_)) && matches!(right, Value::Constant(_)) && is_one_matrix {
        return matrix::multiply(builder, left, right);
    }
    let batch = |rank: usize| batch_labels(rank.saturating_sub(2));
    let rows = Vec::from_iter((left.rank() > 1).then_some(Label::Letter('r')));
    let inner = vec![Label::Letter('i')];
    let columns = Vec::from_iter((right.rank() > 1).then_some(Label::Letter('c')));
    let of_left = [batch(left.rank()), rows.clone(), inner.clone()].concat();
    let of_right = [batch(right.rank()), inner, columns.clone()].concat();
    let of_result = [batch(left.rank().max(right.rank())), rows, columns].concat();
    contract(builder, node, &[(left, of_left), (right, of_right)], &of_result)
}

pub fn mat_mul(builder: &mut Builder, node: &Node) -> Result<Value> {
    multiply(builder, node, node.input(0)?, node.input(1)?)
}
