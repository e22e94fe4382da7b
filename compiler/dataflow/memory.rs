//! What a memory costs in LUTs or in blocks, and the choice between them.

use serde::{Deserialize, Serialize};

use crate::target::{Device, Family, Resources};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RamStyle {
    #[default]
    Auto,
    Block,
    Distributed,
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

    pub fn styled(self, style: RamStyle) -> Self {
        Self { style, ..self }
    }

    /// Without a register on the output.
    pub fn in_luts(self, device: &Device) -> Resources {
        let (depth, width) = (self.depth as f64, self.width as f64);
        let slices = |words: usize, bits: usize| (self.depth.div_ceil(words) * self.width.div_ceil(bits)) as f64;
        let selection = |words: usize| {
            width * (self.depth.div_ceil(words) - 1) as f64 * if device.family.is_amd() { 0.4 } else { 0.8 }
        };
        match (self.is_written, device.family) {
            (false, family) => {
                // A shallow table has only so many different columns.
                let columns = width.min(depth.min(30.0).exp2() - 2.0);
                let leaves = depth / f64::from(1 << family.lut_inputs());
                Resources::logic(columns * (leaves * if family == Family::Ice40 { 1.6 } else { 1.25 }).max(1.0), 0.0)
            }
            _ if self.depth == 1 => Resources::logic(0.0, width),
            (_, Family::Ice40) => Resources::logic(0.8 * width * (depth - 1.0) + depth, width * depth),
            (_, Family::Ecp5) => Resources::logic(6.0 * slices(16, 4) + selection(16), 0.0),
            _ if self.depth <= 32 => Resources::logic(4.0 * slices(32, 6), 0.0),
            _ => Resources::logic(4.0 * slices(64, 3) + selection(64), 0.0),
        }
    }

    fn in_blocks(self, device: &Device) -> Resources {
        let layouts = device
            .family
            .block_shapes()
            .iter()
            .map(|&(depth, width)| (self.depth.div_ceil(depth), self.width.div_ceil(width)));
        let (stacked, across) = layouts.min_by_key(|(stacked, across)| (stacked * across, *stacked)).unwrap_or((1, 1));
        let selection = Resources::logic(0.5 * ((stacked - 1) * self.width) as f64, 0.0);
        Resources { bram: (stacked * across) as f64, bram_bits: (self.depth * self.width) as f64, ..selection }
    }

    pub fn is_block(self, device: &Device) -> bool {
        self.depth > 1
            && match self.style {
                RamStyle::Auto => device.price(self.in_blocks(device)) < device.price(self.in_luts(device)),
                style => style == RamStyle::Block,
            }
    }

    /// With a register on the output.
    pub fn cost(self, device: &Device) -> Resources {
        if self.is_block(device) {
            return self.in_blocks(device);
        }
        let luts = self.in_luts(device);
        luts + Resources::logic(0.0, if self.is_written { self.width as f64 } else { luts.lut.min(self.width as f64) })
    }
}
