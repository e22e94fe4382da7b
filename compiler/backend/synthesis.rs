//! The scripts for Yosys and nextpnr.

use askama::Template;
use serde::{Deserialize, Serialize};

use super::rtl::block_module;
use super::table::KEPT_SUFFIX;
use super::{Files, port_width, render};
use crate::dataflow::Design;
use crate::target::Family;

/// Within `synth/`.
pub const PATH_LISTING: &str = "work/longest_path.txt";

pub struct Placement {
    pub package: Option<String>,
    pub speed_grade: Option<u8>,
    pub clock_mhz: f64,
    pub seed: u32,
}

/// How nextpnr is called, from `synth/work/`. Its WebAssembly build can mistake any other path than a plain name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Router {
    pub program: String,
    pub arguments: Vec<String>,
}

#[derive(Template)]
#[template(path = "harness.v")]
struct Harness<'a> {
    top: &'a str,
    input_width: usize,
    output_width: usize,
}

#[derive(Template)]
#[template(path = "synth.ys")]
struct YosysScript<'a> {
    device: &'a str,
    top: &'a str,
    root: &'a str,
    sources: &'a [String],
    modules: Vec<String>,
    command: &'a str,
    /// The modules that may use the wide functions that `command` forbids.
    wide_modules: Vec<&'a str>,
}

#[derive(Template)]
#[template(path = "synth.sh")]
struct RunScript<'a> {
    router: Option<&'a Router>,
    timing: Option<String>,
}

/// The Yosys commands that list the longest path of an AMD netlist. They read the cell library afresh, because
/// `synth_xilinx` ends by stripping the delays from carry chains and LUT memory, which cuts every path through them.
pub fn timing_commands(top: &str) -> String {
    format!(
        "read_json work/netlist.json; delete =A:blackbox =A:whitebox; \
         read_verilog -lib -specify +/xilinx/cells_sim.v; setattr -mod -unset keep_hierarchy; flatten; \
         tee -q -o {PATH_LISTING} sta {top}"
    )
}

fn router(design: &Design, placement: &Placement) -> Option<Router> {
    let device = design.device;
    let (part, package) = (device.part.as_ref()?, placement.package.as_ref().or(device.package.as_ref())?);
    let (family, own) = match device.family {
        Family::Ecp5 => ("ecp5", format!("--speed {} --lpf-allow-unconstrained", placement.speed_grade.unwrap_or(6))),
        _ => ("ice40", "--pcf-allow-unconstrained".to_string()),
    };
    let arguments = format!(
        "--{part} --package {package} {own} --freq {} --timing-allow-fail --seed {} \
         --json netlist.json --report routed.json --log nextpnr.log --quiet",
        placement.clock_mhz, placement.seed
    );
    Some(Router {
        program: format!("nextpnr-{family}"),
        arguments: arguments.split_whitespace().map(str::to_string).collect(),
    })
}

/// Adds `synth/` to the files. Returns the router, if the device has one.
pub fn write(
    design: &Design,
    top: &str,
    sources: &[String],
    placement: &Placement,
    files: &mut Files,
) -> Option<Router> {
    let router = router(design, placement);
    let root = if router.is_some() { format!("{top}_harness") } else { top.to_string() };
    if router.is_some() {
        let harness =
            Harness { top, input_width: port_width(design.input()), output_width: port_width(design.output()) };
        files.insert(format!("synth/{root}.v"), render(&harness));
    }
    let command = match design.device.family {
        Family::Ice40 if design.device.capacity.dsp > 0.0 => "synth_ice40 -dsp",
        Family::Ice40 => "synth_ice40",
        // Wide functions copy LUTs for a speed that routing takes away again.
        Family::Ecp5 => "synth_ecp5 -nowidelut",
        Family::Xc7 => "synth_xilinx -family xc7 -flatten -noiopad -noclkbuf",
        Family::Xcup => "synth_xilinx -family xcup -uram -flatten -noiopad -noclkbuf",
    };
    let tables =
        sources.iter().filter_map(|source| source.strip_suffix(".v")).filter(|name| name.ends_with(KEPT_SUFFIX));
    let wide_modules = tables.filter(|_| design.device.family == Family::Ecp5).collect();
    let modules = design.blocks.iter().map(|block| block_module(top, &block.name)).collect();
    files.insert(
        "synth/synth.ys".to_string(),
        render(&YosysScript { device: &design.device.name, top, root: &root, sources, modules, command, wide_modules }),
    );
    let timing = design.device.family.is_amd().then(|| timing_commands(top));
    files.insert("synth/run.sh".to_string(), render(&RunScript { router: router.as_ref(), timing }));
    router
}
