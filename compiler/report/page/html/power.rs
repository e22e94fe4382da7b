//! Power and energy, from each source that has run.

use serde_json::Value;

use super::table::{Cell, Column, Table};
use super::units::{amount, percent, prefixed, shown, tops};
use super::{Block, Section, row_class};
use crate::report::page::{Page, entries, text};

/// From rough to true, each with the command that gives it.
const SOURCES: [(&str, &str, &str); 4] = [
    ("estimated", "An assumed toggle rate", "pleat power DIR"),
    ("rtl", "Toggles in the RTL", "pleat power DIR --input X.npy"),
    ("netlist", "Toggles in the netlist", "pleat power DIR --input X.npy --netlist"),
    ("board", "The board's sensors", "pleat drive DIR --port PORT --sensor PATH"),
];

fn watts(value: &Value) -> String {
    shown(value, |watts| prefixed(watts, "W"))
}

fn by_layer(page: &Page, source: &Value, label: &str, caveat: &str) -> Block {
    let level = text(&source["level"]);
    let columns = [Column::bars(&format!("Dynamic{caveat}")).at(level), Column::number("Toggle rate").at(level)];
    let mut table = Table::new([Column::text("Layer")].into_iter().chain(columns));
    let dynamic = |layer: &Value| layer["dynamic_w"].as_f64().unwrap_or(0.0);
    let most = entries(&source["layers"]).map(|(_, layer)| dynamic(layer)).fold(0.0, f64::max);
    for (name, layer) in entries(&source["layers"]) {
        let bar = Cell::from(watts(&layer["dynamic_w"])).with_bar(dynamic(layer), most);
        table.add(row_class(page, name), [name.as_str().into(), bar, shown(&layer["toggle_rate"], percent).into()]);
    }
    Block::Folded(format!("By layer, from {}", label.to_lowercase().replace("rtl", "RTL")), table)
}

pub fn section(page: &Page) -> Section {
    let power = &page.power;
    if power.is_null() {
        return Section::new(
            "power",
            "Power",
            vec![Block::not_run("Toggles, watts and energy: `pleat power DIR --input X.npy`")],
        );
    }
    let is_calibrated = power["calibrated"] == true;
    let mut table = Table::new([
        Column::text("Source"),
        Column::number("Total"),
        Column::number("Static").minor(),
        Column::number("Dynamic").minor(),
        Column::number("A frame"),
        Column::number("Frames/s per W").minor(),
        Column::number("Per W").minor(),
    ]);
    let (present, absent): (Vec<_>, Vec<_>) = SOURCES.iter().partition(|source| !power["sources"][source.0].is_null());
    for (key, label, _) in &present {
        let source = &power["sources"][key];
        let caveat = match *key {
            "board" if source["level"] != "measured" => "not this design's",
            "board" => "",
            _ if is_calibrated => "",
            _ => "uncalibrated",
        };
        let cells = [
            Cell::from(*label).at(text(&source["level"])),
            Cell::from(watts(&source["total_w"])).noting(caveat),
            watts(&source["static_w"]).into(),
            watts(&source["dynamic_w"]).into(),
            shown(&source["joules_per_frame"], |energy| prefixed(energy, "J")).into(),
            shown(&source["fps_per_w"], amount).into(),
            shown(&source["tops_per_w"], tops).into(),
        ];
        table.add("", cells);
    }
    let mut blocks = vec![Block::Table(table), Block::text(text(&power["note"]))];
    let truest = present.iter().rfind(|source| power["sources"][source.0]["layers"].is_object());
    let caveat = if is_calibrated { "" } else { ", uncalibrated" };
    blocks.extend(truest.map(|(key, label, _)| by_layer(page, &power["sources"][key], label, caveat)));
    blocks.extend(absent.iter().map(|(_, label, command)| Block::not_run(format!("{label}: `{command}`"))));
    Section::new("power", "Power", blocks)
}
