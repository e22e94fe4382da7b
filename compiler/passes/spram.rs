//! Moves loaded weights into SPRAM where `ram_style` is open and the block RAM would not do.

use super::Compiled;
use super::chain::{Folding, chain_cost};
use super::folding_file::Settings;
use super::layer_plan::LayerPlan;
use crate::analysis::resources;
use crate::dataflow::memory::RamStyle;

/// The foldings with one more layer moved: the one that frees the most blocks.
pub fn move_one<'a>(
    plans: &'a [LayerPlan<'a>],
    settings: &Settings,
    compiled: &Compiled,
    devices: usize,
) -> Option<Vec<Folding>> {
    let (device, mut foldings) = (compiled.design.device, compiled.foldings.clone());
    let capacity = device.capacity * devices;
    let is_open =
        |&layer: &usize| plans[layer].loads_weights(foldings[layer]) && settings.layers[layer].ram_style.is_none();
    let saving = |layer: usize| {
        let cost = |ram_style| chain_cost(&plans[layer].chain(Folding { ram_style, ..foldings[layer] }), device);
        let (used, now, moved) =
            (resources::total(&compiled.design), cost(foldings[layer].ram_style), cost(RamStyle::Huge));
        let helps = used.bram > capacity.bram && moved.bram < now.bram && used.spram + moved.spram <= capacity.spram;
        helps.then_some((now.bram - moved.bram, layer))
    };
    let (_, layer) = (0..plans.len()).filter(is_open).filter_map(saving).max_by(|a, b| a.0.total_cmp(&b.0))?;
    foldings[layer].ram_style = RamStyle::Huge;
    Some(foldings)
}
