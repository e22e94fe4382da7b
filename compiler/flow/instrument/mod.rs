//! Runs a design's instrumentation over its registers, in the simulator or on a board, and checks what they show.

mod bus;
mod console;
mod predict;
mod readings;

use crate::backend::registers::{Generator, REGISTERS_FILE, RegisterMap};
use crate::error::{Code, Error, Result};
use crate::folder::{Folder, damaged};
use crate::report::INSTRUMENTATION;
use crate::report::instrumentation::{InstrumentationReport, LoadPoint, Measurement};
use crate::report::level::Level;
pub use bus::Bus;
pub use console::Console;
pub use readings::Readings;

const SEED: u16 = 1;
/// A run gets more frames than its interval needs to settle only while it stays below this many cycles.
const SHORT_RUN_CYCLES: f64 = 2e5;
/// The shares of the full rate that the sweep asks for.
const LOADS: [f64; 5] = [0.25, 0.5, 0.75, 0.9, 1.0];
/// A design hangs if its run takes this many times as long as predicted.
const PATIENCE: usize = 4;

/// The instrumentation of a design, within reach.
pub struct Instruments<'a> {
    folder: &'a Folder,
    map: RegisterMap,
    generator: Generator,
}

impl<'a> Instruments<'a> {
    /// `None` for a design without instrumentation.
    pub fn of(folder: &'a Folder) -> Result<Option<Self>> {
        let Some(map) = folder.registers()? else { return Ok(None) };
        let Some(generator) = map.instrumentation.clone() else { return Ok(None) };
        let bounds = generator.codes.by_input();
        if bounds.len() != folder.summary.inputs.len() || bounds.iter().any(|bounds| bounds.low > bounds.high) {
            return Err(damaged(&folder.path.join(REGISTERS_FILE), "its generator does not suit the design's inputs"));
        }
        Ok(Some(Self { folder, map, generator }))
    }

    pub fn has_stream_ports(&self) -> bool {
        self.generator.stream_ports
    }

    /// Those of the run at the full rate.
    fn frames(&self) -> usize {
        let performance = &self.folder.summary.performance;
        let wanted = (self.generator.average_frames + 1).min((SHORT_RUN_CYCLES / performance.interval_cycles) as usize);
        wanted.max(performance.frames_to_measure).min(u16::MAX.into())
    }

    /// About how many cycles `measure` takes.
    pub fn cycles(&self) -> f64 {
        let performance = &self.folder.summary.performance;
        let sweep = LOADS.iter().map(|load| performance.cycles_for(performance.frames_to_measure) / load);
        performance.cycles_for(self.frames()) + sweep.sum::<f64>()
    }

    fn offset(&self, register: &str) -> Result<u32> {
        let missing = || damaged(&self.folder.path.join(REGISTERS_FILE), "a register is missing");
        self.map.offset(register).ok_or_else(missing)
    }

    /// Whether the generator's run, which should take so many cycles, comes to its end.
    fn ends(&self, bus: &mut dyn Bus, cycles: u64) -> Result<bool> {
        for _ in 0..PATIENCE {
            bus.wait(cycles)?;
            if bus.read(self.offset("cfg")?)? & 1 == 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Lets the generator make frames that start at least `period` cycles apart.
    fn run(&self, bus: &mut dyn Bus, frames: usize, period: u32) -> Result<Readings> {
        let performance = &self.folder.summary.performance;
        bus.write(self.offset("cfg")?, 0)?;
        bus.write(self.offset("seed")?, SEED.into())?;
        bus.write(self.offset("frames")?, frames as u32)?;
        bus.write(self.offset("cfg")?, period << 1 | 1)?;
        let pace = performance.interval_cycles.max(period.into());
        let has_ended = self.ends(bus, (performance.latency_cycles as f64 + pace * frames as f64) as u64)?;
        if has_ended {
            // Layers may still work on rows that nothing reads, and the counters lag a few cycles.
            bus.wait(performance.interval_cycles as u64 + 16)?;
        }
        let readings = Readings::from_bus(&self.map, bus)?;
        readings.check_flags()?;
        if !has_ended {
            let done = readings.timers.run_frames;
            let message = format!("the design hangs: {done} of the generator's {frames} frames have come out");
            let remedy = "reset it; no frame may be left half sent at its input port";
            return Err(Error::check(Code::Hang, message, remedy));
        }
        Ok(readings)
    }

    /// Runs the generator at the full rate, and fails unless the checksums are the reference's.
    pub fn self_test(&self, bus: &mut dyn Bus) -> Result<Readings> {
        let design = &self.folder.summary;
        let readings = self.run(bus, self.frames(), 0)?;
        let inputs = predict::generated_frames(&design.inputs, &self.generator, SEED, self.frames());
        readings.check_checksums(design, self.folder.network()?, inputs.map(Ok))?;
        Ok(readings)
    }

    /// Throttles the generator to each of the loads. `unthrottled` has the readings at the full rate.
    fn load_sweep(&self, bus: &mut dyn Bus, unthrottled: &Readings) -> Result<Vec<LoadPoint>> {
        let performance = &self.folder.summary.performance;
        let point = |readings: &Readings, period_cycles: u32| LoadPoint {
            period_cycles,
            load: (period_cycles > 0).then(|| performance.interval_cycles / f64::from(period_cycles)),
            latency_cycles: readings.timers.latency,
            interval_cycles: readings.timers.interval,
        };
        let mut sweep = Vec::new();
        for load in LOADS {
            let period = (performance.interval_cycles / load).ceil().min(i32::MAX.into()) as u32;
            sweep.push(point(&self.run(bus, performance.frames_to_measure, period)?, period));
        }
        sweep.push(point(unthrottled, 0));
        Ok(sweep)
    }

    /// The self-test and the throttle sweep. It stores their report, unless a simulated one would replace a measured one.
    pub fn measure(&self, bus: &mut dyn Bus, level: Level, warnings: &mut Vec<Error>) -> Result<Measurement> {
        let folder = self.folder;
        // A damaged report needs no warning here, as it gets one when it is set aside.
        let stored: Option<InstrumentationReport> = folder.result(INSTRUMENTATION, &mut Vec::new());
        let is_stored = level == Level::Measured || stored.is_none_or(|stored| stored.level != Level::Measured);
        if is_stored {
            folder.remove_report(INSTRUMENTATION)?;
        }
        let readings = self.self_test(bus)?;
        let mut report = readings.report(&folder.summary, folder.network()?, level);
        report.load_sweep = self.load_sweep(bus, &readings)?;

        let mut why_not_compared = None;
        match folder.design_without_costs() {
            Ok(design) => {
                let predicted = predict::registers(&design, self.frames(), self.generator.average_frames);
                let differences = readings.differences(&predicted);
                report.equals_timing_model = Some(differences.is_empty());
                if !differences.is_empty() {
                    let message = format!("the registers differ from the timing model: {}", differences.join("; "));
                    let remedy = "if the Verilog is as pleat wrote it, please report this";
                    warnings.push(Error::warning(Code::Prediction, message, remedy));
                }
            }
            Err(error) => why_not_compared = Some(error.to_string()),
        }
        if is_stored {
            folder.write_report(INSTRUMENTATION, &report)?;
        }
        Ok(Measurement { report, is_stored, why_not_compared })
    }
}
