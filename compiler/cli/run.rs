//! The arguments of `pleat run`.

use std::path::PathBuf;

use crate::error::Result;
use crate::flow::{self, DataFiles};

#[derive(clap::Args)]
pub struct Results {
    /// Save the model's outputs
    #[arg(long, value_name = "Y.npy")]
    output: Option<PathBuf>,
    /// Fail unless the outputs are these
    #[arg(long, value_name = "E.npy", requires = "input")]
    expect: Option<PathBuf>,
    /// Report the top-1 accuracy for these classes
    #[arg(long, value_name = "L.npy", requires = "input")]
    labels: Option<PathBuf>,
}

impl Results {
    pub fn with_input(self, input: Option<PathBuf>) -> DataFiles {
        DataFiles { input, output: self.output, expect: self.expect, labels: self.labels }
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder of a build
    dir: PathBuf,
    /// Frames along axis 0, in the model's own shape
    #[arg(long, value_name = "X.npy")]
    input: PathBuf,
    #[command(flatten)]
    results: Results,
}

impl Arguments {
    pub fn execute(self) -> Result<()> {
        flow::run::run(&self.dir, &self.input, &self.results.with_input(Some(self.input.clone())))
    }
}
