//! The FIFO on a link (`pleat_fifo`). Its timing is part of the link's: a beat may leave in the cycle in
//! which it comes, and its place is free in the cycle after it left.

use serde::{Deserialize, Serialize};

use super::instance::Instance;
use super::memory::Memory;
use super::parts::{counters, selection_luts};
use super::paths::{Handshake, Paths, control_ns, counter_ns, register_file_ns};
use crate::bits::bits_for;
use crate::target::{Device, Resources, Term};

pub const MAX_DEPTH: usize = 1 << 24;

/// What a FIFO is built from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Storage {
    #[default]
    Registers,
    Distributed,
    Block,
}

impl Storage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Registers => "registers",
            Self::Distributed => "distributed",
            Self::Block => "block",
        }
    }
}

pub struct Fifo {
    memory: Memory,
}

impl Fifo {
    pub fn new(depth: usize, width: usize) -> Self {
        Self { memory: Memory::ram(depth, width) }
    }

    pub fn storage(&self, device: &Device) -> Storage {
        match self.memory.depth {
            _ if self.memory.is_block(device) => Storage::Block,
            2.. if device.family.has_lut_memory() => Storage::Distributed,
            _ => Storage::Registers,
        }
    }

    pub fn cost(&self, device: &Device) -> Resources {
        let width = self.memory.width as f64;
        let bits = f64::from(bits_for(self.memory.depth as u128));
        let storage = if self.memory.is_block(device) {
            // A register gets around the block's delay, and is a third input of the output's multiplexer.
            let more_luts = selection_luts(3, device) - selection_luts(2, device);
            self.memory.in_blocks(device) + device.logic(Term::Bypasses, more_luts * width, width)
        } else {
            self.memory.in_luts(device)
        };
        storage
            + device.logic(Term::Bypasses, width, 0.0)
            + counters([self.memory.depth; 2], device)
            + device.logic(Term::Queues, 3.0 + 2.0 * bits, 2.0 + bits)
    }

    pub fn paths(&self, device: &Device) -> Paths {
        let delays = device.delays();
        let depth = self.memory.depth;
        let read = if self.memory.is_block(device) {
            self.memory.word_after_ns(1, device)
        } else {
            register_file_ns(depth, device)
        };
        Paths {
            inside: counter_ns(bits_for(depth as u128), device) + delays.lut,
            from_input: delays.lut_memory_write,
            to_output: read + delays.lut,
            through: Some(delays.lut),
        }
    }

    pub fn handshake(&self, device: &Device) -> Handshake {
        let Handshake { valid, ready } = Handshake::usual(device);
        let valid = Paths { through: Some(control_ns(1, device)), ..valid };
        Handshake { valid, ready: Paths { to_output: device.delays().register, ..ready } }
    }

    pub fn instance(&self, device: &Device) -> Instance {
        let block = self.memory.is_block(device).into();
        Instance::of("fifo").numbers([("WIDTH", self.memory.width), ("DEPTH", self.memory.depth), ("BLOCK", block)])
    }
}
