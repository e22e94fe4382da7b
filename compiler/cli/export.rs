//! The arguments of `pleat export`.

use std::path::PathBuf;

use crate::error::Result;
use crate::flow::export::export;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder of a build
    dir: PathBuf,
}

impl Arguments {
    pub fn execute(self) -> Result<()> {
        export(&self.dir)
    }
}
