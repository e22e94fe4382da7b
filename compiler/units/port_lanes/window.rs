//! The words of a line buffer that an input port feeds.

use super::prices::{Prices, cheapest};
use crate::bits::index_bits;
use crate::target::Term;
use crate::units::Format;
use crate::units::line_buffer::LineBuffer;
use crate::units::memory::Memory;

/// The words of a ring beyond those of its pixels.
const SPARE_WORDS: usize = 4;
const ADDRESS_CYCLES: usize = 2;
/// The columns that are taken to differ in the table of an axis.
const TABLE_COLUMNS: usize = 6;

/// The tables of the two axes, and their counters.
fn steering(buffer: &LineBuffer) -> f64 {
    let prices = Prices(buffer.device);
    let axes = [&buffer.steering.rows, &buffer.steering.columns];
    let each = axes.map(|axis| {
        let (table, _) = prices.memory(Memory::rom(axis.entries.len(), TABLE_COLUMNS));
        table + prices.counters(axis.counts())
    });
    each.iter().sum()
}

/// With a ring for each tap of a beat.
fn price(buffer: &LineBuffer, vectors: Format) -> f64 {
    let prices = Prices(buffer.device);
    let depth = buffer.held_pixels * buffer.folds() + SPARE_WORDS;
    let width = buffer.input.width();
    let (ring, read_cycles) = prices.memory(Memory { style: buffer.ram_style, ..Memory::ram(depth, width) });
    let address = f64::from(index_bits(depth));
    let marks = f64::from(buffer.mark_bits());
    let port = ring
        + prices.logic(Term::WindowPorts, address * if buffer.turns() > 1 { 4.0 } else { 3.0 }, 2.0 * address + 4.0)
        + prices.selection(1 + usize::from(buffer.steering.is_padded), width);
    port * buffer.ports as f64
        + prices.counters([depth, buffer.turns(), buffer.folds()])
        + steering(buffer)
        + prices.logic(Term::Windows, 4.0 * address + 6.0 * marks, address + 2.0 * marks)
        + prices.queue(ADDRESS_CYCLES + read_cycles, 1, buffer.output.width())
        + prices.gearbox(buffer.output, vectors)
}

/// The lanes of the port, where any of the `buffers` could give a consumer its `vectors`.
pub fn lanes<'a>(buffers: impl Iterator<Item = &'a LineBuffer<'a>>, vectors: Format) -> Option<usize> {
    cheapest(buffers, |buffer| price(buffer, vectors)).map(|buffer| buffer.input.lanes)
}
