//! The gearbox (`pleat_gearbox`) that joins any two formats of the same elements.

use num_integer::Integer;

use super::instance::Instance;
use super::max_plus::{Events, Pattern, Timing};
use super::parts::{counters, registers};
use super::paths::{Handshake, Paths, control_ns, selection_ns, table_ns};
use super::{Format, GEARBOX, Movement, Unit};
use crate::bits::{bits_for, tree_levels};
use crate::target::{Device, Resources, Term};

/// One side's beats, in grains.
#[derive(Clone, Copy)]
struct Side {
    beat: i64,
    last: i64,
    beats: i64,
}

impl Side {
    fn new(format: Format, grain: usize) -> Self {
        let beats = if format.last_lanes() == format.lanes { 1 } else { format.row_beats() };
        Self { beat: (format.lanes / grain) as i64, last: (format.last_lanes() / grain) as i64, beats: beats as i64 }
    }

    fn row(self) -> i64 {
        (self.beats - 1) * self.beat + self.last
    }

    fn grains_before(self, beat: i64) -> i64 {
        beat / self.beats * self.row() + beat % self.beats * self.beat
    }

    /// The beat that holds a grain, which may lie before the frame.
    fn beat_with(self, grain: i64) -> i64 {
        grain.div_euclid(self.row()) * self.beats + grain.rem_euclid(self.row()) / self.beat
    }
}

pub struct Gearbox {
    input: Format,
    output: Format,
    grain: usize,
    sides: [Side; 2],
    capacity: i64,
}

impl Gearbox {
    pub fn new(input: Format, output: Format) -> Self {
        let grain = input.lanes.gcd(&input.last_lanes()).gcd(&output.lanes).gcd(&output.last_lanes());
        let sides @ [from, to] = [Side::new(input, grain), Side::new(output, grain)];
        // The narrower side never waits if there is room for two of its beats beside one of the other.
        let capacity = from.beat + to.beat + from.beat.min(to.beat) - 1;
        let mut gearbox = Self { input, output, grain, sides, capacity };
        if from.row() != to.row() && (from.beats > 1 || to.beats > 1) {
            while !gearbox.keeps_pace() {
                gearbox.capacity += (gearbox.capacity / 8).max(1);
            }
        }
        gearbox
    }

    /// The beats on each side after which both are at the start of a row again.
    fn period(&self) -> [i64; 2] {
        let grains = self.sides[0].row().lcm(&self.sides[1].row());
        self.sides.map(|side| side.beat_with(grains))
    }

    /// Whether the busier side can move in every cycle. Short beats at the ends of unequal rows can prevent it.
    fn keeps_pace(&self) -> bool {
        let [from, to] = self.sides;
        let period = self.period();
        let busier = usize::from(period[1] >= period[0]);
        let mut moved = [0, 0];
        while moved[busier] < 3 * period[busier] + 2 * self.capacity {
            let held = from.grains_before(moved[0]) - to.grains_before(moved[1]);
            let moves =
                [held + from.beat <= self.capacity, from.grains_before(moved[0]) >= to.grains_before(moved[1] + 1)];
            if !moves[busier] && moved[busier] >= period[busier] + 2 * self.capacity {
                return false;
            }
            moved = [moved[0] + i64::from(moves[0]), moved[1] + i64::from(moves[1])];
        }
        true
    }

    fn grain_bits(&self) -> usize {
        self.grain * self.input.bits as usize
    }

    /// The two-way choices that turn an input beat to its place.
    fn turns(&self) -> u32 {
        let beat = self.sides[0].beat;
        tree_levels(beat.min(self.capacity - beat + 1) as usize)
    }

    fn landing_ns(&self, device: &Device) -> f64 {
        let levels = self.turns().div_ceil(device.family.mux_inputs.ilog2());
        device.delays().of_luts(levels as usize + 1)
    }

    /// From the count to the flags that say which slots are filled.
    fn decoding_ns(&self, device: &Device) -> f64 {
        table_ns(self.capacity as usize + 1, device)
    }

