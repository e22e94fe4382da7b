//! Closes in on the least depth that suffices, with few trials.
//!
//! The interval falls about evenly with each further place, so two depths that are too shallow forecast the one that is
//! not. A forecast only chooses the next trial. The result always suffices, and one place less has been seen not to.

/// A forecast from a nearly level stretch would lead far astray, so a step is at most this many times the way so far.
const BOLDEST_STEP: usize = 8;
/// The step without a forecast, in the same measure.
const BLIND_STEP: usize = 3;

/// A depth that does not suffice.
#[derive(Clone, Copy)]
pub struct Shallow {
    pub depth: usize,
    /// The cycles by which it misses the interval. A deadlock has none.
    pub excess: Option<f64>,
}

pub struct Bracket {
    start: usize,
    /// The deepest that does not suffice, and the one before it.
    shallow: Shallow,
    shallower: Option<Shallow>,
    enough: Option<usize>,
    /// Trials lie a multiple of this apart, until that cannot narrow the bracket.
    grain: usize,
    /// It doubles with each failure, which bounds their number however poor the forecasts are.
    least_step: usize,
    /// Whether `enough` is likely to be the least at this grain.
    is_close: bool,
}

impl Bracket {
    /// The least depth is likely to be a multiple of `grain` above the `shallow` one.
    pub fn above(shallow: Shallow, grain: usize) -> Self {
        Self { start: shallow.depth, shallow, shallower: None, enough: None, grain, least_step: 1, is_close: false }
    }

    /// The places that are still missing, by the line through the last two failures.
    fn forecast(&self) -> Option<usize> {
        let shallower = self.shallower?;
        let excess = self.shallow.excess?;
        let gain_per_place = (shallower.excess? - excess) / (self.shallow.depth - shallower.depth) as f64;
        (gain_per_place > 0.0).then(|| (excess / gain_per_place).ceil() as usize)
    }

    /// The depth to try next, unless the least has been found.
    pub fn trial(&self) -> Option<usize> {
        let Some(enough) = self.enough else {
            let way = self.shallow.depth - self.start;
            let step = self.forecast().map_or(BLIND_STEP * way, |missing| missing.min(BOLDEST_STEP * way));
            return Some(self.shallow.depth + step.max(self.least_step).next_multiple_of(self.grain));
        };
        let grains = (enough - self.shallow.depth) / self.grain;
        let step_down = if self.is_close { 1 } else { grains / 2 };
        (grains > 1).then(|| enough - step_down * self.grain)
    }

    pub fn too_shallow(&mut self, shallow: Shallow) {
        self.shallower = Some(std::mem::replace(&mut self.shallow, shallow));
        self.least_step *= 2;
        self.is_close = false;
        self.refine();
    }

    pub fn suffices(&mut self, depth: usize) {
        self.is_close = self.enough.is_none() && self.forecast().is_some();
        self.enough = Some(depth);
        self.refine();
    }

    fn refine(&mut self) {
        if self.enough == Some(self.shallow.depth + self.grain) {
            self.grain = 1;
            self.is_close = true;
        }
    }

    /// Once there is no further `trial`.
    pub fn least(&self) -> usize {
        self.shallow.depth + 1
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The depth that is found and the trials for it, where those below `least` have the given `excess`.
    fn search(start: usize, least: usize, grain: usize, excess: impl Fn(usize) -> Option<f64>) -> (usize, usize) {
        let shallow = |depth: usize| Shallow { depth, excess: excess(depth) };
        let mut bracket = Bracket::above(shallow(start), grain);
        let mut trials = 0;
        while let Some(depth) = bracket.trial() {
            if depth < least {
                bracket.too_shallow(shallow(depth))
            } else {
                bracket.suffices(depth)
            }
            trials += 1;
        }
        (bracket.least(), trials)
    }

    proptest! {
        #[test]
        fn misleading_forecasts_cost_only_a_few_trials(
            start in 0..100usize,
            missing in 1..60_000usize,
            grain in 1..50usize,
            excesses in prop::collection::vec(prop::option::of(0.5..1e6f64), 1..9),
        ) {
            let (found, trials) = search(start, start + missing, grain, |depth| excesses[depth % excesses.len()]);
            prop_assert_eq!(found, start + missing);
            prop_assert!(trials <= 40, "{trials} trials");
        }
    }

    #[test]
    fn one_grain_more_takes_two_trials() {
        assert_eq!(search(134, 142, 8, |_| Some(100.0)), (142, 2));
    }

    #[test]
    fn an_even_slope_is_followed_to_its_end() {
        assert_eq!(search(0, 70, 1, |depth| Some(9.0 * (70 - depth) as f64)), (70, 4));
    }
}
