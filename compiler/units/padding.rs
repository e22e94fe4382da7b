//! The code that a window reads outside the image: a parameter, or a register that a host loads.

use super::bank::Bank;
use super::encoding::{Encoding, padding_word};
use super::instance::Instance;
use super::memory::Memory;
use crate::target::Device;

#[derive(Clone, Copy)]
pub struct Padding {
    pub code: i64,
    pub code_bits: u32,
    /// Whether a host loads the layer's constants. The code follows the zero point of the input.
    pub is_loaded: bool,
}

impl Padding {
    /// Sets `CODE_BITS`, `PADDING` and `LOADED_PADDING`, and connects the ports `padding_*`.
    pub fn attach(self, instance: Instance, is_read: bool, device: &Device) -> Instance {
        let Self { code, code_bits, is_loaded } = self;
        let has_register = is_loaded && is_read;
        let instance = instance.numbers([("CODE_BITS", code_bits as usize), ("LOADED_PADDING", has_register.into())]);
        if has_register {
            let register = Memory::table(1, code_bits as usize, true);
            let bank = Bank::holding(padding_word(code, code_bits), register, device);
            return instance.rom("padding", bank, 1).encoded(Encoding::Padding { code_bits });
        }
        // The Verilog of a loaded layer must not follow the model.
        instance
            .sized("PADDING", if is_loaded { 0 } else { code }, code_bits)
            .idle_output("padding_address", 1)
            .idle_input("padding_data", code_bits as usize)
    }
}
