//! What each block would cost with other settings of `res_type` and `ram_style`, at the same `pe` and `simd`.

use super::chain::Folding;
use super::layer_plan::LayerPlan;
use crate::analysis::resources;
use crate::dataflow::dot::ResType;
use crate::dataflow::memory::RamStyle;
use crate::dataflow::{Design, Placed};
use crate::target::Resources;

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
    let cost = |folding: Folding| {
        let units = plan.chain(folding).into_iter().map(|unit| Placed::new(String::new(), block, unit).cost(device));
        ahead + units.sum()
    };
    let res_types =
        choices(plan.layer.can_multiply(), &[(ResType::Lut, true), (ResType::Dsp, device.capacity.dsp > 0.0)]);
    let styles =
        [(RamStyle::Block, true), (RamStyle::Distributed, true), (RamStyle::Ultra, device.capacity.uram > 0.0)];
    let ram_styles = choices(plan.layer.has_weights(), &styles);
    let alternative = |(res_type, ram_style): (Option<ResType>, Option<RamStyle>)| {
        let folding = Folding {
            res_type: res_type.unwrap_or(chosen.res_type),
            ram_style: ram_style.unwrap_or(chosen.ram_style),
            ..chosen
        };
        Alternative { res_type, ram_style, cost: if folding == chosen { present } else { cost(folding) } }
    };
    res_types
        .iter()
        .flat_map(|&res_type| ram_styles.iter().map(move |&style| (res_type, style)))
        .map(alternative)
        .collect()
}
