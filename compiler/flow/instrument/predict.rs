//! What the generator makes, and what the registers must show afterwards.

use indexmap::IndexMap;

use crate::analysis::timeline::Run;
use crate::backend::registers::{Bounds, Generator};
use crate::bits::Bits;
use crate::design::Design;
use crate::folder::PortSummary;
use crate::frames::PortCodes;
use crate::units::Format;

const WORD_BITS: usize = 32;

/// One input's pseudo-random beats, as the hardware makes them.
struct Noise {
    format: Format,
    bounds: Bounds,
    /// A xorshift generator for each word of a beat.
    states: Vec<u32>,
}

impl Noise {
    fn beat(&mut self) -> Bits {
        let mut beat = Bits::default();
        for state in &mut self.states {
            beat.push((*state).into(), WORD_BITS as u32);
            *state ^= *state << 13;
            *state ^= *state >> 17;
            *state ^= *state << 5;
        }
        beat
    }

    fn frame(&mut self) -> Vec<i64> {
        let beats: Vec<Bits> = (0..self.format.beats()).map(|_| self.beat()).collect();
        self.format.unpack(&beats).into_iter().map(|code| code.clamp(self.bounds.low, self.bounds.high)).collect()
    }
}

/// The input codes of the generator's first frames.
pub fn generated_frames(
    inputs: &[PortSummary],
    generator: &Generator,
    seed: u16,
    frames: usize,
) -> impl Iterator<Item = PortCodes> {
    // The words are numbered through all inputs, so that no two start alike.
    let mut starts = (1..).map(|word: u32| (word.wrapping_mul(0x9e37_79b1) | 1 << 31) ^ u32::from(seed));
    let mut sources = Vec::new();
    for (port, &bounds) in inputs.iter().zip(generator.codes.by_input()) {
        let states = starts.by_ref().take(port.format.width().div_ceil(WORD_BITS)).collect();
        sources.push(Noise { format: port.format, bounds, states });
    }
    (0..frames).map(move |_| sources.iter_mut().map(Noise::frame).collect())
}

/// The register of a `pleat_checksum`: a count of frames in the top byte, over their signature.
pub struct Checksum(pub u32);

impl Checksum {
    pub const CLEARED: Self = Self(0xb7_04ce);
    pub const SIGNATURE: u32 = 0xff_ffff;
    const POLYNOMIAL: u32 = 0x186_4cfb;

    pub fn add_frame(&mut self, format: Format, codes: &[i64]) {
        let mut signature = self.0 & Self::SIGNATURE;
        for beat in format.pack(codes) {
            signature <<= 1;
            if signature > Self::SIGNATURE {
                signature ^= Self::POLYNOMIAL;
            }
            for start in (0..beat.len()).step_by(24) {
                signature ^= beat.field(start, 24) as u32;
            }
        }
        self.0 = (self.0 & !Self::SIGNATURE).wrapping_add(1 << 24) | signature;
    }
}

/// By the timing model, the timers and counters after a run at the full rate.
pub fn registers(design: &Design, frames: usize, average_frames: usize) -> IndexMap<String, u64> {
    let mut run = Run::counting(design);
    let spans: Vec<_> = (0..frames).map(|_| run.frame(0)).collect();
    let latencies: Vec<u64> = spans.iter().map(|span| (span.last - span.first) as u64).collect();
    let intervals: Vec<u64> = spans.windows(2).map(|pair| (pair[1].last - pair[0].last) as u64).collect();
    let counts = run.counts();
    let mut values = IndexMap::from([
        ("run_frames".to_string(), frames as u64),
        ("run_cycles".to_string(), counts.cycles),
        ("min_latency".to_string(), latencies.iter().copied().min().unwrap_or(0)),
    ]);
    for (name, short, times) in [("latency", "lat", &latencies), ("interval", "int", &intervals)] {
        let sum: u64 = times.iter().rev().take(average_frames).sum();
        values.insert(name.to_string(), times.last().copied().unwrap_or(0));
        values.insert(format!("{short}_sum_lo"), sum & u64::from(u32::MAX));
        values.insert(format!("{short}_sum_hi"), sum >> 32);
    }
    for (block, activity) in design.blocks.iter().zip(counts.blocks) {
        values.insert(format!("{}.busy_cycles", block.name), activity.busy_cycles);
        values.insert(format!("{}.starved_cycles", block.name), activity.starved_cycles);
        values.insert(format!("{}.blocked_cycles", block.name), activity.blocked_cycles);
    }
    for (link, fill) in design.fifo_links().zip(counts.highest_fills) {
        values.insert(format!("{}.highest_fill", design.link_name(link)), fill);
    }
    values
}
