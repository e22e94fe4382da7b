//! The FIFO on a link (`pleat_fifo`). Its timing is part of the link's: a beat may leave in the cycle in
//! which it comes, and its place is free in the cycle after it left.

use super::Link;
use super::instance::Instance;
use super::memory::Memory;
use crate::bits::index_bits;
use crate::target::{Device, Family, Resources};

pub const MAX_DEPTH: usize = 1 << 24;

pub struct Fifo {
    memory: Memory,
}

impl Fifo {
    pub fn on(link: &Link) -> Option<Self> {
        (link.depth > 0).then(|| Self { memory: Memory::ram(link.depth, link.format.width()) })
    }

    pub fn bits(&self) -> usize {
        self.memory.depth * self.memory.width
    }

    pub fn style(&self, device: &Device) -> &'static str {
        match self.memory.depth {
            _ if self.memory.is_block(device) => "block",
            2.. if device.family != Family::Ice40 => "distributed",
            _ => "registers",
        }
    }

    pub fn cost(&self, device: &Device) -> Resources {
        let (width, counters) = (self.memory.width as f64, f64::from(index_bits(self.memory.depth)));
        let storage = match self.memory.is_block(device) {
            true => {
                self.memory.cost(device) + Resources::logic(if device.family.is_amd() { 0.0 } else { width }, width)
            }
            false => self.memory.in_luts(device),
        };
        storage + Resources::logic(width + 4.0 + 6.0 * counters, 4.0 + 3.0 * counters)
    }

    pub fn instance(&self, device: &Device) -> Instance {
        let block = self.memory.is_block(device).into();
        Instance::of("fifo").numbers([("WIDTH", self.memory.width), ("DEPTH", self.memory.depth), ("BLOCK", block)])
    }
}
