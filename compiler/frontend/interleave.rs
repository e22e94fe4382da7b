//! Lets the gates of a recurrent cell come side by side, where one matrix makes them all.
//!
//! Exporters pack the gates one after another, and cut them apart with Slice or Split. The first gate would then wait in
//! a FIFO for the last, and no element of the new state could begin before that.

use crate::network::{LayerId, Network, Op};

/// The length of the equal parts into which selections cut all of a matrix's outputs, if nothing else reads them.
fn gate_length(network: &Network, id: LayerId) -> Option<usize> {
    let outputs = network.layers[id].op.matrix().filter(|matrix| matrix.groups == 1)?.outputs();
    let readers =
        network.layers.iter().filter(|layer| layer.operands.iter().any(|operand| operand.stream == id.into()));
    let mut gates = Vec::new();
    for reader in readers {
        let (Op::Pick(pick), [operand]) = (&reader.op, &reader.operands[..]) else { return None };
        let first = pick.sources[0].1;
        let is_run = pick.sources.iter().map(|source| source.1).eq(first..first + pick.sources.len());
        gates.push((operand.channels == outputs && is_run).then_some((first, pick.sources.len()))?);
    }
    gates.sort_unstable();
    let length = gates.first()?.1;
    let are_all = gates.iter().copied().eq((0..outputs).step_by(length).map(|first| (first, length)));
    (are_all && network.readers()[id] == gates.len()).then_some(length)
}

/// Item `order[n]` comes to stand at place `n`.
fn reordered<T: Clone>(items: &[T], order: &[usize]) -> Vec<T> {
    order.iter().map(|&item| items[item].clone()).collect()
}

pub fn interleave_gates(network: &mut Network) {
    for id in network.layer_ids() {
        let Some(length) = gate_length(network, id) else { continue };
        let layer = &mut network.layers[id];
        let gates = layer.output.channels() / length;
        let order: Vec<usize> = (0..gates * length).map(|place| place % gates * length + place / gates).collect();
        if let Op::Matrix(matrix) = &mut layer.op {
            matrix.weights = order.iter().flat_map(|&output| matrix.row(output)).copied().collect();
            matrix.biases = reordered(&matrix.biases, &order);
        }
        for stream in [&mut layer.result, &mut layer.output] {
            stream.ranges = reordered(&stream.ranges, &order);
        }
        for class in layer.requant.iter_mut().flat_map(|map| &mut map.classes) {
            *class = reordered(class, &order);
        }
        for reader in network.layers.iter_mut().filter(|reader| reader.operands[0].stream == id.into()) {
            if let Op::Pick(pick) = &mut reader.op {
                pick.sources
                    .iter_mut()
                    .for_each(|(_, channel)| *channel = *channel % length * gates + *channel / length);
            }
        }
    }
}
