//! What the tables on the terminal share.

use comfy_table::{CellAlignment, Table, presets};

use crate::analysis::formulas::frames_per_second;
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

pub fn named_row<const N: usize>(name: &str, cells: [String; N]) -> Vec<String> {
    [name.to_string()].into_iter().chain(cells).collect()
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
        figure(frames_per_second(clock_mhz, interval_cycles)),
        figure(latency_cycles),
        figure(latency_cycles / clock_mhz)
    )
}
