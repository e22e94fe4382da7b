//! What each block would cost with other settings of `res_type` and `ram_style`, at the same `pe` and `simd`.

use super::chain::{Folding, chain_cost, exact_chain_cost};
use super::layer_plan::LayerPlan;
use crate::analysis::resources;
use crate::dataflow::Design;
use crate::dataflow::dot::ResType;
use crate::dataflow::memory::RamStyle;
use crate::network::Op;
use crate::target::Resources;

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
pub fn of_block<'a>(
    design: &Design,
    block: usize,
    plans: &'a [LayerPlan<'a>],
    foldings: &[Folding],
) -> Vec<Alternative> {
    let (device, present) = (design.device, resources::of_block(design, block));
    let Some(layer) = design.blocks[block].layer else {
        return vec![Alternative { res_type: None, ram_style: None, cost: present }];
    };
    let (plan, chosen) = (&plans[layer], foldings[layer]);
    let gearboxes =
        design.units[design.blocks[block].units.clone()].iter().take_while(|placed| placed.unit.role() == "gearbox");
    let ahead = gearboxes.map(|placed| placed.cost(device)).sum::<Resources>() + resources::of_fifos(design, block);
    let is_big = matches!(&plan.layer.op, Op::Matrix(matrix) if matrix.weights.len() > MOST_WEIGHTS_FOR_CONTENTS);
    let rough = chain_cost(&plan.chain(chosen), device);
    let cost = |folding: Folding| match plan.chain(folding) {
        chain if chain_cost(&chain, device) == rough => present,
        chain if is_big => ahead + chain_cost(&chain, device),
        chain => ahead + exact_chain_cost(chain, device),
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
