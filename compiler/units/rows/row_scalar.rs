//! The register that holds a number of a row, which comes on a unit's second input (`pleat_row_scalar`).

use crate::target::{Device, Resources, Term};
use crate::units::Format;
use crate::units::max_plus::{Events, Pattern, Timing};
use crate::units::parts::{counters, registers};
use crate::units::paths::{Handshake, Paths, control_ns};

/// Adds its rules, for the `rows` on the first input.
pub fn timing(timing: Timing, rows: Format) -> Timing {
    let beats = rows.row_beats();
    let own_scalar = Pattern::at_events(beats, 1, [(0, 0)]);
    let row_before = Pattern::at_events(1, beats, [(0, -1)]);
    timing.wait(Events::In(0), Events::In(1), 1, own_scalar).wait(Events::In(1), Events::In(0), 0, row_before)
}

/// The second input is ready as the first one's last beat is taken.
pub fn handshake(device: &Device) -> Handshake {
    let Handshake { valid, ready } = Handshake::usual(device);
    Handshake { valid, ready: Paths { to_output: ready.to_output + control_ns(2, device), ..ready } }
}

pub fn cost(rows: Format, scalars: Format, device: &Device) -> Resources {
    registers(scalars.width(), device) + counters([rows.row_beats()], device) + device.logic(Term::Queues, 4.0, 1.0)
}
