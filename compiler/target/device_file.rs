//! Reads a device file, which describes a part that pleat does not list.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::device::Device;
use super::families;
use super::family::{Capacity, Family};
use crate::error::{Code, Error, Result, suggest};
use crate::yaml::{Document, Entry, looks_like_file};

const EXAMPLE: &str = "the example in docs/devices.md";
const KEYS: [&str; 5] = ["name", "family", "capacity", "part", "package"];
const RESOURCES: [&str; 6] = ["lut", "ff", "bram", "dsp", "uram", "spram"];
/// Several times what the largest FPGA has of anything.
const MOST_OF_A_RESOURCE: usize = 100_000_000;
const MOST_NAME_LETTERS: usize = 48;

impl Device {
    /// Whether a value of `--device` is a path. A listed name never is.
    pub fn is_file(name: &Path) -> bool {
        looks_like_file(name)
    }

    /// The listed device of that name, or the one that the file describes.
    pub fn find(name: &Path) -> Result<Self> {
        if Self::is_file(name) { read(name) } else { Self::named(&name.to_string_lossy()).cloned() }
    }

    /// From a mapping with the keys of a device file.
    pub fn described(mapping: &Entry) -> Result<Self> {
        let fields = Fields::of(mapping, "key", &KEYS)?;
        let name = name(fields.required("name")?)?;
        let family = family(fields.required("family")?)?;
        let capacity = capacity(fields.required("capacity")?, family)?.into();
        let (part, package) = routed_as(&fields, family)?.unzip();
        Ok(Self {
            name,
            family,
            part,
            package,
            capacity,
            clock_mhz: super::device::default_clock_mhz(),
            speed_grade: None,
            is_short_of_blocks: false,
        })
    }

    /// The name of a listed device, and of any other the mapping that `described` reads.
    pub fn description(&self) -> Value {
        if Self::all().contains(self) {
            return json!(self.name);
        }
        let counts = self.capacity.named().into_iter().map(|(name, count)| (name.to_lowercase(), json!(count as u64)));
        let capacity: Map<String, Value> = counts.collect();
        let mut mapping = json!({"name": self.name, "family": self.family.name, "capacity": capacity});
        if let Some((part, package)) = self.part.as_ref().zip(self.package.as_ref()) {
            mapping["part"] = json!(part);
            mapping["package"] = json!(package);
        }
        mapping
    }
}

/// The pairs of a mapping that have a known key and a value.
struct Fields<'a> {
    mapping: Entry<'a>,
    entries: Vec<Entry<'a>>,
}

impl<'a> Fields<'a> {
    fn of(mapping: &Entry<'a>, what: &str, keys: &[&str]) -> Result<Self> {
        let mut errors = Vec::new();
        let mut entries = mapping.entries(&mut errors);
        for entry in entries.iter().filter(|entry| !keys.contains(&entry.key.as_str())) {
            errors.push(if RESOURCES.contains(&entry.key.as_str()) {
                entry.fault(format!("`{}` stands outside `capacity`", entry.key), "indent it under `capacity:`")
            } else {
                entry.unknown(what, keys.iter().copied())
            });
        }
        Error::gather(errors)?;
        entries.retain(|entry| !entry.is_empty());
        Ok(Self { mapping: mapping.clone(), entries })
    }

    fn optional(&self, key: &str) -> Option<&Entry<'a>> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    fn required(&self, key: &str) -> Result<&Entry<'a>> {
        let missing = || self.mapping.fault(format!("`{key}` is missing"), format!("add it, as in {EXAMPLE}"));
        self.optional(key).ok_or_else(missing)
    }
}

/// The value goes into scripts and into comments of the Verilog, so it may have no other signs than `signs`.
fn word(entry: &Entry, signs: &str, remedy: &str) -> Result<String> {
    let text = entry.written();
    let is_word = text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || signs.contains(letter))
        && text.len() <= MOST_NAME_LETTERS;
    if is_word { Ok(text) } else { Err(entry.fault(format!("`{}` is `{}`", entry.key, text.escape_debug()), remedy)) }
}

fn name(entry: &Entry) -> Result<String> {
    let remedy = format!("use up to {MOST_NAME_LETTERS} letters, digits, `-`, `_` and `.`, and start with no sign");
    Ok(word(entry, "-_.", &remedy)?.to_lowercase())
}

fn family(entry: &Entry) -> Result<&'static Family> {
    let name = entry.text();
    families::named(&name)
        .ok_or_else(|| entry.fault(format!("unknown family `{name}`"), suggest(&name, families::names())))
}

fn capacity(mapping: &Entry, family: &Family) -> Result<Capacity> {
    let fields = Fields::of(mapping, "resource", &RESOURCES)?;
    let count = |entry: &Entry, least: usize| entry.count(least, MOST_OF_A_RESOURCE).map(|count| count as u32);
    let bram = |entry: &Entry| {
        if count(entry, 0).is_ok_and(|blocks| blocks == 0) {
            let remedy = format!("give its number of {} Kbit blocks", family.block_ram.bits >> 10);
            return Err(entry.fault("`bram` is 0, and pleat builds for no part without block RAM", remedy));
        }
        count(entry, 1)
    };
    let special = |key: &str, memory: &str, is_in_family: bool| {
        let Some(entry) = fields.optional(key) else { return Ok(0) };
        let blocks = count(entry, 0)?;
        if blocks > 0 && !is_in_family {
            return Err(entry.fault(format!("the family {} has no {memory}", family.name), format!("remove `{key}`")));
        }
        Ok(blocks)
    };
    let mut errors = Vec::new();
    let mut noted = |count: Result<u32>| count.map_err(|error| errors.push(error)).unwrap_or(0);
    let capacity = Capacity {
        lut: noted(fields.required("lut").and_then(|entry| count(entry, 1))),
        ff: noted(fields.required("ff").and_then(|entry| count(entry, 1))),
        bram: noted(fields.required("bram").and_then(bram)),
        dsp: noted(fields.required("dsp").and_then(|entry| count(entry, 0))),
        uram: noted(special("uram", "UltraRAM", family.has_ultra_ram)),
        spram: noted(special("spram", "SPRAM", family.has_spram)),
    };
    Error::gather(errors).map(|()| capacity)
}

/// The router's names for the part and its package. A device without them is synthesized, and not routed.
fn routed_as(fields: &Fields, family: &Family) -> Result<Option<(String, String)>> {
    let Some(given) = fields.optional("part").or(fields.optional("package")) else { return Ok(None) };
    let Some(flow) = family.toolchain.place_and_route() else {
        let message = format!("`{}` is for nextpnr, which does not route the family {}", given.key, family.name);
        return Err(given.fault(message, "remove `part` and `package`"));
    };
    let entry = fields.required("part")?;
    let part = entry.text();
    if !flow.parts().contains(&part.as_str()) {
        let message = format!("nextpnr has no part `{}` in the family {}", part.escape_debug(), family.name);
        return Err(entry.fault(message, suggest(&part, flow.parts().iter().copied())));
    }
    let package = word(fields.required("package")?, "_:", "use a name that nextpnr knows, such as CABGA256 or sg48")?;
    Ok(Some((part, package)))
}

fn read(path: &Path) -> Result<Device> {
    let document = Document::read(path, Code::Device, EXAMPLE)?;
    Device::described(&document.root())
}
