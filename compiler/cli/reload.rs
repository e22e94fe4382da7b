//! The arguments of `pleat reload`.

use std::path::PathBuf;

use super::terminal;
use crate::error::Result;
use crate::flow::weights;
use crate::report::reload::Reloaded;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder of a build with `runtime_writeable_weights`
    dir: PathBuf,
    /// The retrained model
    model: PathBuf,
    /// The folder to write, which gets the same hardware and this model's weights
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

impl Arguments {
    pub fn execute(self) -> Result<()> {
        terminal::show(weights::reload(&self.dir, &self.model, &self.output)?, Reloaded::text)
    }
}
