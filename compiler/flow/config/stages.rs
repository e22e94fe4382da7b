//! What follows a build in the same call.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::flow::{DataFiles, run, say, sim, synth};

pub const LEVELS: [&str; 4] = ["estimate", "simulation", "synthesis", "routing"];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Stages {
    pub simulates: bool,
    pub synthesizes: bool,
    pub routes: bool,
    /// The frames to verify with: in the simulation if there is one, and else on the CPU.
    pub input: Option<PathBuf>,
    pub expect: Option<PathBuf>,
    pub waveform: bool,
}

impl Stages {
    /// Adds the stages up to the one at this place in `LEVELS`.
    pub fn reach(&mut self, level: usize) {
        for stage in [&mut self.simulates, &mut self.synthesizes, &mut self.routes].into_iter().take(level) {
            *stage = true;
        }
    }

    pub fn run(&self, folder: &Path) -> Result<()> {
        let files = DataFiles { input: self.input.clone(), output: None, expect: self.expect.clone(), labels: None };
        if self.simulates {
            say("");
            let options = sim::Options { frames: None, stall: 0.0, seed: 1, waveform: self.waveform, netlist: false };
            sim::sim(folder, &files, &options)?;
        } else if let Some(input) = &self.input {
            say("");
            run::run(folder, input, &files)?;
        }
        if self.synthesizes {
            say("");
            synth::synth(folder, self.routes)?;
        }
        Ok(())
    }
}
