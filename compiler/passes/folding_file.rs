//! Reads a folding file, and writes the one that gives a design again.

use std::fmt::Write;
use std::path::Path;

use super::chain::Folding;
use crate::dataflow::Design;
use crate::dataflow::dot::ResType;
use crate::dataflow::fifo::MAX_DEPTH;
use crate::dataflow::memory::RamStyle;
use crate::error::{Error, Result, suggest};
use crate::network::{Layer, Network};
use crate::target::Device;
use crate::yaml::{Document, Entry};

const VERSION: usize = 1;
const SECTIONS: [&str; 6] = ["version", "idle_channels", "defaults", "layers", "fifo_sizing", "fifos"];
const KEYS: [&str; 4] = ["pe", "simd", "ram_style", "res_type"];

/// What the file sets for one layer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pinned {
    pub pe: Option<usize>,
    pub simd: Option<usize>,
    pub ram_style: Option<RamStyle>,
    pub res_type: Option<ResType>,
}

pub struct FifoSetting {
    pub name: String,
    pub depth: usize,
    /// The file and line.
    pub place: String,
}

/// What becomes of the channels that are constant or unread.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum IdleChannels {
    Keep,
    Remove,
}

pub struct Settings {
    pub idle_channels: Option<IdleChannels>,
    pub layers: Vec<Pinned>,
    pub sizes_fifos: bool,
    pub fifos: Vec<FifoSetting>,
}

struct Reader<'a> {
    layers: &'a [Layer],
    device: &'a Device,
    errors: Vec<Error>,
    warnings: Vec<Error>,
}

fn applicable_keys(layer: &Layer) -> Vec<&'static str> {
    let applies = [true, layer.max_simd().is_some(), layer.has_weights(), layer.can_multiply()];
    KEYS.into_iter().zip(applies).filter(|key| key.1).map(|key| key.0).collect()
}

impl Reader<'_> {
    fn set(&mut self, pinned: &mut Pinned, entry: &Entry, layer: Option<&Layer>) -> Result<()> {
        let valid = layer.map_or(KEYS.to_vec(), applicable_keys);
        if let Some(layer) =
            layer.filter(|_| KEYS.contains(&entry.key.as_str()) && !valid.contains(&entry.key.as_str()))
        {
            return Err(
                entry.fault(format!("`{}` does not apply to {}", entry.key, layer.name), suggest(&entry.key, valid))
            );
        }
        let mut lanes = |most: Option<usize>| -> Result<Option<usize>> {
            let lanes = (entry.text() != "auto").then(|| entry.count(1, u32::MAX as usize)).transpose()?;
            if let (Some(layer), Some(most)) = (layer, most.filter(|&most| lanes > Some(most))) {
                let message =
                    format!("{} has work for a `{}` of {most} at most, which is used instead", layer.name, entry.key);
                self.warnings.push(entry.warning(message, "lower it"));
            }
            Ok(lanes)
        };
        match entry.key.as_str() {
            "pe" => pinned.pe = lanes(layer.map(Layer::max_pe))?,
            "simd" => pinned.simd = lanes(layer.and_then(Layer::max_simd))?,
            "ram_style" => pinned.ram_style = entry.choice(&["auto", "block", "distributed", "ultra"])?,
            "res_type" => pinned.res_type = entry.choice(&["auto", "lut", "dsp"])?,
            _ => return Err(entry.unknown("key", valid)),
        }
        Ok(())
    }

    fn pin(&mut self, mut pinned: Pinned, parent: &Entry, layer: Option<&Layer>) -> Pinned {
        for entry in parent.entries(&mut self.errors) {
            let outcome = self.set(&mut pinned, &entry, layer);
            self.errors.extend(outcome.err());
            let capacity = self.device.capacity;
            let missing = match entry.key.as_str() {
                "res_type" if pinned.res_type == Some(ResType::Dsp) && capacity.dsp == 0.0 => {
                    ("hard multipliers", "lut")
                }
                "ram_style" if pinned.ram_style == Some(RamStyle::Ultra) && capacity.uram == 0.0 => {
                    ("UltraRAM", "block")
                }
                _ => continue,
            };
            self.errors.push(entry.fault(
                format!("the device has no {}", missing.0),
                format!("use `{}`, or another --device", missing.1),
            ));
        }
        pinned
    }

    fn settings(&mut self, root: &Entry) -> Settings {
        let (sections, layers) = (root.entries(&mut self.errors), self.layers);
        let mut settings = Settings::open(layers.len());
        if let Some(section) = sections.iter().find(|section| section.key == "defaults") {
            let defaults = self.pin(Pinned::default(), section, None);
            let for_layer = |layer: &Layer| Pinned { simd: layer.max_simd().and(defaults.simd), ..defaults };
            settings.layers = layers.iter().map(for_layer).collect();
        }
        for section in &sections {
            match (section.key.as_str(), section.text().as_str()) {
                ("defaults", _) | ("fifo_sizing", "auto" | "on" | "true") => {}
                ("fifo_sizing", "off" | "false") => settings.sizes_fifos = false,
                ("fifo_sizing", text) => self
                    .errors
                    .push(section.fault(format!("`fifo_sizing` cannot be `{text}`"), suggest(text, ["auto", "off"]))),
                ("idle_channels", _) => match section.choice(&["auto", "keep", "remove"]) {
                    Ok(choice) => settings.idle_channels = choice,
                    Err(error) => self.errors.push(error),
                },
                ("version", text) if section.count(VERSION, VERSION).is_err() => {
                    self.errors.push(
                        section.fault(format!("this pleat reads version {VERSION}, not `{text}`"), "upgrade pleat"),
                    );
                }
                ("version", _) => {}
                ("layers", _) => {
                    for entry in section.entries(&mut self.errors) {
                        match layers.iter().position(|layer| layer.name == entry.key) {
                            Some(index) => {
                                settings.layers[index] = self.pin(settings.layers[index], &entry, Some(&layers[index]))
                            }
                            None => {
                                self.errors.push(entry.unknown("layer", layers.iter().map(|layer| layer.name.as_str())))
                            }
                        }
                    }
                }
                ("fifos", _) => {
                    for entry in section.entries(&mut self.errors) {
                        match entry.count(0, MAX_DEPTH) {
                            Ok(depth) => {
                                settings.fifos.push(FifoSetting { name: entry.key, depth, place: entry.place })
                            }
                            Err(error) => self.errors.push(error),
                        }
                    }
                }
                _ => self.errors.push(section.unknown("key", SECTIONS)),
            }
        }
        settings
    }
}

