//! What the backend needs to instantiate a unit's Verilog module.

use super::Format;
use super::memory::Memory;
use crate::bits::Bits;
use crate::target::Device;

/// One read-only memory, which gives a word in the cycle after its address.
pub struct Bank {
    pub width: usize,
    pub words: Bits,
    pub is_block: bool,
}

impl Bank {
    /// `word` appends the fields of the word at each address.
    pub fn new(memory: Memory, device: &Device, mut word: impl FnMut(usize, &mut Bits)) -> Self {
        let mut words = Bits::default();
        (0..memory.depth).for_each(|address| word(address, &mut words));
        assert_eq!(words.len(), memory.depth * memory.width, "the fields fill the words");
        Self { width: memory.width, words, is_block: memory.is_block(device) }
    }

    pub fn depth(&self) -> usize {
        self.words.len() / self.width
    }
}

/// The banks behind a module's ports `NAME_address` and `NAME_data`, the first in the low bits of both.
pub struct Table {
    pub name: &'static str,
    /// Of each bank's share of the address port.
    pub address_bits: u32,
    pub banks: Vec<Bank>,
}

/// Some bits of an input's beat, or zeros.
#[derive(Clone, Copy)]
pub struct Piece {
    pub input: Option<usize>,
    pub start: usize,
    pub width: usize,
}

/// The given (input, lane) pairs, each extended to `bits`.
pub fn wiring(inputs: &[Format], lanes: impl Iterator<Item = (usize, usize)>, bits: u32) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for (input, lane) in lanes {
        let width = inputs[input].bits as usize;
        match pieces.last_mut() {
            Some(last) if last.input == Some(input) && last.start + last.width == lane * width => last.width += width,
            _ => pieces.push(Piece { input: Some(input), start: lane * width, width }),
        }
        if bits as usize > width {
            pieces.push(Piece { input: None, start: 0, width: bits as usize - width });
        }
    }
    pieces
}

pub struct Instance {
    /// The file in `hdl-templates/units`, without `pleat_`.
    pub module: &'static str,
    pub parameters: Vec<(&'static str, String)>,
    pub tables: Vec<Table>,
    /// What `in_data` is made of, from its low bits up. By default it is the inputs' beats side by side.
    pub wiring: Option<Vec<Piece>>,
}

impl Instance {
    pub fn of(module: &'static str) -> Self {
        Self { module, parameters: Vec::new(), tables: Vec::new(), wiring: None }
    }

    pub fn numbers<const N: usize>(mut self, numbers: [(&'static str, usize); N]) -> Self {
        self.parameters.extend(numbers.map(|(name, number)| (name, number.to_string())));
        self
    }

    pub fn bits(mut self, name: &'static str, bits: &Bits) -> Self {
        self.parameters.push((name, format!("{}'h{}", bits.len(), bits.hex(0, bits.len()))));
        self
    }

    /// A parameter of a stated width, in two's complement if it is negative.
    pub fn sized(self, name: &'static str, value: i64, width: u32) -> Self {
        let mut bits = Bits::default();
        bits.push(value.into(), width);
        self.bits(name, &bits)
    }

    pub fn table(mut self, name: &'static str, address_bits: u32, banks: Vec<Bank>) -> Self {
        self.tables.push(Table { name, address_bits, banks });
        self
    }

    /// A table of one bank, whose address is as wide as its depth needs.
    pub fn rom(self, name: &'static str, bank: Bank) -> Self {
        self.table(name, crate::bits::index_bits(bank.depth()), vec![bank])
    }

    pub fn wired(self, pieces: Vec<Piece>) -> Self {
        Self { wiring: Some(pieces), ..self }
    }
}
