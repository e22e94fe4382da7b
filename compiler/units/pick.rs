//! The two units that concatenate and select channels: beat by beat (`pleat_stream_mux`) where the channels keep
//! their order and the lanes fit them, and otherwise a whole row at once (`pleat_join`).

use super::bank::Bank;
use super::credit_queue::CreditQueue;
use super::instance::{Instance, wiring};
use super::max_plus::{Events, Pattern, Timing};
use super::memory::Memory;
use super::parts::{counters, selection};
use super::paths::{Paths, selection_ns, table_ns};
use super::{Format, Movement, Unit};
use crate::bits::index_bits;
use crate::target::{Device, Resources};

const CREDIT_QUEUE: CreditQueue = CreditQueue::new(0, 1);

/// Of a unit whose input goes through some logic into its queue.
fn into_queue(logic_ns: f64, device: &Device) -> Paths {
    let delays = device.delays();
    Paths { from_input: logic_ns + delays.lut_memory_write, to_output: delays.lut_memory_read, ..Paths::default() }
}

pub struct StreamMux {
    inputs: Vec<Format>,
    output: Format,
    /// The (input, beat of its row) of each beat that is handed on.
    kept: Vec<(usize, usize)>,
}

impl StreamMux {
    pub fn new(picks: &[(usize, usize)], inputs: Vec<Format>, output: Format) -> Option<Self> {
        let lanes = output.lanes;
        let is_whole_beat = |beat: &[(usize, usize)]| {
            beat[0].1.is_multiple_of(lanes)
                && beat.iter().copied().eq((beat[0].1..beat[0].1 + beat.len()).map(|channel| (beat[0].0, channel)))
        };
        let fits = picks.is_sorted_by(|a, b| a < b)
            && picks.chunks(lanes).all(is_whole_beat)
            && inputs.iter().all(|input| input.lanes == lanes);
        fits.then(|| Self {
            inputs,
            output,
            kept: picks.chunks(lanes).map(|beat| (beat[0].0, beat[0].1 / lanes)).collect(),
        })
    }

    fn schedule(&self) -> Vec<(usize, usize)> {
        self.inputs
            .iter()
            .enumerate()
            .flat_map(|(input, format)| (0..format.row_beats()).map(move |beat| (input, beat)))
            .collect()
    }
}

impl Unit for StreamMux {
    fn role(&self) -> &'static str {
        "route"
    }

    fn movement(&self) -> Option<Movement> {
        Some(Movement::Beats)
    }

    fn inputs(&self) -> Vec<Format> {
        self.inputs.clone()
    }

    fn outputs(&self) -> Vec<Format> {
        vec![self.output]
    }

    fn cycles(&self) -> usize {
        self.inputs.iter().map(|input| input.beats()).sum()
    }

    fn timing(&self) -> Timing {
        let count = self.inputs.len();
        let results = self.kept.len();
        (0..count).fold(Timing::default(), |timing, input| {
            let beats = self.inputs[input].row_beats();
            let before = (input + count - 1) % count;
            let their_beats = self.inputs[before].row_beats();
            let turn = Pattern::new(beats, their_beats, |beat| {
                (beat == 0).then_some(if input == 0 { -1 } else { their_beats as i64 - 1 })
            });
            let credit = Pattern::new(beats, results, |beat| {
                self.kept
                    .binary_search(&(input, beat as usize))
                    .ok()
                    .map(|result| result as i64 - CREDIT_QUEUE.credits as i64)
            });
            let start = Pattern::new(results, beats, |result| {
                Some(self.kept[result as usize]).filter(|kept| kept.0 == input).map(|kept| kept.1 as i64)
            });
            let pin = Events::In(input);
            timing.wait(pin, Events::In(before), 1, turn).wait(pin, Events::Out(0), 1, credit).wait(
                Events::Out(0),
                pin,
                1,
                start,
            )
        })
    }

    fn paths(&self, device: &Device) -> Paths {
        let delays = device.delays();
        let choice_ns = selection_ns(self.inputs.len(), device);
        let steps = self.inputs.iter().map(|input| input.row_beats()).sum();
        // The schedule is read at the step that the handshake of the chosen input leads to.
        let inside = delays.register + choice_ns + delays.of_luts(2) + table_ns(steps, device);
        Paths { inside, ..into_queue(choice_ns, device) }
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        let steps = self.inputs.iter().map(|input| input.row_beats()).sum();
        selection(self.inputs.len(), self.output.width() + 2, device)
            + counters([steps], device)
            + CREDIT_QUEUE.cost(self.output.width(), device)
    }

    fn instance(&self, device: &Device) -> Instance {
        let schedule = self.schedule();
        let input_bits = index_bits(self.inputs.len());
        let table = Bank::new(Memory::rom(schedule.len(), input_bits as usize + 1), device, |step, word| {
            word.push(schedule[step].0 as i128, input_bits);
            word.push(self.kept.binary_search(&schedule[step]).is_ok().into(), 1);
        });
        let lanes = (0..self.inputs.len()).flat_map(|input| (0..self.output.lanes).map(move |lane| (input, lane)));
        Instance::of("stream_mux")
            .numbers([
                ("INPUTS", self.inputs.len()),
                ("WIDTH", self.output.width()),
                ("STEPS", schedule.len()),
                ("CREDITS", CREDIT_QUEUE.credits),
            ])
            .rom("schedule", table, 1)
            .wired(wiring(&self.inputs, lanes, self.output.bits))
    }
}

pub struct Join<'a> {
    pub picks: &'a [(usize, usize)],
    pub inputs: Vec<Format>,
    pub output: Format,
}

impl Unit for Join<'_> {
    fn role(&self) -> &'static str {
        "pick"
    }

    fn movement(&self) -> Option<Movement> {
        Some(Movement::WholeRows)
    }

    fn inputs(&self) -> Vec<Format> {
        self.inputs.clone()
    }

    fn outputs(&self) -> Vec<Format> {
        vec![self.output]
    }

    fn timing(&self) -> Timing {
        CREDIT_QUEUE.rules(Timing::joining(), Events::In(0))
    }

    fn paths(&self, device: &Device) -> Paths {
        into_queue(0.0, device)
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        CREDIT_QUEUE.cost(self.output.width(), device)
    }

    fn instance(&self, _: &Device) -> Instance {
        Instance::of("join")
            .numbers([("INPUTS", self.inputs.len()), ("WIDTH", self.output.width()), ("CREDITS", CREDIT_QUEUE.credits)])
            .wired(wiring(&self.inputs, self.picks.iter().copied(), self.output.bits))
    }
}
