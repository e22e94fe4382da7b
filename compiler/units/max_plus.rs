//! A unit's timing, as max-plus rules of one form: this event comes at least so many cycles after that one.
//!
//! No handshake depends on data, and once a unit is ready or valid it stays so until the beat moves. So every
//! event happens in the first cycle that its rules allow, and one cycle after the one before it at the earliest.

use serde::{Deserialize, Serialize};

pub use super::pattern::Pattern;

/// A sequence of events: the beats on a pin, or the unit's own steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Events {
    In(usize),
    Out(usize),
    Step,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub later: Events,
    pub earlier: Events,
    pub delay: usize,
    pub pattern: Pattern,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The unit's own steps in a frame.
    pub steps: usize,
    /// Whether all inputs move together.
    pub joins: bool,
    /// Whether its output moves together with its inputs, as in a unit without registers.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub passes_through: bool,
    pub rules: Vec<Rule>,
}

impl Timing {
    pub fn with_steps(steps: usize) -> Self {
        Self { steps, ..Self::default() }
    }

    pub fn joining() -> Self {
        Self { joins: true, ..Self::default() }
    }

    pub fn wait(mut self, later: Events, earlier: Events, delay: usize, pattern: Pattern) -> Self {
        self.rules.push(Rule { later, earlier, delay, pattern });
        self
    }
}
