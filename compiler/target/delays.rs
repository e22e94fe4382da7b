//! A family's delay model, from which units place their registers and the build estimates the clock.

/// In nanoseconds. Where nextpnr routes the family, each delay includes the usual wire to its cell. Elsewhere they are
/// the cells' own, as Yosys's `sta` adds them up.
#[derive(Clone, Copy, Debug)]
pub struct Delays {
    /// The part of a clock period that these delays may fill. The rest is left for the wires that they do not count.
    pub period_share: f64,
    /// A unit fills `stage_share` × `period_share` × period − `margin` by choice. Routed wires vary, and the worst of many
    /// full stages is longer than the model says.
    pub stage_share: f64,
    /// The time that a stage leaves for the slow pins that synthesis gives to some of a path's cells.
    pub margin: f64,
    /// What every path pays: a register's clock to its output, and the setup of the next.
    pub register: f64,
    pub lut: f64,
    /// Into a carry chain and out of it, with the LUTs of the adder's bits.
    pub adder: f64,
    /// Each bit along a carry chain.
    pub carry_bit: f64,
    /// The bits that a carry passes in one step.
    pub lookahead_bits: usize,
    /// What a path saves of `adder` if it stays among those.
    pub lookahead_saving: f64,
    /// From the clock to the word, for a memory in LUTs whose address comes from a register.
    pub lut_memory_read: f64,
    /// What a path pays beyond `register` if it ends at the data of a memory in LUTs, such as a credit queue's.
    pub lut_memory_write: f64,
    /// What a path pays beyond `register` if it ends at the enables or resets of several registers.
    pub enable: f64,
    /// From the clock to the word. Like `lut_memory_read`, it takes the place of `register`.
    pub block_ram_read: f64,
    /// The whole path from a block RAM into a register that follows it at once. Synthesis may move that into the block.
    pub block_ram_to_register: f64,
    /// From the clock to the reader of that register, or of a hard multiplier's. A register in a block is far away.
    pub hard_register: f64,
    /// Through a hard multiplier without registers.
    pub multiplier: f64,
    /// The part of `multiplier` that lies behind its register for the product.
    pub post_adder: f64,
}

/// The delays of some of a family's parts.
pub struct Grade {
    /// How the router's names for those parts start.
    pub parts: &'static str,
    pub speed_grade: Option<u8>,
    pub delays: Delays,
}

impl Delays {
    /// For parts on which everything takes `factor` times as long.
    pub const fn scaled(self, factor: f64) -> Self {
        Self {
            period_share: self.period_share,
            stage_share: self.stage_share,
            margin: factor * self.margin,
            register: factor * self.register,
            lut: factor * self.lut,
            adder: factor * self.adder,
            carry_bit: factor * self.carry_bit,
            lookahead_bits: self.lookahead_bits,
            lookahead_saving: factor * self.lookahead_saving,
            lut_memory_read: factor * self.lut_memory_read,
            lut_memory_write: factor * self.lut_memory_write,
            enable: factor * self.enable,
            block_ram_read: factor * self.block_ram_read,
            block_ram_to_register: factor * self.block_ram_to_register,
            hard_register: factor * self.hard_register,
            multiplier: factor * self.multiplier,
            post_adder: factor * self.post_adder,
        }
    }

    pub fn of_adder(&self, bits: usize) -> f64 {
        self.adder + self.carry_bit * bits as f64
    }

    /// When the bits of a sum are there, given when those of its operands are.
    pub fn rippled(&self, columns: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut carry = f64::NEG_INFINITY;
        let mut latest_near = f64::NEG_INFINITY;
        let bit = |(place, column): (usize, f64)| {
            if place.is_multiple_of(self.lookahead_bits) {
                carry = carry.max(latest_near) + self.carry_bit * self.lookahead_bits as f64;
                latest_near = column;
            }
            latest_near = latest_near.max(column);
            (latest_near - self.lookahead_saving).max(carry) + self.adder
        };
        columns.enumerate().map(bit).collect()
    }

    pub fn of_luts(&self, levels: usize) -> f64 {
        self.lut * levels as f64
    }
}
