//! The integer reference: what every stream carries, computed on the CPU.

use super::graph::Network;
use super::id::ByStream;
use super::layer::Layer;
use super::ops::Rows;

/// The codes of every stream for one frame, from those of each input.
pub fn run(network: &Network, inputs: Vec<Vec<i64>>) -> ByStream<Vec<i64>> {
    let mut streams = ByStream { inputs, layers: Vec::new() };
    for layer in &network.layers {
        let codes = run_layer(layer, &operands_of(layer, &streams));
        streams.layers.push(codes);
    }
    streams
}

fn operands_of<'a>(layer: &Layer, streams: &'a ByStream<Vec<i64>>) -> Vec<Rows<'a>> {
    layer.operands.iter().map(|operand| Rows { codes: &streams[operand.stream], channels: operand.channels }).collect()
}

/// The codes that a layer writes.
pub fn run_layer(layer: &Layer, operands: &[Rows]) -> Vec<i64> {
    let mut result = Vec::with_capacity(layer.result.elements());
    layer.op.evaluate(operands, &mut result);
    if let Some(map) = &layer.requant {
        for (row, codes) in result.chunks_mut(layer.result.channels()).enumerate() {
            for (channel, code) in codes.iter_mut().enumerate() {
                *code = map.curve(row, channel).at(*code);
            }
        }
    }
    result
}

/// The codes of each output for one frame, from those of each input.
pub fn outputs(network: &Network, inputs: Vec<Vec<i64>>) -> Vec<Vec<i64>> {
    let mut readers = network.readers();
    let mut streams = ByStream { inputs, layers: Vec::new() };
    for layer in &network.layers {
        let codes = run_layer(layer, &operands_of(layer, &streams));
        streams.layers.push(codes);
        // One stream of a video frame can take a hundred megabytes, so none outlasts its last reader.
        for operand in &layer.operands {
            readers[operand.stream] -= 1;
            if readers[operand.stream] == 0 {
                streams[operand.stream] = Vec::new();
            }
        }
    }
    network.outputs.iter().map(|output| streams[output.layer].clone()).collect()
}
