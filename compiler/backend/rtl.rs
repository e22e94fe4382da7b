//! The design's own Verilog: a top module for each device, and a module for each block.

use askama::Template;
use indexmap::{IndexMap, IndexSet};

use super::circuit::CircuitModule;
use super::control::{Control, PORT_STREAM, fill_bits};
use super::devices::{self, PortSignal, StreamPort};
use super::table::TableModule;
use super::{Files, concatenation, library, names, port_width, registers, render};
use crate::analysis::pace::pacing_unit;
use crate::dataflow::fifo::Fifo;
use crate::dataflow::instance::{Instance, Piece};
use crate::dataflow::{Design, Format};
use crate::network::Network;
use crate::network::datatype::PortType;
use crate::passes::floorplan::{Floorplan, part_name};

#[derive(Template)]
#[template(path = "cell.v")]
pub(super) struct Cell {
    module: String,
    name: String,
    parameters: Vec<(&'static str, String)>,
    pub connections: Vec<(String, String)>,
}

impl Cell {
    pub fn new(module: String, name: String, parameters: Vec<(&'static str, String)>) -> Self {
        let connections = ["clk", "rst_n"].map(|signal| (signal.to_string(), signal.to_string())).to_vec();
        Self { module, name, parameters, connections }
    }

    fn connect(&mut self, port: &str, streams: &[String]) {
        for part in ["data", "valid", "ready"] {
            self.connections.push((
                format!("{port}_{part}"),
                concatenation(streams.iter().map(|stream| format!("{stream}_{part}"))),
            ));
        }
    }
}

pub(super) struct Signal {
    pub name: String,
    pub width: usize,
}

#[derive(Template, Default)]
#[template(path = "block.v")]
struct BlockModule {
    module: String,
    summary: String,
    inputs: Vec<Signal>,
    outputs: Vec<Signal>,
    /// The outputs to the counters.
    monitors: Vec<Signal>,
    streams: Vec<Signal>,
    wires: Vec<Signal>,
    assignments: Vec<(String, String)>,
    partly_used: Vec<String>,
    cells: Vec<Cell>,
}

impl BlockModule {
    /// Places a generated module beside a unit, and joins each of its ports to the unit's `PART_PORT`.
    fn add_part(&mut self, unit: &mut Cell, part: &str, module: String, ports: Vec<(&str, usize)>) {
        let name = format!("{}_{part}", unit.name);
        let mut connections = vec![("clk".to_string(), "clk".to_string())];
        for (port, width) in ports {
            self.wires.push(Signal { name: format!("{name}_{port}"), width });
            unit.connections.push((format!("{part}_{port}"), format!("{name}_{port}")));
            connections.push((port.to_string(), format!("{name}_{port}")));
        }
        self.cells.push(Cell { module, name, parameters: Vec::new(), connections });
    }
}

struct Port {
    summary: String,
    stream: String,
    width: usize,
    port_width: usize,
    inversion: String,
}

#[derive(Template)]
#[template(path = "top.v")]
struct TopModule<'a> {
    module: &'a str,
    /// The device, if there are several.
    part: Option<usize>,
    ports: &'a [StreamPort],
    register_ports: Vec<PortSignal>,
    /// With instrumentation, whether the stream ports work.
    stream_ports: Option<bool>,
    input: Option<Port>,
    output: Option<Port>,
    links: Vec<(&'a StreamPort, Signal)>,
    streams: Vec<Signal>,
    wires: Vec<Signal>,
    cells: Vec<Cell>,
}

struct Writer<'a> {
    design: &'a Design<'a>,
    top: &'a str,
    control: Option<&'a Control>,
    /// The wires in the top module from the blocks to the counters.
    monitors: Vec<Signal>,
    /// Sources by module name.
    modules: IndexMap<String, String>,
    library: IndexSet<&'static str>,
}

const STATES: [&str; 2] = ["busy", "blocked"];

pub fn block_module(top: &str, block: &str) -> String {
    format!("{top}_{block}")
}

impl Writer<'_> {
    fn is_monitored(&self) -> bool {
        self.control.is_some_and(|control| control.meter.is_some())
    }

