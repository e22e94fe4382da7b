//! Finds what limits a design.

use super::figures::{Cause, Finding, Profile};
use super::layers::names;
use crate::analysis::formulas::{Roofline, narrowed_intensity};
use crate::bits::divisors;
use crate::network::Network;
use crate::network::folding::Folding;
use crate::passes::advice::{Advisor, Outline};
use crate::passes::floorplan::shrinking;
use crate::passes::plan::LayerPlan;
use crate::passes::search::Goal;
use crate::report::bench::Bench;
use crate::report::fit::Fit;
use crate::report::level::Level;
use crate::report::results::Results;
use crate::report::speed::Speed;
use crate::report::wording::{counted, figure, listed, percent, significant, times};

/// Lanes that work in a smaller share of a layer's beats fit it badly.
const GOOD_FIT: f64 = 0.9;
const MOST_BAD_FITS: usize = 3;
/// End-to-end time is far above the accelerator's from this factor on.
const FAR_ABOVE: f64 = 2.0;

/// What other commands have found of the design.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub results: &'a Results,
    pub bench: Option<&'a Bench>,
}

fn finding(kind: Cause, level: Level, seen: String, cause: &str, remedy: String) -> Finding {
    Finding { kind, level, seen, cause: cause.to_string(), remedy }
}

fn too_big(advisor: &Advisor, results: &Results) -> Option<Finding> {
    let design = advisor.design;
    let fit = Some(Fit::of(design, results)).filter(|fit| !fit.fits)?;
    let scarce = fit.resources.iter().filter(|(_, usage)| usage.used > usage.capacity);
    let needs = scarce.map(|(kind, usage)| format!("{} {kind} of {}", figure(usage.used), figure(usage.capacity)));
    let seen = format!("It needs {}.", Vec::from_iter(needs).join(", "));
    let is_foreseen = !Goal::default().has_room_for(design);
    let change = if is_foreseen { advisor.remedy_for_size() } else { shrinking(design.floorplan.parts.len()) };
    let remedy = format!("First make it fit, by a build from its folding.yaml: {change}.");
    Some(finding(Cause::Fit, fit.level, seen, "the design is too big for the device", remedy))
}

fn shallow_fifos(profile: &Profile) -> Option<Finding> {
    let step = profile.fifo_step()?;
    let seen = format!(
        "The interval is {} cycles, but no layer takes more than {}.",
        figure(profile.speed.interval_cycles),
        figure(profile.bottleneck.cycles as f64)
    );
    Some(finding(Cause::Fifo, profile.level, seen, "a FIFO is too shallow", step.advice()))
}

fn slow_loop(profile: &Profile) -> Option<Finding> {
    let seen = format!(
        "No layer takes more than {}, but {}.",
        counted(profile.bottleneck.cycles, "cycle"),
        profile.limiting_loop.as_ref()?.round_trip()
    );
    let at_limit =
        "No folding with more lanes shortens it. Run several copies of the design, each for its own sequence.";
    let remedy = profile.best_folding().map_or(at_limit.to_string(), |step| step.advice());
    Some(finding(Cause::Loop, profile.level, seen, "a loop sets the interval", remedy))
}

fn slowest_layers(profile: &Profile, advisor: &Advisor, now: &Outline) -> Finding {
    let slowest = &profile.bottleneck;
    let busy = |cycles: usize| percent(cycles as f64 / profile.speed.interval_cycles);
    let verb = if slowest.layers.len() > 1 { "are each" } else { "is" };
    let others =
        slowest.next_cycles.map_or(String::new(), |next| format!(", and no other layer in more than {}", busy(next)));
    let seen = format!("{} {verb} busy in {} of the cycles{others}.", listed(&slowest.layers), busy(slowest.cycles));
    if let Some(step) = profile.best_folding() {
        return finding(Cause::Folding, profile.level, seen, "too few lanes", step.advice());
    }
    let mut stuck = now.slowest();
    stuck.retain(|&layer| advisor.least_cycles(layer) >= slowest.cycles);
    let why = if stuck.is_empty() {
        "No folding with more lanes has a shorter interval".to_string()
    } else {
        let stuck = listed(&names(advisor.plans.network, &stuck));
        format!("No folding takes {stuck} below {}", counted(slowest.cycles, "cycle"))
    };
    let remedy = format!("{why}. Raise --clock-mhz, or run several copies of the design.");
    finding(Cause::Limit, profile.level, seen, "the design is at its limit", remedy)
}

