//! `pleat sim`

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use serde_json::{Map, Value, json};

use super::folder::{Folder, StoredDesign};
use super::frames::{DataFiles, Frames};
use super::instrument::{Console, Instruments};
use super::output::{self, WAVEFORM_FILE};
use super::run::reference_outputs;
use super::testbench::{Bench, stimulus};
use super::{netlist, say};
use crate::analysis::timeline::Span;
use crate::backend::bench::WatchedBlock;
use crate::error::{Error, Result};
use crate::report::synthesis::NETLIST_SIMULATION;
use crate::report::table::{self, figure};
use crate::report::{SIMULATION, number};
use crate::tools::verilator::{self, Log};

const RANDOM_FRAMES: usize = 4;
/// Optimizing the simulator of a netlist pays only in a run that is this many times as long as for the Verilog.
const NETLIST_RUN_FACTOR: f64 = 5.0;

pub struct Options {
    pub frames: Option<usize>,
    /// The share of cycles in which each port is held up.
    pub stall: f64,
    pub seed: u64,
    pub waveform: bool,
    pub netlist: bool,
}

impl Bench<'_> {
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
            let run_cycles = log.counts.get("run_cycles").copied();
            let of_block = |block: &WatchedBlock| {
                let mut figures = self.timing(log, &block.inputs, &block.outputs);
                let count = |key: &str| log.counts.get(&format!("{}.{key}", block.name)).copied();
                // The testbench of an older release counts none of this.
                if let (Some(all), Some(busy), Some(blocked)) =
                    (run_cycles, count("busy_cycles"), count("blocked_cycles"))
                {
                    figures["busy_cycles"] = busy.into();
                    figures["starved_cycles"] = all.saturating_sub(busy + blocked).into();
                    figures["blocked_cycles"] = blocked.into();
                }
                (block.name.clone(), figures)
            };
            report["layers"] = self.design.blocks.iter().map(of_block).collect::<Map<_, _>>().into();
            if let Some(cycles) = run_cycles {
                let fills =
                    log.counts.iter().filter_map(|(name, &fill)| Some((name.strip_suffix(".highest_fill")?, fill)));
                let fills: BTreeMap<&str, Value> =
                    fills.map(|(name, fill)| (name, json!({"highest_fill": fill}))).collect();
                (report["run_cycles"], report["fifos"]) = (cycles.into(), json!(fills));
            }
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
    let _work = folder.reserve("sim")?;
    let (simulated, way_back) = if options.netlist {
        (netlist::simulated_folder(&folder)?, netlist::WAY_BACK)
    } else {
        (path.to_path_buf(), ".")
    };
    let instruments = Instruments::of(&folder)?;
    let run_length = match options.netlist {
        true => design.performance.cycles_for(count) / NETLIST_RUN_FACTOR,
        false => design.performance.cycles_for(count) + instruments.as_ref().map_or(0.0, Instruments::cycles),
    };
    let program = verilator::build(&simulated, options.waveform, run_length)?;
    folder.remove_report(report_file)?;
    let self_test = instruments.as_ref().map_or(Ok(()), |instruments| {
        let console = &mut Console::start(&folder, &program)?;
        match options.netlist {
            true => instruments.self_test(console).map(|_| say("The netlist's checksums equal the reference's\n")),
            false => instruments.measure(console, "simulated").map(|()| say("")),
        }
    });
    if options.netlist && instruments.is_some_and(|instruments| !instruments.has_stream_ports()) {
        say("No frames go through the ports, which `instrumentation_no_dma` has closed");
        return self_test;
    }

    let expected = reference_outputs(network, &frames.codes);
    let plain = stimulus(&folder, network, &program, &frames.codes, count)?;
    let (registers, inputs) = (folder.registers()?, &frames.codes);
    let bench = Bench { design, network, registers, program, is_netlist: options.netlist, inputs, expected: &expected };
    let mut arguments = plain.clone();
    arguments.extend([format!("+stall={}", (options.stall * 65536.0) as u16), format!("+seed={}", options.seed)]);
    if options.waveform {
        arguments.push(format!("+waveform=../../{way_back}/{WAVEFORM_FILE}"));
        say(format!("Writing {}", path.join(WAVEFORM_FILE).display()));
    }
    // Stalls would spoil the timing, which then gets a run of its own.
    let steady = design.performance.frames_to_measure;
    let runs = || -> Result<_> {
        let plain = [plain, vec!["+waveform=unstalled.fst".to_string()]].concat();
        Ok(((options.stall > 0.0).then(|| bench.check(steady, &plain)).transpose()?, bench.check(count, &arguments)?))
    };
    // Each of the two may say more about a fault.
    let (unstalled, log) = match (self_test, runs()) {
        (Err(first), Err(second)) => return Error::gather(vec![first, second]),
        (self_test, runs) => self_test.and(runs)?,
    };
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

/// Runs a frame for each of the `arrivals` in Verilator, and checks the outputs. The `inputs` repeat as needed.
/// Gives the cycles of each frame's first beat in and last beat out, as `timeline::Run` does.
pub fn timed_run(folder: &Folder, inputs: &[Vec<i64>], arrivals: &[i64]) -> Result<Vec<Span>> {
    let (design, network, frames) = (&folder.design, &folder.network()?, arrivals.len());
    let _work = folder.reserve("sim")?;
    let cycles = design.performance.cycles_for(frames).max(arrivals.last().map_or(0.0, |&last| last as f64));
    let program = verilator::build(&folder.path, false, cycles)?;
    let mut arguments = stimulus(folder, network, &program, inputs, frames)?;
    let lines: String = arrivals.iter().map(|arrival| format!("{arrival}\n")).collect();
    output::replace(&program.with_file_name("arrivals.txt"), lines.as_bytes())?;
    arguments.push("+arrivals=arrivals.txt".to_string());
    let (registers, expected) = (folder.registers()?, &reference_outputs(network, inputs));
    let log =
        Bench { design, network, registers, program, is_netlist: false, inputs, expected }.check(frames, &arguments)?;
    let origin = *log.counts.get("origin").ok_or_else(|| {
        let message = format!("the testbench in {} cannot time the arrival of frames", folder.path.display());
        Error::input("older-folder", message, "build the design again with its folding.yaml")
    })? as i64;
    let frames = |probe: &str| log.frames.get(probe).into_iter().flatten();
    Ok(frames("input")
        .zip(frames("output"))
        .map(|(input, output)| Span { first: input.0 - origin, last: output.1 - origin })
        .collect())
}
