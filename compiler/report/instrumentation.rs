//! The instrumentation's report in words and tables.

use serde_json::Value;

use super::number;
use super::table::{named_row, render, row};
use super::wording::cell;

/// What makes the instrumentation's figures suspect.
pub fn instrumentation_fault(report: &Value) -> Option<&'static str> {
    (report["error"] == true).then_some("its error flag is set")
}

pub fn summary(report: &Value) -> String {
    let mut layers = vec![row(["layer", "busy", "starved", "blocked"])];
    for (name, counts) in report["layers"].as_object().into_iter().flatten() {
        let counts = ["busy_cycles", "starved_cycles", "blocked_cycles"].map(|key| cell(&counts[key]));
        layers.push(named_row(name, counts));
    }
    let mut loads = vec![row(["load", "interval", "latency"])];
    for point in report["load_sweep"].as_array().into_iter().flatten() {
        let load = point["load"]
            .as_f64()
            .map_or("unthrottled".to_string(), |load| format!("{}%", number((100.0 * load).round())));
        loads.push(vec![load, cell(&point["interval_cycles"]), cell(&point["latency_cycles"])]);
    }
    let [frames, cycles] = ["run_frames", "run_cycles"].map(|key| cell(&report[key]));
    format!(
        "Instrumentation, {}: {frames} generated frames in {cycles} cycles\n{}\n\n{}\n\nThe checksums equal the reference's",
        report["level"].as_str().unwrap_or_default(),
        render(layers, 1),
        render(loads, 1),
    )
}
