//! The arguments of `pleat report`.

use std::path::PathBuf;

use super::bars;
use super::terminal::show;
use crate::error::Result;
use crate::flow::report::{page, summary};
use crate::report::PAGE;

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
        if !self.html && !self.json {
            return show(summary(&self.dir)?, |summary| summary.text());
        }
        if self.json {
            bars::hide();
        }
        let written = format!("Wrote {}", self.dir.join(PAGE).display());
        show(page(&self.dir, self.html)?, |page| if self.json { page.json() } else { written })
    }
}
