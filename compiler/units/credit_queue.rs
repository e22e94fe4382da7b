//! The queue that ends every pipeline (`pleat_credit_queue`).

use super::max_plus::{Events, Pattern, Timing};
use super::memory::Memory;
use super::parts::counters;
use crate::bits::bits_for;
use crate::target::{Device, Resources, Term};

#[derive(Clone, Copy)]
pub struct CreditQueue {
    pub delay: usize,
    pub credits: usize,
}

impl CreditQueue {
    /// Enough credits for one result every `spacing` cycles.
    pub fn new(delay: usize, spacing: usize) -> Self {
        Self { delay, credits: (delay + 2).div_ceil(spacing) }
    }

    /// The rules where each of `starts` starts a result.
    pub fn rules(self, timing: Timing, starts: Events) -> Timing {
        self.rules_for_last(timing, starts, 1, 1)
    }

    /// The rules where the last `count` of every `period` of `starts` start a result.
    pub fn rules_for_last(self, timing: Timing, starts: Events, period: usize, count: usize) -> Timing {
        let idle = period - count;
        let first = idle as i64;
        let credit = Pattern::from_event(idle, period, count, |event| Some(event - first - self.credits as i64));
        let start = Pattern::new(count, period, |result| Some(first + result));
        timing.wait(starts, Events::Out(0), 1, credit).wait(Events::Out(0), starts, self.delay + 1, start)
    }

    pub fn cost(self, width: usize, device: &Device) -> Resources {
        let bits = f64::from(bits_for(self.credits as u128));
        Memory::ram(self.credits, width).in_luts(device)
            + counters([self.credits; 2], device)
            + device.logic(Term::Queues, 2.0 + 3.0 * bits, self.delay as f64 + 2.0 + 2.0 * bits)
    }
}
