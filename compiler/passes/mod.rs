//! From a network and the user's settings to a design.

pub mod advice;
pub mod alternatives;
pub mod chain;
pub mod fifos;
pub mod finn;
pub mod floorplan;
pub mod folding_file;
pub mod layer_plan;
pub mod lower;
mod matrix_plan;
pub mod prune;
pub mod room;
pub mod search;
mod spram;

use crate::analysis::events::Model;
use crate::analysis::performance::{self, Performance};
use crate::dataflow::Design;
use crate::dataflow::control::ControlPlan;
use crate::error::{Error, Result};
use crate::target::Device;
use chain::Folding;
use floorplan::Floorplan;
use folding_file::Settings;
use layer_plan::LayerPlan;
use search::Goal;

pub struct Compiled<'a> {
    pub design: Design<'a>,
    pub foldings: Vec<Folding>,
    pub performance: Performance,
    pub floorplan: Floorplan,
}

pub fn assemble<'a>(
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
    let is_hooked = |&block: &usize| design.blocks[block].layer.is_some_and(|layer| settings.sites[layer].has_checksum);
    design.control = ControlPlan {
        instrumentation: settings.instrumentation,
        hooked: (0..design.blocks.len()).filter(is_hooked).collect(),
        loads_weights: plans.iter().any(|plan| plan.layer.room.is_some()),
    };
    Ok(Compiled { floorplan: Floorplan::whole(&design), design, foldings, performance })
}

pub fn compile<'a>(
    plans: &'a [LayerPlan<'a>],
    settings: &'a Settings,
    goal: Goal,
    device: &'static Device,
    warnings: &mut Vec<Error>,
) -> Result<Compiled<'a>> {
    let devices = floorplan::count_devices(plans, &settings.sites, goal.devices)?;
    let attempt = |share: Option<f64>, warnings: &mut Vec<Error>| {
        // Folding comes first, since the lanes decide which units there are.
        let foldings =
            search::choose(plans, settings, Goal { share, devices: Some(devices), ..goal }, device, warnings)?;
        let mut compiled = assemble(plans, settings, foldings, device, warnings)?;
        // Only now is all the block RAM known. SPRAM has its timing, so nothing new can need a warning.
        while let Some(foldings) = spram::move_one(plans, settings, &compiled, devices) {
            compiled = assemble(plans, settings, foldings, device, &mut Vec::new())?;
        }
        // The FIFOs take room on a device too, and a cut changes no timing.
        compiled.floorplan = floorplan::cut(&compiled.design, &settings.sites, devices, goal.share);
        Ok(compiled)
    };
    let compiled = floorplan::within_share(goal, attempt, warnings)?;
    compiled.floorplan.check_fit(&compiled.design, goal.share, warnings);
    Ok(compiled)
}
