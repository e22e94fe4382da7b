//! Gives the layers that a host loads their room, and widens the streams whose codes then depend on what is loaded.
//!
//! Only the streams' bits grow. Their ranges stay those of the model, from which the constants are worked out.

mod adopt;

use super::folding_file::Settings;
use crate::bits::{bits_for, signed_bits};
use crate::dataflow::requant::room as curves;
use crate::error::Result;
use crate::limits::MAP_STEPS;
use crate::network::map::Curve;
use crate::network::room::{Curves, Room};
use crate::network::weight_set::WeightSet;
use crate::network::{Layer, MAX_CODE_BITS, Matrix, Network, Op, Range, Reduction};
pub use adopt::{adopt, misfit};

/// A sum of two streams has room for scales whose ratio is greater by this many powers of two.
const SPARE_RATIO_BITS: u32 = 4;

/// Whether training decides any of the layer's constants.
pub fn is_loadable(layer: &Layer) -> bool {
    layer.makes_sums() || layer.requant.is_some() || matches!(&layer.op, Op::Gather(window) if window.is_padded())
}

/// The declared type, or else the narrowest of the usual ones that holds the weights.
fn weight_type(matrix: &Matrix) -> WeightSet {
    let needed = WeightSet::of(&matrix.weights).range;
    let needed = matrix.declared.map_or(needed, |declared| declared.range.union(needed));
    let reach = 1 << (signed_bits(needed.low.into(), needed.high.into()).max(2) - 1);
    let usual = [WeightSet::BIPOLAR, WeightSet::spanning(Range::new(-1, 1))];
    let holds = |set: &WeightSet| {
        set.range.union(needed) == set.range && matrix.weights.iter().all(|&weight| set.holds(weight.into()))
    };
    matrix.declared.into_iter().chain(usual).find(holds).unwrap_or(WeightSet::spanning(Range::new(-reach, reach - 1)))
}

/// The factors that the operation has room for, and the bits of its results for any of them and any operands.
fn bounds(network: &Network, layer: &Layer) -> (Option<WeightSet>, u32) {
    let widths = layer.operands.iter().map(|operand| network.stream(operand.stream).bits);
    let (narrowest, widest) = (widths.clone().min().unwrap_or(1), widths.max().unwrap_or(1));
    let summing = |count: u128| bits_for(count * ((1 << widest) - 1));
    match &layer.op {
        Op::Matrix(matrix) => {
            let weights = weight_type(matrix);
            let greatest = weights.range.low.abs().max(weights.range.high.abs());
            (Some(weights), summing(matrix.terms() as u128 * greatest as u128))
        }
        Op::Combine { product, blends } => {
            let own = blends.iter().map(|blend| blend.first.abs().max(blend.second.abs())).max().unwrap_or(0);
            let own = bits_for(own as u128);
            // A product's factors are the zero points. A sum's are a fraction that is finer than the narrower operand.
            let bits = if *product { own.max(widest) + 1 } else { own.max(narrowest + 1) + SPARE_RATIO_BITS };
            let reach = (1 << bits.min(MAX_CODE_BITS)) - 1;
            (Some(WeightSet::spanning(Range::new(-reach, reach))), summing(2 * reach as u128))
        }
        Op::Pool { reduction: Reduction::Sum, window } => {
            let taps = window.as_ref().map_or_else(|| network.operand(layer.operands[0]).rows, |window| window.taps());
            (None, summing(taps as u128))
        }
        Op::TopK(_) => (None, 0),
        Op::Pass | Op::Pool { .. } | Op::Gather(_) | Op::Pick(_) => (None, widest),
    }
}

fn is_uniform(layer: &Layer) -> bool {
    let has_one_blend = match &layer.op {
        Op::Combine { blends, .. } => blends.iter().all(|blend| *blend == blends[0]),
        _ => true,
    };
    has_one_blend && layer.requant.as_ref().is_none_or(curves::is_uniform)
}

/// Those that the layer has room for, whether or not the model's curves have so many steps.
fn thresholds(layer: &Layer) -> usize {
    let (Some(room), Some(map)) = (layer.room, &layer.requant) else { return 0 };
    let sets = map.classes.len() * if room.is_uniform { 1 } else { layer.result.channels() };
    match room.curves {
        Some(Curves::Monotone) => sets << layer.output.bits,
        Some(Curves::Steps { stages }) => sets << stages,
        _ => 0,
    }
}

/// For a network that was imported with its types. A layer that reads a reloadable one's sums is loaded too, since
/// no quantizer stands between its constants and that layer's.
pub fn make(network: &mut Network, settings: &Settings) -> Result<()> {
    // For each stream, whether its codes have no range that holds for every model.
    let mut is_open = vec![false];
    for (index, pinned) in settings.layers.iter().enumerate() {
        let layer = &network.layers[index];
        let reads_sums = layer.operands.iter().any(|operand| is_open[operand.stream]);
        if !(reads_sums || pinned.is_reloadable && is_loadable(layer)) {
            is_open.push(false);
            continue;
        }
        let (factors, bits) = bounds(network, layer);
        let makes_sums = layer.makes_sums() || reads_sums && !matches!(layer.op, Op::TopK(_));
        let ranks = |reader: &Layer| matches!(reader.op, Op::TopK(_)) && reader.operands[0].stream == index + 1;
        let is_ranked = network.layers.iter().any(ranks);
        let is_uniform = !(reads_sums || layer.has_weights()) && is_uniform(layer);

        let layer = &mut network.layers[index];
        if makes_sums {
            layer.result.bits = layer.result.bits.max(bits.min(MAX_CODE_BITS));
        }
        let form = layer.requant.as_ref().map(|map| curves::choose(map, &layer.result, &layer.output, is_ranked));
        layer.output.bits = form.map_or(layer.result.bits, |form| form.1);
        layer.room = is_loadable(layer).then_some(Room { factors, curves: form.map(|form| form.0), is_uniform });
        MAP_STEPS.check(thresholds(layer)).map_err(|error| error.at(format!("{}, as it is reloadable", layer.name)))?;
        is_open.push(layer.requant.as_ref().map_or(makes_sums, |map| matches!(map.curves[0], Curve::Line { .. })));
    }
    network.output.port.bits = network.output_stream().bits;
    Ok(())
}
