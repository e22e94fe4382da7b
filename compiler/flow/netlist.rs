//! Keeps a design's netlist, and the Verilog that simulates it, up to date.

use std::fs;
use std::path::{Path, PathBuf};

use super::folder::Folder;
use super::output::{remove, replace};
use super::say;
use crate::backend::bench::{self, netlist};
use crate::error::{Error, Result};
use crate::target::Device;
use crate::tools::yosys::{self, Netlist};
use crate::tools::{Tool, files_in};

const NETLIST: &str = "synth/work/netlist.json";
/// The digest of the sources that the netlist was made from.
const SOURCES_STAMP: &str = "synth/work/netlist.sources";
/// Has `rtl/` and `sim/` as a design's folder does, with the netlist for its Verilog.
const SIMULATED: &str = "sim/work/netlist";
/// The way from there back to the design's folder.
pub const WAY_BACK: &str = "../../..";

fn digest(files: impl IntoIterator<Item = PathBuf>) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    for file in files {
        hasher.update(blake3::hash(&fs::read(&file).map_err(Error::file("read", &file))?).as_bytes());
    }
    Ok(hasher.finalize().to_hex().to_string())
}

fn sources_digest(folder: &Path) -> Result<String> {
    let files = ["rtl", "synth"].into_iter().flat_map(|part| files_in(&folder.join(part), |name| name != "run.sh"));
    digest(files.filter(|file| file.is_file()))
}

fn is_stamped(stamp: &Path, digest: &str) -> bool {
    fs::read_to_string(stamp).is_ok_and(|stamped| stamped == digest)
}

/// Leaves the stamp only if `work` gets to its end.
fn stamped<T>(stamp: &Path, digest: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    remove(stamp)?;
    let result = work()?;
    replace(stamp, digest.as_bytes())?;
    Ok(result)
}

pub fn synthesize(yosys: &Tool, folder: &Path) -> Result<Netlist> {
    let scripts = folder.join("synth");
    stamped(&folder.join(SOURCES_STAMP), &sources_digest(folder)?, || yosys::synthesize(yosys, &scripts))
}

/// A folder that simulates as the design's does, but holds its netlist.
pub fn simulated_folder(folder: &Folder) -> Result<PathBuf> {
    let (design, path, yosys) = (&folder.design, &folder.path, yosys::find()?);
    if !(path.join(NETLIST).is_file() && is_stamped(&path.join(SOURCES_STAMP), &sources_digest(path)?)) {
        say("Synthesizing first, as there is no netlist of the present Verilog");
        synthesize(&yosys, path)?;
    }
    let family = Device::named(&design.device)?.family;
    let mut files = netlist::files(&design.top, family, &format!("{WAY_BACK}/{NETLIST}"));
    files.extend(bench::at_ports(
        &design.top,
        design.input,
        design.output,
        &design.performance,
        folder.registers()?.is_some(),
    ));
    let simulated = path.join(SIMULATED);
    files.iter().try_for_each(|(name, text)| replace(&simulated.join(name), text.as_bytes()))?;

    let inputs = digest(files.keys().map(|name| simulated.join(name)).chain([path.join(NETLIST)]))?;
    let stamp = simulated.join("netlist.sources");
    if !is_stamped(&stamp, &inputs) {
        stamped(&stamp, &inputs, || yosys::insert_models(&yosys, &simulated))?;
    }
    Ok(simulated)
}
