//! The Verilog names of a design's streams.

use crate::dataflow::Design;

/// The wires in the top module, for a link between blocks or ports.
pub fn between_blocks(design: &Design, link: usize) -> String {
    match design.block_of(design.links[link].from) {
        Some(block) => format!("{}_{}", design.blocks[block].name, block_port("out", link, design.links_out_of(block))),
        None => "input".to_string(),
    }
}

/// A block's port for one of its `links` in one direction. They are numbered where there are several.
pub fn block_port(direction: &str, link: usize, links: impl Iterator<Item = usize>) -> String {
    match links.collect::<Vec<_>>()[..] {
        [_] => direction.to_string(),
        ref links => format!("{direction}{}", links.iter().take_while(|&&other| other != link).count()),
    }
}

fn pin(design: &Design, link: usize) -> String {
    design.link_name(link).split('.').next_back().unwrap_or_default().to_string()
}

pub fn fifo(design: &Design, link: usize) -> String {
    format!("{}_fifo", pin(design, link))
}

/// Within `block`, the wires at the producer's end of a link, or at the port through which it enters.
pub fn written(design: &Design, link: usize, block: usize) -> String {
    match [design.links[link].from, design.links[link].to].map(|pin| design.block_of(pin) == Some(block)) {
        [false, _] => block_port("in", link, design.links_into(block)),
        [true, false] => block_port("out", link, design.links_out_of(block)),
        [true, true] if design.links[link].depth > 0 => format!("to_{}", fifo(design, link)),
        [true, true] => format!("to_{}", pin(design, link)),
    }
}

/// Within the consumer's block, the wires at its end of a link.
pub fn read(design: &Design, link: usize, block: usize) -> String {
    if design.links[link].depth > 0 { format!("to_{}", pin(design, link)) } else { written(design, link, block) }
}
