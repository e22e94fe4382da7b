//! The Verilog names of a design's streams.

use crate::analysis::pace::Work;
use crate::bits::bits_for;
use crate::design::{Design, Pin, Port};

// A name with a port's label is STEM_LABEL, and perhaps a fixed ending such as `_valid`. No block's name starts with one
// of these stems, so no label can clash with another name.

/// The prefix of an input's signals on the top module.
pub fn input_prefix(port: &Port) -> String {
    port.named("s_axis")
}

pub fn output_prefix(port: &Port) -> String {
    port.named("m_axis")
}

/// The stream from an input to its reader, and the testbench's name for that port.
pub fn input(port: &Port) -> String {
    port.named("input")
}

/// The testbench's name for an output port.
pub fn output(port: &Port) -> String {
    port.named("output")
}

/// With instrumentation, the stream from an input port to the control module.
pub fn ahead_of_generator(port: &Port) -> String {
    port.named("port")
}

/// The wires in the top module, for a link between blocks or ports.
pub fn between_blocks(design: &Design, link: usize) -> String {
    match design.block_of(design.links[link].from) {
        Some(block) => format!("{}_{}", design.blocks[block].name, block_port("out", link, design.links_out_of(block))),
        None => input(design.port_at(link).expect("a link that no unit writes is an input")),
    }
}

/// A block's port for one of its `links` in one direction. They are numbered where there are several.
pub fn block_port(direction: &str, link: usize, links: impl Iterator<Item = usize>) -> String {
    let links: Vec<usize> = links.collect();
    if links.len() == 1 {
        return direction.to_string();
    }
    let number = links.iter().take_while(|&&other| other != link).count();
    format!("{direction}{number}")
}

/// The last part of a link's name, which says where it leads within its reader's block.
fn pin(design: &Design, link: usize) -> String {
    design.link_name(link).split('.').next_back().unwrap_or_default().to_string()
}

pub fn fifo(design: &Design, link: usize) -> String {
    format!("{}_fifo", pin(design, link))
}

pub fn slice(design: &Design, link: usize) -> String {
    format!("{}_slice", pin(design, link))
}

/// Within `block`, the wires at the producer's end of a link, or at the port through which it enters.
pub fn written(design: &Design, link: usize, block: usize) -> String {
    let is_inside = |end: Option<Pin>| design.block_of(end) == Some(block);
    if !is_inside(design.links[link].from) {
        block_port("in", link, design.links_into(block))
    } else if !is_inside(design.links[link].to) {
        block_port("out", link, design.links_out_of(block))
    } else if design.links[link].depth > 0 {
        format!("to_{}", fifo(design, link))
    } else {
        behind_fifo(design, link)
    }
}

/// The wires into a link's register slice, or else into its consumer.
pub fn behind_fifo(design: &Design, link: usize) -> String {
    let reader = if design.links[link].slice.is_some() { slice(design, link) } else { pin(design, link) };
    format!("to_{reader}")
}

/// Within the consumer's block, the wires at its end of a link.
pub fn read(design: &Design, link: usize, block: usize) -> String {
    let is_wire = design.links[link].depth == 0 && design.links[link].slice.is_none();
    if is_wire { written(design, link, block) } else { format!("to_{}", pin(design, link)) }
}

/// The wire that shows how full a link's FIFO is, at its block's port and in the top module.
pub fn fill(design: &Design, link: usize) -> String {
    format!("{}_fill", design.link_name(link).replace('.', "_"))
}

pub fn fill_bits(design: &Design, link: usize) -> usize {
    bits_for(design.links[link].depth as u128) as usize
}

/// Conditions on the streams at a unit's pins.
pub struct Handshake {
    /// The unit has a beat to move.
    pub offered: String,
    pub moves: String,
}

/// Only for a unit whose work shows at its pins. `scope` goes ahead of the names of the block's wires.
pub fn handshake(design: &Design, unit: usize, scope: &str) -> Option<Handshake> {
    let block = design.units[unit].block;
    let is_own = |pin: Option<Pin>| pin.is_some_and(|pin| pin.unit == unit);
    let links = design.links.iter().enumerate();
    let streams: Vec<String> = match Work::of(&design.units[unit]) {
        Work::AtInput => {
            let inputs = links.filter(|(_, link)| is_own(link.to));
            inputs.map(|(index, _)| read(design, index, block)).collect()
        }
        Work::AtOutput => {
            let outputs = links.filter(|(_, link)| is_own(link.from));
            outputs.map(|(index, _)| written(design, index, block)).collect()
        }
        Work::Inside => return None,
    };
    let valids: Vec<String> = streams.iter().map(|stream| format!("{scope}{stream}_valid")).collect();
    let offered = valids.join(" && ");
    Some(Handshake { moves: format!("{offered} && {scope}{}_ready", streams[0]), offered })
}