/// The lanes across one of a layer's sizes.
struct Split {
    key: &'static str,
    size: usize,
    lanes: usize,
}

impl Split {
    /// The divisor of the size that is nearest to the lanes, and of two the greater.
    fn nearest_fit(&self) -> usize {
        divisors(self.size).rev().min_by_key(|divisor| divisor.abs_diff(self.lanes)).unwrap_or(1)
    }
}

/// With the lanes that are idle on average.
fn idle_lanes(plan: &LayerPlan, folding: Folding, now: &Outline) -> Option<(f64, Finding)> {
    let layer = plan.layer;
    let groups = plan.pixel_groups(folding.pixels);
    let splits = [
        Split { key: "pe", size: layer.max_pe(), lanes: folding.pe },
        Split { key: "simd", size: layer.max_simd().unwrap_or(1), lanes: folding.simd },
        Split { key: "pixels", size: groups.width, lanes: groups.pixels },
    ];
    let fit: f64 =
        splits.iter().map(|Split { size, lanes, .. }| *size as f64 / size.next_multiple_of(*lanes) as f64).product();
    if fit >= GOOD_FIT || !layer.has_macs() {
        return None;
    }
    let misfits = splits.iter().filter(|split| !split.size.is_multiple_of(split.lanes));
    let misfits: Vec<String> =
        misfits.map(|Split { key, size, lanes }| format!("{key} {lanes} does not divide {size}")).collect();
    let [pe, simd, pixels] = splits.map(|split| split.nearest_fit());
    let lanes = folding.lanes();
    let nearest = Folding { pe, simd, pixels, ..folding };
    let cycles = plan.cycles(nearest);
    let pixels = if folding.pixels > 1 { format!(", pixels: {pixels}") } else { String::new() };
    let slower = if cycles as f64 > now.interval_cycles { ", which is above the interval" } else { "" };
    let seen = format!("{} of the {lanes} lanes of {} are idle while it works.", percent(1.0 - fit), layer.name);
    let remedy = format!(
        "The nearest sizes that fit are `pe: {pe}, simd: {simd}{pixels}`: {} and {}{slower}.",
        counted(nearest.lanes(), "lane"),
        counted(cycles, "cycle")
    );
    Some((lanes as f64 * (1.0 - fit), finding(Cause::IdleLanes, Level::Estimated, seen, &listed(&misfits), remedy)))
}

/// With whether the link holds the design back already, and not only a faster one.
fn left_of_the_ridge(bench: &Bench) -> Option<(bool, Finding)> {
    let plot = bench.roofline.as_ref()?;
    let bytes_per_second = bench.link.bandwidth_mb_s? * 1e6;
    let roofline = Roofline { peak_tops: plot.peak_tops, bytes_per_second };
    let intensity = Some(plot.design.intensity).filter(|&intensity| intensity < roofline.ridge())?;
    let allowed = roofline.attainable_tops(intensity) / plot.design.effective_tops;
    let seen = format!(
        "At {} operations a byte the design is left of the ridge, {}, and {} MB/s allow {} its frames/s.",
        significant(intensity),
        significant(roofline.ridge()),
        significant(bytes_per_second / 1e6),
        times(allowed)
    );
    let bytes = plot.design.bytes;
    let (cause, change, bytes_left) = if bench.link.weight_bytes > bytes / 2.0 {
        ("external weights", "Keep the weights on the chip", bytes - bench.link.weight_bytes)
    } else {
        ("the link", "Use narrower data, such as half the bits", bytes / 2.0)
    };
    let narrowed = narrowed_intensity(intensity, bytes, bytes_left);
    let gain = times(roofline.attainable_tops(narrowed) / roofline.attainable_tops(intensity));
    let remedy = format!("{change}: that gives {} operations a byte, and {gain} the roof.", significant(narrowed));
    Some((allowed < 1.0, finding(Cause::Bandwidth, Level::Estimated, seen, cause, remedy)))
}

/// The microseconds of a frame in the host, on the link and in the accelerator.
struct FrameTimes {
    level: Level,
    before: f64,
    link: f64,
    inside: f64,
    after: f64,
}

