//! The reports of a bitstream, and of a run on a board.

use std::time::Duration;

use serde_json::{Map, Value, json};

use super::table::figure;
use super::{number, synthesis};
use crate::analysis::formulas::frames_per_second;
use crate::backend::board::Port;
use crate::target::Device;
use crate::tools::nextpnr::Routed;
use crate::tools::yosys::Cells;

pub const BITSTREAM: &str = "report/bitstream.json";
pub const THROUGHPUT: &str = "report/report_throughput_test.json";
pub const VALIDATION: &str = "report/report_dma_validate.json";
pub const BOARD_POWER: &str = "report/report_board_power.json";

/// A start bit and a stop bit frame each byte.
const BITS_PER_BYTE: f64 = 10.0;

/// The cells of `whole` that are not in its `part`. The bridge has none of the other kinds.
pub fn without(whole: Cells, part: Cells) -> Cells {
    Cells {
        lut: whole.lut - part.lut,
        ff: whole.ff - part.ff,
        carry: whole.carry - part.carry,
        bram: whole.bram - part.bram,
        ..Cells::default()
    }
}

pub struct Bitstream<'a> {
    pub port: &'a Port,
    pub device: &'a Device,
    pub total: Cells,
    pub core: Cells,
    pub routed: &'a Routed,
    pub critical: Option<&'a str>,
    /// The file and the command that loads it, if the clock was met.
    pub made: Option<(String, String)>,
}

impl Bitstream<'_> {
    pub fn report(self, clock_mhz: f64, interval_cycles: f64) -> Value {
        let (family, (file, command)) = (self.device.family, self.made.unzip());
        let mut report = json!({
            "board": self.port.board,
            "device": self.device.name,
            "build_id": self.port.build_id,
            "clock_mhz": number(clock_mhz),
            "timing_met": file.is_some(),
            "bitstream": file,
            "load_command": command,
            "bridge": synthesis::cells(without(self.total, self.core), family),
        });
        let timing = synthesis::timing(self.routed, self.critical, clock_mhz, interval_cycles);
        for (key, value) in synthesis::cells(self.total, family).into_iter().chain(timing) {
            report[key.trim_end_matches("_with_harness")] = value;
        }
        report
    }
}

/// By the host's own clock, for all frames.
#[derive(Default)]
pub struct HostTimes {
    pub fold: Duration,
    pub pack: Duration,
    pub unpack: Duration,
    pub unfold: Duration,
}

pub struct Throughput<'a> {
    pub level: &'static str,
    pub port: &'a Port,
    pub clock_mhz: f64,
    pub frames: usize,
    /// By the board's count, from before the first request to the last reply.
    pub cycles: u64,
    /// Into and out of the core.
    pub stream_bytes: [usize; 2],
    /// To and from the board.
    pub wire_bytes: [usize; 2],
    pub retries: usize,
    pub host: HostTimes,
}

impl Throughput<'_> {
    fn milliseconds(&self) -> f64 {
        self.cycles as f64 / self.clock_mhz / 1e3
    }

    fn frames_per_second(&self) -> f64 {
        self.frames as f64 * 1e3 / self.milliseconds()
    }

    pub fn report(&self) -> Value {
        let (runtime, host, bytes_per_ms) =
            (self.milliseconds(), &self.host, f64::from(self.port.baud) / BITS_PER_BYTE / 1e3);
        let stages = [host.fold, host.pack, host.unpack, host.unfold].map(|time| time.as_secs_f64() * 1e3);
        json!({
            "level": self.level,
            "board": self.port.board,
            "runtime[ms]": runtime,
            "throughput[images/s]": self.frames_per_second(),
            "DRAM_in_bandwidth[MB/s]": self.stream_bytes[0] as f64 / runtime / 1e3,
            "DRAM_out_bandwidth[MB/s]": self.stream_bytes[1] as f64 / runtime / 1e3,
            "fclk[mhz]": number(self.clock_mhz),
            "batch_size": self.frames,
            "fold_input[ms]": stages[0],
            "pack_input[ms]": stages[1],
            "copy_input_data_to_device[ms]": self.wire_bytes[0] as f64 / bytes_per_ms,
            "copy_output_data_from_device[ms]": self.wire_bytes[1] as f64 / bytes_per_ms,
            "unpack_output[ms]": stages[2],
            "unfold_output[ms]": stages[3],
            "end_to_end[ms]": runtime + stages.iter().sum::<f64>(),
            "baud": self.port.baud,
            "link_bandwidth[MB/s]": bytes_per_ms / 1e3,
            "retries": self.retries,
        })
    }

    pub fn summary(&self, interval_cycles: f64) -> String {
        let mut text = format!(
            "Throughput, {}: {} frames/s over the serial port, {} frames in {:.3} ms; the core alone is estimated at {} frames/s",
            self.level,
            figure((self.frames_per_second() * 10.0).round() / 10.0),
            figure(self.frames as f64),
            self.milliseconds(),
            figure(frames_per_second(self.clock_mhz, interval_cycles).round())
        );
        if self.retries > 0 {
            text += &format!("\nRequests sent again after a lost or damaged byte: {}", self.retries);
        }
        text
    }
}

pub fn validation(level: &str, frames: usize, right: usize) -> Value {
    json!({"level": level, "frames": frames, "top-1_accuracy": 100.0 * right as f64 / frames as f64})
}

/// Each sample has the milliwatts of all `rails`.
pub fn power(rails: &[&str], samples: &[Vec<f64>], run: &Throughput) -> Value {
    let mut report = Map::new();
    let facts = [
        ("level", json!(run.level)),
        ("samples", json!(samples.len())),
        ("throughput_fps", json!(run.frames_per_second())),
    ];
    report.extend(facts.map(|(key, value)| (key.to_string(), value)));
    let total: Vec<f64> = samples.iter().map(|sample| sample.iter().sum()).collect();
    let own = rails.iter().enumerate().map(|(rail, name)| (*name, samples.iter().map(|sample| sample[rail]).collect()));
    for (name, series) in [("total", total)].into_iter().chain(own) {
        let figures = [
            ("avg", series.iter().sum::<f64>() / series.len() as f64),
            ("min", series.iter().copied().fold(f64::INFINITY, f64::min)),
            ("max", series.iter().copied().fold(f64::NEG_INFINITY, f64::max)),
        ];
        report.extend(figures.map(|(kind, milliwatts)| (format!("{kind}_{name}_power"), milliwatts.into())));
    }
    report.into()
}
