//! The arguments of `pleat sim`.

use std::path::PathBuf;

use super::run::Results;
use crate::error::Result;
use crate::flow::serve::{Fault, serve};
use crate::flow::sim::{Options, sim};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder of a build
    dir: PathBuf,
    /// Frames along axis 0, in the model's own shape [default: random frames]
    #[arg(long, value_name = "X.npy")]
    input: Option<PathBuf>,
    #[command(flatten)]
    results: Results,
    /// The frames to run: the input's first N, repeated if it has fewer [default: all, or 4 random ones]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    frames: Option<u32>,
    /// Withhold the input, and the output's ready, each in this share of the cycles
    #[arg(long, value_name = "P", default_value_t = 0.0, value_parser = probability)]
    stall: f64,
    /// The seed of the stalls and of random frames
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// Write DIR/sim/waveform.fst
    #[arg(long)]
    waveform: bool,
    /// Simulate the netlist that Yosys makes of the Verilog, and synthesize first if need be
    #[arg(long)]
    netlist: bool,
    /// Simulate the whole board of a build with --board behind a pseudo-terminal, for `pleat drive`
    #[arg(long, conflicts_with_all = ["input", "output", "expect", "labels", "frames", "stall", "seed", "waveform", "netlist"])]
    serve: bool,
    /// With --serve, spoil the Nth byte: damage-request, lose-request, damage-reply or lose-reply; may be repeated
    #[arg(long, value_name = "KIND:N", requires = "serve")]
    inject: Vec<Fault>,
}

fn probability(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..1.0).contains(share)).ok_or("use a number from 0 to below 1, such as 0.3")
}

impl Arguments {
    pub fn execute(self) -> Result<()> {
        if self.serve {
            return serve(&self.dir, &self.inject);
        }
        let options = Options {
            frames: self.frames.map(|frames| frames as usize),
            stall: self.stall,
            seed: self.seed.into(),
            waveform: self.waveform,
            netlist: self.netlist,
        };
        sim(&self.dir, &self.results.with_input(self.input), &options)
    }
}
