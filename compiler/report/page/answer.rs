//! What a reader asks first, each from the truest level that has run.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::levels::{Levels, amounts};
use super::{Sources, items, text};
use crate::passes::floorplan::shrinking;
use crate::report::synthesis::WHOLE_DESIGN;
use crate::report::table::figure;

#[derive(Serialize)]
pub struct Speed {
    pub level: &'static str,
    pub throughput_fps: f64,
    pub latency_us: f64,
    pub clock_mhz: f64,
    pub interval_cycles: f64,
    pub latency_cycles: f64,
}

#[derive(Serialize)]
pub struct Limit {
    pub level: String,
    /// Of the profile's most pressing finding.
    pub kind: String,
    /// The slowest, which are several on a tie.
    pub layers: Vec<String>,
    pub seen: String,
    pub cause: String,
}

#[derive(Serialize)]
pub struct Usage {
    pub used: f64,
    pub capacity: f64,
}

#[derive(Serialize)]
pub struct Fit {
    pub level: &'static str,
    pub fits: bool,
    /// Of several devices, that which uses the most of each.
    pub resources: IndexMap<&'static str, Usage>,
}

#[derive(Serialize)]
pub struct Timing {
    pub level: &'static str,
    pub met: bool,
    pub fmax_mhz: f64,
    pub critical_path_layer: Option<String>,
}

#[derive(Serialize)]
pub struct Answer {
    pub speed: Speed,
    pub limit: Limit,
    pub fit: Fit,
    pub timing: Option<Timing>,
    pub next_step: String,
}

impl Speed {
    /// A routed clock counts only where it is below the one asked for: the design is not run faster than that.
    fn of(levels: &Levels, misses_clock: bool) -> Self {
        let [estimated, simulated, _, routed, measured] = levels.named();
        let mut truest_first = [Some(measured), misses_clock.then_some(routed), Some(simulated)].into_iter().flatten();
        let (level, best) =
            truest_first.find(|(_, level)| level.figures.contains_key("clock_mhz")).unwrap_or(estimated);
        let figure = |key| best.figures.get(key).or(levels.estimated.figures.get(key)).copied().unwrap_or(f64::NAN);
        Self {
            level,
            throughput_fps: figure("throughput_fps"),
            latency_us: figure("latency_us"),
            clock_mhz: figure("clock_mhz"),
            interval_cycles: figure("interval_cycles"),
            latency_cycles: figure("latency_cycles"),
        }
    }
}

impl Fit {
    fn of(Sources { compiled, reports, .. }: &Sources) -> Self {
        let device = compiled.design.device;
        let (level, whole, parts) = match &reports.synthesis[WHOLE_DESIGN] {
            Value::Null => ("estimated", &reports.layer_resources["total"], &reports.floorplan["devices"]),
            whole => ("synthesized", whole, &reports.routing["devices"]),
        };
        let parts = if compiled.floorplan.is_cut() { items(parts).collect() } else { vec![whole] };
        let capacities = IndexMap::from(device.capacity.named());
        let mut resources = IndexMap::new();
        for (name, used) in parts.into_iter().filter_map(|part| amounts(part, device)).flatten() {
            let usage = resources.entry(name).or_insert(Usage { used, capacity: capacities[name] });
            usage.used = usage.used.max(used);
        }
        Self { level, fits: resources.values().all(|usage| usage.used <= usage.capacity), resources }
    }

    /// For a design that does not fit, this goes before any speed-up.
    fn remedy(&self, sources: &Sources) -> Option<String> {
        let scarce = self.resources.iter().filter(|(_, usage)| usage.used > usage.capacity);
        let needs = scarce.map(|(kind, usage)| format!("{} {kind} of {}", figure(usage.used), figure(usage.capacity)));
        let (needs, remedy) = (Vec::from_iter(needs).join(", "), shrinking(sources.compiled.floorplan.parts.len()));
        (!self.fits).then(|| format!("It needs {needs}. First make it fit: {remedy}."))
    }
}

impl Answer {
    pub fn of(sources: &Sources, levels: &Levels) -> Self {
        let (profile, routed) = (&sources.profile, sources.reports.routed());
        let timing = routed["fmax_mhz"].as_f64().map(|fmax_mhz| Timing {
            level: "routed",
            met: fmax_mhz >= sources.clock_mhz,
            fmax_mhz,
            critical_path_layer: routed["critical_path_layer"].as_str().map(str::to_string),
        });
        let (finding, fit) = (&profile["findings"][0], Fit::of(sources));
        Self {
            speed: Speed::of(levels, timing.as_ref().is_some_and(|timing| !timing.met)),
            limit: Limit {
                level: finding["level"].as_str().unwrap_or(text(&profile["level"])).to_string(),
                kind: text(&finding["kind"]).to_string(),
                layers: items(&profile["bottleneck"]["layers"]).map(|name| text(name).to_string()).collect(),
                seen: text(&finding["seen"]).to_string(),
                cause: text(&finding["cause"]).to_string(),
            },
            next_step: fit.remedy(sources).unwrap_or_else(|| text(&profile["next_step"]).to_string()),
            fit,
            timing,
        }
    }
}
