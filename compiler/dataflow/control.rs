//! What the control module holds beside the units, and its cost. The cost's figures are from synthesizing it alone.

use super::Design;
use super::memory::Memory;
use crate::target::Resources;

/// Its row in the reports, and the end of its module's name.
pub const CONTROL: &str = "control";
/// Of the LUTs of four inputs, the share that it needs on AMD parts.
const WIDE_LUT_SHARE: f64 = 0.6;

/// What the user asks of the instrumentation.
#[derive(Clone, Copy, Debug)]
pub struct Instrumentation {
    pub average_frames: usize,
    pub stream_ports: bool,
}

#[derive(Default)]
pub struct ControlPlan {
    pub instrumentation: Option<Instrumentation>,
    /// The blocks whose output has a checksum.
    pub hooked: Vec<usize>,
    pub loads_weights: bool,
}

impl ControlPlan {
    pub fn watches(&self) -> bool {
        self.instrumentation.is_some() || !self.hooked.is_empty()
    }

    /// Whether the design has a control module.
    pub fn is_needed(&self) -> bool {
        self.watches() || self.loads_weights
    }
}

impl Design<'_> {
    pub fn control_cost(&self) -> Resources {
        let (plan, device) = (&self.control, self.device);
        let logic = |lut: usize, ff: usize| {
            Resources::logic(lut as f64 * if device.family.is_amd() { WIDE_LUT_SHARE } else { 1.0 }, ff as f64)
        };
        let checksum = |link: usize| {
            let width = self.links[link].format.width();
            logic(72 + width / 3, 86 + width)
        };
        let port = logic(50, 60) * usize::from(plan.is_needed()) + logic(30, 60) * usize::from(plan.loads_weights);
        let hooks = plan.hooked.iter().flat_map(|&block| self.links_out_of(block)).map(checksum);
        let meter = plan.instrumentation.map(|asked| {
            let (width, fifos) = (self.input().width(), self.fifo_links().count());
            let averaged = Memory::ram(asked.average_frames + 1, 32);
            logic(1380 + 2 * width, 1050 + 2 * width)
                + logic(112, 60) * self.blocks.len()
                + logic(25, 16) * fifos
                + checksum(self.links.len() - 1)
                + averaged.cost(device) * 2
                // The times of the frames inside, of which there are mostly a few.
                + Resources { bram: Memory::ram(6, 32).cost(device).bram, ..Resources::default() }
        });
        hooks.chain(meter).fold(port, |sum, part| sum + part)
    }
}
