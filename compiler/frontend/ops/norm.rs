//! LayerNorm and RMSNorm. They are steps of the host until a quantizer takes them into the hardware (`rows`).

use super::arithmetic;
use crate::error::Result;
use crate::frontend::builder::Builder;
use crate::frontend::graph::SpeltNorm;
use crate::frontend::node::Node;
use crate::frontend::tensor::Origin;
use crate::frontend::value::Value;
use crate::frontend::{damaged, shape};
use crate::network::function::{Join, Step};
use crate::network::host::Stage;

/// The axes along which a node normalizes its first input, if it is a norm.
pub fn norm_axes(node: &Node) -> Result<Option<Vec<usize>>> {
    if let Some(norm) = node.graph.spelt_norms.get(&node.proto.output[0]) {
        return Ok(Some(norm.axes.clone()));
    }
    if !node.op().ends_with("LayerNormalization") && node.op() != "RMSNormalization" {
        return Ok(None);
    }
    let rank = node.input(0)?.rank();
    Ok(Some((shape::axis(node.int("axis", -1)?, rank)?..rank).collect()))
}

/// The node's first input, without gain and bias.
fn normalized(builder: &mut Builder, node: &Node, centres: bool, epsilon: f64) -> Result<Value> {
    if !(0.0..f64::INFINITY).contains(&epsilon) {
        return Err(damaged(format!("its epsilon is {epsilon}")));
    }
    let axes = norm_axes(node)?.unwrap_or_default();
    if node.input(0)?.is_outline() {
        return node.input(0).cloned();
    }
    let mut data = node.tensor(0)?.clone();
    if let Origin::Stream(_) = data.origin {
        data = builder.materialize(&data)?;
    }
    let row = axes.iter().map(|&axis| data.shape[axis]).product();
    let moved: Vec<usize> = (0..data.shape.len()).filter(|axis| !axes.contains(axis)).chain(axes.clone()).collect();
    let rows = data.transposed(&moved)?.over_rows(Stage::Normalize { row, centres, epsilon }, node.name());
    Ok(Value::Tensor(rows.transposed(&shape::undone(&moved))?))
}

pub fn norm(builder: &mut Builder, node: &Node) -> Result<Value> {
    let rows = normalized(builder, node, node.op() == "LayerNormalization", node.float("epsilon", 1e-5)?)?;
    let scaled = arithmetic::join(builder, Join::Multiply, &rows, node.input(1)?, false)?;
    if node.has_input(2) { arithmetic::join(builder, Join::Add, &scaled, node.input(2)?, false) } else { Ok(scaled) }
}

/// The node stands for all that spell the `norm` out.
pub fn spelt_norm(builder: &mut Builder, node: &Node, norm: &SpeltNorm) -> Result<Value> {
    let rows = normalized(builder, node, norm.centres, norm.epsilon)?;
    rows.mapped(&[&norm.gain, &norm.bias], |numbers| Ok(vec![Step::affine(numbers[0], numbers[1])]))
}
