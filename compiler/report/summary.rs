//! The estimated, simulated, synthesized and routed figures side by side.

use serde_json::Value;

use super::bram_key;
use super::synthesis::{WHOLE_DESIGN, longest_path_note};
use super::table::{device_label, figure, render, resource_cells, row, shares_of};
use crate::target::{Device, Resources};

/// The report files. One that is absent is `Null`.
pub struct Reports {
    pub layer_cycles: Value,
    pub layer_resources: Value,
    pub performance: Value,
    pub simulation: Value,
    pub netlist_simulation: Value,
    pub synthesis: Value,
    pub routing: Value,
}

fn cell(value: &Value) -> String {
    value.as_f64().map_or("-".to_string(), figure)
}

fn resources(counts: &Value, device: &Device) -> Option<Resources> {
    let count = |key: &str| counts[key].as_f64().unwrap_or(0.0);
    let bram = count(bram_key(device.family)) + 2.0 * count("BRAM_36K");
    Some(Resources { bram, dsp: count("DSP"), ..Resources::logic(counts["LUT"].as_f64()?, count("FF")) })
}

impl Reports {
    fn layer_table(&self, device: &Device, count: usize, latencies: &[i64]) -> String {
        let mut rows = vec![
            row(["", "cycles", "latency", "", "LUT", "", "FF", "", "BRAM", "", "DSP", ""]),
            row([
                "layer", "est.", "est.", "sim.", "est.", "synth.", "est.", "synth.", "est.", "synth.", "est.", "synth.",
            ]),
        ];
        let paired = |estimated: &str, synthesized: &str, cells: &dyn Fn(Resources) -> [String; 4]| -> Vec<String> {
            let [estimated, synthesized] = [&self.layer_resources[estimated], &self.synthesis[synthesized]]
                .map(|counts| resources(counts, device).map_or(["-"; 4].map(str::to_string), cells));
            estimated.into_iter().zip(synthesized).flat_map(<[String; 2]>::from).collect()
        };
        for ((name, cycles), &latency) in self.layer_cycles.as_object().into_iter().flatten().zip(latencies) {
            let timing = vec![
                name.clone(),
                cell(cycles),
                figure(latency as f64),
                cell(&self.simulation["layers"][name]["latency_cycles"]),
            ];
            rows.push([timing, paired(name, name, &resource_cells)].concat());
        }
        rows.push([row(["total", "", "", ""]), paired("total", WHOLE_DESIGN, &resource_cells)].concat());
        rows.push(
            [
                row([&device_label(device, count), "", "", ""]),
                paired("total", WHOLE_DESIGN, &|used| shares_of(used, device.capacity * count)),
            ]
            .concat(),
        );
        render(rows, 1)
    }

    fn design_table(&self, clock_mhz: f64) -> String {
        let (estimated, simulated, routed) = (&self.performance, &self.simulation, &self.routing);
        let clock = |level: &Value| if level.is_null() { Value::Null } else { clock_mhz.into() };
        let figures = [
            ("interval, cycles", [&estimated["interval_cycles"], &simulated["interval_cycles"], &Value::Null]),
            ("latency, cycles", [&estimated["latency_cycles"], &simulated["latency_cycles"], &Value::Null]),
            ("clock, MHz", [&clock(estimated), &clock(simulated), &routed["fmax_mhz"]]),
            (
                "frames/s",
                [
                    &estimated["estimated_throughput_fps"],
                    &simulated["throughput_fps"],
                    &routed["estimated_throughput_fps"],
                ],
            ),
        ];
        let rows =
            figures.into_iter().map(|(name, values)| [name.to_string()].into_iter().chain(values.map(cell)).collect());
        render([row(["", "estimated", "simulated", "routed"])].into_iter().chain(rows).collect(), 1)
    }

    pub fn side_by_side(&self, device: &Device, count: usize, clock_mhz: f64, latencies: &[i64]) -> String {
        let mut notes =
            vec![format!("Bottleneck: {}", self.performance["max_cycles_node_name"].as_str().unwrap_or("unknown"))];
        notes.extend(
            self.routing["critical_path_layer"].as_str().map(|layer| format!("Critical path, routed: in {layer}")),
        );
        notes.extend(longest_path_note(&self.routing));
        if !self.netlist_simulation.is_null() {
            let [frames, interval, latency] =
                ["N", "interval_cycles", "latency_cycles"].map(|key| cell(&self.netlist_simulation[key]));
            notes.push(format!(
                "Netlist, simulated: {frames} frames equal the reference; interval {interval}, latency {latency}"
            ));
        }
        let missing = [
            (self.simulation.is_null(), "Simulation: not run; `pleat sim` runs it"),
            (self.synthesis.is_null(), "Synthesis: not run; `pleat synth` runs it"),
            (self.routing["fmax_mhz"].is_null() && device.part.is_some(), "Routing: not run; `pleat synth` runs it"),
            (device.part.is_none(), "Routing: not run; nextpnr does not support this device"),
        ];
        notes.extend(missing.into_iter().filter(|note| note.0).map(|note| note.1.to_string()));
        format!(
            "{}\n\n{}\n\n{}",
            self.layer_table(device, count, latencies),
            self.design_table(clock_mhz),
            notes.join("\n")
        )
    }
}
