//! The front of throughput against resources, as a table, as JSON and as a plot.

use askama::Template;
use serde_json::{Value, json};

use super::table::{figure, render, resource_cells, row};
use super::{bram_key, number};
use crate::analysis::formulas::frames_per_second;
use crate::passes::search::explore::Point;
use crate::target::Device;

/// The plot's frame, in pixels.
const LEFT: f64 = 70.0;
const TOP: f64 = 50.0;
const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 340.0;
/// In the order of `Resources::named`. They stay apart for colour-blind readers.
const COLOURS: [&str; 6] = ["#0072b2", "#999999", "#d55e00", "#cc79a7", "#009e73", "#e69f00"];

pub struct Front<'a> {
    pub points: &'a [Point],
    pub device: &'a Device,
    pub clock_mhz: f64,
}

struct Mark {
    x: f64,
    y: f64,
    label: String,
}

struct Series {
    name: &'static str,
    colour: &'static str,
    marks: Vec<Mark>,
}

#[derive(Template)]
#[template(path = "front.svg")]
struct Plot<'a> {
    device: &'a str,
    clock_mhz: f64,
    x_ticks: Vec<Mark>,
    y_ticks: Vec<Mark>,
    series: Vec<Series>,
}

impl Front<'_> {
    pub fn file_name(point: &Point) -> String {
        format!("folding_{}.yaml", (point.interval_cycles * 100.0).round() / 100.0)
    }

    fn rate(&self, point: &Point) -> f64 {
        frames_per_second(self.clock_mhz, point.interval_cycles)
    }

    /// Each resource's name and its percentage of the device.
    fn shares(&self, point: &Point) -> [(&'static str, f64); 6] {
        let (used, all) = (point.resources.named(), self.device.capacity.named());
        std::array::from_fn(|kind| (used[kind].0, 100.0 * used[kind].1 / all[kind].1.max(1.0)))
    }

    pub fn table(&self) -> String {
        let mut rows =
            vec![row(["estimated", "interval", "frames/s", "latency", "LUT", "FF", "BRAM", "DSP", "scarcest"])];
        for point in self.points {
            let speed = [point.interval_cycles, self.rate(point).round(), point.latency_cycles as f64].map(figure);
            let (name, share) = self.shares(point).into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
            rows.push(
                [
                    &[Self::file_name(point)],
                    &speed[..],
                    &resource_cells(point.resources),
                    &[format!("{name} {share:.0}%")],
                ]
                .concat(),
            );
        }
        render(rows, 1)
    }

    pub fn json(&self) -> Value {
        let entry = |point: &Point| {
            let used = point.resources;
            json!({
                "folding_file": Self::file_name(point), "interval_cycles": number(point.interval_cycles),
                "latency_cycles": point.latency_cycles, "throughput_fps": self.rate(point),
                "LUT": number(used.lut.round()), "FF": number(used.ff.round()), bram_key(self.device.family): number(used.bram),
                "URAM": number(used.uram), "DSP": number(used.dsp), "fits": point.fits,
            })
        };
        let points: Vec<Value> = self.points.iter().map(entry).collect();
        json!({"level": "estimated", "device": self.device.name, "clock_mhz": self.clock_mhz, "points": points})
    }

    /// Throughput runs along a logarithmic axis, of whole powers of ten.
    pub fn plot(&self) -> String {
        let powers = || self.points.iter().map(|point| self.rate(point).log10());
        let first = powers().fold(f64::INFINITY, f64::min).floor();
        let last = powers().fold(first + 1.0, f64::max).ceil();
        let greatest = self.points.iter().flat_map(|point| self.shares(point)).map(|share| share.1).fold(1.0, f64::max);
        let step = (greatest / 5.0 / 5.0).ceil() * 5.0;
        let mark = |power: f64, share: f64, label: String| Mark {
            x: (LEFT + WIDTH * (power - first) / (last - first)).round(),
            y: (TOP + HEIGHT * (1.0 - share / (5.0 * step))).round(),
            label,
        };
        let series = |kind: usize| {
            let at = |point: &Point| {
                let (name, used) = point.resources.named()[kind];
                let label = format!(
                    "{}: {} {name}, {} frames/s",
                    Self::file_name(point),
                    figure(used.round()),
                    figure(self.rate(point).round())
                );
                mark(self.rate(point).log10(), self.shares(point)[kind].1, label)
            };
            Series {
                name: self.device.capacity.named()[kind].0,
                colour: COLOURS[kind],
                marks: self.points.iter().map(at).collect(),
            }
        };
        let is_used = |kind: &usize| self.points.iter().any(|point| point.resources.named()[*kind].1 > 0.0);
        let plot = Plot {
            device: &self.device.name,
            clock_mhz: self.clock_mhz,
            x_ticks: (first as i32..=last as i32)
                .map(|power| mark(power.into(), 0.0, figure(10f64.powi(power))))
                .collect(),
            y_ticks: (0..=5)
                .map(|tick| step * f64::from(tick))
                .map(|share| mark(first, share, format!("{share}%")))
                .collect(),
            series: (0..COLOURS.len()).filter(is_used).map(series).collect(),
        };
        plot.render().expect("the template only formats text")
    }
}
