//! The registers and the flow control of a digit recurrence (`pleat_recurrence`).

use crate::target::{Device, Resources, Term};
use crate::units::credit_queue::CreditQueue;
use crate::units::instance::Instance;
use crate::units::max_plus::{Events, Pattern, Timing};
use crate::units::parts::{adder_luts, choosing_adder_ns, counters, registers, selection};
use crate::units::paths::Paths;

#[derive(Clone, Copy)]
pub struct Recurrence {
    /// The copies of the step.
    pub stages: usize,
    /// The steps that each makes, and so the cycles from one beat to the next.
    pub rounds: usize,
    out_width: usize,
    queue: CreditQueue,
}

/// What one stage has for all lanes, in bits.
pub struct Stage {
    pub state: usize,
    /// Those of the state that choose between a step and a load. A constant is loaded by a register's set or reset.
    pub chosen: usize,
    pub operand: usize,
    pub adders: usize,
    /// The functions ahead of the adders.
    pub gates: usize,
}

impl Recurrence {
    /// The fewest stages that make so many `steps` for a beat every so many `cycles`.
    pub fn new(steps: u32, cycles: usize, out_width: usize, device: &Device) -> Self {
        let stages = (steps as usize).div_ceil(cycles);
        let rounds = (steps as usize).div_ceil(stages);
        Self { stages, rounds, out_width, queue: CreditQueue::cheapest(stages * rounds, rounds, out_width, device) }
    }

    pub fn steps(self) -> usize {
        self.stages * self.rounds
    }

    /// Without a second round, synthesis drops the bits of a stage that are constant or never read.
    pub fn is_unrolled(self) -> bool {
        self.rounds == 1
    }

    pub fn timing(self) -> Timing {
        let timing = self.queue.rules(Timing::default(), Events::In(0));
        if self.is_unrolled() {
            timing
        } else {
            timing.wait(Events::In(0), Events::In(0), self.rounds, Pattern::lagging(1))
        }
    }

    /// `load_ns` is the logic between the input and the first stage.
    pub fn paths(self, adder_bits: usize, load_ns: f64, device: &Device) -> Paths {
        let delays = device.delays();
        let choice_ns = delays.of_luts((!self.is_unrolled()).into());
        let step_ns = choosing_adder_ns(adder_bits, device) + choice_ns.max(delays.lut_memory_write);
        Paths {
            inside: delays.register + step_ns,
            from_input: load_ns + choice_ns,
            to_output: self.queue.output_ns(device),
            through: None,
        }
    }

    pub fn cost(self, stage: impl Fn(usize) -> Stage, device: &Device) -> Resources {
        let of_stage = |Stage { state, chosen, operand, adders, gates }: Stage| {
            let gates = if device.family.carry_chain.merges_logic { 0 } else { gates };
            device.logic(Term::Adders, adder_luts(adders, device), 0.0)
                + device.logic(Term::Gates, gates as f64, 0.0)
                + selection(2, if self.is_unrolled() { 0 } else { chosen }, device)
                + registers(state + operand, device)
        };
        let turns = if self.is_unrolled() { 0 } else { self.steps() - self.rounds + 1 };
        (0..self.stages).map(stage).map(of_stage).sum::<Resources>()
            + registers(turns, device)
            + counters([self.rounds], device)
            + self.queue.cost(self.out_width, device)
    }

    pub fn configure(self, instance: Instance) -> Instance {
        instance.numbers([
            ("STAGES", self.stages),
            ("ROUNDS", self.rounds),
            ("CREDITS", self.queue.credits),
            ("CHAINED", self.queue.is_chained.into()),
        ])
    }
}
