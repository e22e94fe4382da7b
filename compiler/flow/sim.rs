//! `pleat sim`

use std::path::{Path, PathBuf};
use std::time::Instant;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Map, Value, json};

use super::folder::{Folder, StoredDesign};
use super::frames::{DataFiles, Frames};
use super::output::{self, WAVEFORM_FILE};
use super::run::reference_outputs;
use super::{netlist, say};
use crate::error::{Error, Result};
use crate::network::{Network, reference};
use crate::report::synthesis::NETLIST_SIMULATION;
use crate::report::table::{self, figure};
use crate::report::{SIMULATION, number};
use crate::tools::verilator::{self, Log};

const RANDOM_FRAMES: usize = 4;
/// Optimizing the simulator of a netlist pays only in a run that is this many times as long as for the Verilog.
const NETLIST_RUN_FACTOR: f64 = 5.0;
const NETLIST_REMEDY: &str = "run `pleat sim` without --netlist; if that passes, the fault is in synthesis or in a \
                              cell's model: please report it with the model and the version of Yosys";

pub struct Options {
    pub frames: Option<usize>,
    /// The share of cycles in which each port is held up.
    pub stall: f64,
    pub seed: u64,
    pub waveform: bool,
    pub netlist: bool,
}

struct Bench<'a> {
    design: &'a StoredDesign,
    network: &'a Network,
    program: PathBuf,
    /// A netlist can be watched only at its ports.
    is_netlist: bool,
    /// The frames repeat where a run needs more of them.
    inputs: &'a [Vec<i64>],
    expected: &'a [Vec<i64>],
}

/// The frame and element of the first difference, with the value found and the one expected.
fn first_difference(
    found: &[i64],
    expected: impl Iterator<Item = i64>,
    elements: usize,
) -> Option<(usize, usize, i64, i64)> {
    let (at, (found, expected)) =
        found.iter().copied().zip(expected).enumerate().find(|(_, (found, expected))| found != expected)?;
    Some((at / elements, at % elements, found, expected))
}

