//! From a network and the user's settings to a design.

pub mod alternatives;
pub mod chain;
pub mod fifos;
pub mod folding_file;
pub mod layer_plan;
pub mod lower;
mod matrix_plan;
pub mod prune;
pub mod search;

use crate::analysis::events::Model;
use crate::analysis::performance::{self, Performance};
use crate::analysis::resources;
use crate::dataflow::Design;
use crate::error::{Error, Result};
use crate::target::Device;
use chain::Folding;
use folding_file::Settings;
use layer_plan::LayerPlan;
use search::Goal;

pub struct Compiled<'a> {
    pub design: Design<'a>,
    pub foldings: Vec<Folding>,
    pub performance: Performance,
}

fn assemble<'a>(
    plans: &'a [LayerPlan<'a>],
    settings: &Settings,
    foldings: Vec<Folding>,
    device: &'static Device,
    warnings: &mut Vec<Error>,
) -> Result<Compiled<'a>> {
    let mut design = lower::design(plans, &foldings, device);
    lower::check_size(&design)?;
    // FIFOs need the finished units' timing, and the latency needs the FIFOs.
    let model = Model::new(&design);
    let (depths, interval) = fifos::size(&model, settings, warnings)?;
    let performance = performance::predict(&model, &depths, interval);
    design.links.iter_mut().zip(depths).for_each(|(link, depth)| link.depth = depth);
    Ok(Compiled { design, foldings, performance })
}

pub fn compile<'a>(
    plans: &'a [LayerPlan<'a>],
    settings: &'a Settings,
    goal: Goal,
    device: &'static Device,
    warnings: &mut Vec<Error>,
) -> Result<Compiled<'a>> {
    // Folding comes first, since the lanes decide which units there are.
    let foldings = search::choose(plans, settings, goal, device, warnings)?;
    let compiled = assemble(plans, settings, foldings, device, warnings)?;

    let shortages = device.shortages(resources::total(&compiled.design));
    if !shortages.is_empty() {
        let message = format!("the design is estimated not to fit {}: it needs {}", device.name, shortages.join(", "));
        warnings.push(Error::warning(
            "too-big",
            message,
            "lower pe and simd, change ram_style or res_type, or choose a bigger --device",
        ));
    }
    Ok(compiled)
}
