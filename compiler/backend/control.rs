//! The control module: the registers, and the instruments behind them.

use askama::Template;

use super::devices::PortSignal;
use super::names;
use super::registers::{self, Access, CHECKSUM_PAGE, FIFO_PAGE, Generator, LAYER_PAGE, Register, RegisterMap};
use super::rtl::{Cell, LOAD_BUS, Signal};
use super::weights::store::LoadBus;
use super::weights::{DATA, SELECT};
use crate::analysis::timeline::most_frames_inside;
use crate::bits::{bits_for, index_bits};
use crate::dataflow::control::{CONTROL, Instrumentation};
use crate::dataflow::memory::Memory;
use crate::dataflow::{Design, Format};
use crate::error::{Error, Result};
use crate::network::Network;
use crate::passes::Compiled;

/// Each page of the register map has room for so many.
const MOST_WATCHED: usize = 1024;

/// The generator, the timers and the counters.
pub struct Meter {
    pub generator: Generator,
    input: Format,
    frames_inside: usize,
    stamps_in_blocks: u8,
    averages_in_blocks: u8,
    layers: usize,
    index_bits: u32,
    /// The wires that show how full each is.
    fifos: Vec<Signal>,
}

struct Checksum {
    name: String,
    stream: String,
    format: Format,
}

#[derive(Template)]
#[template(path = "control.v")]
pub struct Control {
    top: String,
    pub map: RegisterMap,
    pub meter: Option<Meter>,
    checksums: Vec<Checksum>,
    loader: Option<LoadBus>,
    axil: Vec<PortSignal>,
    ports: Vec<PortSignal>,
    /// The top module's signal for each of the ports.
    connections: Vec<String>,
}

impl Meter {
    fn new(design: &Design, network: &Network, asked: Instrumentation) -> Result<Self> {
        let ranges = || network.input_stream.ranges.iter();
        let (low, high) = ranges().fold((0, i64::MAX), |(low, high), range| (range.low.max(low), range.high.min(high)));
        if low > high {
            let message = "no value is legal in all channels of the input, so the generator has none to make";
            return Err(Error::input("instrumentation", message, "let the hardware take raw values: --input-datatype"));
        }
        // A frame's time leaves the queue a cycle after the frame.
        let frames_inside = most_frames_inside(design) + 1;
        let in_blocks = |depth: usize| Memory::ram(depth, 32).is_block(design.device).into();
        let fifo = |link: usize| Signal { name: names::fill(design, link), width: fill_bits(design, link) };
        Ok(Self {
            generator: Generator { low, high, average_frames: asked.average_frames, stream_ports: asked.stream_ports },
            input: design.input(),
            frames_inside,
            stamps_in_blocks: in_blocks(frames_inside),
            averages_in_blocks: in_blocks(asked.average_frames + 1),
            layers: design.blocks.len(),
            index_bits: index_bits(design.blocks.len()),
            fifos: design.fifo_links().map(fifo).collect(),
        })
    }
}

pub fn fill_bits(design: &Design, link: usize) -> usize {
    bits_for(design.links[link].depth as u128) as usize
}

