//! Each layer's work, and how well it uses its lanes.

use indexmap::IndexMap;
use serde::Serialize;

use crate::analysis::formulas::{cycles_per_mac, least_cycles};
use crate::network::folding::Folding;
use crate::network::{Layer, Network};
use crate::report::built::mac_lanes;
use crate::report::level::Level;
use crate::report::simulation::SimulationReport;

pub fn names(network: &Network, layers: &[usize]) -> Vec<String> {
    layers.iter().map(|&layer| network.layers[layer].name.clone()).collect()
}

#[derive(Serialize)]
pub struct LayerProfile {
    pub level: Level,
    pub pe: usize,
    pub simd: Option<usize>,
    pub pixels: Option<usize>,
    pub cycles: f64,
    pub share: f64,
    pub macs: usize,
    pub mac_lanes: usize,
    pub cycles_per_mac: Option<f64>,
    /// The share of the lanes that make a product in the layer's own cycles.
    pub lane_fit: Option<f64>,
    /// The same over the design's interval.
    pub lane_utilization: Option<f64>,
}

/// Each layer's busy cycles in a frame, if the simulation counted them.
pub fn counted_cycles(network: &Network, run: &SimulationReport) -> Option<Vec<f64>> {
    let busy = |layer: &Layer| Some(run.layers.get(&layer.name)?.activity?.busy_cycles as f64 / run.frames as f64);
    network.layers.iter().map(busy).collect()
}

pub fn profile(
    network: &Network,
    foldings: &[Folding],
    level: Level,
    cycles: &[f64],
    interval_cycles: f64,
) -> IndexMap<String, LayerProfile> {
    let total: f64 = cycles.iter().sum();
    let mut profiles = IndexMap::new();
    for (index, layer) in network.layers.iter().enumerate() {
        let folding = foldings[index];
        let cycles = cycles[index];
        let macs = layer.macs();
        let mac_lanes = mac_lanes(layer, folding);
        let least = (macs > 0).then(|| least_cycles(macs, mac_lanes));
        let profile = LayerProfile {
            level,
            pe: folding.pe,
            simd: layer.max_simd().map(|_| folding.simd),
            pixels: layer.max_pixels().map(|_| folding.pixels),
            cycles,
            share: cycles / total,
            macs,
            mac_lanes,
            cycles_per_mac: cycles_per_mac(cycles, macs),
            lane_fit: least.map(|least| least / cycles),
            lane_utilization: least.map(|least| least / interval_cycles),
        };
        profiles.insert(layer.name.clone(), profile);
    }
    profiles
}
