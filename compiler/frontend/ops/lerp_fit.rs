//! Finds the fewest fraction bits at which a GRU's update has its exact level for every input.
//!
//! Rounded coefficients move the sum by a bounded amount, so only the inputs whose sum lies that near to a rounding
//! boundary can go wrong. Those are listed once, and each precision is tried on all of them.

use crate::integer::gated_sum::{GatedSum, Linear, extremes};
use crate::integer::{MAX_CODE_BITS, Range};
use crate::network::function::{Rounding, TIE_TOLERANCE};

/// In steps of the quantizer.
const NEAR: f64 = 1.0 / 4096.0;
/// Beyond so many combinations of codes, or so many that are near, the error must be within the tolerance of a tie.
const MOST_COMBINATIONS: f64 = (1u64 << 27) as f64;
const MOST_NEAR: usize = 1 << 20;
/// The products of a coefficient and a few codes then fit into 63 bits.
const MOST_COEFFICIENT: f64 = (1u64 << 50) as f64;

/// `offset + Σ (gated·gate + direct)·(code − zero)` over two operands, in the quantizer's steps.
pub struct Update {
    /// Of the gate, and then of the operands.
    pub ranges: Vec<Range>,
    pub zeros: [i64; 2],
    pub gated: [f64; 2],
    pub direct: [f64; 2],
    pub offset: f64,
    pub mode: Rounding,
}

/// Three codes, and the level that they must give.
type Case = ([i64; 3], f64);

impl Update {
    /// All whose sum is near a multiple of a half, unless they are too many.
    fn near_cases(&self) -> Option<Vec<Case>> {
        let [gates, news, olds] = [0, 1, 2].map(|operand| self.ranges[operand].low..=self.ranges[operand].high);
        if self.ranges.iter().map(|range| (range.span() + 1) as f64).product::<f64>() > MOST_COMBINATIONS {
            return None;
        }
        let mut cases = Vec::new();
        for gate in gates {
            let [of_new, of_old] = [0, 1].map(|operand| self.gated[operand] * gate as f64 + self.direct[operand]);
            for new in news.clone() {
                let partial = self.offset + of_new * (new - self.zeros[0]) as f64;
                for old in olds.clone() {
                    let sum = partial + of_old * (old - self.zeros[1]) as f64;
                    let beyond = (2.0 * sum - (2.0 * sum) as i64 as f64).abs();
                    if beyond.min(1.0 - beyond) < 2.0 * NEAR {
                        cases.push(([gate, new, old], self.mode.apply(sum)));
                    }
                }
            }
            if cases.len() > MOST_NEAR {
                return None;
            }
        }
        Some(cases)
    }

    /// With so many fraction `bits`, and the most steps by which that moves the sum.
    fn rounded(&self, bits: u32) -> Option<(GatedSum, f64)> {
        let one = f64::from(bits).exp2();
        let whole =
            |real: f64| Some((real * one).round()).filter(|all| all.abs() < MOST_COEFFICIENT).map(|all| all as i64);
        let linear = |reals: [f64; 2], constant: f64| {
            let weights = vec![whole(reals[0])?, whole(reals[1])?];
            let at_zeros = Linear { weights: weights.clone(), constant: -whole(constant)? }.at(&self.zeros);
            Some(Linear { weights, constant: i64::try_from(-at_zeros).ok()? })
        };
        let off = |real: f64| (real - (real * one).round() / one).abs();
        let error = |operand: usize| {
            let Range { low, high } = self.ranges[1 + operand];
            let reach = (high - self.zeros[operand]).max(self.zeros[operand] - low) as f64;
            reach * (off(self.gated[operand]) * self.ranges[0].high as f64 + off(self.direct[operand]))
        };
        let gated_sum =
            GatedSum { gated: linear(self.gated, 0.0)?, direct: linear(self.direct, self.offset)?, shift: 0 };
        Some((gated_sum, error(0) + error(1) + off(self.offset)))
    }

