//! Works out a design's profile.

use super::causes::{Evidence, findings};
use super::figures::{Bottleneck, Cause, Profile, Recorded};
use super::layers::{self, names};
use super::speedup::Side;
use super::steps::StepProfile;
use crate::network::Network;
use crate::passes::advice::{Advisor, Outline};
use crate::report::level::Level;
use crate::report::limiting_loop::LoopFacts;

fn bottleneck(network: &Network, now: &Outline) -> Bottleneck {
    let cycles = now.most_cycles();
    let layers = names(network, &now.slowest());
    let faster = network.layers.iter().zip(&now.cycles).filter(|(_, own)| **own < cycles);
    let next = faster.rev().max_by_key(|(_, own)| **own);
    Bottleneck {
        share: (layers.len() * cycles) as f64 / now.cycles.iter().sum::<usize>() as f64,
        layers,
        cycles,
        next_layer: next.map(|(layer, _)| layer.name.clone()),
        next_cycles: next.map(|(_, &own)| own),
    }
}

/// `side` is the advisor's design. It leaves out the parts that need a clock or another folder.
pub fn analyse(advisor: &Advisor, side: &Side, evidence: Evidence) -> Profile {
    let network = advisor.plans.network;
    let now = &side.outline;
    let counted = evidence.results.simulation.as_ref().and_then(|run| layers::counted_cycles(network, run));
    let (level, speed, cycles) = match side.simulated.zip(counted) {
        Some((speed, cycles)) => (Level::Simulated, speed, cycles),
        None => (Level::Estimated, side.estimated(), now.cycles.iter().map(|&cycles| cycles as f64).collect()),
    };
    let layers = layers::profile(network, &now.foldings, level, &cycles, speed.interval_cycles);
    let describe = |step| StepProfile::new(network, side, step, !advisor.settings.fifos.is_empty());
    let mut profile = Profile {
        level,
        speed,
        total_cycles: cycles.iter().sum(),
        total_macs: layers.values().map(|layer| layer.macs).sum(),
        layers,
        bottleneck: bottleneck(network, now),
        limiting_loop: LoopFacts::of(network, advisor.design),
        findings: Vec::new(),
        steps: advisor.steps(now).into_iter().map(describe).collect(),
        next_step: String::new(),
        recorded: Recorded::default(),
    };
    profile.findings = findings(&profile, advisor, now, evidence);
    let first = &profile.findings[0];
    // A change to the folding file speaks for itself.
    let is_step = matches!(first.kind, Cause::Folding | Cause::Fifo);
    profile.next_step = if is_step { first.remedy.clone() } else { format!("{} {}", first.seen, first.remedy) };
    profile
}