impl Settings {
    /// Settings that leave everything to the compiler.
    pub fn open(layers: usize) -> Self {
        Self { idle_channels: None, layers: vec![Pinned::default(); layers], sizes_fifos: true, fifos: Vec::new() }
    }

    /// Lanes and depths that a file sets are meant for the model's own shapes, unless it says otherwise.
    pub fn removes_idle_channels(&self) -> bool {
        let sets_nothing =
            self.fifos.is_empty() && self.layers.iter().all(|pinned| pinned.pe.or(pinned.simd).is_none());
        self.idle_channels.map_or(sets_nothing, |choice| choice == IdleChannels::Remove)
    }

    pub fn read<'a>(
        path: &'a Path,
        network: &'a Network,
        device: &'a Device,
        warnings: &mut Vec<Error>,
    ) -> Result<Self> {
        let document = Document::read(path, "folding", "the folding.yaml of a build")?;
        let mut reader = Reader { layers: &network.layers, device, errors: Vec::new(), warnings: Vec::new() };
        let settings = reader.settings(&document.root());
        if document.root().is_empty() {
            warnings
                .push(Error::warning("folding", "the file sets nothing", "check that it was saved").at(path.display()));
        }
        warnings.append(&mut reader.warnings);
        Error::gather(reader.errors).map(|()| settings)
    }

    /// The file for a design. Depths that the sizer chose are comments, so that they follow the user's next edit.
    pub fn write(&self, layers: &[Layer], foldings: &[Folding], design: &Design) -> String {
        let mut text = format!("# Edit this file, and build again with --folding.\nversion: {VERSION}\n");
        if let Some(choice) = self.idle_channels {
            text += &format!("idle_channels: {choice:?}\n").to_lowercase();
        }
        text += "layers:\n";
        for (layer, folding) in layers.iter().zip(foldings) {
            let values = [
                folding.pe.to_string(),
                folding.simd.to_string(),
                format!("{:?}", folding.ram_style),
                format!("{:?}", folding.res_type),
            ];
            let pairs = KEYS.iter().zip(values).filter(|(key, _)| applicable_keys(layer).contains(key));
            let pairs: Vec<String> = pairs.map(|(key, value)| format!("{key}: {}", value.to_lowercase())).collect();
            let simd = layer.max_simd().map_or(String::new(), |most| format!(", simd up to {most}"));
            let _ = writeln!(text, "  {}: {{{}}}  # pe up to {}{simd}", layer.name, pairs.join(", "), layer.max_pe());
        }
        let _ = writeln!(text, "fifo_sizing: {}\nfifos:", if self.sizes_fifos { "auto" } else { "off" });
        for link in design.inner_links() {
            let (name, depth) = (design.link_name(link), design.links[link].depth);
            let is_set = self.fifos.iter().any(|fifo| fifo.name == name);
            let _ = writeln!(text, "  {}{name}: {depth}", if is_set { "" } else { "# " });
        }
        text
    }
}
