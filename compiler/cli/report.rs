//! The arguments of `pleat report`.

use std::path::PathBuf;

use crate::error::Result;
use crate::flow::report::report;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder of a build
    dir: PathBuf,
}

impl Arguments {
    pub fn execute(self) -> Result<()> {
        report(&self.dir)
    }
}
