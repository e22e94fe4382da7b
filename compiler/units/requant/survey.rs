//! The facts about a map's curves that decide which thresholds can hold them.

use crate::integer::map::{Curve, Staircase};
use crate::integer::reload_limits::Curves;

pub struct Survey {
    /// Absent unless all curves are staircases.
    pub most_steps: Option<usize>,
    pub is_monotone: bool,
    pub any_falls: bool,
    pub last_input: i64,
}

impl Survey {
    pub fn of(curves: &[Curve]) -> Self {
        let is_monotone = |stairs: &Staircase| stairs.levels.is_sorted() || stairs.levels.iter().rev().is_sorted();
        Self {
            most_steps: curves.iter().try_fold(0, |most, curve| Some(curve.staircase()?.starts.len().max(most))),
            is_monotone: curves.iter().all(|curve| curve.staircase().is_some_and(is_monotone)),
            any_falls: curves.iter().filter_map(Curve::staircase).any(Staircase::falls),
            last_input: curves.iter().map(|curve| curve.domain().high).max().unwrap_or(0),
        }
    }

    /// Of all the curves within the `limits`, over all codes of so many bits.
    pub fn within(limits: Curves, code_bits: u32) -> Self {
        Self {
            most_steps: if let Curves::Steps { stages } = limits { Some(1 << stages) } else { None },
            is_monotone: limits == Curves::Monotone,
            any_falls: true,
            last_input: (1 << code_bits) - 1,
        }
    }
}
