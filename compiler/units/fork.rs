//! The fork (`pleat_fork`).

use super::instance::Instance;
use super::max_plus::{Events, Pattern, Timing};
use super::parts::{registers, selection};
use super::paths::Paths;
use super::{Format, Movement, Unit};
use crate::target::{Device, Resources, Term};

pub struct Fork {
    pub format: Format,
    pub branches: usize,
}

impl Unit for Fork {
    fn role(&self) -> &'static str {
        "split"
    }

    fn movement(&self) -> Option<Movement> {
        Some(Movement::Beats)
    }

    fn inputs(&self) -> Vec<Format> {
        vec![self.format]
    }

    fn outputs(&self) -> Vec<Format> {
        vec![self.format; self.branches]
    }

    fn timing(&self) -> Timing {
        (0..self.branches).map(Events::Out).fold(Timing::default(), |timing, branch| {
            timing.wait(branch, Events::In(0), 1, Pattern::lagging(0)).wait(
                Events::In(0),
                branch,
                1,
                Pattern::lagging(2),
            )
        })
    }

    fn paths(&self, device: &Device) -> Paths {
        let delays = device.delays();
        Paths { to_output: delays.register + delays.lut, ..Paths::default() }
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let width = self.format.width();
        (selection(2, width, device) + device.logic(Term::Queues, 6.0, 4.0)) * self.branches
            + registers(2 * width, device)
    }

    fn instance(&self, _: &Device) -> Instance {
        Instance::of("fork").numbers([("WIDTH", self.format.width()), ("BRANCHES", self.branches)])
    }
}
