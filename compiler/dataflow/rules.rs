//! A unit's timing, as rules of one form: this event comes at least so many cycles after that one.
//!
//! No handshake depends on data, and once a unit is ready or valid it stays so until the beat moves. So every
//! event happens in the first cycle that its rules allow, and one cycle after the one before it at the earliest.

use std::rc::Rc;

/// A sequence of events: the beats on a pin, or the unit's own steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Events {
    In(usize),
    Out(usize),
    Step,
}

/// For each event, the earlier event that it waits for. Events before the frame have negative numbers.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub table: Rc<[i32]>,
    /// How far the awaited events move on each time that the table repeats.
    pub advance: i64,
}

impl Pattern {
    pub const FREE: i32 = i32::MIN;

    pub fn new(period: usize, advance: usize, mut awaited: impl FnMut(i64) -> Option<i64>) -> Self {
        let table =
            (0..period as i64).map(|event| awaited(event).map_or(Self::FREE, |awaited| awaited as i32)).collect();
        Self { table, advance: advance as i64 }
    }

    /// Event `n` waits for event `n - lag`.
    pub fn lagging(lag: usize) -> Self {
        Self::new(1, 1, |_| Some(-(lag as i64)))
    }

    pub fn awaited(&self, event: usize) -> Option<i64> {
        let entry = self.table[event % self.table.len()];
        (entry != Self::FREE).then(|| (event / self.table.len()) as i64 * self.advance + i64::from(entry))
    }
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub later: Events,
    pub earlier: Events,
    pub delay: usize,
    pub pattern: Pattern,
}

#[derive(Clone, Debug, Default)]
pub struct Timing {
    /// The unit's own steps in a frame.
    pub steps: usize,
    /// Whether all inputs move together.
    pub joins: bool,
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
