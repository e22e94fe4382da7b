//! `pleat power`

mod count;
mod nets;
mod simulator;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::folder::Folder;
use super::say;
use crate::error::{Error, Result};
use crate::report::power::activity::{Activity, Source, Used, with_rest};
use crate::report::power::{Model, Operation, POWER, coefficients, terminal};
use crate::report::{LAYER_RESOURCES, OPERATION_COUNTS};
use crate::target::Device;

const BOARD_POWER: &str = "report/report_board_power.json";

pub struct Options {
    pub input: Option<PathBuf>,
    pub frames: Option<usize>,
    pub netlist: bool,
    pub toggle_rate: f64,
    pub coefficients: Option<PathBuf>,
}

fn parsed<T: DeserializeOwned>(folder: &Folder, name: &str, part: &Value) -> Result<T> {
    T::deserialize(part).map_err(|cause| {
        let message = format!("{} is missing or damaged: {cause}", folder.path.join(name).display());
        Error::input("damaged-folder", message, "remove it, and run `pleat build` again")
    })
}

fn estimated_resources(folder: &Folder) -> Result<IndexMap<String, Used>> {
    let report = folder.report(LAYER_RESOURCES)?;
    let used = |name: &str| parsed::<Used>(folder, LAYER_RESOURCES, &report[name]);
    let layers = folder.design.blocks.iter().map(|block| Ok((block.name.clone(), used(&block.name)?)));
    Ok(with_rest(layers.collect::<Result<Vec<_>>>()?, used("total")?))
}

/// A multiply-accumulate is two operations.
fn operations_per_frame(folder: &Folder) -> Result<f64> {
    let counts: IndexMap<String, f64> = parsed(folder, OPERATION_COUNTS, &folder.report(OPERATION_COUNTS)?["total"])?;
    Ok(counts.iter().filter(|(key, _)| key.starts_with("op_mac")).map(|(_, macs)| 2.0 * macs).sum())
}

fn stored_activity(folder: &Folder, source: Source) -> Result<Option<Activity>> {
    let name = source.activity_file();
    parsed(folder, &name, &folder.report(&name)?)
}

pub fn power(path: &Path, options: &Options) -> Result<()> {
    let folder = Folder::open(path)?;
    let (design, device) = (&folder.design, Device::named(&folder.design.device)?);
    let coefficients = match &options.coefficients {
        Some(file) => coefficients::read(file, device)?,
        None => coefficients::built_in(device),
    };
    let operation = Operation {
        device: &device.name,
        devices: design.devices(),
        clock_mhz: design.clock_mhz,
        interval_cycles: design.performance.interval_cycles,
        operations_per_frame: operations_per_frame(&folder)?,
    };
    let mut model = Model::new(operation, &coefficients);
    let mut sources = json!({"estimated": model.at_assumed_rate(&estimated_resources(&folder)?, options.toggle_rate)});

    let source = if options.netlist { Source::Netlist } else { Source::Rtl };
    if let Some(input) = &options.input {
        count::count(&folder, source, input, options.frames)?;
    }
    let mut shown = "estimated";
    for counted in [Source::Rtl, Source::Netlist] {
        let activity = stored_activity(&folder, counted)?;
        if activity.is_some() && (options.input.is_none() || counted == source) {
            shown = counted.key();
        }
        sources[counted.key()] = json!(activity.map(|activity| model.counted(counted, &activity)));
    }
    sources["board"] = json!(model.on_board(&folder.report(BOARD_POWER)?));

    let report = model.report(sources);
    folder.write_report(POWER, &report)?;
    say(terminal::render(&report, shown));
    let saif = options.input.as_ref().map(|_| format!(" and {}", path.join(source.saif_file()).display()));
    say(format!("Wrote {}{}", path.join(POWER).display(), saif.unwrap_or_default()));
    Ok(())
}
