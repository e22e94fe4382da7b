//! The pooling unit (`pleat_pool`).

use super::credit_queue::CreditQueue;
use super::instance::Instance;
use super::max_plus::{Events, Timing};
use super::memory::Memory;
use super::parts::{adder_luts, counters, registers};
use super::{Format, Unit};
use crate::bits::tree_levels;
use crate::integer::Reduction;
use crate::target::{Device, Resources, Term};

pub struct Pool {
    pub reduction: Reduction,
    pub input: Format,
    pub output: Format,
    /// The pixels in a beat.
    pub taps: usize,
    /// The results that are under way together: one after a window, and a whole row over a frame.
    pub folds: usize,
    /// Absent where idle taps come as zeros, or there are none.
    pub short_steps: Option<ShortSteps>,
}

/// The last of so many `steps` has only some `taps` in use. The pool clears the others.
#[derive(Clone, Copy)]
pub struct ShortSteps {
    steps: usize,
    taps: usize,
}

impl ShortSteps {
    /// Where `count` taps come `at_once`.
    pub fn of(count: usize, at_once: usize) -> Option<Self> {
        (!count.is_multiple_of(at_once)).then(|| Self { steps: count.div_ceil(at_once), taps: count % at_once })
    }
}

impl Pool {
    fn code_bits(&self) -> u32 {
        (self.input.width() / (self.taps * self.output.lanes)) as u32
    }

    fn steps(&self) -> usize {
        self.input.beats() / self.output.beats()
    }

    fn credit_queue(&self) -> CreditQueue {
        CreditQueue::new(1 + tree_levels(self.taps) as usize, if self.folds == 1 { self.steps() } else { 1 })
    }
}

impl Unit for Pool {
    fn role(&self) -> &'static str {
        "pool"
    }

    fn inputs(&self) -> Vec<Format> {
        vec![self.input]
    }

    fn outputs(&self) -> Vec<Format> {
        vec![self.output]
    }

    fn timing(&self) -> Timing {
        self.credit_queue().rules_for_last(Timing::default(), Events::In(0), self.steps() * self.folds, self.folds)
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let width = self.output.width();
        let bits = self.output.bits as usize;
        // The greater of two takes a comparison and a choice.
        let join = adder_luts(bits, device) * if self.reduction == Reduction::Max { 2.0 } else { 1.0 };
        let tree = device.logic(Term::Pools, join, bits as f64) * (self.taps - 1);
        let running = device.logic(Term::Pools, join + bits as f64, 0.0) * self.output.lanes
            + Memory::ram(self.folds, width).in_luts(device);
        tree * self.output.lanes
            + running * usize::from(self.steps() > 1)
            + registers(self.input.width(), device)
            + counters([self.folds, self.steps(), self.short_steps.map_or(1, |short| short.steps)], device)
            + self.credit_queue().cost(width, device)
    }

    fn instance(&self, _: &Device) -> Instance {
        let instance = Instance::of("pool").numbers([
            ("LANES", self.output.lanes),
            ("TAPS", self.taps),
            ("FOLDS", self.folds),
            ("STEPS", self.steps()),
            ("GREATEST", (self.reduction == Reduction::Max).into()),
            ("IN_BITS", self.code_bits() as usize),
            ("OUT_BITS", self.output.bits as usize),
            ("CREDITS", self.credit_queue().credits),
        ]);
        match self.short_steps {
            Some(short) => instance.numbers([("ROW_STEPS", short.steps), ("LAST_TAPS", short.taps)]),
            None => instance,
        }
    }
}
