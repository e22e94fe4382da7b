//! Operators that reshape, reorder or select elements. They change the layout alone.

use crate::error::Result;
use crate::frontend::builder::Builder;
use crate::frontend::constant::{Constant, Scalar};
use crate::frontend::node::{Node, required};
use crate::frontend::value::Value;
use crate::frontend::{damaged, refuse, shape};
use crate::network::function::Step;

pub fn identity(node: &Node) -> Result<Value> {
    node.input(0).cloned()
}

pub fn dropout(node: &Node) -> Result<Value> {
    if node.constant_or(2, 0.0)?.values.iter().any(|&training| training != 0.0) {
        return Err(refuse("it is in training mode", "export the model for inference"));
    }
    identity(node)
}

pub fn reshape(node: &Node) -> Result<Value> {
    let data = node.input(0)?;
    let mut wanted = node.constant(1)?.integers();
    if !node.flag("allowzero", false)? {
        for (extent, &own) in wanted.iter_mut().zip(data.shape()).filter(|(extent, _)| **extent == 0) {
            *extent = own as i64;
        }
    }
    if let Some(open) = wanted.iter().position(|&extent| extent == -1) {
        wanted[open] = 1;
        wanted[open] = (shape::size(data.shape())? / shape::size(&shape::extents(&wanted)?)?.max(1)) as i64;
    }
    data.reshaped(shape::extents(&wanted)?)
}

pub fn flatten(node: &Node) -> Result<Value> {
    let data = node.input(0)?;
    let axis = node.int("axis", 1)?;
    let axis = if axis == data.rank() as i64 { data.rank() } else { shape::axis(axis, data.rank())? };
    let (outer, inner) = data.shape().split_at(axis);
    data.reshaped(vec![outer.iter().product(), inner.iter().product()])
}

pub fn squeeze(node: &Node) -> Result<Value> {
    let data = node.input(0)?;
    let axes = node.list("axes", 1)?.map(|axes| shape::axes(&axes, data.rank())).transpose()?;
    let is_dropped = |axis: usize| axes.as_ref().map_or(data.shape()[axis] == 1, |axes| axes.contains(&axis));
    data.reshaped((0..data.rank()).filter(|&axis| !is_dropped(axis)).map(|axis| data.shape()[axis]).collect())
}

pub fn unsqueeze(node: &Node) -> Result<Value> {
    let data = node.input(0)?;
    let added = required("axes", node.list("axes", 1)?)?;
    let mut axes = shape::axes(&added, data.rank() + added.len())?;
    axes.sort_unstable();
    let mut extents = data.shape().to_vec();
    axes.into_iter().for_each(|axis| extents.insert(axis, 1));
    data.reshaped(extents)
}

pub fn transpose(node: &Node) -> Result<Value> {
    let data = node.input(0)?;
    let order = node.ints("perm")?.unwrap_or_else(|| (0..data.rank() as i64).rev().collect());
    if order.len() != data.rank() {
        return Err(damaged(format!("`perm` is {order:?}, but the tensor has {} axes", data.rank())));
    }
    data.transposed(&shape::axes(&order, data.rank())?)
}

pub fn expand(node: &Node) -> Result<Value> {
    node.input(0)?.broadcast(&shape::extents(&node.constant(1)?.integers())?)
}

pub fn tile(node: &Node) -> Result<Value> {
    let data = node.input(0)?;
    let repeats = shape::extents(&node.constant(1)?.integers())?;
    if repeats.len() != data.rank() {
        return Err(damaged(format!("it repeats {} axes of {}", repeats.len(), data.rank())));
    }
    shape::size(&data.shape().iter().zip(&repeats).map(|(extent, times)| extent * times).collect::<Vec<_>>())?;
    data.selected(
        &shape::whole(data.shape()).iter().zip(repeats).map(|(axis, times)| axis.repeat(times)).collect::<Vec<_>>(),
    )
}

pub fn gather(node: &Node) -> Result<Value> {
    let data = node.input(0)?;
    let indices = node.constant(1)?;
    let axis = shape::axis(node.int("axis", 0)?, data.rank())?;
    let extent = data.shape()[axis];
    let inside = |index: i64| {
        shape::axis(index, extent).map_err(|_| damaged(format!("index {index} is outside an axis of {extent}")))
    };
    let mut coordinates = shape::whole(data.shape());
    coordinates[axis] = indices.integers().into_iter().map(inside).collect::<Result<_>>()?;
    data.selected(&coordinates)?.reshaped([&data.shape()[..axis], &indices.shape, &data.shape()[axis + 1..]].concat())
}

