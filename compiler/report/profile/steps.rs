//! A proposed change, with its gain and its cost.

use indexmap::IndexMap;
use serde::Serialize;

use super::layers::names;
use super::speedup::{Factor, Limits, Side, account};
use crate::network::Network;
use crate::passes::advice::Step;
use crate::passes::folding_file::BUILD_SECTION;
use crate::report::level::Level;
use crate::report::suggested_folding;
use crate::report::wording::{counted, figure, listed, signed, times};
use crate::target::Resources;

type Counts = IndexMap<&'static str, i64>;

#[derive(Serialize)]
pub struct StepProfile {
    pub name: &'static str,
    pub level: Level,
    pub change: String,
    /// The lines of the folding file that change.
    pub yaml: Vec<String>,
    /// Absent where the folder has no such file.
    pub folding_file: Option<String>,
    pub interval_cycles: f64,
    latency_cycles: f64,
    pub throughput_fps: f64,
    pub speedup: f64,
    #[serde(flatten)]
    pub limits: Limits,
    pub bottleneck: Vec<String>,
    resources: Counts,
    pub added: Counts,
    pub fits: bool,
    /// If not, they count with their present bits, so the resources and the latency are approximate.
    fifos_sized: bool,
    pub account: Vec<Factor>,
    #[serde(skip)]
    pub contents: String,
    #[serde(skip)]
    pub deepens_fifos: bool,
    #[serde(skip)]
    shortages: Vec<String>,
}

fn counts(used: Resources) -> Counts {
    used.named().into_iter().map(|(name, count)| (name, count.round() as i64)).collect()
}

/// The settings that are new in a written folding file, under the keys of their sections.
fn changed_lines(old: &str, new: &str) -> Vec<String> {
    let settings = |text: &str| -> Vec<String> {
        let uncommented = text.lines().map(|line| line.split_once("# ").map_or(line, |parts| parts.0).trim_end());
        uncommented.filter(|line| !line.is_empty()).map(str::to_string).collect()
    };
    let old = settings(old);
    let mut section = None;
    let mut lines = Vec::new();
    for line in settings(new) {
        if !line.starts_with(' ') {
            section = line.ends_with(':').then(|| line.clone());
        }
        if !old.contains(&line) {
            lines.extend(section.take().into_iter().chain([line]));
        }
    }
    lines
}

impl StepProfile {
    /// `has_set_depths` is for a design whose folding file fixes some FIFOs.
    pub fn new(network: &Network, side: &Side, step: Step, has_set_depths: bool) -> Self {
        let Step { name, layers, fifos, outline } = step;
        let after = Side { outline, clock_mhz: side.clock_mhz, simulated: None, end_to_end_us: None };
        let old = &side.outline;
        let new = &after.outline;
        let lanes = |&layer: &usize| {
            let name = &network.layers[layer].name;
            format!("{name} from {} to {}", old.lanes(layer), counted(new.lanes(layer), "lane"))
        };
        let depths = fifos.iter().map(|(name, depth, needed)| format!("{name} from a depth of {depth} to {needed}"));
        let mut change = listed(&layers.iter().map(lanes).chain(depths).collect::<Vec<_>>());
        if has_set_depths && fifos.is_empty() {
            change += ", without the depths under `fifos`";
        }
        let present = counts(old.resources);
        let resources = counts(new.resources);
        Self {
            name,
            level: Level::Estimated,
            change,
            yaml: changed_lines(&old.folding_file, &new.folding_file),
            folding_file: Some(suggested_folding(name)),
            interval_cycles: new.interval_cycles,
            latency_cycles: new.latency_cycles,
            throughput_fps: after.estimated().throughput_fps(),
            speedup: old.interval_cycles / new.interval_cycles,
            limits: Limits::of(old, new),
            bottleneck: names(network, &new.slowest()),
            added: resources.iter().map(|(&name, count)| (name, count - present[name])).collect(),
            resources,
            fits: new.shortages.is_empty(),
            fifos_sized: new.fifos_are_sized,
            account: account(network, side, &after),
            contents: new.folding_file.clone(),
            deepens_fifos: !fifos.is_empty(),
            shortages: new.shortages.clone(),
        }
    }

    fn cost(&self) -> String {
        let changed = self.added.iter().filter(|(_, count)| **count != 0);
        listed(&changed.map(|(name, &count)| format!("{} {name}", signed(count))).collect::<Vec<_>>())
    }

    /// A folder of the first release has no record of its flags.
    pub fn remembers_flags(&self) -> bool {
        self.contents.lines().any(|line| line.strip_suffix(':') == Some(BUILD_SECTION))
    }

    pub fn advice(&self) -> String {
        let advice = format!(
            "Take {}: {} the frames/s, at an interval of {} cycles, for {}{}.",
            self.change,
            times(self.speedup),
            figure(self.interval_cycles),
            self.cost(),
            if self.fifos_sized { "" } else { ", if its FIFOs take the bits that they do now" }
        );
        if self.fits {
            return advice;
        }
        format!("{advice} That takes a bigger device, as it needs {}.", listed(&self.shortages))
    }
}
