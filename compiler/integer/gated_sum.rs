//! The arithmetic of a gate on one or two operands.

use serde::{Deserialize, Serialize};

use super::Range;

/// `constant + Σ weight · operand`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Linear {
    pub weights: Vec<i64>,
    pub constant: i64,
}

impl Linear {
    pub fn at(&self, operands: &[i64]) -> i128 {
        let products = self.weights.iter().zip(operands).map(|(&weight, &code)| i128::from(weight) * i128::from(code));
        products.sum::<i128>() + i128::from(self.constant)
    }
}

/// `(gate · gated + direct) >> shift`, where both sums are of the other operands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GatedSum {
    pub gated: Linear,
    pub direct: Linear,
    pub shift: u32,
}

/// The least and the greatest value of a `function` that is linear in each of its operands.
pub fn extremes(ranges: &[Range], function: impl Fn(&[i64]) -> i128) -> (i128, i128) {
    let values = (0..1usize << ranges.len()).map(|corner| {
        let end = |(place, range): (usize, &Range)| if corner >> place & 1 == 1 { range.high } else { range.low };
        function(&ranges.iter().enumerate().map(end).collect::<Vec<_>>())
    });
    values.fold((i128::MAX, i128::MIN), |(least, most), value| (least.min(value), most.max(value)))
}

impl GatedSum {
    /// Without any, it is a weighted sum of the gate and the operands.
    pub fn has_products(&self) -> bool {
        self.gated.weights.iter().any(|&weight| weight != 0)
    }

    /// Ahead of the shift. The gate is the first of the `codes`.
    pub fn sum(&self, codes: &[i64]) -> i128 {
        i128::from(codes[0]) * self.gated.at(&codes[1..]) + self.direct.at(&codes[1..])
    }

    pub fn at(&self, codes: &[i64]) -> i128 {
        self.sum(codes) >> self.shift
    }
}
