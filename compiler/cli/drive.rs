//! The arguments of `pleat drive`.

use std::path::PathBuf;
use std::time::Duration;

use super::run::Results;
use crate::error::Result;
use crate::flow::drive::{Options, drive};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder of a build with --board
    dir: PathBuf,
    /// The board's serial port, or the one that `pleat sim --serve` names
    #[arg(long, value_name = "PORT")]
    port: String,
    /// Frames along axis 0, in the model's own shape [default: random frames]
    #[arg(long, value_name = "X.npy")]
    input: Option<PathBuf>,
    #[command(flatten)]
    results: Results,
    /// The frames to run: the input's first N, repeated if it has fewer [default: all, or 16 random ones]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    frames: Option<u32>,
    /// Sample the power while the frames run, from a hwmon folder or one of its files; may be repeated
    #[arg(long, value_name = "PATH")]
    sensor: Vec<PathBuf>,
    /// Give up on a board that sends no valid reply for this long
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    timeout: Duration,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.1..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("use a number from 0.1 to 3600")
}

impl Arguments {
    pub fn execute(self) -> Result<()> {
        let frames = self.frames.map(|frames| frames as usize);
        let options = Options { port: self.port, frames, sensors: self.sensor, timeout: self.timeout };
        drive(&self.dir, &self.results.with_input(self.input), &options)
    }
}