    /// The same `gated_sum`, whose results are levels. Ties then all go one way, which may be wrong for some.
    fn rounding_itself(&self, gated_sum: &GatedSum, bits: u32) -> Option<GatedSum> {
        let lift = match self.mode {
            Rounding::HalfEven | Rounding::HalfUp | Rounding::HalfDown => (1 << bits) / 2,
            Rounding::Floor => 0,
            Rounding::Ceil | Rounding::Up | Rounding::Down => return None,
        };
        let direct = Linear { constant: gated_sum.direct.constant.checked_add(lift)?, ..gated_sum.direct.clone() };
        Some(GatedSum { direct, shift: bits, ..gated_sum.clone() })
    }

    /// Lifts the results to codes. Also gives the slope and the offset that turn those into steps.
    fn unsigned(&self, mut gated_sum: GatedSum, bits: u32) -> Option<(GatedSum, (f64, f64))> {
        let (least, most) = extremes(&self.ranges, |codes| gated_sum.at(codes));
        let slope = f64::from(bits - gated_sum.shift).exp2().recip();
        gated_sum.direct.constant =
            i64::try_from(i128::from(gated_sum.direct.constant) - (least << gated_sum.shift)).ok()?;
        ((most - least) >> MAX_CODE_BITS == 0).then_some((gated_sum, (slope, least as f64 * slope)))
    }

    /// The arithmetic, and the line from its codes to steps that the quantizer rounds as it would the real sum.
    pub fn fit(&self) -> Option<(GatedSum, (f64, f64))> {
        let mut near = None;
        for bits in 0..MAX_CODE_BITS {
            let (gated_sum, error) = self.rounded(bits)?;
            if error >= NEAR {
                continue;
            }
            let is_right = if let Some(cases) = near.get_or_insert_with(|| self.near_cases()) {
                let gives_levels = |own: &GatedSum| cases.iter().all(|(codes, level)| own.at(codes) as f64 == *level);
                if let Some(own) = self.rounding_itself(&gated_sum, bits).filter(gives_levels) {
                    return self.unsigned(own, bits);
                }
                let one = f64::from(bits).exp2();
                cases.iter().all(|(codes, level)| self.mode.apply(gated_sum.at(codes) as f64 / one) == *level)
            } else {
                error <= TIE_TOLERANCE / 10.0
            };
            if is_right {
                return self.unsigned(gated_sum, bits);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Scales that are powers of two give many ties, and the others none.
    #[test]
    fn every_input_gets_its_level_in_every_rounding_mode() {
        use Rounding::{Ceil, Down, Floor, HalfDown, HalfEven, HalfUp, Up};
        for mode in [HalfEven, HalfUp, HalfDown, Floor, Ceil, Up, Down] {
            for (gate_scale, new_scale, old_scale) in [(1.0 / 16.0, 0.5, 2.0), (0.061_234_57, 0.873_912_3, 1.291_875_1)]
            {
                let update = Update {
                    ranges: vec![Range::new(0, 15), Range::new(0, 31), Range::new(0, 31)],
                    zeros: [16, 13],
                    gated: [-gate_scale * new_scale, gate_scale * old_scale],
                    direct: [new_scale, 0.0],
                    offset: 0.0,
                    mode,
                };
                let (sum, (slope, least)) = update.fit().unwrap();
                for (gate, new, old) in (0..1 << 14).map(|all| (all >> 10, all >> 5 & 31, all & 31)) {
                    let z = gate as f64 * gate_scale;
                    let real = (1.0 - z) * (new - 16) as f64 * new_scale + z * (old - 13) as f64 * old_scale;
                    let built = sum.at(&[gate, new, old]) as f64 * slope + least;
                    assert_eq!(mode.apply(built), mode.apply(real), "{mode:?} at {gate}, {new}, {old}");
                }
            }
        }
    }
}