    /// Leads a unit's state to the block's ports, if it sets the block's pace.
    fn monitor(&self, block: &mut BlockModule, cell: &mut Cell, unit: usize) {
        let (design, placed) = (self.design, &self.design.units[unit]);
        let own = STATES.map(|state| format!("{}_{state}", placed.name));
        if library::has_monitor(placed.instance(design.device).module) {
            cell.connections.extend(STATES.map(str::to_string).into_iter().zip(own.clone()));
            block.wires.extend(own.clone().map(|name| Signal { name, width: 1 }));
            block.partly_used.extend(own.clone());
        }
        if unit == pacing_unit(design, placed.block) {
            let states = names::handshake(design, unit, "")
                .map_or(own, |[offered, moves]| [moves.clone(), format!("{offered} && !({moves})")]);
            let wires = STATES.map(|state| format!("{}_{state}", design.blocks[placed.block].name));
            block.monitors.extend(wires.clone().map(|name| Signal { name, width: 1 }));
            block.assignments.extend(wires.into_iter().zip(states));
        }
    }

    fn library_cell(&mut self, name: String, instance: &Instance) -> Cell {
        self.library.insert(instance.module);
        Cell::new(format!("{}_{}", self.top, instance.module), name, instance.parameters.clone())
    }

    fn add_unit(&mut self, block: &mut BlockModule, unit: usize) {
        let (design, placed) = (self.design, &self.design.units[unit]);
        let (mut inputs, mut outputs) = (Vec::new(), vec![String::new(); placed.unit.outputs().len()]);
        for (index, link) in design.links.iter().enumerate() {
            if let Some(pin) = link.from.filter(|pin| pin.unit == unit) {
                outputs[pin.index] = names::written(design, index, placed.block);
            }
            if link.to.is_some_and(|pin| pin.unit == unit) {
                let (written, read) =
                    (names::written(design, index, placed.block), names::read(design, index, placed.block));
                if design.block_of(link.from) == Some(placed.block) {
                    block.streams.push(Signal { name: written.clone(), width: link.format.width() });
                }
                if let Some(fifo) = Fifo::on(link) {
                    let mut cell = self.library_cell(names::fifo(design, index), &fifo.instance(design.device));
                    cell.connect("in", &[written]);
                    cell.connect("out", std::slice::from_ref(&read));
                    if self.is_monitored() {
                        cell.connections.push(("held".to_string(), names::fill(design, index)));
                        block
                            .monitors
                            .push(Signal { name: names::fill(design, index), width: fill_bits(design, index) });
                    }
                    block.cells.push(cell);
                    block.streams.push(Signal { name: read.clone(), width: link.format.width() });
                }
                inputs.push(read);
            }
        }
        let instance = placed.instance(design.device);
        let mut cell = self.library_cell(placed.name.clone(), instance);
        cell.connect("in", &inputs);
        if let (Some(pieces), Some(data)) =
            (&instance.wiring, cell.connections.iter_mut().find(|connection| connection.0 == "in_data"))
        {
            let piece = |&Piece { input, start, width }: &Piece| {
                input.map_or(format!("{width}'b0"), |input| format!("{}_data[{start}+:{width}]", inputs[input]))
            };
            data.1 = concatenation(pieces.iter().map(piece));
            block.partly_used.extend(inputs.iter().map(|input| format!("{input}_data")));
        }
        cell.connect("out", &outputs);
        if self.is_monitored() {
            self.monitor(block, &mut cell, unit);
        }
        let owner = format!("{}.{}", design.blocks[placed.block].name, placed.name);
        for table in &instance.tables {
            let module = format!("{}_{}_{}", block.module, placed.name, table.name);
            let module = TableModule::new(module, format!("{} of {owner}", table.name), table);
            self.modules.extend(
                module
                    .core
                    .as_deref()
                    .into_iter()
                    .chain([&module])
                    .map(|module| (module.module.clone(), render(module))),
            );
            let ports = vec![("address", module.address_width), ("data", module.data_width)];
            block.add_part(&mut cell, table.name, module.module, ports);
        }
        if let Some(arithmetic) = &instance.arithmetic {
            let module = CircuitModule::new(format!("{}_{}_dot", block.module, placed.name), owner, arithmetic);
            self.modules.insert(module.module.clone(), render(&module));
            let inputs = module.inputs.iter().map(|input| (input.name, input.port_width));
            let ports = inputs.chain([("sums", module.port_width)]).collect();
            block.add_part(&mut cell, "dot", module.module, ports);
        }
        block.cells.push(cell);
    }

