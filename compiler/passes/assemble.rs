//! The passes from a folding to a finished design on one device, in their order.

use super::folding_file::Settings;
use super::lower::{Lowered, lower};
use super::plan::NetworkPlan;
use super::{control_cost, fifos};
use crate::analysis::performance;
use crate::design::Design;
use crate::design::control::ControlPlan;
use crate::error::{Error, Result};
use crate::network::folding::Folding;
use crate::progress;
use crate::target::Resources;
use crate::units::Movement;
use crate::units::instance::Instance;

/// A design, with what only a build knows of it.
pub struct Compiled {
    pub design: Design,
    /// For each unit, its Verilog module with the contents of its tables.
    pub instances: Vec<Instance>,
    /// For each unit, its estimate.
    pub unit_costs: Vec<Resources>,
    /// For each unit that does no arithmetic, what it does instead.
    pub movements: Vec<Option<Movement>>,
}

/// Debug builds, and so all tests, check the design after each pass.
fn verify_after(pass: &str, design: &Design) {
    debug_assert_eq!(design.verify(), Ok(()), "after the pass `{pass}`");
}

/// The estimate for the FIFOs ahead of a block's units.
pub(super) fn fifo_cost(design: &Design, block: usize) -> Resources {
    let links = design.links.iter().filter(|link| design.block_of(link.to) == Some(block));
    links.filter_map(|link| link.fifo()).map(|fifo| fifo.cost(&design.device)).sum()
}

fn size_fifos(design: &mut Design, settings: &Settings, warnings: &mut Vec<Error>) -> Result<()> {
    let (depths, interval) = fifos::size(design, settings, warnings)?;
    for (link, depth) in design.links.iter_mut().zip(depths) {
        link.depth = depth;
        link.storage = link.fifo().map(|fifo| fifo.storage(&design.device)).unwrap_or_default();
    }
    design.performance = performance::predict(design, interval);
    Ok(())
}

fn plan_control(design: &mut Design, plans: &NetworkPlan, settings: &Settings) {
    let is_hooked = |&block: &usize| design.blocks[block].layer.is_some_and(|layer| settings.sites[layer].has_checksum);
    design.control = ControlPlan {
        instrumentation: settings.instrumentation,
        hooked: (0..design.blocks.len()).filter(is_hooked).collect(),
        loads_weights: plans.iter().any(|plan| plan.layer.reload_limits.is_some()),
        cost: Resources::default(),
    };
    design.control.cost = control_cost::estimate(design);
}

/// Fills the tables, and estimates each block with their contents.
fn elaborate(Lowered { mut design, units }: Lowered) -> Compiled {
    let device = &design.device;
    let instances: Vec<Instance> = units.iter().map(|unit| unit.instance(device)).collect();
    let unit_costs: Vec<Resources> =
        units.iter().zip(&instances).map(|(unit, instance)| unit.exact_cost(instance, device)).collect();
    for block in 0..design.blocks.len() {
        let of_units: Resources = unit_costs[design.blocks[block].units.clone()].iter().copied().sum();
        design.blocks[block].cost = of_units + fifo_cost(&design, block);
    }
    for (unit, instance) in design.units.iter_mut().zip(&instances) {
        unit.host_tables = instance.host_tables();
        unit.operand_ranges.clone_from(&instance.operand_ranges);
    }
    let movements = units.iter().map(|unit| unit.movement()).collect();
    Compiled { design, instances, unit_costs, movements }
}

pub fn assemble(
    plans: &NetworkPlan,
    settings: &Settings,
    foldings: &[Folding],
    warnings: &mut Vec<Error>,
) -> Result<Compiled> {
    let mut lowered = lower(plans, foldings);
    verify_after("lower", &lowered.design);

    lowered.check_size()?;
    lowered.add_timing();
    verify_after("add timing", &lowered.design);

    progress::during("sizing the FIFOs", || size_fifos(&mut lowered.design, settings, warnings))?;
    verify_after("size FIFOs", &lowered.design);

    plan_control(&mut lowered.design, plans, settings);
    verify_after("plan control", &lowered.design);

    let compiled = progress::during("filling the tables", || elaborate(lowered));
    verify_after("elaborate", &compiled.design);
    Ok(compiled)
}
