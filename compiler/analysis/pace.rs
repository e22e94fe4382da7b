//! The unit that sets a block's pace, and where its work shows.

use crate::design::{Design, PlacedUnit};
use crate::units::Format;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    /// It takes a beat from its inputs in each busy cycle.
    AtInput,
    /// It gives a beat in each busy cycle.
    AtOutput,
    /// It needs more cycles than any of its streams has beats. Its module has the ports `busy` and `blocked`.
    Inside,
}

impl Work {
    pub fn of(unit: &PlacedUnit) -> Self {
        let fills = |formats: &[Format]| formats.iter().all(|format| format.beats() == unit.cycles);
        let has_one_handshake = unit.inputs.len() == 1 || unit.timing.joins;
        match (has_one_handshake && fills(&unit.inputs), fills(&unit.outputs)) {
            (true, _) => Self::AtInput,
            (_, true) => Self::AtOutput,
            _ => Self::Inside,
        }
    }
}

/// The last of the block's slowest units. A gearbox takes as many cycles as a neighbour has beats, and those count
/// for the neighbour.
pub fn pacing_unit(design: &Design, block: usize) -> usize {
    let own = design.blocks[block].units.clone().filter(|&unit| !design.units[unit].is_gearbox());
    own.max_by_key(|&unit| design.units[unit].cycles).expect("a block has more than gearboxes")
}

/// A block's cycles for a frame, by its own folding.
pub fn layer_cycles(design: &Design, block: usize) -> usize {
    design.units[pacing_unit(design, block)].cycles
}

/// The unit whose waits for external weights also hold up the block's pacing unit. The block is then starved, however
/// it looks at that unit's streams.
pub fn waiting_for_weights(design: &Design, block: usize) -> Option<&PlacedUnit> {
    let from_pacing_on = &design.units[pacing_unit(design, block)..design.blocks[block].units.end];
    from_pacing_on.iter().find(|unit| unit.host_tables.iter().any(|table| table.is_streamed))
}
