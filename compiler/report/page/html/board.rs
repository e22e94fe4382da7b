//! The bitstream, and what the driver and the instrumentation found.

use super::units::{amount, prefixed, shown};
use super::{Block, Fact, Section};
use crate::report::instrumentation::instrumentation_fault;
use crate::report::page::{Page, text};
use crate::report::table::figure;

pub fn section(page: &Page) -> Section {
    let Page { bitstream, throughput_test: driver, validation, instrumentation: counters, .. } = page;
    let mut facts = Vec::new();
    facts.extend(bitstream["fmax_mhz"].as_f64().map(|fmax| {
        let outcome = if bitstream["timing_met"] == true { "meets" } else { "misses" };
        let note = format!("{outcome} {} MHz on {}", shown(&bitstream["clock_mhz"], figure), text(&bitstream["board"]));
        Fact::new("Bitstream", format!("{} MHz", amount(fmax)), text(&bitstream["level"])).noting(note)
    }));
    facts.extend(bitstream["LUT"].as_f64().map(|luts| {
        let note = format!("with the bridge's {}", shown(&bitstream["bridge"]["LUT"], figure));
        Fact::new("Logic", format!("{} LUT", figure(luts)), "synthesized").noting(note)
    }));
    facts.extend(driver["throughput[images/s]"].as_f64().map(|rate| {
        let link = shown(&driver["link_bandwidth[MB/s]"], |rate| prefixed(rate * 1e6, "B/s"));
        Fact::new("Driver", format!("{} frames/s", amount(rate)), text(&driver["level"]))
            .noting(format!("a batch of {}, over a link of {link}", shown(&driver["batch_size"], figure)))
    }));
    facts.extend(validation["top-1_accuracy"].as_f64().map(|accuracy| {
        Fact::new("Top-1 accuracy", format!("{}%", figure(accuracy)), text(&validation["level"]))
            .noting(format!("of {} frames", shown(&validation["frames"], figure)))
    }));
    facts.extend(counters["throughput_fps"].as_f64().map(|rate| {
        let fault = instrumentation_fault(counters);
        Fact::new("Instrumentation", format!("{} frames/s", amount(rate)), text(&counters["level"]))
            .noting(fault.unwrap_or("with no link in the way"))
    }));
    facts.extend(page.board_power["avg_total_power"].as_f64().map(|milliwatts| {
        let level = text(&page.board_power["level"]);
        let note = if level == "measured" { "the sensors' mean" } else { "by the sensors, and not this design's" };
        Fact::new("Power", prefixed(milliwatts / 1e3, "W"), level).noting(note)
    }));
    let mut blocks = Vec::new();
    blocks.extend((!facts.is_empty()).then_some(Block::Facts(facts)));
    if [driver, validation, counters].iter().any(|report| report["level"] == "simulated") {
        blocks.push(Block::text("A simulated figure comes from Verilator, in simulated time, and not from a board."));
    }
    let commands = [
        (bitstream, "The bitstream: `pleat build --board NAME`, then `pleat bitstream DIR`"),
        (driver, "The driver's throughput test: `pleat drive DIR --port PORT`"),
        (counters, "The instrumentation: `pleat build --instrument`, then `pleat sim DIR` or `pleat drive`"),
    ];
    // Without a router there is no bitstream, and nothing to drive.
    let commands = commands.into_iter().skip(if page.levels.routed.command.is_some() { 0 } else { 2 });
    blocks.extend(commands.filter(|(report, _)| report.is_null()).map(|(_, text)| Block::not_run(text)));
    Section::new("board", "Board", blocks)
}
