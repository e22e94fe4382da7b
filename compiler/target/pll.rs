//! The clocks that a device's PLL can make of an oscillator. The limits are those that icepll and ecppll keep to.

use super::Family;

/// A clock counts as the one asked for within this share, so that 33.33 MHz stands for a third of 100.
const TOLERANCE: f64 = 5e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dividers {
    /// The oscillator itself is the clock.
    None,
    /// oscillator × feedback / reference / 2^output_shift
    Ice40 { reference: u32, feedback: u32, output_shift: u32, filter_range: usize },
    /// oscillator × feedback / reference; `output` divides the VCO's frequency down to that.
    Ecp5 { reference: u32, feedback: u32, output: u32 },
}

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub mhz: f64,
    pub dividers: Dividers,
}

fn ice40_clocks(oscillator: f64) -> Vec<Clock> {
    const FILTER_LIMITS: [f64; 5] = [17.0, 26.0, 44.0, 66.0, 101.0];
    let mut clocks = Vec::new();
    for (reference, feedback) in (1..=16).flat_map(|reference| (1..=128).map(move |feedback| (reference, feedback))) {
        let compared = oscillator / f64::from(reference);
        let vco = compared * f64::from(feedback);
        if (10.0..=133.0).contains(&compared) && (533.0..=1066.0).contains(&vco) {
            let filter_range = 1 + FILTER_LIMITS.iter().filter(|&&limit| compared >= limit).count();
            clocks.extend((1..=6).map(|output_shift| Clock {
                mhz: vco / f64::from(1 << output_shift),
                dividers: Dividers::Ice40 { reference, feedback, output_shift, filter_range },
            }));
        }
    }
    clocks.retain(|clock| (16.0..=275.0).contains(&clock.mhz));
    clocks
}

fn ecp5_clocks(oscillator: f64) -> Vec<Clock> {
    let ratios = (1..=128).flat_map(|reference| (1..=80).map(move |feedback| (reference, feedback)));
    let clock = |(reference, feedback): (u32, u32)| {
        let compared = oscillator / f64::from(reference);
        let mhz = oscillator * f64::from(feedback) / f64::from(reference);
        // The VCO runs from 400 to 800 MHz, which the multiple nearest to 600 always meets.
        let output = (600.0 / mhz).round() as u32;
        ((8.0..=400.0).contains(&oscillator) && compared >= 3.125 && (10.0..=400.0).contains(&mhz))
            .then_some(Clock { mhz, dividers: Dividers::Ecp5 { reference, feedback, output } })
    };
    ratios.filter_map(clock).collect()
}

impl Clock {
    /// From the slowest to the fastest, each with the least reference divider, which gives the least jitter.
    pub fn all(family: Family, oscillator_mhz: f64) -> Vec<Self> {
        let mut clocks = vec![Self { mhz: oscillator_mhz, dividers: Dividers::None }];
        clocks.extend(if family == Family::Ice40 { ice40_clocks(oscillator_mhz) } else { ecp5_clocks(oscillator_mhz) });
        clocks.iter_mut().for_each(|clock| clock.mhz = (clock.mhz * 1e6).round() / 1e6);
        clocks.sort_by(|a, b| a.mhz.total_cmp(&b.mhz));
        clocks.dedup_by_key(|clock| clock.mhz);
        clocks
    }

    pub fn is(&self, mhz: f64) -> bool {
        (self.mhz / mhz - 1.0).abs() <= TOLERANCE
    }

    /// The one nearest to `mhz` if that counts as the same, and else the fastest below it.
    pub fn up_to(clocks: &[Self], mhz: f64) -> Option<Self> {
        let allowed = clocks.iter().filter(|clock| clock.mhz <= mhz || clock.is(mhz));
        allowed.min_by(|a, b| (a.mhz - mhz).abs().total_cmp(&(b.mhz - mhz).abs())).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dividers(family: Family, oscillator: f64, mhz: f64) -> Option<Dividers> {
        Clock::up_to(&Clock::all(family, oscillator), mhz).map(|clock| clock.dividers)
    }

    #[test]
    fn the_dividers_are_those_of_icepll_and_ecppll() {
        let ice40 = |feedback, output_shift| Dividers::Ice40 { reference: 1, feedback, output_shift, filter_range: 1 };
        assert_eq!(dividers(Family::Ice40, 12.0, 36.0), Some(ice40(48, 4)));
        assert_eq!(dividers(Family::Ice40, 12.0, 24.0), Some(ice40(64, 5)));
        let ecp5 = |reference, feedback, output| Some(Dividers::Ecp5 { reference, feedback, output });
        assert_eq!(dividers(Family::Ecp5, 25.0, 50.0), ecp5(1, 2, 12));
        assert_eq!(dividers(Family::Ecp5, 90.0, 40.0), ecp5(9, 4, 15));
        assert_eq!(dividers(Family::Ecp5, 25.0, 33.33), ecp5(3, 4, 18));
    }

    #[test]
    fn below_the_pll_there_is_only_the_oscillator() {
        assert_eq!([15.0, 11.0].map(|mhz| dividers(Family::Ice40, 12.0, mhz)), [Some(Dividers::None), None]);
    }
}
