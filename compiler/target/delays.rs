//! A family's delay model, from which units place their registers and the build estimates the clock.

/// In nanoseconds. Where nextpnr routes the family, each delay includes the usual wire to its cell. Elsewhere they are
/// the cells' own, as Yosys's `sta` adds them up.
#[derive(Clone, Copy, Debug)]
pub struct Delays {
    /// The part of a clock period that these delays may fill. The rest is left for the wires that they do not count.
    pub period_share: f64,
    /// What every path pays: a register's clock to its output, and the setup of the next.
    pub register: f64,
    pub lut: f64,
    /// Into a carry chain and out of it, with the LUTs of the adder's bits.
    pub adder: f64,
    /// Each bit along a carry chain.
    pub carry_bit: f64,
    /// From the clock to the word, for a memory in LUTs whose address comes from a register.
    pub lut_memory_read: f64,
    /// From the clock to the word.
    pub block_ram_read: f64,
    /// Through a hard multiplier without registers.
    pub multiplier: f64,
}

impl Delays {
    pub fn of_adder(&self, bits: usize) -> f64 {
        self.adder + self.carry_bit * bits as f64
    }

    pub fn of_luts(&self, levels: usize) -> f64 {
        self.lut * levels as f64
    }
}
