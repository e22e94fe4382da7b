//! `pleat report`

use std::path::Path;

use super::folder::Folder;
use super::say;
use crate::error::Result;
use crate::report::summary::Reports;
use crate::report::synthesis::NETLIST_SIMULATION;
use crate::report::{LAYER_CYCLES, LAYER_RESOURCES, NETWORK_PERFORMANCE, ROUTING, SIMULATION, SYNTHESIS};
use crate::target::Device;

pub fn report(path: &Path) -> Result<()> {
    let folder = Folder::open(path)?;
    let reports = Reports {
        layer_cycles: folder.report(LAYER_CYCLES)?,
        layer_resources: folder.report(LAYER_RESOURCES)?,
        performance: folder.report(NETWORK_PERFORMANCE)?,
        simulation: folder.report(SIMULATION)?,
        netlist_simulation: folder.report(NETLIST_SIMULATION)?,
        synthesis: folder.report(SYNTHESIS)?,
        routing: folder.report(ROUTING)?,
    };
    let design = &folder.design;
    say(reports.side_by_side(
        Device::named(&design.device)?,
        design.devices(),
        design.clock_mhz,
        &design.performance.block_latencies,
    ));
    Ok(())
}
