//! What `profile.json` holds.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use super::layers::LayerProfile;
use super::speedup::Comparison;
use super::steps::StepProfile;
use crate::report::level::Level;
use crate::report::limiting_loop::LoopFacts;
use crate::report::speed::Speed;

#[derive(Serialize)]
pub struct Bottleneck {
    pub layers: Vec<String>,
    pub cycles: usize,
    /// Of these layers together.
    pub share: f64,
    pub next_layer: Option<String>,
    pub next_cycles: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Fit,
    Bandwidth,
    Host,
    Clock,
    Fifo,
    Loop,
    Folding,
    Limit,
    IdleLanes,
}

/// What limits a design, with what shows it and its remedy.
#[derive(Serialize)]
pub struct Finding {
    pub kind: Cause,
    pub level: Level,
    pub seen: String,
    pub cause: String,
    pub remedy: String,
}

#[derive(Serialize)]
pub struct Profile {
    /// Of the layers' cycles.
    pub level: Level,
    #[serde(flatten)]
    pub speed: Speed,
    pub total_cycles: f64,
    pub total_macs: usize,
    pub layers: IndexMap<String, LayerProfile>,
    pub bottleneck: Bottleneck,
    /// Present where a loop sets the interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limiting_loop: Option<LoopFacts>,
    /// The most pressing first.
    pub findings: Vec<Finding>,
    pub steps: Vec<StepProfile>,
    pub next_step: String,
    /// Absent until `pleat profile` has run.
    #[serde(flatten)]
    pub recorded: Recorded,
}

/// What needs a clock or another folder, and so is read back and not worked out again.
#[derive(Default, Serialize, Deserialize)]
pub struct Recorded {
    pub cpu_baseline: Option<Baseline>,
    pub against: Option<Comparison>,
}

impl Profile {
    /// The fastest folding that fits, or else the smallest.
    pub fn best_folding(&self) -> Option<&StepProfile> {
        let foldings = || self.steps.iter().filter(|step| !step.deepens_fifos);
        foldings().rfind(|step| step.fits).or(foldings().next())
    }

    pub fn fifo_step(&self) -> Option<&StepProfile> {
        self.steps.iter().find(|step| step.deepens_fifos)
    }
}
