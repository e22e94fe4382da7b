//! The table that a build prints, and what all tables share.

use comfy_table::{CellAlignment, Table, presets};

use super::layer_cycles;
use crate::analysis::performance::bottleneck;
use crate::analysis::resources;
use crate::dataflow::control::CONTROL;
use crate::dataflow::fifo::Fifo;
use crate::network::host::Stage;
use crate::network::{Network, Op, Stream};
use crate::passes::Compiled;
use crate::passes::layer_plan::LayerPlan;
use crate::target::{Device, Resources};

/// The first `text_columns` are aligned left, and the others right.
pub fn render(rows: Vec<Vec<String>>, text_columns: usize) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if index < text_columns { CellAlignment::Left } else { CellAlignment::Right });
    }
    table.trim_fmt()
}

pub fn row<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(str::to_string).to_vec()
}

/// With commas between the thousands, and up to two decimals.
pub fn figure(value: f64) -> String {
    indicatif::HumanFloatCount((value * 100.0).round() / 100.0).to_string()
}

pub fn resource_cells(used: Resources) -> [String; 4] {
    [used.lut, used.ff, used.bram, used.dsp].map(|count| figure(count.round()))
}

pub fn share_cells(used: Resources, device: &Device) -> [String; 4] {
    shares_of(used, device.capacity)
}

/// How a table calls so many of a device.
pub fn device_label(device: &Device, count: usize) -> String {
    if count > 1 { format!("{count} x {}", device.name) } else { device.name.clone() }
}

pub fn shares_of(used: Resources, all: Resources) -> [String; 4] {
    [(used.lut, all.lut), (used.ff, all.ff), (used.bram, all.bram), (used.dsp, all.dsp)]
        .map(|(used, all)| if all == 0.0 { "-".to_string() } else { format!("{:.0}%", 100.0 * used / all) })
}

pub fn speed(interval_cycles: f64, latency_cycles: f64, clock_mhz: f64) -> String {
    format!(
        "interval {} cycles ({} frames/s at {clock_mhz} MHz), latency {} cycles ({} µs)",
        figure(interval_cycles),
        figure(clock_mhz * 1e6 / interval_cycles),
        figure(latency_cycles),
        figure(latency_cycles / clock_mhz)
    )
}

pub fn describe(plan: &LayerPlan) -> [String; 2] {
    let shape = |stream: &Stream| {
        if stream.rows == 1 { stream.channels().to_string() } else { format!("{}x{}", stream.rows, stream.channels()) }
    };
    let taps = match &plan.layer.op {
        Op::Matrix(matrix) => matrix.window.as_ref(),
        Op::Pool { window, .. } => window.as_ref(),
        _ => None,
    };
    let taps = taps.map_or(String::new(), |window| format!(", {}x{} taps", window.rows.taps, window.columns.taps));
    let operand_bits =
        plan.product_bits().map_or(plan.operands[0].bits.to_string(), |(codes, weights)| format!("{codes}*{weights}"));
    let operands: Vec<String> = plan.operands.iter().map(shape).collect();
    [
        format!("{} > {}{taps}", operands.join(", "), shape(&plan.layer.output)),
        format!("{operand_bits} > {}", plan.layer.output.bits),
    ]
}

pub fn host_work(stages: &[Stage]) -> String {
    if stages.is_empty() {
        "nothing".to_string()
    } else {
        stages.iter().map(Stage::describe).collect::<Vec<_>>().join(", ")
    }
}

/// What became of the nodes of one of FINN's folding files.
pub fn finn_mapping(nodes: &[[String; 3]]) -> Option<String> {
    let rows = [row(["FINN node", "layer", "settings"])].into_iter().chain(nodes.iter().map(|node| node.to_vec()));
    (!nodes.is_empty()).then(|| render(rows.collect(), 3) + "\n")
}

pub fn after_build(network: &Network, plans: &[LayerPlan], compiled: &Compiled, clock_mhz: f64) -> String {
    let (design, performance) = (&compiled.design, &compiled.performance);
    let mut rows = vec![row(["layer", "shape", "bits", "PE", "SIMD", "cycles", "LUT", "FF", "BRAM", "DSP"])];
    for (index, block) in design.blocks.iter().enumerate() {
        let mut cells = vec![block.name.clone()];
        cells.extend(block.layer.map_or(Default::default(), |layer| describe(&plans[layer])));
        cells.push(block.layer.map_or(String::new(), |layer| compiled.foldings[layer].pe.to_string()));
        let simd = |layer: usize| plans[layer].layer.max_simd().map(|_| compiled.foldings[layer].simd.to_string());
        cells.extend([block.layer.and_then(simd).unwrap_or_default(), figure(layer_cycles(design, index) as f64)]);
        cells.extend(resource_cells(resources::of_block(design, index)));
        cells.extend((index == bottleneck(design)).then(|| "< bottleneck".to_string()));
        rows.push(cells);
    }
    if design.control.is_needed() {
        rows.push([row([CONTROL, "", "", "", "", ""]), resource_cells(design.control_cost()).to_vec()].concat());
    }
    let total = resources::total(design);
    rows.push([row(["total", "", "", "", "", ""]), resource_cells(total).to_vec()].concat());
    let (device, count) = (design.device, compiled.floorplan.parts.len());
    let shares = shares_of(total, device.capacity * count).to_vec();
    rows.push([row([&device_label(device, count), "", "", "", "", ""]), shares].concat());
    let fifo_bits: Vec<usize> = design.links.iter().filter_map(Fifo::on).map(|fifo| fifo.bits()).collect();
    format!(
        "{}\n\nEstimated: {}\nFIFOs: {}, with {} bits\nHost, before: {}; the input port takes {}\nHost, after: {}; the output port gives {}",
        render(rows, 3),
        speed(performance.interval_cycles, performance.latency_cycles as f64, clock_mhz),
        fifo_bits.len(),
        figure(fifo_bits.iter().sum::<usize>() as f64),
        host_work(&network.input.stages),
        network.input.port,
        host_work(&network.output.stages),
        network.output.port,
    )
}
