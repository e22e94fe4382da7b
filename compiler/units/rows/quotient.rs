//! The unit that divides each element by a number of its row (`pleat_quotient`).

use super::recurrence::{Recurrence, Stage};
use super::row_scalar;
use crate::target::{Device, Resources};
use crate::units::instance::Instance;
use crate::units::max_plus::Timing;
use crate::units::paths::{Handshake, Paths};
use crate::units::{Format, Unit};

pub struct Quotient {
    rows: Format,
    divisors: Format,
    /// For elements in two's complement, the zeros that a dividend has below its element.
    signed_shift: Option<u32>,
    fraction_bits: u32,
    recurrence: Recurrence,
}

impl Quotient {
    /// It may take so many `cycles` for a beat.
    pub fn new(
        [rows, divisors]: [Format; 2],
        signed_shift: Option<u32>,
        fraction_bits: u32,
        cycles: usize,
        device: &Device,
    ) -> Self {
        let out_width = rows.lanes * (fraction_bits as usize + usize::from(signed_shift.is_some()));
        let recurrence = Recurrence::new(fraction_bits, cycles, out_width, device);
        Self { rows, divisors, signed_shift, fraction_bits, recurrence }
    }

    fn out_bits(&self) -> u32 {
        self.fraction_bits + u32::from(self.signed_shift.is_some())
    }

    fn stage(&self, number: usize) -> Stage {
        let lanes = self.rows.lanes;
        let divisor = self.divisors.width();
        let remainder = divisor + 1;
        let quotient = if self.recurrence.is_unrolled() { number } else { self.recurrence.steps() };
        let loaded = if self.signed_shift.is_some() { remainder } else { self.rows.bits as usize };
        let loaded = loaded - self.signed_shift.unwrap_or(0) as usize;
        Stage {
            state: lanes * (remainder + quotient),
            chosen: lanes * if number == 0 { loaded } else { remainder + quotient },
            operand: divisor,
            adders: lanes * remainder,
            gates: lanes * divisor,
        }
    }
}

impl Unit for Quotient {
    fn role(&self) -> &'static str {
        "quotient"
    }

    fn inputs(&self) -> Vec<Format> {
        vec![self.rows, self.divisors]
    }

    fn outputs(&self) -> Vec<Format> {
        vec![Format { bits: self.out_bits(), ..self.rows }]
    }

    fn cycles(&self) -> usize {
        self.rows.beats() * self.recurrence.rounds
    }

    fn timing(&self) -> Timing {
        row_scalar::timing(self.recurrence.timing(), self.rows)
    }

    fn paths(&self, device: &Device) -> Paths {
        self.recurrence.paths(self.divisors.width() + 1, 0.0, device)
    }

    fn handshake(&self, device: &Device) -> Handshake {
        row_scalar::handshake(device)
    }

    fn logic_cost(&self, device: &Device) -> Resources {
        self.recurrence.cost(|number| self.stage(number), device) + row_scalar::cost(self.rows, self.divisors, device)
    }

    fn instance(&self, _: &Device) -> Instance {
        self.recurrence.configure(Instance::of("quotient")).numbers([
            ("LANES", self.rows.lanes),
            ("ROW_BEATS", self.rows.row_beats()),
            ("IN_BITS", self.rows.bits as usize),
            ("SIGNED", self.signed_shift.is_some().into()),
            ("SHIFT", self.signed_shift.unwrap_or(0) as usize),
            ("DIVISOR_BITS", self.divisors.width()),
            ("OUT_BITS", self.out_bits() as usize),
        ])
    }
}
