//! The operators that end a classifier.

use crate::error::{Code, Error, Result};
use crate::frontend::builder::Builder;
use crate::frontend::node::{Node, required, unsupported_value};
use crate::frontend::tensor::Tensor;
use crate::frontend::value::Value;
use crate::frontend::{damaged, rank, shape};
use crate::network::function::Step;
use crate::network::host::Stage;

/// Applies `operation` with `axis` moved last, and moves it back.
fn along(data: &Tensor, axis: usize, operation: impl FnOnce(&Tensor) -> Result<Tensor>) -> Result<Tensor> {
    let moved = shape::moved_last(axis, data.shape.len());
    operation(&data.transposed(&moved)?)?.transposed(&shape::undone(&moved))
}

/// onnxruntime's own operator has the newer default in every opset.
pub fn softmax_axis(node: &Node, opset: i64) -> Result<i64> {
    node.int("axis", if opset < 13 && node.op() != "QLinearSoftmax" { 1 } else { -1 })
}

pub fn softmax_of(node: &Node, data: &Value, opset: i64) -> Result<Value> {
    if data.is_outline() {
        return Ok(data.clone());
    }
    let data = data.tensor()?;
    let axis = shape::axis(softmax_axis(node, opset)?, data.shape.len())?;
    let over_rows = |data: &Tensor, row: usize| {
        data.over_rows(Stage::Softmax { row, logarithm: node.op() == "LogSoftmax" }, node.name())
    };
    Ok(Value::Tensor(match opset {
        ..13 => over_rows(data, data.shape[axis..].iter().product()),
        _ => along(data, axis, |moved| Ok(over_rows(moved, data.shape[axis])))?,
    }))
}

pub fn softmax(node: &Node) -> Result<Value> {
    softmax_of(node, node.input(0)?, node.graph.opset)
}

fn rank_on_host(data: &Tensor, k: usize, indices: bool) -> Tensor {
    let mut extents = data.shape.clone();
    let row = extents.last_mut().map_or(1, |classes| std::mem::replace(classes, k));
    data.on_host(Stage::TopK { row, k, indices }, extents)
}

fn best_indices(builder: &mut Builder, data: &Tensor, k: usize) -> Result<Tensor> {
    if !data.ends_on_host() {
        let materialized = builder.scores(data)?;
        if let Some(indices) = builder.top_k(&materialized, k)? {
            return Ok(indices);
        }
        let message = format!("node {:?} runs on the host: {}", builder.node, rank::no_key().message);
        builder.warnings.push(Error::warning(
            Code::TopK,
            message,
            "a quantizer on the scores moves it into the hardware",
        ));
        return Ok(rank_on_host(&builder.host_keys(&materialized)?, k, true));
    }
    Ok(rank_on_host(data, k, true))
}

fn facing(largest: bool) -> [Step; 1] {
    [Step::affine(if largest { 1.0 } else { -1.0 }, 0.0)]
}

pub fn arg_extreme(builder: &mut Builder, node: &Node) -> Result<Value> {
    if node.flag("select_last_index", false)? {
        return Err(unsupported_value("select_last_index", 1, "0"));
    }
    let axis = shape::axis(node.int("axis", 0)?, node.input(0)?.rank())?;
    if let Value::Outline(extents) = node.input(0)? {
        let kept = node.flag("keepdims", true)?.then_some(1);
        return Ok(Value::Outline([&extents[..axis], kept.as_slice(), &extents[axis + 1..]].concat()));
    }
    let data = node.tensor(0)?.then(&facing(node.op() == "ArgMax"));
    let mut indices = along(&data, axis, |moved| best_indices(builder, moved, 1))?;
    if !node.flag("keepdims", true)? {
        indices.shape.remove(axis);
    }
    Ok(Value::Tensor(indices))
}

pub fn top_k(builder: &mut Builder, node: &Node) -> Result<Vec<Value>> {
    let facing = facing(node.flag("largest", true)?);
    let extents = node.input(0)?.shape();
    let axis = shape::axis(node.int("axis", -1)?, extents.len())?;
    let k = required(
        "k",
        node.optional_constant(1)?.and_then(|k| k.integers().first().copied()).or(node.optional_int("k")?),
    )?;
    if !(1..=extents[axis] as i64).contains(&k) {
        return Err(damaged(format!("k is {k}, but there are {} classes", extents[axis])));
    }
    if node.input(0)?.is_outline() {
        return Ok(vec![Value::Outline([&extents[..axis], &[k as usize], &extents[axis + 1..]].concat()); 2]);
    }
    let data = node.tensor(0)?.then(&facing);
    // The hardware returns indices only, so a model that reads the values is ranked on the host.
    let on_host = |indices| along(&data, axis, |moved| Ok(rank_on_host(moved, k as usize, indices)));
    let indices = if node.output_is_used(0) {
        on_host(true)?
    } else {
        along(&data, axis, |moved| best_indices(builder, moved, k as usize))?
    };
    Ok(vec![Value::Tensor(on_host(false)?.then(&facing)), Value::Tensor(indices)])
}
