//! The arguments of `pleat report`.

use std::path::PathBuf;

use crate::error::Result;
use crate::flow::report::{Forms, report};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder of a build
    dir: PathBuf,
    /// Write all figures as one self-contained page, DIR/report/report.html
    #[arg(long)]
    html: bool,
    /// Print the page's figures as JSON, in place of the tables
    #[arg(long)]
    json: bool,
}

impl Arguments {
    pub fn execute(self) -> Result<()> {
        report(&self.dir, Forms { html: self.html, json: self.json })
    }
}
