//! How a point ended, and the figures from its reports.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::design::Design;
use crate::folder::Folder;
use crate::progress;
use crate::report::number::Plain;
use crate::report::speed::Speed;
use crate::settings::BuildLevel;
use crate::target::Resources;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pending,
    Ok,
    Failed,
    Timeout,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub status: Status,
    pub reason: Option<String>,
    /// Whether another try would end in the same way.
    pub is_final: bool,
    pub timeout_seconds: Option<f64>,
    /// The last of the levels that has figures.
    pub reached: Option<BuildLevel>,
    pub figures: Figures,
}

/// The columns of the table. Block RAM counts the family's smallest block.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Figures {
    pub estimated_interval_cycles: Option<Plain>,
    pub estimated_latency_cycles: Option<Plain>,
    pub estimated_fps: Option<Plain>,
    pub estimated_lut: Option<Plain>,
    pub estimated_ff: Option<Plain>,
    pub estimated_bram: Option<Plain>,
    pub estimated_uram: Option<Plain>,
    pub estimated_dsp: Option<Plain>,
    pub estimated_spram: Option<Plain>,
    pub estimated_fmax_mhz: Option<Plain>,
    pub simulated_interval_cycles: Option<Plain>,
    pub simulated_latency_cycles: Option<Plain>,
    pub synthesized_lut: Option<Plain>,
    pub synthesized_ff: Option<Plain>,
    pub synthesized_bram: Option<Plain>,
    pub synthesized_uram: Option<Plain>,
    pub synthesized_dsp: Option<Plain>,
    pub synthesized_spram: Option<Plain>,
    pub routed_fmax_mhz: Option<Plain>,
    pub routed_fps: Option<Plain>,
}

impl Figures {
    /// What a point's folder holds now, which may be nothing.
    pub fn read(path: &Path) -> Self {
        let Ok(folder) = Folder::open(path) else { return Self::default() };
        let mut warnings = Vec::new();
        let predicted = Speed::predicted(&folder.summary.performance, folder.summary.clock_mhz);
        let design = folder.design().ok();
        let estimated = design.map(Design::cost);
        let simulated = folder.simulation(&mut warnings).map(|run| run.speed());
        let timing = folder.timing(&mut warnings);
        let synthesized = timing.as_ref().map(|timing| timing.cells.resources());
        let routing = timing.as_ref().and_then(|timing| timing.routing.as_ref());
        warnings.into_iter().for_each(progress::warn);
        let count = |used: Option<Resources>, kind: fn(Resources) -> f64| used.map(kind).map(Plain);
        Self {
            estimated_interval_cycles: Some(Plain(predicted.interval_cycles)),
            estimated_latency_cycles: Some(Plain(predicted.latency_cycles)),
            estimated_fps: Some(Plain(predicted.throughput_fps())),
            estimated_lut: count(estimated, |used| used.lut),
            estimated_ff: count(estimated, |used| used.ff),
            estimated_bram: count(estimated, |used| used.bram),
            estimated_uram: count(estimated, |used| used.uram),
            estimated_dsp: count(estimated, |used| used.dsp),
            estimated_spram: count(estimated, |used| used.spram),
            estimated_fmax_mhz: design.and_then(|design| design.clock.as_ref()).map(|clock| Plain(clock.fmax_mhz)),
            simulated_interval_cycles: simulated.map(|speed| Plain(speed.interval_cycles)),
            simulated_latency_cycles: simulated.map(|speed| Plain(speed.latency_cycles)),
            synthesized_lut: count(synthesized, |used| used.lut),
            synthesized_ff: count(synthesized, |used| used.ff),
            synthesized_bram: count(synthesized, |used| used.bram),
            synthesized_uram: count(synthesized, |used| used.uram),
            synthesized_dsp: count(synthesized, |used| used.dsp),
            synthesized_spram: count(synthesized, |used| used.spram),
            routed_fmax_mhz: routing.map(|routing| Plain(routing.fmax_mhz)),
            routed_fps: routing.map(|routing| Plain(routing.estimated_throughput_fps)),
        }
    }

    pub fn last_level(&self) -> Option<BuildLevel> {
        let levels = [
            (BuildLevel::Routing, self.routed_fmax_mhz),
            (BuildLevel::Synthesis, self.synthesized_lut),
            (BuildLevel::Simulation, self.simulated_interval_cycles),
            (BuildLevel::Estimate, self.estimated_interval_cycles),
        ];
        levels.into_iter().find_map(|(level, figure)| figure.map(|_| level))
    }
}
