//! The integer reference: what every stream carries, computed on the CPU.

use super::host::top_indices;
use super::window::Window;
use super::{Layer, Matrix, Network, Op, Reduction};

/// The codes of every stream for one frame, indexed by `StreamId`.
pub fn run(network: &Network, input: Vec<i64>) -> Vec<Vec<i64>> {
    let mut streams = vec![input];
    for layer in &network.layers {
        streams.push(run_layer(layer, &streams));
    }
    streams
}

/// The codes that a layer writes, from the streams ahead of it.
pub fn run_layer(layer: &Layer, streams: &[Vec<i64>]) -> Vec<i64> {
    let mut codes = operate(layer, streams);
    if let Some(map) = &layer.requant {
        for (row, codes) in codes.chunks_mut(layer.result.channels()).enumerate() {
            for (channel, code) in codes.iter_mut().enumerate() {
                *code = map.curve(row, channel).at(*code);
            }
        }
    }
    codes
}

/// The codes of the output stream for one frame.
pub fn output(network: &Network, input: Vec<i64>) -> Vec<i64> {
    run(network, input).pop().unwrap_or_default()
}

fn operate(layer: &Layer, streams: &[Vec<i64>]) -> Vec<i64> {
    let operand = |index: usize| streams[layer.operands[index].stream].as_slice();
    let (input, channels) = (operand(0), layer.operands[0].channels);
    let mut result = Vec::with_capacity(layer.result.elements());
    match &layer.op {
        Op::Pass => result.extend(input),
        Op::Matrix(matrix) => {
            for_each_patch(matrix.window.as_ref(), input, channels, |patch| {
                multiply(matrix, patch, channels, &mut result)
            });
        }
        Op::Pool { reduction, window: None } => reduce(*reduction, input, channels, &mut result),
        Op::Pool { reduction, window } => {
            for_each_patch(window.as_ref(), input, channels, |patch| reduce(*reduction, patch, channels, &mut result));
        }
        Op::Gather(window) => for_each_patch(Some(window), input, channels, |patch| result.extend(patch)),
        Op::Pick(picks) => {
            for row in 0..layer.result.rows {
                let pick =
                    |&(from, channel): &(usize, usize)| operand(from)[row * layer.operands[from].channels + channel];
                result.extend(picks.iter().map(pick));
            }
        }
        Op::Combine { product, blends } => {
            result.extend((input.iter().zip(operand(1)).zip(blends.iter().cycle())).map(|((a, b), blend)| {
                blend.first * a + blend.second * b + blend.constant + if *product { a * b } else { 0 }
            }));
        }
        Op::TopK(k) => result.extend(input.chunks(channels).flat_map(|row| top_indices(row, *k)).map(|at| at as i64)),
    }
    result
}

/// Visits the pixels under the window at each position, or each row where there is no window.
fn for_each_patch(window: Option<&Window>, input: &[i64], channels: usize, mut visit: impl FnMut(&[i64])) {
    let Some(window) = window else { return input.chunks(channels).for_each(visit) };
    let mut patch = Vec::new();
    for pixel in 0..window.pixels() {
        patch.clear();
        for source in window.sources(pixel) {
            match source {
                Some(source) => patch.extend(&input[source * channels..][..channels]),
                None => patch.resize(patch.len() + channels, window.padding),
            }
        }
        visit(&patch);
    }
}

fn multiply(matrix: &Matrix, patch: &[i64], channels: usize, result: &mut Vec<i64>) {
    let (group_inputs, group_outputs) = (channels / matrix.groups, matrix.outputs() / matrix.groups);
    let mut gathered: Vec<i64> = Vec::new();
    for group in 0..matrix.groups {
        let terms = if matrix.groups == 1 {
            patch
        } else {
            gathered.clear();
            patch.chunks(channels).for_each(|tap| gathered.extend(&tap[group * group_inputs..][..group_inputs]));
            &gathered
        };
        result.extend((group * group_outputs..(group + 1) * group_outputs).map(|output| {
            // The total fits, so sums that wrap on the way do no harm.
            let products = terms.iter().zip(matrix.row(output)).map(|(code, &weight)| code.wrapping_mul(weight.into()));
            products.fold(matrix.biases[output], i64::wrapping_add)
        }));
    }
}

fn reduce(reduction: Reduction, patch: &[i64], channels: usize, result: &mut Vec<i64>) {
    result.extend((0..channels).map(|channel| {
        let taps = patch[channel..].iter().step_by(channels).copied();
        match reduction {
            Reduction::Max => taps.max().unwrap_or(0),
            Reduction::Sum => taps.sum(),
        }
    }));
}
