//! Removes the channels between layers that are constant, or that nothing reads. Training leaves many.

use indexmap::IndexSet;

use super::folding_file::{IdleChannels, Settings};
use crate::network::map::Map;
use crate::network::{Layer, Matrix, Network, Op, Stream};

/// For each stream, the channels that stay.
type Kept = Vec<Vec<bool>>;

/// How a layer's output channels depend on its operands' channels.
enum Mixing<'a> {
    /// Each reads all.
    Dense(&'a Matrix),
    /// Each reads its own.
    Channelwise,
    Other,
}

fn mixing<'a>(network: &Network, layer: &'a Layer) -> Mixing<'a> {
    let written = |operand: usize| network.stream(layer.operands[operand].stream).channels();
    let is_aligned = (0..layer.operands.len())
        .all(|operand| [layer.operands[operand].channels, written(operand)] == [layer.output.channels(); 2]);
    match &layer.op {
        Op::Matrix(matrix) if matrix.groups == 1 && layer.operands[0].channels.is_multiple_of(written(0)) => {
            Mixing::Dense(matrix)
        }
        Op::Matrix(matrix) if matrix.groups == matrix.outputs() && is_aligned => Mixing::Channelwise,
        Op::Pass | Op::Pool { .. } | Op::Gather(_) | Op::Combine { .. } if is_aligned => Mixing::Channelwise,
        _ => Mixing::Other,
    }
}

/// The input channels on which the `outputs` depend.
fn read_channels(matrix: &Matrix, input: &Stream, outputs: &[bool]) -> Vec<bool> {
    let padding = matrix.window.as_ref().filter(|window| window.is_padded()).map(|window| window.padding);
    let mut has_weight = vec![false; input.channels()];
    for output in (0..matrix.outputs()).filter(|&output| outputs[output]) {
        for weights in matrix.row(output).chunks(input.channels()) {
            has_weight.iter_mut().zip(weights).for_each(|(has_weight, &weight)| *has_weight |= weight != 0);
        }
    }
    let varies =
        input.ranges.iter().map(|range| range.span() > 0 || padding.is_some_and(|padding| padding != range.low));
    varies.zip(has_weight).map(|(varies, has_weight)| varies && has_weight).collect()
}

fn kept_channels(network: &Network) -> Kept {
    let last = network.layers.len();
    let mut kept: Kept =
        (0..=last).map(|stream| vec![stream == 0 || stream == last; network.stream(stream).channels()]).collect();
    loop {
        let before = kept.clone();
        for (index, layer) in network.layers.iter().enumerate().rev() {
            let inputs: Vec<usize> = layer.operands.iter().map(|operand| operand.stream).collect();
            let all = [&inputs[..], &[index + 1]].concat();
            // A stream needs a channel, even if all are constant.
            let is_empty = !kept[index + 1].contains(&true);
            kept[index + 1][0] |= is_empty;
            match mixing(network, layer) {
                Mixing::Dense(matrix) => {
                    let read = read_channels(matrix, network.stream(inputs[0]), &kept[index + 1]);
                    kept[inputs[0]].iter_mut().zip(read).for_each(|(is_kept, is_read)| *is_kept |= is_read);
                }
                Mixing::Channelwise => {
                    let union: Vec<bool> = (0..layer.output.channels())
                        .map(|channel| all.iter().any(|&stream| kept[stream][channel]))
                        .collect();
                    all.iter().for_each(|&stream| kept[stream].clone_from(&union));
                }
                Mixing::Other => all.iter().for_each(|&stream| kept[stream].fill(true)),
            }
        }
        if kept == before {
            return kept;
        }
    }
}

/// `kept` repeats over the items.
fn filtered<T>(items: impl IntoIterator<Item = T>, kept: &[bool]) -> impl Iterator<Item = T> {
    items.into_iter().zip(kept.iter().cycle()).filter(|(_, is_kept)| **is_kept).map(|(item, _)| item)
}

fn pruned_matrix(matrix: &Matrix, input: &Stream, inputs: &[bool], outputs: &[bool]) -> Matrix {
    let (mut weights, mut biases) = (Vec::new(), Vec::new());
    let removed: Vec<bool> = inputs.iter().map(|is_kept| !is_kept).collect();
    for output in filtered(0..matrix.outputs(), outputs) {
        let products = matrix.row(output).iter().zip(input.ranges.iter().cycle());
        let fixed: i64 = filtered(products, &removed).map(|(&weight, range)| i64::from(weight) * range.low).sum();
        weights.extend(filtered(matrix.row(output), inputs));
        biases.push(matrix.biases[output] + fixed);
    }
    let groups = if matrix.groups > 1 { biases.len() } else { 1 };
    Matrix { window: matrix.window.clone(), groups, weights, biases, declared: matrix.declared }
}

fn pruned_map(map: &Map, kept: &[bool]) -> Map {
    let mut used = IndexSet::new();
    let mut class = |class: &Vec<u32>| filtered(class, kept).map(|&curve| used.insert_full(curve).0 as u32).collect();
    let classes = map.classes.iter().map(&mut class).collect();
    let curves = used.into_iter().map(|curve| map.curves[curve as usize].clone()).collect();
    Map { curves, classes, row_classes: map.row_classes.clone(), may_dip: map.may_dip }
}

fn pruned_layer(network: &Network, index: usize, kept: &Kept) -> Layer {
    let (layer, outputs) = (&network.layers[index], &kept[index + 1]);
    let source = layer.operands[0].stream;
    let op = match (&layer.op, mixing(network, layer)) {
        (Op::Matrix(matrix), Mixing::Dense(_)) => {
            Op::Matrix(pruned_matrix(matrix, network.stream(source), &kept[source], outputs))
        }
        (Op::Matrix(matrix), Mixing::Channelwise) => {
            Op::Matrix(pruned_matrix(matrix, network.stream(source), &[true], outputs))
        }
        (Op::Combine { product, blends }, _) => {
            Op::Combine { product: *product, blends: filtered(blends, outputs).copied().collect() }
        }
        (op, _) => op.clone(),
    };
    let mut operands = layer.operands.clone();
    operands
        .iter_mut()
        .for_each(|operand| operand.channels = filtered(0..operand.channels, &kept[operand.stream]).count());
    let stream = |stream: &Stream| Stream { ranges: filtered(&stream.ranges, outputs).copied().collect(), ..*stream };
    Layer {
        name: layer.name.clone(),
        node: layer.node.clone(),
        operands,
        op,
        result: stream(&layer.result),
        requant: layer.requant.as_ref().map(|map| pruned_map(map, outputs)),
        output: stream(&layer.output),
        room: layer.room,
    }
}

/// Where the settings allow it. They then say so, for the folding file that is written.
pub fn remove_idle_channels(network: &mut Network, settings: &mut Settings) {
    let kept = settings.removes_idle_channels().then(|| kept_channels(network));
    if let Some(kept) = kept.filter(|kept| kept.iter().flatten().any(|is_kept| !is_kept)) {
        network.layers = (0..network.layers.len()).map(|index| pruned_layer(network, index, &kept)).collect();
        settings.idle_channels = Some(IdleChannels::Remove);
    }
}
