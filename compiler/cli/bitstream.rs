//! The arguments of `pleat bitstream`.

use std::path::PathBuf;

use crate::error::Result;
use crate::flow::bitstream::bitstream;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder of a build with --board
    dir: PathBuf,
}

impl Arguments {
    pub fn execute(self) -> Result<()> {
        bitstream(&self.dir)
    }
}
