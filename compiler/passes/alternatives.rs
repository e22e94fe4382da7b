//! What each block would cost with other settings of `res_type` and `ram_style`, at the same `pe` and `simd`.

use super::assemble::{Compiled, fifo_cost};
use super::plan::LayerPlan;
use crate::network::folding::Folding;
use crate::target::Resources;
use crate::units::dot::ResType;
use crate::units::memory::RamStyle;

/// Filling a bigger layer's tables for each alternative would double the time of a build, so their shapes count.
const MOST_WEIGHTS_FOR_CONTENTS: usize = 1 << 15;

/// A setting is absent where the layer has none.
pub struct Alternative {
    pub res_type: Option<ResType>,
    pub ram_style: Option<RamStyle>,
    pub cost: Resources,
}

fn choices<T: Copy>(applies: bool, options: &[(T, bool)]) -> Vec<Option<T>> {
    if applies { options.iter().filter(|option| option.1).map(|option| Some(option.0)).collect() } else { vec![None] }
}

/// The FIFOs, and the gearboxes from other layers, count as they are.
pub fn of_block(compiled: &Compiled, block: usize, plans: &[LayerPlan]) -> Vec<Alternative> {
    let design = &compiled.design;
    let device = &design.device;
    let present = design.blocks[block].cost;
    let Some(layer) = design.blocks[block].layer else {
        return vec![Alternative { res_type: None, ram_style: None, cost: present }];
    };
    let plan = &plans[layer];
    let chosen = design.foldings[layer];
    let units = plan.lower(chosen);
    let gearboxes = design.blocks[block].units.clone().take_while(|&unit| design.units[unit].is_gearbox());
    // With several pixels, the layer's own units may begin with one.
    let gearboxes = gearboxes.take(design.blocks[block].units.len() - units.nodes.len());
    let ahead = gearboxes.map(|unit| compiled.unit_costs[unit]).sum::<Resources>() + fifo_cost(design, block);
    let is_big = plan.layer.weight_count() > MOST_WEIGHTS_FOR_CONTENTS;
    let rough = units.rough_cost(device);
    let cost = |folding: Folding| match plan.lower(folding) {
        units if units.rough_cost(device) == rough => present,
        units if is_big => ahead + units.rough_cost(device),
        units => ahead + units.exact_cost(device),
    };
    let res_types =
        choices(plan.layer.can_multiply(), &[(ResType::Lut, true), (ResType::Dsp, device.capacity.dsp > 0.0)]);
    let styles = [
        (RamStyle::Block, true),
        (RamStyle::Distributed, true),
        (RamStyle::Ultra, device.capacity.uram > 0.0),
        (RamStyle::Huge, device.capacity.spram > 0.0 && plan.loads_weights(chosen)),
    ];
    let ram_styles = choices(plan.layer.has_weights(), &styles);
    let alternative = |(res_type, ram_style): (Option<ResType>, Option<RamStyle>)| {
        let folding = Folding {
            res_type: res_type.unwrap_or(chosen.res_type),
            ram_style: ram_style.unwrap_or(chosen.ram_style),
            ..chosen
        };
        Alternative { res_type, ram_style, cost: cost(folding) }
    };
    res_types
        .iter()
        .flat_map(|&res_type| ram_styles.iter().map(move |&style| (res_type, style)))
        .map(alternative)
        .collect()
}
