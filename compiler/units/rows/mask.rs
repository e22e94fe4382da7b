//! The unit that applies the constant mask of a Softmax (`pleat_mask`).

use crate::bits::index_bits;
use crate::integer::RowMask;
use crate::target::{Device, Resources, Term};
use crate::units::bank::Bank;
use crate::units::instance::Instance;
use crate::units::max_plus::Timing;
use crate::units::memory::Memory;
use crate::units::parts::{counters, delay, strided_address};
use crate::units::paths::{Handshake, Paths};
use crate::units::pipeline_end::PipelineEnd;
use crate::units::stages::Stages;
use crate::units::{Format, Unit};

pub struct Mask<'a> {
    mask: &'a RowMask,
    input: Format,
    memory: Memory,
    read_cycles: usize,
    end: PipelineEnd,
}

impl<'a> Mask<'a> {
    pub fn new(mask: &'a RowMask, input: Format, device: &Device) -> Self {
        let memory = Memory::rom(mask.rows.len() * input.row_beats(), input.lanes);
        let gate_ns = device.delays().lut;
        let mut stages = Stages::new(device);
        let read_cycles = stages.read_constants(&[memory], 0, gate_ns + device.delays().lut_memory_write, device);
        stages.pass(gate_ns);
        let end = PipelineEnd::new(stages.finish_at_once(), 1, input.width() + input.lanes, false, device);
        Self { mask, input, memory, read_cycles, end }
    }
}

impl Unit for Mask<'_> {
    fn role(&self) -> &'static str {
        "mask"
    }

    fn inputs(&self) -> Vec<Format> {
        vec![self.input]
    }

    fn outputs(&self) -> Vec<Format> {
        vec![Format { bits: self.input.bits + 1, ..self.input }]
    }

    fn timing(&self) -> Timing {
        self.end.timing(Timing::default())
    }

    fn paths(&self, _: &Device) -> Paths {
        self.end.paths
    }

    fn handshake(&self, device: &Device) -> Handshake {
        self.end.handshake(1, device)
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let loops = [self.input.row_beats(), self.mask.repeats, self.mask.rows.len()];
        counters(loops, device)
            + strided_address(index_bits(self.memory.depth), loops, device)
            + delay(self.input.width(), self.read_cycles, device)
            + device.logic(Term::Gates, self.input.width() as f64, 0.0)
            + self.end.cost(device)
    }

    fn table_cost(&self, device: &Device) -> Resources {
        self.memory.cost(device)
    }

    fn instance(&self, device: &Device) -> Instance {
        let Format { lanes, bits, .. } = self.input;
        let beats = self.input.row_beats();
        let counted = Bank::new(self.memory, device, |address, word| {
            let row = &self.mask.rows[address / beats];
            for place in (address % beats * lanes..).take(lanes) {
                word.push(row.get(place).is_some_and(|&counts| counts).into(), 1);
            }
        });
        let instance = self.end.configure(Instance::of("mask")).numbers([
            ("LANES", lanes),
            ("BITS", bits as usize),
            ("ROW_BEATS", beats),
            ("REPEATS", self.mask.repeats),
            ("MASKS", self.mask.rows.len()),
            ("READ_CYCLES", self.read_cycles),
        ]);
        instance.rom("counted", counted, self.read_cycles).kept_apart()
    }
}
