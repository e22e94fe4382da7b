//! What each command does, from its options to its files and its report.

pub mod build;
pub mod config;
pub mod explore;
mod folder;
mod frames;
mod netlist;
mod npy;
mod output;
pub mod report;
pub mod run;
pub mod sim;
pub mod sweep;
pub mod synth;

pub use frames::DataFiles;

use std::io::Write;

/// Prints a result. A reader that has gone away, such as `head`, is no reason to fail.
fn say(text: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{text}");
}
