//! The gearbox that cuts each beat into whole smaller ones (`pleat_downsizer`).

use super::credit_queue::CreditQueue;
use super::instance::Instance;
use super::max_plus::{Events, Pattern, Timing};
use super::parts::{counters, registers, selection};
use super::paths::{Paths, register_file_ns, selection_ns};
use super::{Format, GEARBOX, Movement, Unit};
use crate::target::{Device, Resources};

pub struct Downsizer {
    input: Format,
    output: Format,
}

impl Downsizer {
    /// Absent where an output beat would take from two input beats.
    pub fn new(input: Format, output: Format) -> Option<Self> {
        let divides = |lanes: usize| lanes.is_multiple_of(output.lanes);
        let keeps_rows = input.channels == output.channels && (divides(input.lanes) || input.row_beats() == 1);
        let is_even = [input.lanes, input.last_lanes(), output.channels].into_iter().all(divides);
        (input.lanes > output.lanes && (keeps_rows || is_even)).then_some(Self { input, output })
    }

    /// Of a beat, and of a row's last beat.
    fn parts(&self) -> [usize; 2] {
        [self.input.lanes, self.input.last_lanes()].map(|lanes| lanes.div_ceil(self.output.lanes))
    }

    /// The input beats after which the parts repeat.
    fn beats(&self) -> usize {
        if self.parts()[0] == self.parts()[1] { 1 } else { self.input.row_beats() }
    }
}

impl Unit for Downsizer {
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

    /// A step sends one part.
    fn timing(&self) -> Timing {
        let [parts, last_parts] = self.parts();
        let beats = self.beats();
        let steps = (beats - 1) * parts + last_parts;
        let parts = parts as i64;
        CreditQueue::new(0, 1)
            .rules(Timing::with_steps(self.output.beats()), Events::Step)
            .wait(
                Events::Step,
                Events::In(0),
                1,
                Pattern::new(steps, beats, |step| (step % parts == 0).then_some(step / parts)),
            )
            .wait(Events::In(0), Events::Step, 0, Pattern::new(beats, steps, |beat| Some(beat * parts - 1)))
    }

    fn paths(&self, device: &Device) -> Paths {
        let delays = device.delays();
        let inside = delays.register + selection_ns(self.parts()[0], device) + delays.lut_memory_write;
        Paths { inside, to_output: register_file_ns(2, device), ..Paths::default() }
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        registers(self.input.width() + 1, device)
            + selection(self.parts()[0], self.output.width(), device)
            + counters([self.parts()[0], self.beats()], device)
            + CreditQueue::new(0, 1).cost(self.output.width(), device)
    }

    fn instance(&self, _: &Device) -> Instance {
        Instance::of("downsizer").numbers([
            ("IN_WIDTH", self.input.width()),
            ("OUT_WIDTH", self.output.width()),
            ("LAST_PARTS", self.parts()[1]),
            ("BEATS", self.beats()),
        ])
    }
}
