//! The gearbox that collects a fixed number of beats into one (`pleat_upsizer`).

use super::credit_queue::CreditQueue;
use super::instance::Instance;
use super::max_plus::{Events, Timing};
use super::parts::{counters, registers};
use super::paths::{Paths, counter_ns};
use super::{Format, GEARBOX, Movement, Unit};
use crate::bits::index_bits;
use crate::target::{Device, Resources};

pub struct Upsizer {
    input: Format,
    output: Format,
}

impl Upsizer {
    /// Absent unless each output beat is made of the same number of whole input beats.
    pub fn new(input: Format, output: Format) -> Option<Self> {
        let is_whole_row = input.channels == output.channels && output.row_beats() == 1;
        let is_even = output.last_lanes() == output.lanes
            && [input.channels, output.lanes].iter().all(|lanes| lanes.is_multiple_of(input.lanes));
        (input.lanes < output.lanes && (is_whole_row || is_even)).then_some(Self { input, output })
    }

    fn parts(&self) -> usize {
        self.output.lanes.div_ceil(self.input.lanes)
    }

    fn credit_queue(&self) -> CreditQueue {
        CreditQueue::new(0, self.parts())
    }
}

impl Unit for Upsizer {
    fn role(&self) -> &'static str {
        GEARBOX
    }

    fn movement(&self) -> Option<Movement> {
        Some(Movement::Beats)
    }

    fn inputs(&self) -> Vec<Format> {
        vec![self.input]
    }

    fn outputs(&self) -> Vec<Format> {
        vec![self.output]
    }

    fn timing(&self) -> Timing {
        self.credit_queue().rules_for_last(Timing::default(), Events::In(0), self.parts(), 1)
    }

    fn paths(&self, device: &Device) -> Paths {
        let inside = counter_ns(index_bits(self.parts()), device);
        Paths { inside, to_output: device.delays().register, ..Paths::default() }
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        registers((self.parts() - 1) * self.input.width(), device)
            + counters([self.parts()], device)
            + self.credit_queue().cost(self.output.width(), device)
    }

    fn instance(&self, _: &Device) -> Instance {
        Instance::of("upsizer").numbers([("IN_WIDTH", self.input.width()), ("OUT_WIDTH", self.output.width())])
    }
}
