//! Weights that are not baked in: importing a model for them, and reading what a build wrote for the host.

mod reload;

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::folder::Folder;
use crate::backend::Files;
use crate::backend::weights::{self, Weights};
use crate::dataflow::Design;
use crate::error::{Error, Result};
use crate::frontend::{self, ImportOptions};
use crate::network::Network;
use crate::network::datatype::Datatype;
use crate::passes::folding_file::weights::asks_for_reloading;
use crate::passes::folding_file::{IdleChannels, Settings};
use crate::passes::room;
use crate::target::Device;
pub use reload::reload;

const INTERFACE_FILE: &str = "interface.json";
const IMPORT_FILE: &str = "state/import.json";

/// The flags with which a retrained model has to be imported too.
#[derive(Serialize, Deserialize)]
struct ImportFlags {
    input_datatype: Option<Datatype>,
    top_k: Option<usize>,
}

/// The network, with room in its reloadable layers, its settings, and warnings about both.
pub fn import(
    model: &Path,
    options: ImportOptions,
    folding: Option<&Path>,
    device: &Device,
) -> Result<(Network, Settings, Vec<Error>)> {
    let read = |keeps_types: bool| {
        let (network, mut warnings) = frontend::import(model, &ImportOptions { keeps_types, ..options })?;
        let settings = match folding {
            Some(path) => Settings::read(path, &network, device, &mut warnings)?,
            None => Settings::open(network.layers.len()),
        };
        Ok((network, settings, warnings))
    };
    if !folding.is_some_and(asks_for_reloading) {
        return read(false);
    }
    let (mut network, mut settings, mut warnings) = read(true)?;
    room::make(&mut network, &settings)?;
    if network.layers.iter().all(|layer| layer.room.is_none()) {
        return read(false);
    }
    if settings.idle_channels.replace(IdleChannels::Keep) == Some(IdleChannels::Remove) {
        let message = "`idle_channels: remove` is ignored, since a retrained model may use those channels";
        warnings.push(Error::warning("folding", message, "remove that line"));
    }
    Ok((network, settings, warnings))
}

/// Adds what a host and `pleat reload` need to the files of a build.
pub fn write(design: &Design, options: ImportOptions, files: &mut Files) {
    files.extend(weights::files(design));
    if Weights::of(design).load.is_some() {
        let flags = ImportFlags { input_datatype: options.input_datatype, top_k: options.top_k };
        files.insert(IMPORT_FILE.to_string(), serde_json::json!(flags).to_string());
    }
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    let remedy = "run `pleat build` or `pleat reload` again";
    Error::input("damaged-folder", format!("{} is damaged: {cause}", path.display()), remedy)
}

/// Empty for a design whose weights are all baked in.
pub fn described(folder: &Folder) -> Result<Weights> {
    let weights: Option<Weights> = serde_json::from_value(folder.report(INTERFACE_FILE)?["weights"].take())
        .map_err(|cause| damaged(&folder.path.join(INTERFACE_FILE), cause))?;
    Ok(weights.unwrap_or_default())
}

/// Words that go to one address, one after another.
pub struct Burst {
    pub address: u16,
    pub words: Vec<u32>,
}

/// What fills the memories of the reloadable layers, in order.
pub fn register_writes(folder: &Folder) -> Result<Vec<Burst>> {
    let Some(load) = described(folder)?.load else { return Ok(Vec::new()) };
    let path = folder.path.join(&load.file);
    let text = fs::read_to_string(&path).map_err(Error::file("read", &path))?;
    let parse = |line: &str| {
        let (address, value) = line.trim().split_once(' ')?;
        Some((u16::from_str_radix(address, 16).ok()?, u32::from_str_radix(value, 16).ok()?))
    };
    let write = |(index, line)| parse(line).ok_or_else(|| damaged(&path, format!("line {} is no write", index + 1)));
    let writes: Vec<(u16, u32)> = text.lines().enumerate().map(write).collect::<Result<_>>()?;
    if writes.len() != load.writes {
        return Err(damaged(&path, format!("it has {} writes of {}", writes.len(), load.writes)));
    }
    let burst = |run: &[(u16, u32)]| Burst { address: run[0].0, words: run.iter().map(|write| write.1).collect() };
    Ok(writes.chunk_by(|a, b| a.0 == b.0).map(burst).collect())
}
