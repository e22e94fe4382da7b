//! Between a port's codes and its beats, as numbers for a testbench and as bytes for a board.

use crate::backend::port_width;
use crate::bits::Bits;
use crate::folder::DesignSummary;
use crate::network::Network;
use crate::network::datatype::PortType;
use crate::units::Format;

/// How the frames of one input or output lie in its beats.
pub struct Packing {
    pub format: Format,
    /// The bits in which a code differs from its element on the port.
    inverted: i64,
}

impl Packing {
    pub fn new(format: Format, kind: PortType) -> Self {
        Self { format, inverted: kind.inverted_bits() }
    }

    pub fn of_inputs(design: &DesignSummary, network: &Network) -> Vec<Self> {
        design.inputs.iter().zip(&network.inputs).map(|(port, input)| Self::new(port.format, input.port)).collect()
    }

    pub fn of_outputs(design: &DesignSummary, network: &Network) -> Vec<Self> {
        design.outputs.iter().zip(&network.outputs).map(|(port, output)| Self::new(port.format, output.port)).collect()
    }

    pub fn beat_bytes(&self) -> usize {
        port_width(self.format) / 8
    }

    /// For a stream between two layers, which carries the codes as they are.
    pub fn plain(format: Format) -> Self {
        Self { format, inverted: 0 }
    }

    /// The codes are spoilt: they become the port's elements.
    pub fn beats<'a>(&self, codes: &'a mut [i64]) -> impl Iterator<Item = Bits> + 'a {
        codes.iter_mut().for_each(|code| *code ^= self.inverted);
        self.format.pack(codes)
    }

    pub fn codes(&self, beats: &[Bits]) -> Vec<i64> {
        self.format.unpack(beats).iter().map(|element| element ^ self.inverted).collect()
    }

    /// Each beat's low byte comes first.
    pub fn add_bytes(&self, mut codes: Vec<i64>, bytes: &mut Vec<u8>) {
        for beat in self.beats(&mut codes) {
            bytes.extend((0..self.beat_bytes()).map(|byte| beat.field(8 * byte, 8) as u8));
        }
    }

    pub fn frame_bytes(&self) -> usize {
        self.format.beats() * self.beat_bytes()
    }

    pub fn codes_in_bytes(&self, bytes: &[u8]) -> Vec<i64> {
        let beats: Vec<Bits> = bytes.chunks(self.beat_bytes()).map(beat_of).collect();
        self.codes(&beats)
    }
}

fn beat_of(bytes: &[u8]) -> Bits {
    let mut beat = Bits::default();
    for &byte in bytes {
        beat.push(byte.into(), 8);
    }
    beat
}