pub fn slice(node: &Node) -> Result<Value> {
    let data = node.input(0)?;
    let starts = required("starts", node.list("starts", 1)?)?;
    let ends = required("ends", node.list("ends", 2)?)?;
    let axes = shape::axes(&node.list("axes", 3)?.unwrap_or_else(|| (0..starts.len() as i64).collect()), data.rank())?;
    let strides = node.list("steps", 4)?.unwrap_or_else(|| vec![1; starts.len()]);
    if [ends.len(), axes.len(), strides.len()] != [starts.len(); 3] || strides.contains(&0) {
        return Err(damaged("its starts, ends, axes and steps do not go together"));
    }
    let mut coordinates = shape::whole(data.shape());
    for (at, &axis) in axes.iter().enumerate() {
        let extent = data.shape()[axis] as i64;
        let from_front = |bound: i64| if bound < 0 { bound.saturating_add(extent) } else { bound };
        let start = from_front(starts[at]);
        let end = from_front(ends[at]);
        let stride = strides[at].unsigned_abs() as usize;
        coordinates[axis] = if strides[at] > 0 {
            (start.max(0)..end.min(extent)).step_by(stride).map(|at| at as usize).collect()
        } else {
            (end.clamp(-1, extent) + 1..=start.max(0).min(extent - 1))
                .rev()
                .step_by(stride)
                .map(|at| at as usize)
                .collect()
        };
    }
    data.selected(&coordinates)
}

pub fn split(builder: &mut Builder, node: &Node) -> Result<Vec<Value>> {
    let data = match node.input(0)? {
        Value::Tensor(tensor) => Value::Tensor(builder.share(tensor)?),
        other => other.clone(),
    };
    let axis = shape::axis(node.int("axis", 0)?, data.rank())?;
    let extent = data.shape()[axis];
    let parts = node.proto.output.len();
    let even = extent.div_ceil(parts);
    let lengths = match node.list("split", 1)? {
        Some(lengths) => lengths.iter().map(|&length| length.clamp(0, extent as i64 + 1) as usize).collect(),
        None => (0..parts).map(|part| even.min(extent.saturating_sub(part * even))).collect::<Vec<_>>(),
    };
    if lengths.len() != parts || lengths.iter().sum::<usize>() != extent {
        return Err(damaged(format!("the parts {lengths:?} do not make up an axis of {extent} in {parts} outputs")));
    }
    let mut coordinates = shape::whole(data.shape());
    let mut start = 0;
    let part = |length: usize| {
        coordinates[axis] = (start..start + length).collect();
        start += length;
        data.selected(&coordinates)
    };
    lengths.into_iter().map(part).collect()
}

/// Trilu, with which exporters make a causal mask.
pub fn triangle(node: &Node) -> Result<Value> {
    let data = node.input(0)?;
    let [.., rows, columns] = *data.shape() else {
        return Err(damaged(format!("its input has the shape {:?}, which is no matrix", data.shape())));
    };
    let diagonal = node.constant_or(1, 0.0)?.values.first().copied().unwrap_or(0.0);
    let is_upper = node.flag("upper", true)?;
    let is_kept = |place: usize| {
        let offset = (place % columns) as f64 - (place / columns % rows) as f64;
        if is_upper { offset >= diagonal } else { offset <= diagonal }
    };
    // A mask may be infinite, and no product clears that.
    if let Value::Constant(constant) = data {
        let values = constant.values.iter().enumerate().map(|(place, &value)| if is_kept(place) { value } else { 0.0 });
        return Ok(Value::Constant(Constant::new(constant.shape.clone(), values.collect(), constant.scalar)));
    }
    Constant::check_growth(&[rows, columns], [])?;
    let flags = (0..rows * columns).map(|place| f64::from(is_kept(place))).collect();
    let flags = Constant::new(vec![rows, columns], flags, Scalar::Bool);
    data.mapped(&[&flags], |flag| Ok(vec![Step::affine(flag[0], 0.0)]))
}
