//! The width of the image on each side of a layer.
//!
//! A stream is only a list of pixels, and a layer without a window could cut it into rows of any length. It takes that
//! of the nearest window, so that layers with the same `pixels` need no gearbox between them.

use super::graph::Network;
use super::id::ByStream;
use super::layer::{Layer, Operand};
use super::ops::Widths;
use crate::integer::window::Window;

fn of_window(window: &Window, operand_pixels: usize) -> Widths {
    Widths { operand: window.image_width(operand_pixels).unwrap_or(operand_pixels), result: window.columns.positions() }
}

fn operand_pixels(network: &Network, layer: &Layer) -> usize {
    network.frame_elements(layer.operands[0].stream) / layer.operands[0].channels / layer.trips
}

/// Those with the layer's own trips. A row of a whole frame may be longer than a trip.
fn alike_operands<'a>(network: &'a Network, layer: &'a Layer) -> impl Iterator<Item = &'a Operand> {
    layer.operands.iter().filter(|operand| network.trips(operand.stream) == layer.trips)
}

/// The layer's own, or those of one of its streams. `row_elements` has the length of an image row, where it is known.
fn of_layer(network: &Network, id: usize, row_elements: &ByStream<Option<usize>>) -> Option<Widths> {
    let layer = &network.layers[id];
    let pixels = operand_pixels(network, layer);
    if let Some(window) = layer.op.window() {
        return Some(of_window(window, pixels));
    }
    if !layer.op.works_on_pixels() {
        return None;
    }
    let keeps_pixels = layer.result.rows == pixels;
    let in_pixels = |elements: Option<usize>, channels: usize| {
        elements.filter(|elements| elements.is_multiple_of(channels)).map(|elements| elements / channels)
    };
    let read =
        alike_operands(network, layer).find_map(|operand| in_pixels(row_elements[operand.stream], operand.channels));
    let written = in_pixels(row_elements.layers[id], layer.output.channels()).filter(|_| keeps_pixels);
    read.or(written).map(|width| Widths { operand: width, result: if keeps_pixels { width } else { 1 } })
}

/// For each layer. With no window to go by, a frame is one row.
pub fn widths(network: &Network) -> Vec<Widths> {
    let ids = 0..network.layers.len();
    let mut row_elements = network.by_stream(|_| None);
    // Widths spread to the readers of a stream, back to its writer, and on to the writer's other readers.
    for id in ids.clone().chain(ids.clone().rev()).chain(ids.clone()) {
        let Some(widths) = of_layer(network, id, &row_elements) else { continue };
        let layer = &network.layers[id];
        for &Operand { stream, channels } in alike_operands(network, layer) {
            row_elements[stream].get_or_insert(widths.operand * channels);
        }
        row_elements.layers[id].get_or_insert(widths.result * layer.output.channels());
    }
    let one_row = |layer: &Layer| Widths { operand: operand_pixels(network, layer), result: layer.result.rows };
    ids.map(|id| of_layer(network, id, &row_elements).unwrap_or_else(|| one_row(&network.layers[id]))).collect()
}
