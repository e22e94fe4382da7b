//! How a pipeline with one result for each beat ends (`pleat_pipeline_end`): in a credit queue, or in nothing at all.
//!
//! A unit without registers needs no queue. Its beats pass through in the cycle in which they come, and where that
//! makes a path too long, the link behind it gets a register slice, which is cheaper.

use super::credit_queue::CreditQueue;
use super::instance::Instance;
use super::max_plus::{Events, Timing};
use super::paths::{Handshake, Paths, control_ns};
use super::stages::Pipeline;
use crate::target::{Device, Resources};

#[derive(Clone, Copy, Default)]
pub struct PipelineEnd {
    queue: Option<CreditQueue>,
    width: usize,
    pub paths: Paths,
}

impl PipelineEnd {
    /// For results of `width` bits, each of which takes so many `steps`. A port `needs_queue` ahead of it, so that no
    /// path leads from one port to another.
    pub fn new(pipeline: Pipeline, steps: usize, width: usize, needs_queue: bool, device: &Device) -> Self {
        let delays = device.delays();
        let delay = pipeline.cycles + steps - 1;
        let own_ns = pipeline.paths.inside - delays.lut_memory_write;
        let through_ns = pipeline.paths.from_input - delays.lut_memory_write;
        // A slice behind the unit must be able to end its paths, and may have a choice ahead of its register.
        let has_time_for_slice = own_ns.max(delays.lut_memory_read + through_ns) + delays.lut <= device.stage_ns();
        if delay == 0 && has_time_for_slice && !needs_queue {
            let from_input = through_ns + delays.lut;
            let paths = Paths { inside: 0.0, from_input, to_output: own_ns, through: Some(through_ns) };
            return Self { queue: None, width, paths };
        }
        let queue = CreditQueue::cheapest(delay, steps, width, device);
        Self { queue: Some(queue), width, paths: Paths { to_output: queue.output_ns(device), ..pipeline.paths } }
    }

    /// Adds its rules to the unit's own.
    pub fn timing(self, timing: Timing) -> Timing {
        match self.queue {
            Some(queue) => queue.rules(timing, Events::In(0)),
            None => Timing { passes_through: true, ..timing },
        }
    }

    /// Of a unit with so many `inputs`, which it takes together.
    pub fn handshake(self, inputs: usize, device: &Device) -> Handshake {
        let usual = Handshake::usual(device);
        if self.queue.is_some() {
            return usual;
        }
        let through = Some(control_ns(inputs - 1, device));
        let passing = |paths: Paths| Paths { to_output: 0.0, through, ..paths };
        Handshake { valid: passing(usual.valid), ready: passing(usual.ready) }
    }

    pub fn cost(self, device: &Device) -> Resources {
        self.queue.map(|queue| queue.cost(self.width, device)).unwrap_or_default()
    }

    pub fn configure(self, instance: Instance) -> Instance {
        match self.queue {
            Some(CreditQueue { credits, is_chained: true, .. }) => {
                instance.numbers([("CREDITS", credits), ("CHAINED", 1)])
            }
            queue => instance.numbers([("CREDITS", queue.map_or(0, |queue| queue.credits))]),
        }
    }
}
