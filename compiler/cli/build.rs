//! The arguments of `pleat build`.

use std::path::PathBuf;

use super::{count, positive};
use crate::backend::synthesis::Placement;
use crate::error::Result;
use crate::flow::build::{Options, build};
use crate::frontend::ImportOptions;
use crate::network::datatype::Datatype;
use crate::passes::search::Goal;
use crate::target::Device;

#[derive(clap::Args)]
pub struct Arguments {
    /// A quantized ONNX model
    model: PathBuf,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// A YAML file with settings for the layers, such as a build's folding.yaml
    #[arg(long, value_name = "FILE")]
    folding: Option<PathBuf>,
    /// Fold the layers that the file leaves open to at most N cycles a frame
    #[arg(long, value_name = "N", value_parser = count)]
    target_cycles: Option<usize>,
    /// The same, as frames a second at the clock
    #[arg(long, value_name = "N", value_parser = positive, conflicts_with = "target_cycles")]
    target_fps: Option<f64>,
    /// Find the fastest design within this share of every resource; with a target, the cheapest that meets it
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    fit: Option<f64>,
    /// Keep to designs with at most this latency
    #[arg(long, value_name = "N", value_parser = count)]
    max_latency_cycles: Option<usize>,
    /// ice40-up5k, ice40-hx8k, ecp5-25k, ecp5-45k, ecp5-85k, xc7a100t, xc7z020 or xck26
    #[arg(long, value_name = "NAME", default_value = "ecp5-85k")]
    device: String,
    /// The package for nextpnr [default: sg48, ct256 or CABGA381]
    #[arg(long, value_name = "NAME", value_parser = package)]
    package: Option<String>,
    /// The speed grade of an ECP5 [default: 6]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(6..=8))]
    speed_grade: Option<u8>,
    /// The clock for the throughput figures and for routing
    #[arg(long, value_name = "N", default_value_t = 100.0, value_parser = positive)]
    clock_mhz: f64,
    /// Let the hardware take raw values of this type, such as UINT8 or 'FIXED<8,4>'
    #[arg(long, value_name = "TYPE")]
    input_datatype: Option<Datatype>,
    /// The model's input is the raw value times S
    #[arg(long, value_name = "S", requires = "input_datatype", value_parser = positive)]
    input_scale: Option<f64>,
    /// Let the hardware return the indices of the K best classes
    #[arg(long, value_name = "K", value_parser = count)]
    top_k: Option<usize>,
    /// The top module's name, which also starts the names of all other modules
    #[arg(long, value_name = "NAME", default_value = "pleat_top", value_parser = module_name)]
    top_name: String,
}

pub fn percent(text: &str) -> Result<f64, &'static str> {
    let number = positive(text.trim_end_matches('%').trim_end()).ok().filter(|&number| number <= 100.0);
    number.ok_or("use a percentage above 0 and up to 100")
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

fn package(text: &str) -> Result<String, &'static str> {
    is_word(&text.replacen(':', "", 1))
        .then(|| text.to_string())
        .ok_or("use a name that nextpnr knows, such as CABGA256")
}

fn module_name(text: &str) -> Result<String, &'static str> {
    let is_keyword = include_str!("../backend/keywords.txt").split_whitespace().any(|keyword| keyword == text);
    let is_valid =
        is_word(text) && text.len() <= 48 && text.starts_with(|first: char| first.is_ascii_alphabetic()) && !is_keyword;
    is_valid
        .then(|| text.to_string())
        .ok_or("use up to 48 letters, digits and underscores that start with a letter and are no Verilog keyword")
}

impl Arguments {
    pub fn execute(self) -> Result<()> {
        let scaled =
            |datatype: Datatype| Datatype { step: datatype.step * self.input_scale.unwrap_or(1.0), ..datatype };
        build(&Options {
            goal: Goal {
                cycles: self.target_cycles.or(self.target_fps.map(|fps| (self.clock_mhz * 1e6 / fps) as usize)),
                share: self.fit.map(|percent| percent / 100.0),
                latency: self.max_latency_cycles,
                devices: None,
            },
            import: ImportOptions { input_datatype: self.input_datatype.map(scaled), top_k: self.top_k },
            device: Device::named(&self.device)?,
            placement: Placement { package: self.package, speed_grade: self.speed_grade, clock_mhz: self.clock_mhz },
            model: self.model,
            folder: self.output,
            folding: self.folding,
            fifo_file: None,
            top: self.top_name,
        })
    }
}