#[rustfmt::skip]
const METER_REGISTERS: [(&str, Access, &str, &str); 16] = [
    ("cfg", Access::ReadWrite, "{period, is_running}",
        "Bit 0 starts and stops the generator, and reads 1 until its last frame has left. \
         Bits 31:1 are the fewest cycles between the starts of two frames"),
    ("seed", Access::ReadWrite, "{16'b0, seed}", "The generator's seed, 16 bits"),
    ("frames", Access::ReadWrite, "{16'b0, frames}", "The frames that a run makes, 16 bits; 0 for no end"),
    ("status", Access::Read, "{29'b0, is_full, underflow, overflow}",
        "Bit 0: more frames were inside than could be timed. Bit 1: a frame came out that had not gone in. \
         Bit 2: the cycle counters have stopped, after 2^32 cycles"),
    ("run_frames", Access::Read, "run_frames", "The frames that have come out"),
    ("run_cycles", Access::Read, "run_cycles", "From the first input beat to the last work or output beat"),
    ("latency", Access::Read, "latency", "The last frame's cycles from its first beat in to its last beat out"),
    ("min_latency", Access::Read, "min_latency", "The least latency; all ones at first"),
    ("interval", Access::Read, "interval", "The cycles between the ends of the last two frames"),
    ("checksum", Access::Read, "output_checksum_value", CHECKSUM_MEANING),
    ("lat_sum_lo", Access::Read, "lat_sum[31:0]", "The sum of the last latencies, bits 31:0"),
    ("lat_sum_hi", Access::Read, "lat_sum[63:32]", "Its bits 63:32"),
    ("lat_fill", Access::Read, "lat_fill", "The latencies in that sum"),
    ("int_sum_lo", Access::Read, "int_sum[31:0]", "The sum of the last intervals, bits 31:0"),
    ("int_sum_hi", Access::Read, "int_sum[63:32]", "Its bits 63:32"),
    ("int_fill", Access::Read, "int_fill", "The intervals in that sum"),
];
const LOADER_REGISTERS: [(&str, u16, &str); 2] = [
    ("weights_select", SELECT, "The number of the memory that is then filled from its first word on"),
    ("weights_data", DATA, "That memory's next word"),
];
const METER_START: u32 = 0x40;
const CLEAR: u32 = 0x3c;
const CHECKSUM_MEANING: &str = "Bits 23:0 are the signature of all frames so far, and bits 31:24 count them";
const COUNTERS: [(&str, &str); 3] = [
    ("busy_cycles", "The cycles in which the layer worked"),
    ("starved_cycles", "Those in which it had no input"),
    ("blocked_cycles", "Those in which it had no room for a result"),
];

impl Control {
    /// `None` for a design without registers.
    pub fn of(compiled: &Compiled, network: &Network, top: &str) -> Result<Option<Self>> {
        let design = &compiled.design;
        let (watches, loader) = (design.control.watches(), LoadBus::of(design));
        if !watches && loader.is_none() {
            return Ok(None);
        }
        let refusal = |message: String, remedy| Err(Error::input("instrumentation", message, remedy));
        if compiled.floorplan.is_cut() {
            let message = "a design that is cut across devices has no registers, which instrumentation, `output_hook` and \
                           `runtime_writeable_weights` need";
            return refusal(message.to_string(), "leave them out, or build for one device");
        }
        if watches && design.blocks.len().max(design.fifo_links().count()) > MOST_WATCHED {
            let message = format!("the registers have room for {MOST_WATCHED} layers and as many FIFOs");
            return refusal(message, "leave out --instrument and `output_hook`");
        }
        let mut control = Self {
            top: top.to_string(),
            map: RegisterMap::default(),
            meter: None,
            checksums: Vec::new(),
            loader,
            axil: registers::port_signals(),
            ports: Vec::new(),
            connections: Vec::new(),
        };
        for signal in registers::port_signals() {
            control.connect(&signal.name, signal.width, signal.enters, &signal.name);
        }
        let meaning = "Any write clears the checksums, the counters and the flags, as the start of a run does";
        control.map.registers.extend(watches.then(|| Register::new("clear", CLEAR, Access::Write, "", meaning)));
        if let Some(bus) = loader {
            control.connect(LOAD_BUS, bus.width(), false, LOAD_BUS);
            let register =
                |(name, offset, meaning): (_, u16, _)| Register::new(name, offset.into(), Access::Write, "", meaning);
            control.map.registers.extend(LOADER_REGISTERS.map(register));
        }
        if let Some(asked) = design.control.instrumentation {
            control.add_meter(design, Meter::new(design, network, asked)?);
        }
        for (offset, &block) in (CHECKSUM_PAGE..).step_by(4).zip(&design.control.hooked) {
            let name = &design.blocks[block].name;
            design.links_out_of(block).for_each(|link| control.add_checksum(design, name, link));
            let (name, value) = (format!("{name}.checksum"), format!("{name}_checksum_value"));
            control.map.registers.push(Register::new(name, offset, Access::Read, value, CHECKSUM_MEANING));
        }
        control.map.registers.sort_by_key(|register| register.offset);
        Ok(Some(control))
    }

