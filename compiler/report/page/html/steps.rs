//! The profile's findings, and the changes that it proposes.

use serde_json::Value;

use super::table::{Cell, Column, Table};
use super::units::{amount, shown};
use super::{Block, Section};
use crate::report::page::{Page, entries, items, text};
use crate::report::table::figure;

fn cost(step: &Value) -> String {
    let changed =
        entries(&step["added"]).filter_map(|(kind, added)| Some((kind, added.as_f64().filter(|&added| added != 0.0)?)));
    let signed = |(kind, added): (&String, f64)| {
        format!("{}{}\u{a0}{kind}", if added < 0.0 { "−" } else { "+" }, figure(added.abs().round()))
    };
    changed.map(signed).collect::<Vec<_>>().join(", ")
}

pub fn section(page: &Page) -> Section {
    let profile = &page.profile;
    let mut findings = Table::new(["Seen", "Cause", "Remedy"].map(Column::prose));
    for finding in items(&profile["findings"]) {
        let [seen, cause, remedy] = ["seen", "cause", "remedy"].map(|key| Cell::from(text(&finding[key])));
        findings.add("", [seen.at(text(&finding["level"])), cause, remedy]);
    }
    let mut blocks = vec![Block::Table(findings)];
    let remedies: String = items(&profile["findings"]).map(|finding| text(&finding["remedy"])).collect();
    let is_advised = |step: &&Value| remedies.contains(text(&step["change"]));
    let Some(advised) = items(&profile["steps"]).find(is_advised).or(profile["steps"].get(0)) else {
        return Section::new("next", "Next step", blocks);
    };

    let level = text(&advised["level"]);
    let mut steps = Table::new([
        Column::prose("Change"),
        Column::number("Speed-up").at(level),
        Column::number("Amdahl's limit").at(level).minor(),
        Column::number("Frames/s").at(level).minor(),
        Column::prose("Cost").at(level),
        Column::text("Fits").at(level),
    ]);
    let times = |factor| format!("{}×", figure(factor));
    for step in items(&profile["steps"]) {
        let cells = [
            Cell::from(text(&step["change"])).noting(text(&step["folding_file"])),
            shown(&step["speedup"], times).into(),
            shown(&step["amdahl_limit"], times).into(),
            shown(&step["throughput_fps"], amount).into(),
            cost(step).into(),
            if step["fits"] == true { "yes" } else { "no" }.into(),
        ];
        steps.add("", cells);
    }
    blocks.extend([
        Block::Table(steps),
        Block::text(format!(
            "For {} the frames/s, put these settings into `folding.yaml`, and build again with `--folding`:",
            shown(&advised["speedup"], times)
        )),
        Block::Listing(items(&advised["yaml"]).map(text).collect::<Vec<_>>().join("\n")),
    ]);
    Section::new("next", "Next step", blocks)
}
