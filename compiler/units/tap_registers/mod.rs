//! The registers that turn a line buffer's columns into whole windows (`pleat_tap_registers`).

mod route;

use std::rc::Rc;

pub use self::route::Route;
use self::route::Step;
use super::bank::Bank;
use super::instance::Instance;
use super::max_plus::{Events, Pattern, Timing};
use super::memory::Memory;
use super::padding::Padding;
use super::parts::{counters, delay, registers, selection};
use super::paths::{Handshake, Paths, control_ns, selection_ns};
use super::{Format, Movement, Unit};
use crate::bits::{index_bits, tree_levels};
use crate::integer::window::Window;
use crate::target::{Device, Resources, Term};

pub struct TapRegisters<'a> {
    pub window: &'a Window,
    pub route: Rc<Route>,
    /// A beat is a word from each of the kernel's rows.
    pub input: Format,
    /// How the consumer sees the beats.
    pub output: Format,
    /// The channels of a pixel in a beat.
    pub lanes: usize,
    /// A window leaves in parts of so many channels.
    pub part_lanes: usize,
    pub groups: usize,
    pub padding: Padding,
}

impl TapRegisters<'_> {
    /// The beats of a word.
    fn folds(&self) -> usize {
        self.input.beats() / (self.window.rows.positions() * self.route.step_count)
    }

    /// The beats that can wait behind the current one.
    fn waiting(&self) -> usize {
        self.route.ahead * self.folds()
    }

    fn steps(&self) -> &[Step] {
        &self.route.steps.entries
    }

    /// Of the windows' columns, those that are sometimes outside the image.
    fn padded_columns(&self) -> impl Iterator<Item = usize> {
        let columns = 0..self.route.pixels * self.window.columns.taps;
        columns.filter(|&column| self.steps().iter().any(|step| !step.is_inside[column]))
    }

    /// The registers among which a window's taps choose: as many as the varying bits of its shift can name.
    fn choices(&self, window: usize) -> usize {
        let first = self.steps()[0].shifts[window];
        let varying = self.steps().iter().fold(0, |varying, step| varying | step.shifts[window] ^ first);
        (1 << varying.count_ones()).min(self.route.shifts)
    }

    fn table_memory(&self) -> Memory {
        let window_bits = index_bits(self.route.shifts) as usize + self.window.columns.taps;
        Memory::rom(self.steps().len(), self.route.pixels * window_bits + self.route.ahead + 2)
    }
}

