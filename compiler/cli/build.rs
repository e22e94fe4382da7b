//! The arguments of `pleat build`.

use std::path::PathBuf;

use crate::error::Result;
use crate::flow::config::{Settings, file};

#[derive(clap::Args)]
pub struct Arguments {
    /// A YAML file with any of these settings, which can also ask for simulation and synthesis; flags override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    flags: Settings,
}

impl Arguments {
    pub fn execute(self) -> Result<()> {
        match &self.config {
            Some(config) => file::read(config, self.flags)?.execute(),
            None => self.flags.execute(),
        }
    }
}