    /// Writes a block's module, and returns its instance for the top module.
    fn add_block(&mut self, index: usize, network: &Network) -> Cell {
        let (design, own) = (self.design, &self.design.blocks[index]);
        let units: Vec<&str> = design.units[own.units.clone()].iter().map(|placed| placed.name.as_str()).collect();
        // A model's names are escaped, and stand neither first nor last, where a tool could take them for a directive.
        let origin = own
            .layer
            .map_or(String::new(), |layer| format!(" (from node \"{}\")", network.layers[layer].node.escape_default()));
        let summary = format!("Block {}{origin}: {}.", own.name, units.join(", "));
        let mut block = BlockModule { module: block_module(self.top, &own.name), summary, ..BlockModule::default() };
        let mut cell = Cell::new(block.module.clone(), own.name.clone(), Vec::new());
        let mut port = |link: usize| {
            let name = names::written(design, link, index);
            cell.connect(&name, &[names::between_blocks(design, link)]);
            Signal { name, width: design.links[link].format.width() }
        };
        block.inputs = design.links_into(index).map(&mut port).collect();
        block.outputs = design.links_out_of(index).map(&mut port).collect();
        own.units.clone().for_each(|unit| self.add_unit(&mut block, unit));
        self.modules.insert(block.module.clone(), render(&block));
        cell.connections.extend(block.monitors.iter().map(|wire| (wire.name.clone(), wire.name.clone())));
        self.monitors.extend(block.monitors);
        cell
    }

    fn port(&self, link: usize, kind: PortType) -> Port {
        let format @ Format { rows, channels, lanes, bits } = self.design.links[link].format;
        Port {
            summary: format!("{rows} x {channels} elements of {kind} a frame, {lanes} a beat."),
            stream: names::between_blocks(self.design, link),
            width: format.width(),
            port_width: port_width(format),
            inversion: match kind.inverted_bits() {
                0 => String::new(),
                mask => format!(" ^ {{{lanes}{{{bits}'h{mask:x}}}}}"),
            },
        }
    }

    /// The cell that ends the output's frames.
    fn marker(&mut self, output: &Port) -> Cell {
        let format = self.design.output();
        let last_width = format.last_lanes() * format.bits as usize;
        let marker = Instance::of("output").numbers([
            ("WIDTH", format.width()),
            ("LAST_WIDTH", last_width),
            ("BEATS", format.row_beats()),
            ("ROWS", format.rows),
        ]);
        let mut marker = self.library_cell("output_port".to_string(), &marker);
        let beat = format!("{}_data{}", output.stream, output.inversion);
        let leaves = match self.is_monitored() {
            true => format!("{0}_valid && {0}_ready", output.stream),
            false => "m_axis_tvalid && m_axis_tready".to_string(),
        };
        let connections = [("leaves", leaves.as_str()), ("beat", &beat), ("data", "result"), ("last", "m_axis_tlast")];
        marker.connections.extend(connections.map(|(port, signal)| (port.to_string(), signal.to_string())));
        marker
    }

