//! Reads a folding file, and writes the one that gives a design again.

use std::fmt::Write;
use std::path::Path;

use serde::de::{Deserialize, DeserializeOwned, Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;

use super::chain::Folding;
use crate::dataflow::Design;
use crate::dataflow::dot::ResType;
use crate::dataflow::fifo::MAX_DEPTH;
use crate::dataflow::memory::RamStyle;
use crate::error::{Error, Result, suggest};
use crate::network::{Layer, Network};
use crate::target::Device;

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

/// YAML with the line of each key.
enum Tree {
    Mapping(Vec<(Spanned<String>, Tree)>),
    Other(Value),
}

struct TreeVisitor;

impl<'de> Visitor<'de> for TreeVisitor {
    type Value = Tree;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a value, or `key: value` pairs")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Tree, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Tree::Mapping)
    }

    fn visit_unit<E>(self) -> Result<Tree, E> {
        Ok(Tree::Mapping(Vec::new()))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Tree, E> {
        Ok(Tree::Other(value.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Tree, E> {
        Ok(Tree::Other(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Tree, E> {
        Ok(Tree::Other(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Tree, E> {
        Ok(Tree::Other(value.into()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Tree, E> {
        Ok(Tree::Other(value.into()))
    }
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TreeVisitor)
    }
}

/// One `key: value` pair of the file.
struct Entry<'a> {
    key: String,
    value: &'a Tree,
    place: String,
}

impl<'a> Entry<'a> {
    fn fault(&self, message: String, remedy: impl std::fmt::Display) -> Error {
        Error::input("folding", message, remedy).at(&self.place)
    }

    fn unknown<'n>(&self, what: &str, valid: impl IntoIterator<Item = &'n str>) -> Error {
        self.fault(format!("unknown {what} `{}`", self.key), suggest(&self.key, valid))
    }

    fn text(&self) -> String {
        match self.value {
            Tree::Other(Value::String(text)) => text.trim().to_lowercase(),
            Tree::Other(value) => value.to_string(),
            Tree::Mapping(pairs) => if pairs.is_empty() { "" } else { "{...}" }.to_string(),
        }
    }

    fn count(&self, least: usize, most: usize) -> Result<usize> {
        let number = self
            .text()
            .parse::<f64>()
            .ok()
            .filter(|number| number.fract() == 0.0 && (least as f64..=most as f64).contains(number));
        let fault = || {
            self.fault(
                format!("`{}` is `{}`", self.key, self.text()),
                format!("use a whole number from {least} to {most}"),
            )
        };
        number.map(|number| number as usize).ok_or_else(fault)
    }

    /// `auto`, or one of the other `valid` words.
    fn choice<T: DeserializeOwned>(&self, valid: &[&str]) -> Result<Option<T>> {
        let text = self.text();
        let fault = |_| self.fault(format!("`{}` cannot be `{text}`", self.key), suggest(&text, valid.iter().copied()));
        (text != "auto").then(|| serde_json::from_value(text.as_str().into()).map_err(fault)).transpose()
    }
}

struct Reader<'a> {
    path: &'a Path,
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
    fn entries<'t>(&mut self, parent: &Entry<'t>) -> Vec<Entry<'t>> {
        let Tree::Mapping(pairs) = parent.value else {
            let message = format!("`{}` holds `{}` where `key: value` pairs belong", parent.key, parent.text());
            self.errors.push(
                parent.fault(message, "write them as in the folding.yaml of a build, with a space after each colon"),
            );
            return Vec::new();
        };
        let mut entries: Vec<Entry> = Vec::new();
        for (key, value) in pairs {
            let entry = Entry {
                key: key.value.trim().to_lowercase(),
                value,
                place: format!("{}:{}", self.path.display(), key.referenced.line()),
            };
            if entries.iter().any(|earlier| earlier.key == entry.key) {
                self.errors.push(entry.fault(format!("`{}` is given twice", entry.key), "keep one of them"));
            }
            entries.push(entry);
        }
        entries
    }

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
                self.warnings.push(Error::warning("folding", message, "lower it").at(&entry.place));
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
        for entry in self.entries(parent) {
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
        let (sections, layers) = (self.entries(root), self.layers);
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
                    for entry in self.entries(section) {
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
                    for entry in self.entries(section) {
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
        let bytes = std::fs::read(path).map_err(Error::file("read", path))?;
        // The parser can keep only a few comments in a row, and a written file has one for each stream.
        let options = serde_saphyr::options! { emit_comments: false };
        let tree: Tree =
            serde_saphyr::from_str_with_options(&encoding_rs::UTF_8.decode(&bytes).0, options).map_err(|cause| {
                let place = cause.location().map_or(String::new(), |location| format!(":{}", location.line()));
                Error::input("folding", cause.without_snippet(), "write it like the folding.yaml of a build")
                    .at(format!("{}{place}", path.display()))
            })?;
        let mut reader = Reader { path, layers: &network.layers, device, errors: Vec::new(), warnings: Vec::new() };
        let settings = reader.settings(&Entry {
            key: "the file".to_string(),
            value: &tree,
            place: format!("{}:1", path.display()),
        });
        if matches!(&tree, Tree::Mapping(sections) if sections.is_empty()) {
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
