//! `pleat synth`

use std::path::Path;
use std::time::Instant;

use serde_json::{Map, Value};

use super::folder::Folder;
use super::{netlist, say};
use crate::backend::rtl::block_module;
use crate::error::{Error, Result};
use crate::report::synthesis::{self, WHOLE_DESIGN};
use crate::report::table::{self, figure, resource_cells, row, share_cells};
use crate::report::{ROUTING, SYNTHESIS};
use crate::target::{Device, Resources};
use crate::tools::yosys::Cells;
use crate::tools::{nextpnr, sta, yosys};

fn print_cells(blocks: &[(&str, Cells)], total: Resources, device: &Device) {
    let named = |name: &str, cells: [String; 4]| [vec![name.to_string()], cells.to_vec()].concat();
    let mut rows = vec![row(["synthesized", "LUT", "FF", "BRAM", "DSP"])];
    rows.extend(blocks.iter().map(|(name, cells)| named(name, resource_cells(cells.resources()))));
    rows.extend([
        named("total", resource_cells(total)),
        named(&device.name, resource_cells(device.capacity)),
        named("used", share_cells(total, device)),
    ]);
    say(table::render(rows, 1));
}

pub fn synth(path: &Path, routes: bool) -> Result<()> {
    let folder = Folder::open(path)?;
    let (design, scripts) = (&folder.design, path.join("synth"));
    let device = Device::named(&design.device)?;
    let yosys = yosys::find()?;
    let router = design
        .router
        .as_ref()
        .filter(|_| routes)
        .map(|router| nextpnr::find(router).map(|tool| (tool, router)))
        .transpose()?;

    let started = Instant::now();
    let netlist = netlist::synthesize(&yosys, path)?;
    let names = design.blocks.iter().map(|block| block.name.as_str());
    let blocks: Vec<(&str, Cells)> =
        names.map(|name| (name, netlist.cells(&block_module(&design.top, name)))).collect();
    let total = netlist.cells(&design.top);
    let entry = |&(name, cells): &(&str, Cells)| (name.to_string(), synthesis::cells(cells, device.family).into());
    folder.write_report(
        SYNTHESIS,
        &[(WHOLE_DESIGN, total)].iter().chain(&blocks).map(entry).collect::<Map<_, _>>().into(),
    )?;
    let mut summary = synthesis::cells(total, device.family);
    let facts: [(&str, Value); 4] = [
        ("level", "synthesized".into()),
        ("device", device.name.as_str().into()),
        ("yosys_version", netlist.creator.as_str().into()),
        ("clk_period_ns", (1e3 / design.clock_mhz).into()),
    ];
    summary.extend(facts.map(|(key, value)| (key.to_string(), value)));
    if device.family.is_amd() {
        let names: Vec<&str> = blocks.iter().map(|block| block.0).collect();
        match sta::longest_path(&yosys, &scripts, &design.top, &names) {
            Ok(path) => summary.extend(synthesis::longest_path(&path)),
            Err(error) => {
                let message = format!("the longest path is unknown: {error}");
                Error::warning("no-timing", message, "a newer Yosys may find it").print();
            }
        }
    }
    folder.write_report(ROUTING, &summary.clone().into())?;
    folder.record_time("synthesize", started.elapsed())?;
    print_cells(&blocks, total.resources(), device);
    if let Some(note) = synthesis::longest_path_note(&summary.clone().into()) {
        say(format!("\n{note}"));
    }

    let shortages = device.shortages(total.resources());
    if !shortages.is_empty() {
        let message = format!("the design does not fit {}: it needs {}", device.name, shortages.join(", "));
        return Err(Error::check(
            "no-fit",
            message,
            "lower pe and simd, change ram_style or res_type, or choose a bigger --device",
        ));
    }
    let Some((tool, router)) = router else {
        say(if routes { "\nNot routed: nextpnr does not support this device" } else { "\nNot routed" });
        return Ok(());
    };

    let started = Instant::now();
    let routed = nextpnr::route(&tool, router, &scripts.join("work"))?;
    let (fmax, interval) = (routed.fmax_mhz(), design.performance.interval_cycles);
    let critical = routed.critical_block(blocks.iter().map(|block| block.0));
    summary.extend(synthesis::timing(&routed, critical, design.clock_mhz, interval));
    folder.write_report(ROUTING, &summary.into())?;
    folder.record_time("place_and_route", started.elapsed())?;
    let place = critical.map_or("at the ports".to_string(), |block| format!("in {block}"));
    say(format!(
        "\nRouted: {fmax:.1} MHz, which gives {} frames/s; the critical path is {place}",
        figure((fmax * 1e6 / interval).round())
    ));
    if fmax < design.clock_mhz {
        let message = format!("the routed design misses its clock of {} MHz", design.clock_mhz);
        Error::warning(
            "timing",
            message,
            format!("build with --clock-mhz {}, or lower pe and simd {place}", fmax.floor()),
        )
        .print();
    }
    Ok(())
}