    /// Returns its ports.
    fn add_top(&mut self, network: &Network, floorplan: &Floorplan, device: usize) -> Vec<PortSignal> {
        let (design, blocks) = (self.design, floorplan.parts[device].clone());
        let mut cells: Vec<Cell> = blocks.clone().map(|block| self.add_block(block, network)).collect();
        let ports = &devices::ports(design, floorplan, device);
        let outer = |is_input: bool| ports.iter().find(|port| port.is_input == is_input && port.crossing.is_none());
        let mut input = outer(true).map(|port| self.port(port.link, network.input.port));
        let output = outer(false).map(|port| self.port(port.link, network.output.port));
        cells.extend(output.as_ref().map(|output| self.marker(output)));
        let signal = |link: usize| Signal {
            name: names::between_blocks(design, link),
            width: design.links[link].format.width(),
        };
        let entering = ports.iter().filter(|port| port.is_input).map(|port| port.link);
        let mut streams: Vec<Signal> =
            entering.chain(blocks.flat_map(|block| design.links_out_of(block))).map(signal).collect();
        let links = ports.iter().filter(|port| port.crossing.is_some()).map(|port| (port, signal(port.link))).collect();
        let (module, part) =
            (&devices::module(self.top, floorplan.parts.len(), device), floorplan.is_cut().then_some(device));
        let mut wires = std::mem::take(&mut self.monitors);
        let stream_ports = self.control.and_then(|control| Some(control.map.instrumentation?.stream_ports));
        if let Some(input) = input.as_mut().filter(|_| stream_ports.is_some()) {
            input.stream = PORT_STREAM.to_string();
            streams.push(Signal { name: input.stream.clone(), width: input.width });
            wires.push(Signal { name: "generates".to_string(), width: 1 });
        }
        if let Some(control) = self.control {
            self.library.extend(control.library());
            self.modules.insert(control.module(), render(control));
            cells.push(control.cell());
        }
        let register_ports = self.control.map_or(Vec::new(), |_| registers::port_signals());
        let signals = [devices::signals(ports), register_ports.clone()].concat();
        let source = TopModule {
            module,
            part,
            ports,
            register_ports,
            stream_ports,
            input,
            output,
            links,
            streams,
            wires,
            cells,
        };
        self.modules.insert(module.clone(), render(&source));
        signals
    }
}

/// The names of the files in `rtl/`, and the ports of their top modules.
#[derive(Default)]
pub struct Sources {
    pub all: Vec<String>,
    pub by_device: Vec<Vec<String>>,
    /// The ports of each device's top module, without `clk` and `rst_n`.
    pub ports_by_device: Vec<Vec<PortSignal>>,
    /// The same for the whole design.
    pub ports: Vec<PortSignal>,
}

/// Adds `rtl/` to the files.
pub fn write(
    design: &Design,
    floorplan: &Floorplan,
    network: &Network,
    control: Option<&Control>,
    top: &str,
    files: &mut Files,
) -> Sources {
    let mut sources = Sources::default();
    let mut add = |(module, source): (String, String)| {
        let name = format!("{module}.v");
        // The devices share the library.
        if files.insert(format!("rtl/{name}"), source).is_none() {
            sources.all.push(name.clone());
        }
        name
    };
    for device in 0..floorplan.parts.len() {
        let mut writer =
            Writer { design, top, control, monitors: Vec::new(), modules: IndexMap::new(), library: IndexSet::new() };
        sources.ports_by_device.push(writer.add_top(network, floorplan, device));
        let used = writer.library.iter().copied().collect();
        let library = library::with_dependencies(used, top, design.device.family, writer.is_monitored());
        sources.by_device.push(library.into_iter().chain(writer.modules).map(&mut add).collect());
    }
    sources.ports = match floorplan.is_cut() {
        true => devices::signals(&devices::ports(design, &Floorplan::whole(design), 0)),
        false => sources.ports_by_device[0].clone(),
    };
    if floorplan.is_cut() {
        add((top.to_string(), devices::joining_module(design, floorplan, top)));
        for (device, names) in sources.by_device.iter().enumerate() {
            files.insert(format!("rtl/{}.f", part_name(device)), names.join("\n") + "\n");
        }
    }
    files.insert("rtl/files.f".to_string(), sources.all.join("\n") + "\n");
    sources
}
