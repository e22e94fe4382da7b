//! The unit that makes ties go away from zero, behind a requantizer that leaves it a fraction (`pleat_tie_break`).

use super::sets::Sets;
use super::two_roundings::TwoRoundings;
use crate::target::{Device, Resources, Term};
use crate::units::bank::Bank;
use crate::units::instance::{Instance, Sharing};
use crate::units::max_plus::Timing;
use crate::units::memory::{Memory, RamStyle};
use crate::units::parts::{adder_luts, delay, reduction_ns, registers};
use crate::units::paths::{Handshake, Paths, table_ns};
use crate::units::pipeline_end::PipelineEnd;
use crate::units::stages::Pipeline;
use crate::units::{Format, Unit};

/// The steps of the pipeline.
const READ: u32 = 0;
const TIE: u32 = 1;
const INCREMENT: u32 = 2;
const QUEUE: u32 = 3;

pub struct TieBreak<'a> {
    sets: Sets<'a>,
    roundings: &'a TwoRoundings,
    pipeline: Pipeline,
    end: PipelineEnd,
}

impl<'a> TieBreak<'a> {
    pub(super) fn new(sets: Sets<'a>, roundings: &'a TwoRoundings, device: &Device) -> Self {
        let mut stages = sets.first_steps(device);
        stages.step_beside(table_ns(sets.count(), device));
        stages.step(reduction_ns(sets.input().bits + roundings.varying_bits(), device));
        stages.step(device.delays().of_adder(sets.output().bits as usize));
        let pipeline = stages.finish();
        Self { sets, roundings, pipeline, end: sets.end_of(pipeline, 1, device) }
    }

    /// With so many bits for each lane. It is read without a clock.
    fn memory(&self, bits: u32) -> Memory {
        Memory::rom(self.sets.count(), self.sets.lanes * bits as usize).styled(RamStyle::Distributed)
    }

    fn mask_cost(&self, device: &Device) -> Resources {
        let bits = self.roundings.varying_bits();
        if bits == 0 { Resources::default() } else { self.memory(bits).cost(device) }
    }
}

impl Unit for TieBreak<'_> {
    fn role(&self) -> &'static str {
        "requant"
    }

    fn inputs(&self) -> Vec<Format> {
        vec![self.sets.input()]
    }

    fn outputs(&self) -> Vec<Format> {
        vec![self.sets.output()]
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
        let [in_bits, out_bits, mask_bits] =
            [self.sets.input().bits, self.sets.output().bits, self.roundings.varying_bits()].map(|bits| bits as usize);
        let before = |step: u32| self.pipeline.registers_before(step);
        let gates = (in_bits + mask_bits).div_ceil(device.family.lut_inputs as usize - 1);
        let held = mask_bits * before(TIE) + (out_bits + 1) * before(INCREMENT) + out_bits * before(QUEUE);
        let lane = device.logic(Term::Gates, gates as f64, 0.0)
            + device.logic(Term::Adders, adder_luts(out_bits, device), 0.0)
            + delay(in_bits, before(READ) + before(TIE), device)
            + registers(held, device);
        lane * self.sets.lanes
            + registers(self.sets.bits() as usize * before(READ), device)
            + self.sets.cost(device)
            + self.end.cost(device)
    }

    fn table_cost(&self, device: &Device) -> Resources {
        self.mask_cost(device) + self.sets.row_memory().cost(device)
    }

    fn copy_table_cost(&self, device: &Device) -> Resources {
        self.mask_cost(device) * usize::from(self.sets.sharing() == Sharing::None)
    }

    fn instance(&self, device: &Device) -> Instance {
        let fraction_bits = self.roundings.fraction_bits();
        let masks = Bank::new(self.memory(fraction_bits), device, |set, word| {
            for lane in 0..self.sets.lanes {
                let bits = self.roundings.tie_bits[self.sets.layout().curve_index(self.sets.map, set, lane)];
                word.push(((1 << bits) - 1) << (fraction_bits - bits), fraction_bits);
            }
        });
        (self.pipeline.configure(self.end.configure(self.sets.instance("tie_break", device))))
            .sized("ZERO", self.roundings.zero, self.sets.output().bits)
            .table("masks", self.sets.bits(), vec![masks], 0)
            .kept_apart()
            .shared(self.sets.sharing())
    }
}
