//! Estimated resources, and counts of operations and parameters.

use indexmap::IndexMap;

use crate::dataflow::Design;
use crate::dataflow::dot::WeightSet;
use crate::dataflow::fifo::Fifo;
use crate::network::{Layer, Network, Op};
use crate::target::Resources;

/// The FIFOs ahead of a block's units.
pub fn of_fifos(design: &Design, block: usize) -> Resources {
    let links = design.links.iter().filter(|link| design.block_of(link.to) == Some(block));
    links.filter_map(Fifo::on).map(|fifo| fifo.cost(design.device)).sum()
}

pub fn of_block(design: &Design, block: usize) -> Resources {
    let units = design.units[design.blocks[block].units.clone()].iter().map(|placed| placed.cost(design.device));
    units.sum::<Resources>() + of_fifos(design, block)
}

pub fn total(design: &Design) -> Resources {
    (0..design.blocks.len()).map(|block| of_block(design, block)).sum::<Resources>() + design.control_cost()
}

/// Of the units alone, with their tables by shape.
pub fn rough_total(design: &Design) -> Resources {
    design.units.iter().map(|placed| placed.unit.rough_cost(design.device)).sum()
}

/// Under FINN's keys, which name the widths.
pub type Counts = IndexMap<String, usize>;

/// For each layer.
pub fn operations_and_parameters(network: &Network) -> Vec<Counts> {
    network.layers.iter().map(|layer| layer_counts(network, layer)).collect()
}

fn layer_counts(network: &Network, layer: &Layer) -> Counts {
    let mut counts = IndexMap::new();
    if let Op::Matrix(matrix) = &layer.op {
        let (code_bits, weight_bits) =
            (network.stream(layer.operands[0].stream).bits, WeightSet::of(&matrix.weights).bits());
        let (narrow, wide) = (code_bits.min(weight_bits), code_bits.max(weight_bits));
        counts.insert(format!("op_mac_{narrow}bx{wide}b"), matrix.weights.len() * layer.result.rows);
        counts.insert(format!("param_weight_{weight_bits}b"), matrix.weights.len());
        if layer.requant.is_some() {
            counts.insert(format!("param_threshold_{}b", layer.result.bits), matrix.outputs());
        }
    }
    counts
}
