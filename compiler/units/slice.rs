//! The register slice on a link (`pleat_slice`), which cuts the paths from one unit to the next and keeps the full
//! rate. Its timing is part of the link's: a beat leaves in the cycle after it came, at the earliest.

use serde::{Deserialize, Serialize};

use super::instance::Instance;
use super::parts::{registers, selection};
use super::paths::{Handshake, Paths, control_ns};
use crate::target::{Device, Resources, Term};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Slice {
    /// One register for the data and `valid`.
    Forward,
    /// A second one takes the beat that is under way when the reader stops, so that `ready` has a register too.
    Full,
}

impl Slice {
    pub fn name(self) -> &'static str {
        match self {
            Self::Forward => "forward",
            Self::Full => "full",
        }
    }

    /// The beats that it holds.
    pub fn places(self) -> usize {
        match self {
            Self::Forward => 1,
            Self::Full => 2,
        }
    }

    /// From the cycle in which a beat leaves to the first in which another can take its place.
    pub fn refill_cycles(self) -> usize {
        self.places() - 1
    }

    pub fn cost(self, width: usize, device: &Device) -> Resources {
        let places = self.places();
        registers(places * width, device)
            + selection(places, width, device)
            + device.logic(Term::Queues, 2.0 * places as f64, places as f64)
    }

    pub fn paths(self, device: &Device) -> Paths {
        let delays = device.delays();
        Paths { from_input: delays.of_luts(self.places() - 1), to_output: delays.register, ..Paths::default() }
    }

    pub fn handshake(self, device: &Device) -> Handshake {
        let delays = device.delays();
        let gate = control_ns(1, device);
        let valid = Paths { from_input: gate, to_output: delays.register, ..Paths::default() };
        let through = (self == Self::Forward).then_some(gate);
        Handshake { valid, ready: Paths { from_input: gate + delays.enable, through, ..valid } }
    }

    pub fn instance(self, width: usize) -> Instance {
        Instance::of("slice").numbers([("WIDTH", width), ("PLACES", self.places())])
    }
}
