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
        let delay = pipeline.cycles + steps - 1;
        if delay > 0 || needs_queue {
            let queue = CreditQueue::cheapest(delay, steps, width, device);
            return Self {
                queue: Some(queue),
                width,
                paths: Paths { to_output: queue.output_ns(device), ..pipeline.paths },
            };
        }
        let write_ns = device.delays().lut_memory_write;
        let Paths { inside, from_input, .. } = pipeline.paths;
        let paths = Paths { to_output: inside - write_ns, through: Some(from_input - write_ns), ..Paths::default() };
        Self { queue: None, width, paths }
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
