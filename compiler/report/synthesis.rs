//! The reports of synthesis and of routing.

use serde_json::{Map, Value, json};

use super::bram_key;
use crate::target::Family;
use crate::tools::nextpnr::Routed;
use crate::tools::yosys::Cells;

pub const WHOLE_DESIGN: &str = "(top)";

pub fn cells(cells: Cells, family: Family) -> Map<String, Value> {
    let counts = [
        ("LUT", cells.lut, true),
        ("LUTRAM", cells.lut_memory, true),
        ("SRL", cells.shift_registers, true),
        ("FF", cells.ff, true),
        ("Carry", cells.carry, true),
        ("BRAM_36K", cells.double_bram, family.is_amd()),
        (bram_key(family), cells.bram, true),
        ("URAM", cells.uram, family == Family::Xcup),
        ("SPRAM", cells.spram, family == Family::Ice40),
        ("DSP", cells.dsp, true),
    ];
    counts.into_iter().filter(|count| count.2).map(|(key, count, _)| (key.to_string(), count.into())).collect()
}

/// The figures that routing adds to the design's cell counts.
pub fn timing(
    routed: &Routed,
    critical_block: Option<&str>,
    clock_mhz: f64,
    interval_cycles: f64,
) -> Map<String, Value> {
    let fmax = routed.fmax_mhz();
    let in_use: Map<String, Value> = routed
        .utilization
        .iter()
        .filter(|(_, sites)| sites.used > 0)
        .map(|(kind, sites)| (kind.clone(), json!(sites)))
        .collect();
    let figures = [
        ("level", json!("routed")),
        ("fmax_mhz", json!(fmax)),
        ("WNS", json!(1e3 / clock_mhz - 1e3 / fmax)),
        ("estimated_throughput_fps", json!(fmax * 1e6 / interval_cycles)),
        ("critical_path_layer", json!(critical_block)),
        ("sites_with_harness", in_use.into()),
    ];
    figures.into_iter().map(|(key, value)| (key.to_string(), value)).collect()
}
