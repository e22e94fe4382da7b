//! Scan: a body that runs once for each position along an axis.

use std::collections::HashMap;

use crate::error::Result;
use crate::frontend::body::{Collected, Loop, in_every_trip, in_trip_order};
use crate::frontend::graph::{Body, Carried, GraphInput, describe, is_loop};
use crate::frontend::node::{Node, required};
use crate::frontend::value::Value;
use crate::frontend::{damaged, printable, refuse};

pub const ATTRIBUTES: &str =
    "body num_scan_inputs scan_input_axes scan_input_directions scan_output_axes scan_output_directions";

/// The axis and the direction of each of `count` sequences on one `side`.
fn orientations(node: &Node, side: &str, count: usize) -> Result<Vec<(i64, bool)>> {
    let list = |what: &str| {
        let name = format!("scan_{side}_{what}");
        let list = node.ints(&name)?.filter(|list| !list.is_empty()).unwrap_or(vec![0; count]);
        if list.len() == count { Ok(list) } else { Err(damaged(format!("`{name}` must have {count} entries"))) }
    };
    Ok(list("axes")?.into_iter().zip(list("directions")?).map(|(axis, direction)| (axis, direction != 0)).collect())
}

/// The trips, and the sequences in their order. Those are the node's inputs from the `first` on.
fn sequences(node: &Node, first: usize, count: usize) -> Result<(usize, Vec<Value>)> {
    let mut sequences = Vec::new();
    for (index, (axis, is_reversed)) in (first..).zip(orientations(node, "input", count)?) {
        if let Value::Constant(_) = node.input(index)? {
            let message = format!("it scans the constant {:?}, which would differ by trip", node.proto.input[index]);
            return Err(refuse(message, "apply that constant to the whole sequence ahead of the Scan"));
        }
        sequences.push(in_trip_order(node.input(index)?, axis, is_reversed)?);
    }
    let lengths: Vec<usize> = sequences.iter().map(|sequence| sequence.shape()[0]).collect();
    if lengths.iter().any(|&length| length != lengths[0]) {
        return Err(damaged(format!("its sequences have the lengths {lengths:?}")));
    }
    Ok((lengths[0], sequences))
}

pub fn scan(node: &Node) -> Result<Loop> {
    if node.graph.opset < 9 {
        return Err(refuse("it is the Scan of opset 8", "export the model with opset 9 or later"));
    }
    let proto = required("body", node.attribute("body").and_then(|attribute| attribute.g.as_deref()))?;
    if let Some(inner) = proto.node.iter().find(|inner| is_loop(inner)) {
        let message = format!("its body has a loop of its own, {}", describe(inner));
        return Err(refuse(message, "put the loops behind each other, or write out the trips of the inner one"));
    }
    let count = required("num_scan_inputs", node.optional_int("num_scan_inputs")?)?;
    let formal = proto.input.len();
    let variables = usize::try_from(count).ok().and_then(|count| formal.checked_sub(count));
    let fits = |&variables: &usize| variables < formal && variables <= proto.output.len();
    let captured = proto.free_names();
    let variables = variables.filter(fits).filter(|_| formal + captured.len() == node.inputs.len());
    let variables = variables.ok_or_else(|| damaged("its inputs, its body's and `num_scan_inputs` do not agree"))?;
    let (trips, mut scanned) = sequences(node, variables, formal - variables)?;

    let input = |name: &str, index: usize, shape: &[usize]| GraphInput {
        name: name.to_string(),
        shape: shape.to_vec(),
        scalar: node.input_type(index),
        annotation: None,
    };
    let initial = (0..variables).map(|index| node.input(index).cloned()).collect::<Result<Vec<_>>>()?;
    let carried = initial.iter().enumerate().map(|(index, value)| Carried {
        input: input(&proto.input[index].name, index, value.shape()),
        output: proto.output[index].name.clone(),
    });
    let inputs = (variables..).zip(&scanned);
    let mut inputs: Vec<_> = inputs.map(|(at, all)| input(&proto.input[at].name, at, &all.shape()[1..])).collect();
    let mut constants = HashMap::new();
    for (index, name) in (formal..).zip(captured) {
        match node.input(index).map_err(|error| error.at(format!("{:?}", printable(name))))? {
            Value::Constant(constant) => drop(constants.insert(name.to_string(), constant.clone())),
            data => {
                inputs.push(input(name, index, data.shape()));
                scanned.push(in_every_trip(data, trips)?);
            }
        }
    }

    let along = orientations(node, "output", proto.output.len() - variables)?;
    let along = along.into_iter().map(|(axis, is_reversed)| Collected::Along { axis, is_reversed });
    let names = proto.output.iter().map(|output| output.name.clone());
    let outputs: Vec<_> = names.zip(std::iter::repeat_n(Collected::Last, variables).chain(along)).collect();
    let is_read = |&index: &usize| node.output_is_read(index);
    let body = Body {
        nodes: proto.node.clone(),
        initializers: proto.initializer.clone(),
        constants,
        inputs,
        carried: carried.collect(),
        outputs: (0..outputs.len()).filter(is_read).map(|index| outputs[index].0.clone()).collect(),
    };
    Ok(Loop { body: node.graph.of_body(body)?, trips, initial, scanned, outputs })
}
