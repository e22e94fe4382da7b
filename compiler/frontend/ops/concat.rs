//! Concat: the streams' rows are laid side by side, and the layout says where each element went.

use std::rc::Rc;

use num_integer::Integer;

use crate::error::Result;
use crate::frontend::builder::Builder;
use crate::frontend::constant::Constant;
use crate::frontend::node::{Node, required};
use crate::frontend::tensor::{Origin, Tensor};
use crate::frontend::value::Value;
use crate::frontend::{damaged, shape};
use crate::limits::FUNCTIONS;
use crate::network::Operand;
use crate::network::function::Function;

pub fn concat(builder: &mut Builder, node: &Node) -> Result<Value> {
    let parts = (0..node.inputs.len()).map(|index| node.input(index).cloned()).collect::<Result<Vec<_>>>()?;
    join_along(builder, required("axis", node.optional_int("axis")?)?, &parts)
}

pub fn join_along(builder: &mut Builder, axis: i64, parts: &[Value]) -> Result<Value> {
    let first = parts.first().ok_or_else(|| damaged("it has no input"))?;
    let axis = shape::axis(axis, first.rank())?;
    let fits = |part: &Value| {
        part.rank() == first.rank() && (0..first.rank()).all(|at| at == axis || part.shape()[at] == first.shape()[at])
    };
    if let Some(odd) = parts.iter().find(|part| !fits(part)) {
        return Err(damaged(format!("the shapes {:?} and {:?} differ off axis {axis}", first.shape(), odd.shape())));
    }
    let mut extents = first.shape().to_vec();
    extents[axis] = parts.iter().map(|part| part.shape()[axis]).sum();
    shape::size(&extents)?;
    if parts.iter().any(Value::is_outline) {
        return Ok(Value::Outline(extents));
    }
    let (outer, inner): (usize, usize) = (extents[..axis].iter().product(), extents[axis + 1..].iter().product());
    // Each element of the result, as a part and an element of it.
    let elements = (0..outer).flat_map(|block| {
        parts.iter().enumerate().flat_map(move |(index, part)| {
            let length = part.shape()[axis] * inner;
            (block * length..(block + 1) * length).map(move |at| (index, at))
        })
    });
    let constants: Vec<&Constant> = parts
        .iter()
        .filter_map(|part| if let Value::Constant(constant) = part { Some(constant) } else { None })
        .collect();
    if constants.len() == parts.len() {
        Constant::check_growth(&extents, constants.iter().copied())?;
        let values = elements.map(|(part, at)| constants[part].values[at]).collect();
        return Ok(Value::Constant(Constant::new(extents, values, constants[0].scalar)));
    }
    FUNCTIONS.check(constants.iter().map(|constant| constant.values.len()).sum())?;
    Ok(Value::Tensor(Tensor::assembled(&on_one_origin(builder, parts)?, extents, elements)))
}

/// The parts as tensors over one origin. A constant is a constant function of any of its elements.
fn on_one_origin(builder: &mut Builder, parts: &[Value]) -> Result<Vec<Tensor>> {
    let mut tensors: Vec<Tensor> = parts.iter().filter_map(|part| part.tensor().ok().cloned()).collect();
    let is_off_stream =
        |tensor: &Tensor| tensor.origin == tensors[0].origin && !matches!(tensor.origin, Origin::Stream(_));
    if !tensors.iter().all(is_off_stream) {
        tensors = tensors.iter().map(|tensor| builder.settle(tensor)).collect::<Result<_>>()?;
    }
    if tensors.iter().any(|tensor| tensor.origin != tensors[0].origin) {
        tensors = side_by_side(builder, &tensors)?;
    }
    let model = tensors[0].clone();
    let mut tensors = tensors.into_iter();
    let as_tensor = |part: &Value| match part {
        Value::Constant(constant) => {
            let count = constant.values.len();
            let functions = constant.values.iter().map(|&value| Function::affine(0.0, value)).collect();
            let sources = Rc::new(model.sources.iter().copied().cycle().take(count).collect());
            Some(Tensor { sources, ..Tensor::over(model.origin.clone(), vec![count], functions) })
        }
        _ => tensors.next(),
    };
    Ok(parts.iter().filter_map(as_tensor).collect())
}

fn side_by_side(builder: &mut Builder, tensors: &[Tensor]) -> Result<Vec<Tensor>> {
    let whole = tensors.iter().map(|tensor| builder.one_to_one(tensor)).collect::<Result<Vec<_>>>()?;
    let rows = whole.iter().fold(0, |rows: usize, (tensor, channels)| rows.gcd(&(tensor.len() / channels)));
    let operand = |(tensor, _): &(Tensor, usize)| {
        Ok(Operand { stream: builder.stream_of(tensor)?, channels: tensor.len() / rows })
    };
    let operands = whole.iter().map(operand).collect::<Result<Vec<_>>>()?;
    let picks: Vec<(usize, usize)> = operands
        .iter()
        .enumerate()
        .flat_map(|(from, operand)| (0..operand.channels).map(move |channel| (from, channel)))
        .collect();
    let width = picks.len() as u32;
    let stream = builder.pick("concat", &operands, picks)?;
    let mut start = 0;
    let moved = whole.into_iter().zip(operands).map(|((tensor, _), operand)| {
        let channels = operand.channels as u32;
        let sources =
            tensor.sources.iter().map(|source| source / channels * width + start + source % channels).collect();
        start += channels;
        Tensor { origin: Origin::Stream(stream), sources: Rc::new(sources), ..tensor }
    });
    Ok(moved.collect())
}
