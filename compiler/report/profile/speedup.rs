//! The speed-up from one design to another, and the account of it: from the added lanes down to what a user sees.

use serde::Serialize;

use super::{Evidence, names};
use crate::analysis::formulas::{amdahl, amdahl_limit, pipeline_fill};
use crate::network::Network;
use crate::passes::advice::Outline;
use crate::report::table::figure;
use crate::report::wording::{counted, listed, percent};

/// One of two designs that are compared.
pub struct Side {
    pub outline: Outline,
    pub clock_mhz: f64,
    /// The interval and the latency.
    pub simulated: Option<(f64, f64)>,
    /// Of a single frame.
    pub end_to_end_us: Option<f64>,
}

impl Side {
    pub fn new(outline: Outline, evidence: &Evidence) -> Self {
        let simulated = |key: &str| evidence.reports.simulation[key].as_f64();
        Self {
            outline,
            clock_mhz: evidence.clock_mhz,
            simulated: simulated("interval_cycles").zip(simulated("latency_cycles")),
            end_to_end_us: evidence.bench["scenarios"]["single_stream"]["end_to_end"]["p50_us"].as_f64(),
        }
    }
}

/// What the layers that change allow.
#[derive(Serialize)]
pub struct Limits {
    /// Of those layers, in the cycles of all layers before the change.
    pub share: f64,
    pub layer_speedup: f64,
    /// These two are for a machine that runs the layers in turn.
    pub amdahl_speedup: f64,
    pub amdahl_limit: Option<f64>,
    /// With all layers running at once, the slowest of the others sets the limit.
    pub pipeline_limit: Option<f64>,
}

impl Limits {
    pub fn of(before: &Outline, after: &Outline) -> Self {
        let pairs = before.cycles.iter().zip(&after.cycles).map(|(&old, &new)| (old as f64, new as f64));
        let (changed, others): (Vec<_>, Vec<_>) = pairs.partition(|(old, new)| old != new);
        let (old, new) = changed.iter().fold((0.0, 0.0), |sums, pair| (sums.0 + pair.0, sums.1 + pair.1));
        let share = old / before.cycles.iter().sum::<usize>() as f64;
        let layer_speedup = if changed.is_empty() { 1.0 } else { old / new };
        Self {
            share,
            layer_speedup,
            amdahl_speedup: amdahl(share, layer_speedup),
            amdahl_limit: amdahl_limit(share),
            pipeline_limit: others.iter().map(|pair| before.interval_cycles / pair.0).reduce(f64::min),
        }
    }
}

/// One line of an account. The factors multiply up to its `speedup`.
#[derive(Serialize)]
pub struct Factor {
    pub cause: &'static str,
    pub level: &'static str,
    pub factor: f64,
    pub speedup: f64,
    pub note: String,
}

#[derive(Default)]
struct Account(Vec<Factor>);

impl Account {
    fn add(&mut self, cause: &'static str, level: &'static str, speedup: f64, note: String) {
        let factor = speedup / self.0.last().map_or(1.0, |last| last.speedup);
        self.0.push(Factor { cause, level, factor, speedup, note });
    }
}

fn change(old: f64, new: f64, unit: &str) -> String {
    format!("from {} to {} {unit}", figure(old), figure(new))
}

pub fn account(network: &Network, before: &Side, after: &Side) -> Vec<Factor> {
    let (old, new, mut account) = (&before.outline, &after.outline, Account::default());
    // Of layers that tied, the one that gained least decides.
    let layer = old.slowest().into_iter().rev().max_by_key(|&layer| new.cycles[layer]).unwrap_or(0);
    let (name, clock) = (&network.layers[layer].name, after.clock_mhz / before.clock_mhz);
    let mut predict = |cause: &'static str, old: f64, new: f64, note: String| {
        account.add(cause, "estimated", old / new, note);
    };
    let (old_lanes, new_lanes) = (old.lanes(layer), new.lanes(layer));
    let note = format!("{name} goes from {old_lanes} to {}", counted(new_lanes, "lane"));
    predict("lanes", new_lanes as f64, old_lanes as f64, note);
    let (was, is, most) = (old.most_cycles() as f64, new.cycles[layer] as f64, new.most_cycles() as f64);
    predict("idle lanes", was, is, format!("its cycles go {}", change(was, is, "a frame")));
    let note = format!("the slowest is then {}, at {} cycles", listed(&names(network, &new.slowest())), figure(most));
    predict("next bottleneck", was, most, note);
    let (was, is) = (old.interval_cycles, new.interval_cycles);
    predict("stalls", was, is, format!("the interval goes {}", change(was, is, "cycles")));
    if clock != 1.0 {
        predict("clock", was * clock, is, change(before.clock_mhz, after.clock_mhz, "MHz"));
    }

    let estimated = ((was, old.latency_cycles), (is, new.latency_cycles));
    let simulated = before.simulated.zip(after.simulated);
    let ((was, old_latency), (is, new_latency)) = simulated.unwrap_or(estimated);
    let level = if simulated.is_some() { "simulated" } else { "estimated" };
    if simulated.is_some() {
        account.add("simulation", level, was / is * clock, format!("Verilator counts {}", change(was, is, "cycles")));
    }
    let full = |interval: f64, latency: f64| percent(pipeline_fill(interval, (latency - interval).max(0.0)));
    let note = format!(
        "one frame goes {}; pipeline fill {}, then {}",
        change(old_latency, new_latency, "cycles"),
        full(was, old_latency),
        full(is, new_latency)
    );
    account.add("fill and drain", level, old_latency / new_latency * clock, note);
    if let Some((old, new)) = before.end_to_end_us.zip(after.end_to_end_us) {
        account.add("host and link", "estimated", old / new, format!("end to end it goes {}", change(old, new, "µs")));
    }
    account.0
}

/// A design against an earlier one. The speed-ups are in frames a second.
#[derive(Serialize)]
pub struct Comparison {
    pub folder: String,
    pub predicted_speedup: f64,
    pub simulated_speedup: Option<f64>,
    #[serde(flatten)]
    pub limits: Limits,
    pub account: Vec<Factor>,
}

impl Comparison {
    pub fn new(network: &Network, folder: String, before: &Side, after: &Side) -> Self {
        let clock = after.clock_mhz / before.clock_mhz;
        Self {
            folder,
            predicted_speedup: before.outline.interval_cycles / after.outline.interval_cycles * clock,
            simulated_speedup: before.simulated.zip(after.simulated).map(|(old, new)| old.0 / new.0 * clock),
            limits: Limits::of(&before.outline, &after.outline),
            account: account(network, before, after),
        }
    }
}
