//! Stands in for the sizer where other foldings of a huge design are tried.

use std::collections::HashMap;

use crate::design::Design;
use crate::units::GEARBOX;

/// Trials have their FIFOs sized up to this product of a frame's beats and the design's FIFOs.
const MOST_SIZING_WORK: usize = 1 << 25;

/// The bits of the design's FIFOs by stream, if sizing them takes long. A gearbox may go, so its FIFO counts behind it.
pub fn bits_to_assume(design: &Design) -> Option<HashMap<String, usize>> {
    let beats: usize = design.links.iter().map(|link| link.format.beats()).sum();
    if beats * design.fifo_links().count() <= MOST_SIZING_WORK {
        return None;
    }
    let mut bits = HashMap::new();
    for link in design.fifo_links() {
        let name = design.link_name(link);
        let stream = name.strip_suffix(GEARBOX).map_or(name.as_str(), |fed| fed.trim_end_matches('_'));
        *bits.entry(stream.to_string()).or_default() += design.links[link].fifo_bits();
    }
    Some(bits)
}
