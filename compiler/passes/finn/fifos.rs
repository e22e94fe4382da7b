//! Reads FIFO depths in the format of FINN's `fifo_config_file`, which `report/fifo_sizing.json` has too.

use std::path::Path;

use super::nodes::{FIFO, Node};
use crate::error::{Code, Error, Result};
use crate::passes::folding_file::{FifoSetting, IdleChannels, Settings, TAP_REGISTERS};
use crate::units::fifo::MAX_DEPTH;
use crate::yaml::Document;

pub const DEPTHS: &str = "fifo_depths";

/// Adds the depths to the `settings`, whose own come first.
pub fn read(path: &Path, settings: &mut Settings, warnings: &mut Vec<Error>) -> Result<()> {
    let document = Document::read(path, Code::Folding, "the report/fifo_sizing.json of a build")?;
    let root = document.root();
    let mut errors = Vec::new();
    let sections = root.entries(&mut errors);
    let Some(section) = sections.iter().find(|entry| entry.key == DEPTHS) else {
        return Err(root.fault(format!("the file has no `{DEPTHS}`"), "use a report/fifo_sizing.json"));
    };
    // The depths come from a build, and must not change which channels this one has.
    if settings.removes_idle_channels() {
        settings.idle_channels = Some(IdleChannels::Remove);
    }
    let stated = sections.iter().find(|entry| entry.key == TAP_REGISTERS);
    settings.tap_registers = settings.tap_registers.or(stated.map(|entry| entry.text() == "true"));
    let mut of_finn = 0;
    for entry in section.entries(&mut errors) {
        match entry.count(0, MAX_DEPTH) {
            _ if Node::of(&entry).is_some_and(|node| node.of_type.kind == FIFO) || entry.key.parse::<u32>().is_ok() => {
                of_finn += 1;
            }
            Ok(_) if settings.fifos.iter().any(|fifo| fifo.name == entry.key) => {}
            Ok(depth) => settings.fifos.push(FifoSetting { name: entry.key, depth, place: entry.place }),
            Err(error) => errors.push(error),
        }
    }
    if of_finn > 0 {
        settings.sizes_fifos = true;
        warnings.push(section.warning(
            format!("the depths of FINN's FIFOs ({of_finn}) are ignored, as they lie between units that only FINN has"),
            "pleat sizes its own; to fix a depth, name its stream as the folding.yaml of a build does",
        ));
    }
    Error::gather(errors)
}
