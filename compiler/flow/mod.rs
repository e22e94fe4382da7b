//! What each command does, from its options to its files and its report.

pub mod bench;
pub mod bitstream;
pub mod build;
pub mod config;
pub mod doctor;
pub mod drive;
pub mod explore;
pub mod export;
mod folder;
mod frames;
pub mod instrument;
mod model;
mod netlist;
mod npy;
mod output;
pub mod power;
pub mod profile;
pub mod recompile;
pub mod report;
pub mod run;
pub mod serve;
pub mod sim;
pub mod sweep;
pub mod synth;
mod testbench;
pub mod weights;

pub use frames::DataFiles;

use std::io::Write;

/// Prints a result. A reader that has gone away, such as `head`, is no reason to fail.
fn say(text: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{text}");
}