    fn counting_ns(&self, device: &Device) -> f64 {
        device.delays().of_adder(bits_for(self.capacity as u128) as usize)
    }

    /// Whether the clock leaves no time to decode the count ahead of a handshake, so that each slot has a flag.
    fn has_flags(&self, device: &Device) -> bool {
        let after_pop = self.counting_ns(device).max(self.landing_ns(device));
        device.delays().register + self.decoding_ns(device) + control_ns(3, device) + after_pop > device.stage_ns()
    }
}

impl Unit for Gearbox {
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
        let [from, to] = self.sides;
        let [pushes, pops] = self.period().map(|beats| beats as usize);
        let filled = Pattern::new(pops, pushes, |pop| Some(from.beat_with(to.grains_before(pop + 1) - 1)));
        let emptied = Pattern::new(pushes, pops, |push| {
            Some(to.beat_with(from.grains_before(push) + from.beat - self.capacity - 1))
        });
        Timing::default().wait(Events::Out(0), Events::In(0), 1, filled).wait(Events::In(0), Events::Out(0), 1, emptied)
    }

    fn paths(&self, device: &Device) -> Paths {
        let Handshake { valid, ready } = self.handshake(device);
        Paths {
            inside: valid.to_output + ready.from_input,
            from_input: self.landing_ns(device),
            to_output: device.delays().register,
            through: None,
        }
    }

    fn handshake(&self, device: &Device) -> Handshake {
        let delays = device.delays();
        let has_flags = self.has_flags(device);
        let decoding = if has_flags { 0.0 } else { self.decoding_ns(device) };
        let counting = if has_flags { delays.lut } else { self.counting_ns(device) };
        let filled = delays.register + decoding;
        let sizes_out = if self.sides[1].beats > 1 { 2 } else { 1 };
        let after_pop = counting.max(self.landing_ns(device));
        let valid = Paths {
            from_input: control_ns(1, device) + counting.max(delays.lut + delays.enable),
            to_output: filled + selection_ns(sizes_out, device),
            ..Paths::default()
        };
        let ready = Paths { from_input: control_ns(1, device) + after_pop, to_output: filled, ..Paths::default() };
        Handshake { valid, ready }
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let [from, to] = self.sides;
        // A LUT that chooses among four makes two levels of two-way choices.
        let two_way = 1.0 / f64::from(device.family.mux_inputs.ilog2());
        let turns = self.turns();
        let rotation =
            f64::from(turns) * (from.beat as usize).next_power_of_two().min(self.capacity as usize) as f64 * two_way;
        let moving = (self.capacity - to.last) as f64 * if to.beats > 1 { 1.0 + two_way } else { 1.0 };
        let count_bits = f64::from(bits_for(self.capacity as u128));
        let flags =
            device.logic(Term::Gearboxes, self.capacity as f64, 0.0) + registers(self.capacity as usize, device);
        device.logic(Term::Gearboxes, rotation + moving, self.capacity as f64) * self.grain_bits()
            + device.logic(Term::Gearboxes, 5.0 * count_bits + 2.0 * self.capacity as f64, count_bits)
            + flags * usize::from(self.has_flags(device))
            + counters([from.beats as usize, to.beats as usize], device)
    }

    fn instance(&self, device: &Device) -> Instance {
        let [from, to] = self.sides;
        Instance::of("gearbox").numbers([
            ("GRAIN_BITS", self.grain_bits()),
            ("IN_GRAINS", from.beat as usize),
            ("IN_LAST_GRAINS", from.last as usize),
            ("IN_BEATS", from.beats as usize),
            ("OUT_GRAINS", to.beat as usize),
            ("OUT_LAST_GRAINS", to.last as usize),
            ("OUT_BEATS", to.beats as usize),
            ("CAPACITY", self.capacity as usize),
            ("FLAGS", self.has_flags(device).into()),
        ])
    }
}
