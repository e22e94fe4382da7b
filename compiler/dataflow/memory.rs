//! What a memory costs in LUTs or in blocks, and the choice between them.

use serde::{Deserialize, Serialize};

use super::parts::{registers, selection, selection_luts};
use crate::target::{Device, Family, Resources, Term};

/// The words and the width of one UltraRAM.
pub const ULTRA_SHAPE: (usize, usize) = (4096, 72);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RamStyle {
    #[default]
    Auto,
    Block,
    Distributed,
    /// For written memories alone, since a bitstream cannot fill an UltraRAM.
    Ultra,
}

/// From address to word, for memories that are read in step. A block takes most of a cycle, so a register follows it.
pub fn read_cycles(memories: impl IntoIterator<Item = Memory>, device: &Device) -> usize {
    1 + usize::from(memories.into_iter().any(|memory| memory.chosen_style(device) != RamStyle::Distributed))
}

#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub depth: usize,
    pub width: usize,
    pub is_written: bool,
    pub style: RamStyle,
}

impl Memory {
    pub fn rom(depth: usize, width: usize) -> Self {
        Self { depth, width, is_written: false, style: RamStyle::Auto }
    }

    pub fn ram(depth: usize, width: usize) -> Self {
        Self { is_written: true, ..Self::rom(depth, width) }
    }

    /// A layer's style is for its weights, except that `Ultra` is for its buffers.
    pub fn styled(self, style: RamStyle) -> Self {
        if self.is_written == (style == RamStyle::Ultra) { Self { style, ..self } } else { self }
    }

    /// A table of unknown contents, with a register on the output.
    fn table_in_luts(self, device: &Device) -> Resources {
        // A shallow table has only so many different columns.
        let columns = (self.width as f64).min((self.depth as f64).min(30.0).exp2() - 2.0);
        let leaves = self.depth.div_ceil(1 << device.family.lut_inputs()) as f64;
        device.logic(Term::TableLeaves, columns * leaves, columns)
            + device.logic(Term::TableBranches, columns * (leaves - 1.0) * device.family.branch_luts(), 0.0)
    }

    /// A written memory, without a register on the output.
    pub fn in_luts(self, device: &Device) -> Resources {
        let cells = |words: usize, bits: usize, luts: usize| {
            let count = self.depth.div_ceil(words) * self.width.div_ceil(bits);
            device.logic(Term::Storage, (luts * count) as f64, 0.0)
                + selection(self.depth.div_ceil(words), self.width, device)
        };
        match device.family {
            _ if self.depth == 1 => registers(self.width, device),
            Family::Ice40 => {
                device.logic(Term::Storage, self.depth as f64, (self.width * self.depth) as f64)
                    + selection(self.depth, self.width, device)
            }
            Family::Ecp5 => cells(16, 4, 6),
            Family::Xc7 => std::cmp::min_by(cells(32, 6, 4), cells(64, 3, 4), |a, b| a.lut.total_cmp(&b.lut)),
            Family::Xcup => std::cmp::min_by(cells(32, 14, 8), cells(64, 7, 8), |a, b| a.lut.total_cmp(&b.lut)),
        }
    }

    /// As Yosys lays it out: cut into stretches of a block's depth, which lie side by side in the blocks' width.
    pub fn in_blocks(self, device: &Device) -> Resources {
        let layouts = device.family.block_shapes().iter().map(|shape| {
            let stretches = self.depth.div_ceil(shape.depth);
            let width = if self.is_written { self.width.next_multiple_of(shape.write_bits) } else { self.width };
            let count = (stretches * width).div_ceil(shape.width);
            let choices = (stretches - 1) * self.width + if self.is_written && stretches > 1 { stretches } else { 0 };
            (2 * count * shape.weight + choices, count * shape.blocks, stretches)
        });
        let (_, blocks, stretches) = layouts.min().unwrap_or_default();
        let choices = device.logic(Term::BlockSelection, selection_luts(stretches, device) * self.width as f64, 0.0);
        Resources { bram: blocks as f64, bram_bits: (self.depth * self.width) as f64, ..choices }
    }

    fn in_ultra(self, device: &Device) -> Resources {
        let stretches = self.depth.div_ceil(ULTRA_SHAPE.0);
        let count = (stretches * self.width.next_multiple_of(9)).div_ceil(ULTRA_SHAPE.1);
        Resources {
            uram: count as f64,
            uram_bits: (self.depth * self.width) as f64,
            ..selection(stretches, self.width, device)
        }
    }

    fn cost_as(self, style: RamStyle, device: &Device) -> Resources {
        match style {
            RamStyle::Block => self.in_blocks(device) + registers(self.width, device),
            RamStyle::Ultra => self.in_ultra(device) + registers(self.width, device),
            _ if self.is_written => self.in_luts(device) + registers(self.width, device),
            _ => self.table_in_luts(device),
        }
    }

    /// Never `Auto`.
    pub fn chosen_style(self, device: &Device) -> RamStyle {
        let price = |style: RamStyle| device.price(self.cost_as(style, device));
        match self.style {
            _ if self.depth == 1 => RamStyle::Distributed,
            RamStyle::Auto if price(RamStyle::Block) < price(RamStyle::Distributed) => RamStyle::Block,
            RamStyle::Auto => RamStyle::Distributed,
            style => style,
        }
    }

    pub fn is_block(self, device: &Device) -> bool {
        self.chosen_style(device) == RamStyle::Block
    }

    /// The parameter `STYLE` of `pleat_ram`.
    pub fn style_number(self, device: &Device) -> usize {
        match self.chosen_style(device) {
            RamStyle::Block => 1,
            RamStyle::Ultra => 2,
            _ => 0,
        }
    }

    /// With a register on the output.
    pub fn cost(self, device: &Device) -> Resources {
        self.cost_as(self.chosen_style(device), device)
    }
}
