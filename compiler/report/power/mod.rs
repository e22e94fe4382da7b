//! Watts and energy from each source of activity, as `report/power.json`.

pub mod activity;
pub mod coefficients;
pub mod saif;
pub mod terminal;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value, json};

use super::number;
use crate::analysis::formulas::{frames_per_second, frames_per_watt, joules_each, tops_per_watt};
use activity::{Activity, OTHER, Source, Tally, Used};
use coefficients::Coefficients;

pub const POWER: &str = "report/power.json";
const STATIC: &str = "static_w";

/// A design as it runs at full speed.
pub struct Operation<'a> {
    pub device: &'a str,
    pub devices: usize,
    pub clock_mhz: f64,
    pub interval_cycles: f64,
    pub operations_per_frame: f64,
}

/// Toggles for each net and cycle: of registers, of the other nets, and of both together.
struct Rates {
    registers: f64,
    logic: f64,
    all: f64,
}

/// Turns activity into watts, and notes the coefficients that it needed.
pub struct Model<'a> {
    operation: Operation<'a>,
    coefficients: &'a Coefficients,
    needed: IndexSet<&'static str>,
}

fn joined<const N: usize>(objects: [Value; N]) -> Value {
    objects.iter().filter_map(Value::as_object).flat_map(Map::clone).collect()
}

fn efficiency(watts: f64, frames_per_second: Option<f64>, operations_per_frame: f64) -> Value {
    let operations_per_second = frames_per_second.map(|rate| rate * operations_per_frame);
    json!({
        "total_w": watts,
        "throughput_fps": frames_per_second,
        "fps_per_w": frames_per_second.map(|rate| frames_per_watt(rate, watts)),
        "tops_per_w": operations_per_second.map(|rate| tops_per_watt(rate, watts)),
        "joules_per_frame": frames_per_second.map(|rate| joules_each(rate, watts)),
        "joules_per_operation": operations_per_second.map(|rate| joules_each(rate, watts)),
    })
}

/// Sets the source `board` of a power `report` from the driver's report of the sensors. It keeps that report's level,
/// for a board may be simulated.
pub fn with_board(mut report: Value, sensors: &Value) -> Value {
    let known = sensors["avg_total_power"].as_f64().zip(report["operations_per_frame"].as_f64());
    let board = known.map(|(milliwatts, operations)| {
        let figures = efficiency(milliwatts / 1e3, sensors["throughput_fps"].as_f64(), operations);
        joined([json!({"level": sensors["level"]}), figures])
    });
    if let Some(Value::Object(sources)) = report.get_mut("sources") {
        sources.insert("board".to_string(), board.into());
    }
    report
}

impl<'a> Model<'a> {
    pub fn new(operation: Operation<'a>, coefficients: &'a Coefficients) -> Self {
        Self { operation, coefficients, needed: IndexSet::from([STATIC]) }
    }

    fn dynamic_watts(&mut self, layer: &str, used: Used, rates: &Rates) -> f64 {
        let events_in_a_cycle = [
            ("clock_pj", if layer == OTHER { self.operation.devices as f64 } else { 0.0 }),
            ("ff_clock_pj", used.ff),
            ("ff_pj", used.ff * rates.registers),
            ("lut_pj", used.lut * rates.logic),
            // The memories have no read enable, so they work in every cycle.
            ("bram_pj", used.bram),
            ("uram_pj", used.uram),
            ("dsp_pj", used.dsp * rates.all),
        ];
        self.needed.extend(events_in_a_cycle.iter().filter(|(_, events)| *events > 0.0).map(|(key, _)| key));
        let picojoules: f64 =
            events_in_a_cycle.iter().map(|(key, events)| events * self.coefficients[*key].value).sum();
        picojoules * self.operation.clock_mhz * 1e-6
    }

    fn totals(&self, layers: Map<String, Value>, interval_cycles: f64) -> Value {
        let static_w = self.coefficients[STATIC].value * self.operation.devices as f64;
        let dynamic_w: f64 = layers.values().filter_map(|layer| layer["dynamic_w"].as_f64()).sum();
        let rate = frames_per_second(self.operation.clock_mhz, interval_cycles);
        joined([
            json!({"static_w": static_w, "dynamic_w": dynamic_w}),
            efficiency(static_w + dynamic_w, Some(rate), self.operation.operations_per_frame),
            json!({"layers": layers}),
        ])
    }

    pub fn at_assumed_rate(&mut self, resources: &IndexMap<String, Used>, rate: f64) -> Value {
        let rates = Rates { registers: rate, logic: rate, all: rate };
        let layers = resources.iter().map(|(name, &used)| {
            (name.clone(), json!({"toggle_rate": rate, "dynamic_w": self.dynamic_watts(name, used, &rates)}))
        });
        let layers = layers.collect();
        joined([
            json!({"level": "estimated", "toggle_rate": rate}),
            self.totals(layers, self.operation.interval_cycles),
        ])
    }

    pub fn counted(&mut self, source: Source, activity: &Activity) -> Value {
        let (frames, cycles) = (activity.frames as f64, activity.cycles);
        let counts = |tally: Tally| {
            json!({
                "nets": tally.nets,
                "toggles": tally.toggles,
                "toggles_per_frame": number(tally.toggles as f64 / frames),
                "toggle_rate": tally.rate(cycles),
            })
        };
        let (mut layers, mut total) = (Map::new(), Tally::default());
        for (name, layer) in &activity.layers {
            let both = layer.registers + layer.logic;
            let rates = Rates {
                registers: layer.registers.rate(cycles),
                logic: layer.logic.rate(cycles),
                all: both.rate(cycles),
            };
            let watts = json!({"dynamic_w": self.dynamic_watts(name, layer.used, &rates)});
            layers.insert(name.clone(), joined([counts(both), watts]));
            total = total + both;
        }
        joined([
            json!({"level": "simulated", "frames": activity.frames, "cycles": cycles, "saif": source.saif_file()}),
            counts(total),
            self.totals(layers, cycles as f64 / frames),
        ])
    }

    pub fn report(&self, sources: Value) -> Value {
        let is_guessed = |key: &&str| self.needed.contains(key) && self.coefficients[*key].source.is_none();
        let guessed: Vec<&str> = self.coefficients.keys().map(String::as_str).filter(is_guessed).collect();
        let note = if guessed.is_empty() {
            "The watts are estimated from coefficients that each name their source.".to_string()
        } else {
            format!(
                "Uncalibrated: there is no source for {} on {}, so these watts serve only to compare layers and designs.",
                guessed.join(", "),
                self.operation.device
            )
        };
        json!({
            "device": self.operation.device,
            "devices": self.operation.devices,
            "clock_mhz": number(self.operation.clock_mhz),
            "operations_per_frame": number(self.operation.operations_per_frame),
            "calibrated": guessed.is_empty(),
            "uncalibrated": guessed,
            "note": note,
            "coefficients": self.coefficients,
            "sources": sources,
        })
    }
}