impl Bench<'_> {
    fn write_input(&self, frames: usize) -> Result<()> {
        let (format, inverted) = (self.design.input, self.network.input.port.inverted_bits());
        let mut text = String::new();
        for codes in self.inputs.iter().cycle().take(frames) {
            for beat in format.pack(&codes.iter().map(|code| code ^ inverted).collect::<Vec<_>>()) {
                text.extend((0..format.width()).step_by(64).map(|start| format!("{:x} ", beat.field(start, 64))));
                text.push('\n');
            }
        }
        output::replace(&self.program.with_file_name("input.hex"), text.as_bytes())
    }

    fn simulate(&self, frames: usize, arguments: &[String]) -> Result<Log> {
        let cycles = self.design.performance.cycles_for(frames);
        let style = ProgressStyle::with_template("simulating {wide_bar} {human_pos} cycles, {eta} left")
            .expect("the template is valid");
        let progress = ProgressBar::new(cycles as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        let arguments = [&[format!("+frames={frames}"), "+input=input.hex".to_string()], arguments].concat();
        verilator::run(&self.program, &arguments, |cycle| progress.set_position(cycle))
    }

    /// Runs the frames, and fails unless every output is the reference's.
    fn check(&self, frames: usize, arguments: &[String]) -> Result<Log> {
        let log = self.simulate(frames, arguments)?;
        if let Some(cycle) = log.hang_cycle {
            let done = log.frames.get("output").map_or(0, Vec::len);
            let progress = format!("by cycle {cycle}, {done} of {frames} frames had come out");
            if self.is_netlist {
                return Err(Error::check("hang", format!("the netlist hangs: {progress}"), NETLIST_REMEDY));
            }
            let list = |streams: &[String]| if streams.is_empty() { "none".to_string() } else { streams.join(", ") };
            let message = format!(
                "the design hangs: {progress}\nblocked streams: {}\nstarved streams: {}",
                list(&log.blocked),
                list(&log.starved)
            );
            return Err(Error::check(
                "hang",
                message,
                "the fault lies where blocked streams meet starved ones; --waveform shows them",
            ));
        }
        let remedy = if self.is_netlist { NETLIST_REMEDY } else { "build the design again" };
        if let Some(fault) = log.faults.first() {
            return Err(Error::check("mismatch", format!("the testbench found a fault: {fault}"), remedy));
        }
        let inverted = self.network.output.port.inverted_bits();
        let found: Vec<i64> = self
            .design
            .output
            .unpack(log.beats.get("output").map_or(&[], Vec::as_slice))
            .iter()
            .map(|wires| wires ^ inverted)
            .collect();
        let elements = self.expected[0].len();
        if found.len() != frames * elements {
            return Err(Error::check(
                "mismatch",
                format!("{} values came out, not {}", found.len(), frames * elements),
                remedy,
            ));
        }
        match first_difference(&found, self.expected.iter().cycle().flatten().copied(), elements) {
            None => Ok(log),
            Some((frame, element, found, expected)) if self.is_netlist => {
                let message = format!(
                    "the netlist differs from the reference, first in frame {frame}, element {element}: \
                     its code is {found}, not {expected}"
                );
                Err(Error::check("mismatch", message, remedy))
            }
            Some(difference) => Err(self.locate(difference, arguments)?),
        }
    }

    /// Runs again up to a wrong frame with every stream recorded, to name the first layer that goes wrong.
    fn locate(&self, at_output: (usize, usize, i64, i64), arguments: &[String]) -> Result<Error> {
        let frames = at_output.0 + 1;
        let log = self.simulate(frames, &[arguments, &["+dump".to_string()]].concat())?;
        let streams: Vec<Vec<Vec<i64>>> =
            self.inputs.iter().take(frames).map(|codes| reference::run(self.network, codes.clone())).collect();
        let in_layer = self.design.blocks.iter().find_map(|block| {
            let (stream, format) = (block.layer? + 1, block.output_format);
            let expected = streams.iter().cycle().flat_map(|streams| streams[stream].iter().copied());
            let difference = first_difference(
                &format.unpack(log.beats.get(&block.outputs[0])?),
                expected,
                format.rows * format.channels,
            )?;
            Some((block.name.as_str(), format, difference))
        });
        let (place, format, (frame, element, found, expected)) =
            in_layer.unwrap_or(("the output port", self.design.output, at_output));
        let (row, channel) = (element / format.channels, element % format.channels);
        let message = format!(
            "the hardware differs from the reference, first in {place}, frame {frame}, element {element} (row {row}, channel {channel}): \
             its code is {found}, not {expected}"
        );
        Ok(Error::check(
            "mismatch",
            message,
            "if the Verilog is as pleat wrote it, this is a fault in pleat: please report it with the model",
        ))
    }

    /// The interval, latency and throughput between two sets of probes.
    fn timing(&self, log: &Log, inputs: &[String], outputs: &[String]) -> Value {
        let frames = |probe: &String| log.frames.get(probe).map_or(&[][..], Vec::as_slice);
        let entered = inputs.iter().filter_map(|probe| Some(frames(probe).first()?.0)).min();
        let left = outputs.iter().filter_map(|probe| Some(frames(probe).first()?.1)).max();
        let pattern = self.design.performance.pattern_frames;
        let interval = frames(&outputs[0])
            .windows(pattern + 1)
            .last()
            .map(|last| (last[pattern].1 - last[0].1) as f64 / pattern as f64);
        json!({
            "interval_cycles": interval.map(number),
            "latency_cycles": left.zip(entered).map(|(left, entered)| left - entered),
            "throughput_fps": interval.map(|interval| self.design.clock_mhz * 1e6 / interval),
        })
    }

    fn report(&self, log: &Log, frames: usize) -> Value {
        let mut report = self.timing(log, &["input".to_string()], &["output".to_string()]);
        let cycles = log.frames.get("output").and_then(|frames| frames.last()).map_or(0, |frame| frame.1);
        let milliseconds = cycles as f64 / self.design.clock_mhz / 1e3;
        let others = [
            ("level", json!("simulated")),
            ("N", json!(frames)),
            ("N_IN_TXNS", json!(frames * self.design.input.beats())),
            ("N_OUT_TXNS", json!(frames * self.design.output.beats())),
            ("cycles", json!(cycles)),
            ("runtime[ms]", json!(milliseconds)),
            ("throughput[images/s]", json!(frames as f64 * 1e3 / milliseconds)),
            ("stable_throughput[images/s]", report["throughput_fps"].clone()),
            ("fclk[mhz]", json!(self.design.clock_mhz)),
        ];
        others.into_iter().for_each(|(key, value)| report[key] = value);
        if !self.is_netlist {
            let layers: Map<String, Value> = self
                .design
                .blocks
                .iter()
                .map(|block| (block.name.clone(), self.timing(log, &block.inputs, &block.outputs)))
                .collect();
            report["layers"] = layers.into();
        }
        report
    }
}