    fn connect(&mut self, name: &str, width: usize, enters: bool, outside: &str) {
        self.ports.push(PortSignal { name: name.to_string(), width, enters });
        self.connections.push(outside.to_string());
    }

    fn add_checksum(&mut self, design: &Design, subject: &str, link: usize) {
        let (name, stream) = (format!("{subject}_checksum"), names::between_blocks(design, link));
        let checksum = Checksum { name, stream, format: design.links[link].format };
        let Checksum { name, stream, format } = &checksum;
        self.connect(&format!("{name}_moves"), 1, true, &format!("{stream}_valid && {stream}_ready"));
        self.connect(&format!("{name}_data"), format.width(), true, &format!("{stream}_data"));
        self.checksums.push(checksum);
    }

    fn add_meter(&mut self, design: &Design, meter: Meter) {
        for (stream, enters) in [(PORT_STREAM, true), ("input", false)] {
            for (part, width, enters) in
                [("data", meter.input.width(), enters), ("valid", 1, enters), ("ready", 1, !enters)]
            {
                self.connect(&format!("{stream}_{part}"), width, enters, &format!("{stream}_{part}"));
            }
        }
        let output = design.links.len() - 1;
        let stream = names::between_blocks(design, output);
        self.connect("generates", 1, false, "generates");
        self.connect("frame_ends", 1, true, &format!("{stream}_valid && {stream}_ready && m_axis_tlast"));
        for state in ["busy", "blocked"] {
            let wires = design.blocks.iter().map(|block| format!("{}_{state}", block.name));
            self.connect(state, meter.layers, true, &super::concatenation(wires));
        }
        self.add_checksum(design, "output", output);
        meter.fifos.iter().for_each(|fifo| self.connect(&fifo.name, fifo.width, true, &fifo.name));

        let registers = &mut self.map.registers;
        for (offset, (name, access, value, meaning)) in (METER_START..).step_by(4).zip(METER_REGISTERS) {
            registers.push(Register::new(name, offset, access, value, meaning));
        }
        for ((offset, link), fifo) in (FIFO_PAGE..).step_by(4).zip(design.fifo_links()).zip(&meter.fifos) {
            let (name, value) = (format!("{}.highest_fill", design.link_name(link)), format!("{}_highest", fifo.name));
            registers.push(Register::new(name, offset, Access::Read, value, "The most beats that the FIFO has held"));
        }
        for (start, block) in (LAYER_PAGE..).step_by(16).zip(&design.blocks) {
            for (offset, (counter, meaning)) in (start..).step_by(4).zip(COUNTERS) {
                registers.push(Register::new(format!("{}.{counter}", block.name), offset, Access::Read, "", meaning));
            }
        }
        self.map.instrumentation = Some(meter.generator);
        self.meter = Some(meter);
    }

    pub fn module(&self) -> String {
        format!("{}_{CONTROL}", self.top)
    }

    /// The modules of the library that it instantiates.
    pub(super) fn library(&self) -> Vec<&'static str> {
        let source = super::render(self);
        let is_used = |name: &&str| source.contains(&format!("  {}_{name} ", self.top));
        super::library::names().filter(is_used).collect()
    }

    /// Its instance in the top module.
    pub(super) fn cell(&self) -> Cell {
        let parameters = Vec::from_iter(self.meter.as_ref().map(|_| ("STREAM_PORTS", "STREAM_PORTS".to_string())));
        let mut cell = Cell::new(self.module(), CONTROL.to_string(), parameters);
        cell.connections.extend(self.ports.iter().map(|port| port.name.clone()).zip(self.connections.clone()));
        cell
    }
}

/// In the top module, the stream from the input port to the control module.
pub const PORT_STREAM: &str = "port";
