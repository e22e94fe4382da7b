//! The power report as tables.

use serde_json::Value;

use crate::report::table::{self, figure, row};
use crate::report::wording::or_dash;

const LABELS: [(&str, &str); 4] =
    [("estimated", "assumed rate"), ("rtl", "RTL toggles"), ("netlist", "netlist toggles"), ("board", "board sensors")];
const SIMULATED_BOARD: &str = "The board was simulated, so the watts of its sensors are not the design's.\n";

/// To three digits.
fn digits(value: f64) -> String {
    let decimals = if value > 0.0 { (2.0 - value.log10().floor()).max(0.0) as usize } else { 0 };
    format!("{value:.decimals$}")
}

/// To three digits, with an SI prefix.
fn scaled(value: f64, unit: &str) -> String {
    const PREFIXES: [&str; 10] = ["f", "p", "n", "µ", "m", "", "k", "M", "G", "T"];
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    let thousands = if rounded > 0.0 { (rounded.log10() / 3.0).floor().clamp(-5.0, 4.0) as i32 } else { 0 };
    format!("{} {}{unit}", digits(rounded / 1e3_f64.powi(thousands)), PREFIXES[(thousands + 5) as usize])
        .trim()
        .to_string()
}

fn layers(source: &Value) -> String {
    let line = |name: &str, layer: &Value| {
        vec![
            name.to_string(),
            or_dash(layer["nets"].as_f64(), figure),
            or_dash(layer["toggles_per_frame"].as_f64(), |toggles| figure(toggles.round())),
            or_dash(layer["toggle_rate"].as_f64(), |rate| format!("{:.1}%", 100.0 * rate)),
            or_dash(layer["dynamic_w"].as_f64(), |watts| scaled(watts, "W")),
        ]
    };
    let mut rows = vec![row(["layer", "nets", "toggles a frame", "toggle rate", "dynamic"])];
    rows.extend(source["layers"].as_object().into_iter().flatten().map(|(name, layer)| line(name, layer)));
    rows.push(line("total", source));
    if source["nets"].is_null() {
        rows.iter_mut().for_each(|cells| drop(cells.drain(1..3)));
    }
    table::render(rows, 1)
}

fn sources(report: &Value) -> String {
    let mut rows =
        vec![row(["source", "level", "static", "dynamic", "total", "frames/s/W", "TOPS/W", "a frame", "an operation"])];
    for (key, label) in LABELS {
        let source = &report["sources"][key];
        let mut cells = row([label, source["level"].as_str().unwrap_or("not run")]);
        if !source.is_null() {
            let with_unit = |key: &str, unit: &str| or_dash(source[key].as_f64(), |value| scaled(value, unit));
            cells.extend(["static_w", "dynamic_w", "total_w"].map(|key| with_unit(key, "W")));
            cells.extend([with_unit("fps_per_w", ""), or_dash(source["tops_per_w"].as_f64(), digits)]);
            cells.extend(["joules_per_frame", "joules_per_operation"].map(|key| with_unit(key, "J")));
        }
        rows.push(cells);
    }
    table::render(rows, 2)
}

/// The layers of the source with the key `shown`, and then all sources side by side.
pub fn render(report: &Value, shown: &str) -> String {
    let source = &report["sources"][shown];
    let heading = match source["frames"].as_f64() {
        Some(frames) => format!(
            "Simulated, the {}: {} frames of steady flow, in {} cycles",
            if shown == "rtl" { "RTL" } else { shown },
            figure(frames),
            or_dash(source["cycles"].as_f64(), figure)
        ),
        None => "Estimated, at an assumed toggle rate; --input counts the toggles".to_string(),
    };
    format!(
        "{heading}\n{}\n\nPower: estimated for full speed at {} MHz, or as a board's sensors gave it\n{}\n\n{}{}",
        layers(source),
        report["clock_mhz"],
        sources(report),
        if report["sources"]["board"]["level"] == "simulated" { SIMULATED_BOARD } else { "" },
        report["note"].as_str().unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_have_three_digits_and_a_prefix() {
        let shown = [0.0, 0.25, 0.001, 0.99996, 1.234e-7, 45_678.0].map(|value| scaled(value, "W"));
        assert_eq!(shown, ["0 W", "250 mW", "1.00 mW", "1.00 W", "123 nW", "45.7 kW"]);
    }
}