fn cycles(figures: &Value) -> [f64; 2] {
    ["interval_cycles", "latency_cycles"].map(|key| figures[key].as_f64().unwrap_or(f64::NAN))
}

fn print_layers(report: &Value, design: &StoredDesign) {
    let rows = design
        .blocks
        .iter()
        .map(|block| [vec![block.name.clone()], cycles(&report["layers"][&block.name]).map(figure).to_vec()].concat());
    say(table::render([table::row(["layer", "interval", "latency"])].into_iter().chain(rows).collect(), 1));
    say("");
}

fn print_timing(label: &str, report: &Value, design: &StoredDesign) {
    let [interval, latency] = cycles(report);
    say(format!("{label}: {}", table::speed(interval, latency, design.clock_mhz)));
    let predicted = &design.performance;
    if (interval - predicted.interval_cycles).abs() > 1e-9 || latency != predicted.latency_cycles as f64 {
        let message = format!(
            "the build predicted an interval of {} and a latency of {}",
            predicted.interval_cycles, predicted.latency_cycles
        );
        Error::warning("prediction", message, "if the Verilog is as pleat wrote it, please report this with the model")
            .print();
    }
}

pub fn sim(path: &Path, files: &DataFiles, options: &Options) -> Result<()> {
    let started = Instant::now();
    let folder = Folder::open(path)?;
    let (design, network) = (&folder.design, &folder.network()?);
    let frames = match &files.input {
        Some(input) => Frames::read(network, files, input, options.frames)?,
        None => Frames::random(network, files, options.frames.unwrap_or(RANDOM_FRAMES), options.seed),
    };
    let count = frames.codes.len().max(design.performance.frames_to_measure).max(options.frames.unwrap_or(0));
    let (report_file, step, label) = if options.netlist {
        (NETLIST_SIMULATION, "simulate_netlist", "Simulated, the netlist")
    } else {
        (SIMULATION, "simulate", "Simulated")
    };
    let (simulated, way_back) = if options.netlist {
        (netlist::simulated_folder(&folder)?, netlist::WAY_BACK)
    } else {
        (path.to_path_buf(), ".")
    };
    let run_length = design.performance.cycles_for(count) / if options.netlist { NETLIST_RUN_FACTOR } else { 1.0 };
    let program = verilator::build(&simulated, options.waveform, run_length)?;
    let expected = reference_outputs(network, &frames.codes);
    let bench =
        Bench { design, network, program, is_netlist: options.netlist, inputs: &frames.codes, expected: &expected };
    bench.write_input(count)?;
    folder.remove_report(report_file)?;

    let mut arguments = vec![format!("+stall={}", (options.stall * 65536.0) as u16), format!("+seed={}", options.seed)];
    if options.waveform {
        arguments.push(format!("+waveform=../../{way_back}/{WAVEFORM_FILE}"));
        say(format!("Writing {}", path.join(WAVEFORM_FILE).display()));
    }
    // Stalls would spoil the timing, which then gets a run of its own.
    let steady = design.performance.frames_to_measure;
    let unstalled =
        (options.stall > 0.0).then(|| bench.check(steady, &["+waveform=unstalled.fst".to_string()])).transpose()?;
    let log = bench.check(count, &arguments)?;
    let report = unstalled.map_or_else(|| bench.report(&log, count), |log| bench.report(&log, steady));
    folder.write_report(report_file, &report)?;
    folder.record_time(step, started.elapsed())?;

    if !options.netlist {
        print_layers(&report, design);
    }
    print_timing(label, &report, design);
    let stalls = if options.stall > 0.0 {
        format!(", with each port stalled in {}% of cycles", figure(100.0 * options.stall))
    } else {
        String::new()
    };
    say(format!("All {} frames equal the reference{stalls}", figure(count as f64)));
    // They are the hardware's outputs too, as was just checked.
    frames.deliver(&expected)
}
