//! The fork (`pleat_fork`).

use super::instance::Instance;
use super::rules::{Events, Pattern, Timing};
use super::{Format, Unit};
use crate::target::{Device, Resources};

pub struct Fork {
    pub format: Format,
    pub branches: usize,
}

impl Unit for Fork {
    fn role(&self) -> &'static str {
        "split"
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

    fn cost(&self, _: &Device) -> Resources {
        let width = self.format.width() as f64;
        Resources::logic(width + 6.0, 4.0) * self.branches + Resources::logic(0.0, 2.0 * width)
    }

    fn instance(&self, _: &Device) -> Instance {
        Instance::of("fork").numbers([("WIDTH", self.format.width()), ("BRANCHES", self.branches)])
    }
}