impl Unit for TapRegisters<'_> {
    fn role(&self) -> &'static str {
        "taps"
    }

    fn movement(&self) -> Option<Movement> {
        (self.window.taps() == 1).then_some(Movement::Beats)
    }

    fn inputs(&self) -> Vec<Format> {
        vec![self.input]
    }

    fn outputs(&self) -> Vec<Format> {
        vec![self.output]
    }

    /// In a step the current beat leaves, with the output beat if it gives one. A beat moves on by one register a cycle.
    fn timing(&self) -> Timing {
        let Route { step_count, giving, .. } = *self.route;
        let folds = self.folds();
        let row_steps = step_count * folds;
        let row_beats = giving.count * folds;
        // Near the row's end a step needs fewer beats, and an earlier step has waited for the last of them.
        let needed = self.steps()[0].needed * folds;
        let travel = 1 + self.waiting() - needed;
        let last_needed = |step: i64| Some(step + needed as i64).filter(|&beat| beat < row_steps as i64);
        let step_of = |beat: i64| {
            let beat = beat as usize;
            ((giving.first + beat / folds * giving.every) * folds + beat % folds) as i64
        };
        let beat_of = |step: i64| {
            let step = step as usize;
            giving.number_of(step / folds).map(|number| (number * folds + step % folds) as i64)
        };
        let before_beat = Pattern::new(row_beats, row_steps, |beat| Some(step_of(beat) - 1));
        let needed_by_beat = Pattern::new(row_beats, row_steps, |beat| last_needed(step_of(beat)));
        Timing::with_steps(self.input.beats())
            .wait(Events::Step, Events::In(0), travel, Pattern::new(row_steps, row_steps, last_needed))
            .wait(Events::Step, Events::Out(0), 0, Pattern::new(row_steps, row_beats, beat_of))
            .wait(Events::Out(0), Events::In(0), travel, needed_by_beat)
            .wait(Events::Out(0), Events::Step, 1, before_beat)
            .wait(Events::In(0), Events::Step, 0, Pattern::lagging(self.waiting() + 1))
    }

    fn paths(&self, device: &Device) -> Paths {
        let Handshake { valid, ready } = self.handshake(device);
        let choices = (0..self.route.pixels).map(|window| self.choices(window)).max().unwrap_or(1);
        let options = choices + usize::from(self.padded_columns().next().is_some());
        Paths {
            inside: valid.to_output + ready.from_input,
            to_output: self.table_memory().word_ns(device) + selection_ns(options, device),
            ..Paths::default()
        }
    }

    /// A step moves the registers, and looks up the next entry of the table.
    fn handshake(&self, device: &Device) -> Handshake {
        let delays = device.delays();
        let table = self.table_memory();
        let lacking = control_ns(tree_levels(self.waiting() + 2).div_ceil(2) as usize, device);
        let valid = Paths { to_output: table.word_ns(device) + lacking, ..Paths::default() };
        let ready = Paths {
            from_input: control_ns(2, device) + table.lookup_ns(device).max(delays.enable),
            to_output: valid.to_output + control_ns(1, device),
            through: Some(control_ns(1, device)),
            ..Paths::default()
        };
        Handshake { valid, ready }
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let columns = &self.window.columns;
        let width = self.input.width();
        let waiting = self.waiting() + 1;
        // Registers that no tap reads can be a shift register in LUTs.
        let between_taps = self.folds() * (self.route.dilation / self.route.word_pixels).max(1);
        let kept = delay(width, between_taps, device) * (self.route.behind * self.folds()).div_ceil(between_taps);
        let column_bits = self.window.rows.taps * self.lanes * self.padding.code_bits as usize;
        let mut options: Vec<usize> =
            (0..self.route.pixels).flat_map(|window| vec![self.choices(window); columns.taps]).collect();
        self.padded_columns().for_each(|column| options[column] += 1);
        kept + registers(width * waiting, device)
            + options.into_iter().map(|options| selection(options, column_bits, device)).sum()
            + device.logic(Term::Queues, 3.0 + 2.0 * waiting as f64, waiting as f64)
            + counters([self.folds()], device)
            + self.route.steps.counter_cost(device)
    }

    /// Most entries are alike, so that few of the table's columns differ.
    fn table_cost(&self, device: &Device) -> Resources {
        Memory::rom(self.steps().len(), 4).cost(device)
    }

    fn instance(&self, device: &Device) -> Instance {
        let route = &*self.route;
        let steps = Bank::new(self.table_memory(), device, |index, word| {
            let step = &self.steps()[index];
            word.push(step.gives_windows.into(), 1);
            (0..=route.ahead).for_each(|ahead| word.push((ahead <= step.needed).into(), 1));
            step.is_inside.iter().for_each(|&is_inside| word.push(is_inside.into(), 1));
            step.shifts.iter().for_each(|&shift| word.push(shift as i128, index_bits(route.shifts)));
        });
        let instance = Instance::of("tap_registers")
            .numbers([
                ("LANES", self.lanes),
                ("FOLDS", self.folds()),
                ("PART_LANES", self.part_lanes),
                ("GROUPS", self.groups),
                ("PIXELS", route.pixels),
                ("WORD_PIXELS", route.word_pixels),
                ("KERNEL_ROWS", self.window.rows.taps),
                ("KERNEL_COLUMNS", self.window.columns.taps),
                ("BEHIND", route.behind),
                ("AHEAD", route.ahead),
                ("FIRST_TAP", route.first_tap),
                ("STRIDE", route.stride),
                ("DILATION", route.dilation),
                ("SHIFTS", route.shifts),
            ])
            .numbers(route.steps.parameters(["ENTRIES", "LOOP_FIRST", "LOOP_LAST", "TRIPS"]));
        let is_padded = self.padded_columns().next().is_some();
        self.padding.attach(instance, is_padded, device).rom("steps", steps, 1)
    }
}
