//! Concat: the streams' rows are laid side by side, and the layout says where each element went.

use std::rc::Rc;

use crate::error::Result;
use crate::frontend::builder::Builder;
use crate::frontend::constant::Constant;
use crate::frontend::node::{Node, required};
use crate::frontend::options::LargeImages;
use crate::frontend::tensor::{Origin, Tensor};
use crate::frontend::value::Value;
use crate::frontend::{damaged, shape};
use crate::integer::Separable;
use crate::limits::FUNCTIONS;
use crate::network::function::Function;
use crate::network::host::{Part, Stage};

/// Up to this size, a window may have a table of all pixels.
pub const MOST_TABULATED_PIXELS: usize = 1 << 16;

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
    // A part without elements adds nothing.
    let parts: Vec<Value> = parts.iter().filter(|part| part.shape()[axis] > 0).cloned().collect();
    FUNCTIONS.check(constants.iter().map(|constant| constant.values.len()).sum())?;
    Ok(Value::Tensor(Tensor::joined(&on_one_origin(builder, &parts, axis)?, extents, axis)?))
}

/// The parts as tensors over one origin. A constant is a constant function of any of its elements.
fn on_one_origin(builder: &mut Builder, parts: &[Value], axis: usize) -> Result<Vec<Tensor>> {
    let mut tensors: Vec<Tensor> = parts.iter().filter_map(|part| part.tensor().ok().cloned()).collect();
    let is_off_stream =
        |tensor: &Tensor| tensor.origin == tensors[0].origin && !matches!(tensor.origin, Origin::Stream(_));
    if !tensors.iter().all(is_off_stream) {
        let has_host_steps =
            tensors.iter().any(|tensor| matches!(tensor.origin, Origin::Host(_)) && !tensor.is_ahead_of_port());
        tensors = if has_host_steps {
            joined_ahead_of_host(builder, &tensors)?
        } else {
            on_one_stream(builder, &tensors, Some(axis))?
        };
    }
    let model = tensors[0].clone();
    let mut tensors = tensors.into_iter();
    let as_tensor = |part: &Value| match part {
        Value::Constant(constant) => {
            let count = constant.values.len();
            let functions = constant.values.iter().map(|&value| Function::affine(0.0, value)).collect();
            let sources = Rc::new(Separable::listed((0..count).map(|element| model.sources.at(element % model.len()))));
            Some(Tensor { sources, ..Tensor::over(model.origin.clone(), vec![count], functions) })
        }
        _ => tensors.next(),
    };
    Ok(parts.iter().filter_map(as_tensor).collect())
}

/// The same tensors, each with the `axis` as its stream's channels if one of them has that already.
///
/// A transposed convolution has several pixels in a row of its stream. Beside a plain image, they would make a layout
/// that only a table of all pixels can put in order.
fn with_like_rows(builder: &mut Builder, tensors: &[Tensor], axis: usize) -> Result<Vec<Tensor>> {
    let whole = tensors.iter().map(|tensor| builder.one_to_one(tensor)).collect::<Result<Vec<_>>>()?;
    let has_plain_image = whole.iter().any(|(tensor, channels)| tensor.shape[axis] == *channels);
    let moved = shape::moved_last(axis, tensors[0].shape.len());
    let mut alike = Vec::new();
    for (mut tensor, channels) in whole {
        let is_unlike = has_plain_image && tensor.shape[axis] != channels;
        builder.has_large_images |= is_unlike;
        if is_unlike && builder.large_images == LargeImages::Patterned {
            let arranged = builder.arrange(&tensor.transposed(&moved)?, tensor.shape[axis])?;
            tensor = arranged.transposed(&shape::undone(&moved))?;
        }
        alike.push(tensor);
    }
    Ok(alike)
}

/// The same tensors on one stream. They may be meant to be joined along an `axis`.
fn on_one_stream(builder: &mut Builder, tensors: &[Tensor], axis: Option<usize>) -> Result<Vec<Tensor>> {
    let tensors: Vec<Tensor> = tensors.iter().map(|tensor| builder.materialize(tensor)).collect::<Result<_>>()?;
    if tensors.iter().all(|tensor| tensor.origin == tensors[0].origin) {
        return Ok(tensors);
    }
    let tensors = match axis.filter(|&axis| tensors[0].len() / tensors[0].shape[axis] > MOST_TABULATED_PIXELS) {
        Some(axis) => with_like_rows(builder, &tensors, axis)?,
        None => tensors,
    };
    builder.side_by_side(&tensors)
}

/// For tensors of which the host has worked on some, as on one head that ends in a Softmax. The hardware joins what
/// they were ahead of that work, and the host then takes each part through its own steps.
fn joined_ahead_of_host(builder: &mut Builder, tensors: &[Tensor]) -> Result<Vec<Tensor>> {
    // Other parts and outputs may start from the same codes, as a TopK's values and indices do.
    for tensor in tensors.iter().filter(|tensor| matches!(tensor.origin, Origin::Host(_))) {
        builder.keep_codes(tensor);
    }
    let starts: Vec<Tensor> = tensors.iter().map(|tensor| tensor.ahead_of_host().clone()).collect();
    let starts = on_one_stream(builder, &starts, None)?;
    let length = shape::size(&[starts.iter().map(Tensor::len).sum()])?;
    let joined = Tensor::joined(&starts, vec![length], 0)?;

    let part = |(tensor, start): (&Tensor, &Tensor)| Part { length: start.len(), stages: tensor.host_stages() };
    let parts = tensors.iter().zip(&starts).map(part).collect();
    let on_host = joined.on_host(Stage::Parts(parts), vec![tensors.iter().map(Tensor::len).sum()]);
    let mut results = Vec::new();
    let mut first = 0;
    for tensor in tensors {
        let own = Separable::identity(tensor.len()).shifted(first);
        results.push(on_host.gathered(tensor.shape.clone(), &own)?);
        first += tensor.len() as i64;
    }
    Ok(results)
}