/// A board's run goes before the benchmark's model of one.
fn frame_times(speed: Speed, evidence: Evidence) -> Option<FrameTimes> {
    if let Some(board) = &evidence.results.throughput_test {
        let frames = board.batch_size as f64;
        let each = |milliseconds: f64| milliseconds * 1e3 / frames;
        let inside = (speed.latency_cycles + (frames - 1.0) * speed.interval_cycles) / frames / board.clock_mhz;
        return Some(FrameTimes {
            level: board.level,
            before: each(board.fold_ms) + each(board.pack_ms),
            link: (each(board.runtime_ms) - inside).max(0.0),
            inside,
            after: each(board.unpack_ms) + each(board.unfold_ms),
        });
    }
    let Bench { host, link, .. } = evidence.bench?;
    host.as_ref().map(|host| FrameTimes {
        level: Level::Estimated,
        before: host.before_us,
        link: link.microseconds(link.bytes()),
        inside: speed.latency_us(),
        after: host.after_us,
    })
}

fn host_or_link(network: &Network, FrameTimes { level, before, link, inside, after }: FrameTimes) -> Option<Finding> {
    let total = before + link + inside + after;
    let seen = format!(
        "A frame takes {} µs end to end and {} µs in the accelerator: the host has {} before and {} after, and the \
         link {}.",
        significant(total),
        significant(inside),
        significant(before),
        significant(after),
        significant(link)
    );
    let most = before.max(link).max(after);
    let (cause, remedy) = if most == link {
        ("the link", "Use a faster link or narrower data")
    } else if most == before && network.inputs.iter().any(|input| input.raw.is_none()) {
        ("the host", "Move the preprocessing into the hardware with --input-datatype")
    } else if most == after && network.outputs.iter().any(|output| !output.ranked) {
        ("the host", "If the best classes are enough, rank them in the hardware with --top-k")
    } else {
        ("the host", "Keep the frames packed, in the port's own order")
    };
    let remedy = format!("{remedy}, and send batches, in which the stages overlap.");
    (total >= FAR_ABOVE * inside).then(|| finding(Cause::Host, level, seen, cause, remedy))
}

fn slow_clock(speed: Speed, results: &Results) -> Option<Finding> {
    let routed = results.routed().filter(|routed| routed.fmax_mhz < speed.clock_mhz)?;
    let seen = format!(
        "The routed clock is {} MHz, not {}, which gives {} frames/s.",
        figure(routed.fmax_mhz),
        speed.clock_mhz,
        significant(speed.at(routed.fmax_mhz).throughput_fps())
    );
    let mut cause = "the critical path".to_string();
    let mut remedy = format!("Build for --clock-mhz {}, or try another --placer-seed", routed.fmax_mhz.floor());
    if let Some(layer) = &routed.critical_path_layer {
        cause += &format!(", in {layer}");
        remedy += &format!(", or other lanes or styles for {layer}");
    }
    Some(finding(Cause::Clock, Level::Routed, seen, &cause, remedy + "."))
}

/// At least one, and the most pressing first: while something else holds the design back, more lanes gain nothing.
pub fn findings(profile: &Profile, advisor: &Advisor, now: &Outline, evidence: Evidence) -> Vec<Finding> {
    let mut bandwidth = evidence.bench.and_then(left_of_the_ridge);
    let layers = advisor.plans.iter().zip(&now.foldings);
    let mut idle: Vec<_> = layers.filter_map(|(plan, &folding)| idle_lanes(plan, folding, now)).collect();
    idle.sort_by(|(a, _), (b, _)| b.total_cmp(a));

    let mut all = Vec::from_iter(too_big(advisor, evidence.results));
    all.extend(bandwidth.take_if(|(binds, _)| *binds).map(|(_, found)| found));
    all.extend(frame_times(profile.speed, evidence).and_then(|times| host_or_link(advisor.plans.network, times)));
    all.extend(slow_clock(profile.speed, evidence.results));
    all.extend(shallow_fifos(profile));
    all.push(slow_loop(profile).unwrap_or_else(|| slowest_layers(profile, advisor, now)));
    all.extend(bandwidth.map(|(_, found)| found));
    all.extend(idle.into_iter().take(MOST_BAD_FITS).map(|(_, found)| found));
    all
}
