//! The tables that a build prints.

use super::table::{device_label, figure, render, resource_cells, row, shares_of, speed};
use crate::analysis::pace::layer_cycles;
use crate::analysis::performance::bottleneck;
use crate::analysis::resources;
use crate::dataflow::control::CONTROL;
use crate::dataflow::fifo::Fifo;
use crate::network::host::Stage;
use crate::network::{Network, Op, Stream};
use crate::passes::Compiled;
use crate::passes::layer_plan::LayerPlan;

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
