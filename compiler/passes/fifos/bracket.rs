//! Closes in on the least depth that suffices, with few trials.
//!
//! The interval falls about evenly with each further place, so two depths that are too shallow forecast the one that is
//! not. A forecast only chooses the next trial. The result always suffices, and one place less has been seen not to,
//! or one grain less in a rough search.

/// A forecast from a nearly level stretch would lead far astray, so a step is at most this many times the way so far.
const BOLDEST_STEP: usize = 8;
/// The longest step without a forecast, in the same measure.
const BLIND_STEP: f64 = 3.0;
/// The forecasts that are followed once a depth suffices. Bisection does the rest.
const LATE_FORECASTS: usize = 3;
/// In tolerances.
const ROUGHEST_GRAIN: usize = 4;

/// A depth that does not suffice.
#[derive(Clone, Copy)]
pub struct Shallow {
    pub depth: usize,
    /// The cycles by which it misses the interval. A deadlock has none.
    pub excess: Option<f64>,
}

pub struct Bracket {
    start: Shallow,
    /// The deepest that does not suffice, and the one before it.
    shallow: Shallow,
    shallower: Option<Shallow>,
    enough: Option<usize>,
    /// Trials lie a multiple of this apart, until that cannot narrow the bracket.
    grain: usize,
    /// Whether the search ends there, rather than going on place by place.
    is_rough: bool,
    first_step: usize,
    /// It doubles with each failure, which bounds their number however poor the forecasts are.
    least_step: usize,
    late_forecasts: usize,
    /// Whether `enough` is likely to be the least at this grain.
    is_close: bool,
}

impl Bracket {
    /// The least depth is likely to be a multiple of `grain` above the `start`, and perhaps by `first_step`.
    pub fn above(start: Shallow, grain: usize, first_step: usize) -> Self {
        Self {
            start,
            shallow: start,
            shallower: None,
            enough: None,
            grain,
            is_rough: false,
            first_step,
            least_step: 1,
            late_forecasts: 0,
            is_close: false,
        }
    }

    /// Ends the search at a grain of at least `tolerance` places. A grain of many times that is too rough to keep.
    pub fn roughly(self, tolerance: usize) -> Self {
        let tolerance = tolerance.max(1);
        let grain =
            if self.grain <= ROUGHEST_GRAIN * tolerance { tolerance.next_multiple_of(self.grain) } else { tolerance };
        Self { grain, first_step: self.first_step.min(grain), is_rough: true, ..self }
    }

    /// The places that are still missing, by the line through the last two failures.
    fn forecast(&self) -> Option<usize> {
        let shallower = self.shallower?;
        let excess = self.shallow.excess?;
        let gain_per_place = (shallower.excess? - excess) / (self.shallow.depth - shallower.depth) as f64;
        (gain_per_place > 0.0).then(|| (excess / gain_per_place).ceil() as usize)
    }

    /// While no depth has sufficed.
    fn step_up(&self) -> usize {
        if self.shallower.is_none() {
            return self.first_step;
        }
        let way = self.shallow.depth - self.start.depth;
        if let Some(missing) = self.forecast() {
            return missing.min(BOLDEST_STEP * way);
        }
        // The less there is left of the first excess, the nearer is the end.
        let left = self.shallow.excess.zip(self.start.excess).map_or(1.0, |(now, first)| now / first);
        (way as f64 * (BLIND_STEP * left).min(BLIND_STEP)) as usize
    }

    /// The forecast depth, if it lies within the bracket and may still be followed.
    fn late_forecast(&self) -> Option<usize> {
        let depth = self.shallow.depth + self.forecast()?.checked_next_multiple_of(self.grain)?.min(self.enough?);
        (depth < self.enough? && self.late_forecasts < LATE_FORECASTS).then_some(depth)
    }

    /// The depth to try next, unless the least has been found.
    pub fn trial(&self) -> Option<usize> {
        let Some(enough) = self.enough else {
            return Some(self.shallow.depth + self.step_up().max(self.least_step).next_multiple_of(self.grain));
        };
        match (enough - self.shallow.depth) / self.grain {
            ..=1 => None,
            _ if self.is_close => Some(enough - self.grain),
            grains => self.late_forecast().or(Some(enough - grains / 2 * self.grain)),
        }
    }

    pub fn too_shallow(&mut self, shallow: Shallow) {
        self.late_forecasts += usize::from(self.late_forecast() == Some(shallow.depth));
        self.shallower = Some(std::mem::replace(&mut self.shallow, shallow));
        self.least_step *= 2;
        self.is_close = false;
        self.refine();
    }

    pub fn suffices(&mut self, depth: usize) {
        self.is_close = match self.enough {
            None => self.forecast().is_some(),
            Some(_) => self.late_forecast() == Some(depth),
        };
        self.enough = Some(depth);
        self.refine();
    }

    fn refine(&mut self) {
        if !self.is_rough && self.enough == Some(self.shallow.depth + self.grain) {
            self.grain = 1;
            self.is_close = true;
        }
    }

    /// Once there is no further `trial`.
    pub fn least(&self) -> usize {
        self.shallow.depth + self.grain
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The depth that is found and the trials for it, where those below `least` have the given `excess`.
    fn search(start: usize, least: usize, grain: usize, excess: impl Fn(usize) -> Option<f64>) -> (usize, usize) {
        let shallow = |depth: usize| Shallow { depth, excess: excess(depth) };
        let mut bracket = Bracket::above(shallow(start), grain, 1);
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
            prop_assert!(trials <= 48, "{trials} trials");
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
