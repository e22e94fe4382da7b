//! What a reader asks first, each from the truest level that has run.

use serde::Serialize;

use crate::report::built::Built;
use crate::report::fit::Fit;
use crate::report::level::Level;
use crate::report::levels::Levels;
use crate::report::profile::{Cause, Profile};
use crate::report::results::Results;
use crate::report::speed::Speed;

#[derive(Serialize)]
pub struct Pace {
    pub level: Level,
    pub throughput_fps: f64,
    pub latency_us: f64,
    #[serde(flatten)]
    pub cycles: Speed,
}

/// The profile's most pressing finding about speed.
#[derive(Serialize)]
pub struct Limit {
    pub level: Level,
    pub kind: Cause,
    /// The slowest, which are several on a tie, or those of a loop that sets the interval.
    pub layers: Vec<String>,
    pub seen: String,
    pub cause: String,
}

#[derive(Serialize)]
pub struct Timing {
    pub level: Level,
    pub met: bool,
    pub fmax_mhz: f64,
    pub critical_path_layer: Option<String>,
}

#[derive(Serialize)]
pub struct Answer {
    pub speed: Pace,
    pub limit: Limit,
    pub fit: Fit,
    pub timing: Option<Timing>,
    pub next_step: String,
}

impl Answer {
    pub fn of(built: &Built, levels: &Levels, results: &Results, profile: &Profile) -> Self {
        let timing = results.routed().map(|routed| Timing {
            level: Level::Routed,
            met: routed.fmax_mhz >= built.clock_mhz,
            fmax_mhz: routed.fmax_mhz,
            critical_path_layer: routed.critical_path_layer.clone(),
        });
        let truest_first = [
            (Level::Measured, levels.measured.speed),
            // The design is not run faster than the clock that was asked for.
            (Level::Routed, levels.routed.speed.filter(|routed| routed.clock_mhz < built.clock_mhz)),
            (Level::Simulated, levels.simulated.speed),
        ];
        let truest = truest_first.into_iter().find_map(|(level, speed)| Some((level, speed?)));
        let (level, speed) = truest.unwrap_or((Level::Estimated, built.speed()));
        let finding = profile.findings.iter().find(|finding| finding.kind != Cause::Fit);
        let finding = finding.expect("a profile always has a finding on its slowest layers");
        let on_loop = profile.limiting_loop.as_ref().filter(|_| finding.kind == Cause::Loop);
        Self {
            speed: Pace {
                level,
                throughput_fps: speed.throughput_fps(),
                latency_us: speed.latency_us(),
                cycles: speed,
            },
            limit: Limit {
                level: finding.level,
                kind: finding.kind,
                layers: on_loop.map_or(&profile.bottleneck.layers, |own| &own.layers).clone(),
                seen: finding.seen.clone(),
                cause: finding.cause.clone(),
            },
            fit: Fit::of(built.design, results),
            timing,
            next_step: profile.next_step.clone(),
        }
    }

    /// The class of a layer's row or box, for the style sheet.
    pub fn class_of(&self, layer: &str) -> &'static str {
        if self.limit.layers.iter().any(|slowest| slowest == layer) { "slowest" } else { "" }
    }
}
