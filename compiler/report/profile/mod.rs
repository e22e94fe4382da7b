//! The profile: where the cycles go, what limits the design, and what to change.

pub mod baseline;
mod findings;
pub mod layers;
mod questions;
pub mod speedup;
mod steps;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::summary::Reports;
use crate::network::Network;
use crate::passes::advice::{Advisor, Outline};
use baseline::Baseline;
use findings::Finding;
use layers::LayerProfile;
use speedup::{Comparison, Side};
use steps::StepProfile;

pub const PROFILE: &str = "report/profile.json";
pub const PROFILING_REPORT: &str = "report/profiling_report.md";

/// What other commands have found of the design. A report that is absent is `Null`.
pub struct Evidence {
    pub clock_mhz: f64,
    pub reports: Reports,
    pub bench: Value,
}

#[derive(Serialize)]
struct Bottleneck {
    layers: Vec<String>,
    cycles: usize,
    /// Of these layers together.
    share: f64,
    next_layer: Option<String>,
    next_cycles: Option<usize>,
}

impl Bottleneck {
    fn of(network: &Network, now: &Outline) -> Self {
        let (cycles, layers) = (now.most_cycles(), names(network, &now.slowest()));
        let faster = network.layers.iter().zip(&now.cycles).filter(|(_, own)| **own < cycles);
        let (next_layer, next_cycles) =
            faster.rev().max_by_key(|(_, own)| **own).map(|(layer, &own)| (layer.name.clone(), own)).unzip();
        let share = (layers.len() * cycles) as f64 / now.cycles.iter().sum::<usize>() as f64;
        Self { layers, cycles, share, next_layer, next_cycles }
    }
}

#[derive(Serialize)]
pub struct Profile {
    /// Of the layers' cycles.
    level: &'static str,
    clock_mhz: f64,
    interval_cycles: f64,
    latency_cycles: f64,
    total_cycles: f64,
    total_macs: usize,
    pub layers: IndexMap<String, LayerProfile>,
    bottleneck: Bottleneck,
    findings: Vec<Finding>,
    pub steps: Vec<StepProfile>,
    next_step: String,
    pub cpu_baseline: Option<Baseline>,
    pub against: Option<Comparison>,
}

fn names(network: &Network, layers: &[usize]) -> Vec<String> {
    layers.iter().map(|&layer| network.layers[layer].name.clone()).collect()
}

impl Profile {
    /// `side` is the advisor's design.
    pub fn new(network: &Network, advisor: &Advisor, side: &Side, evidence: &Evidence) -> Self {
        let now = &side.outline;
        let counted = layers::counted_cycles(network, &evidence.reports.simulation);
        let simulated = side.simulated.filter(|_| counted.is_some());
        let (interval_cycles, latency_cycles) = simulated.unwrap_or((now.interval_cycles, now.latency_cycles));
        let (level, cycles) = match counted {
            Some(cycles) => ("simulated", cycles),
            None => ("estimated", now.cycles.iter().map(|&cycles| cycles as f64).collect()),
        };
        let layers = layers::profile(network, &now.foldings, level, &cycles, interval_cycles);
        let describe = |step| StepProfile::new(network, side, step, !advisor.settings.fifos.is_empty());
        let steps = advisor.steps(now).into_iter().map(describe).collect();
        let mut profile = Self {
            level,
            clock_mhz: evidence.clock_mhz,
            interval_cycles,
            latency_cycles,
            total_cycles: cycles.iter().sum(),
            total_macs: layers.values().map(|layer| layer.macs).sum(),
            layers,
            bottleneck: Bottleneck::of(network, now),
            findings: Vec::new(),
            steps,
            next_step: String::new(),
            cpu_baseline: None,
            against: None,
        };
        profile.findings = findings::all(&profile, network, advisor, now, evidence);
        profile.next_step = profile.findings.first().map(Finding::as_next_step).unwrap_or_default();
        profile
    }

    /// The fastest folding that fits, or else the smallest.
    fn best_folding(&self) -> Option<&StepProfile> {
        let foldings = || self.steps.iter().filter(|step| step.fifos.is_empty());
        foldings().rfind(|step| step.fits).or(foldings().next())
    }

    fn fifo_step(&self) -> Option<&StepProfile> {
        self.steps.iter().find(|step| !step.fifos.is_empty())
    }
}
