//! Finds the laps in which a sequence's times and all that bounds them repeat together.

use std::ops::Range;

use num_integer::Integer;

use crate::integer::series::{Descent, Repeat, Series, Value};

/// So many events are quicker to go through than to find their laps.
pub const FEW_EVENTS: usize = 16;

/// Event `n` comes at least `delay` after `times[pattern[n] + first_slot]`. Without a pattern, `n` stands for it.
#[derive(Clone, Copy)]
pub struct Bound<'a> {
    pub pattern: Option<&'a Series>,
    pub times: &'a Series,
    pub first_slot: i64,
    pub delay: Value,
}

impl<'a> Bound<'a> {
    pub fn in_step(times: &'a Series, first_slot: i64, delay: Value) -> Self {
        Self { pattern: None, times, first_slot, delay }
    }

    pub fn slot(&self, event: usize) -> usize {
        (self.pattern.map_or(event as i64, |pattern| pattern.get(event) as i64) + self.first_slot) as usize
    }
}

/// For `length` events, all repeats after each `period`.
pub struct Laps {
    pub period: usize,
    pub length: usize,
    /// For each bound, what the distance from it gains in a lap.
    pub drifts: Vec<Value>,
    /// If the lap before them is known to have no slack: for each bound with a drift, no more than its least distance
    /// in that lap.
    pub closest_before: Option<Vec<Value>>,
}

/// A repeat that holds from so far `behind` a place to so far `ahead` of it.
#[derive(Clone, Copy)]
struct Reach {
    behind: usize,
    ahead: usize,
    period: usize,
    gain: Value,
}

/// The repeats around a place in a series, of which one is chosen.
struct View<'a> {
    descent: Descent<'a>,
    place: usize,
    chosen: Option<Reach>,
}

impl<'a> View<'a> {
    /// Chooses the widest whose period is at most `widest`.
    fn new(series: &'a Series, place: usize, widest: usize) -> Self {
        let mut view = Self { descent: series.descend(place), place, chosen: None };
        view.narrow(widest);
        view
    }

    fn narrow(&mut self, widest: usize) {
        let place = self.place;
        let reach = |Repeat { start, end, period, gain }| Reach {
            behind: place + period - start,
            ahead: end - place,
            period,
            gain,
        };
        let is_of_use = |reach: &Reach| reach.period <= widest && reach.behind + reach.ahead >= 2 * reach.period;
        self.chosen = self.descent.by_ref().map(reach).find(is_of_use);
    }
}

/// The views of a bound's pattern and of its times.
struct BoundView<'a> {
    pattern: Option<View<'a>>,
    times: View<'a>,
    /// How many times the events that matter wait for.
    awaited: usize,
}

impl<'a> BoundView<'a> {
    fn new(bound: &Bound<'a>, events: &Range<usize>, widest: usize) -> Self {
        let first = bound.slot(events.start);
        Self {
            pattern: bound.pattern.map(|pattern| View::new(pattern, events.start, widest)),
            times: View::new(bound.times, first, usize::MAX),
            awaited: bound.slot(events.end - 1) + 1 - first,
        }
    }

    fn pattern(&self) -> Option<Reach> {
        let in_step = Reach { behind: usize::MAX, ahead: usize::MAX, period: 1, gain: 1 };
        self.pattern.as_ref().map_or(Some(in_step), |view| view.chosen)
    }

    /// How the bound repeats from event to event, in the widest way that the chosen repeats allow.
    fn reach(&mut self) -> Option<Reach> {
        loop {
            let pattern = self.pattern()?;
            let advance = pattern.gain as usize;
            if advance == 0 {
                return Some(pattern);
            }
            let Some(times) = self.times.chosen else {
                self.pattern.as_mut()?.narrow(usize::MAX);
                continue;
            };
            let in_events = |slots: usize| (slots / advance).saturating_mul(pattern.period);
            let ahead = if times.ahead >= self.awaited { usize::MAX } else { in_events(times.ahead - 1) };
            let common = if advance == 1 { 1 } else { advance.gcd(&times.period) };
            return Some(Reach {
                behind: pattern.behind.min(in_events(times.behind)),
                ahead: pattern.ahead.min(ahead),
                period: pattern.period.saturating_mul(times.period / common),
                gain: times.gain.saturating_mul((advance / common) as Value),
            });
        }
    }

    /// Gives up the wider of the two chosen repeats.
    fn narrow(&mut self) {
        let advance = self.pattern().map_or(0, |pattern| pattern.gain as usize);
        let awaited_period = self.times.chosen.map_or(0, |times| times.period);
        match &mut self.pattern {
            Some(pattern) if advance == 0 || advance >= awaited_period => pattern.narrow(usize::MAX),
            _ => self.times.narrow(usize::MAX),
        }
    }
}

/// Whether a lap ahead of `event` tells that the next one has no slack either, and by how much.
///
/// Neither times nor bounds fall. So no event of a lap is closer to a bound than the first is to the last one's.
fn closest_before(first_time: Value, bounds: &[Bound], event: usize, drifts: &[Value]) -> Option<Vec<Value>> {
    let closest = |(bound, &drift): (&Bound, &Value)| match drift {
        0 => Some(Value::MAX),
        _ => {
            let closest = first_time - bound.times.get(bound.slot(event - 1)) - bound.delay;
            (closest > 0 && closest + drift >= 0).then_some(closest)
        }
    };
    bounds.iter().zip(drifts).map(closest).collect()
}

/// The laps at the start of the `events`, of which `n` has the time `times[n + first_slot]`. So many events ahead of
/// them are known to be `without_slack`.
///
/// It starts with the widest repeat of each series, and gives up the widest of all until the rest have laps in common.
pub fn find(
    times: &Series,
    first_slot: usize,
    bounds: &[Bound],
    without_slack: usize,
    events: Range<usize>,
) -> Option<Laps> {
    if events.len() <= FEW_EVENTS {
        return None;
    }
    let longest = without_slack.max(events.len() / 2);
    let mut own_view = View::new(times, first_slot + events.start, longest);
    own_view.chosen?;
    let view = |bound: &_| BoundView::new(bound, &events, longest);
    let mut views: Vec<BoundView> = bounds.iter().map(view).collect();
    let mut reaches: Vec<Reach> = views.iter_mut().map(BoundView::reach).collect::<Option<_>>()?;
    loop {
        let own = own_view.chosen?;
        let mut period = own.period;
        let mut widest = own.period;
        let mut behind = own.behind.min(without_slack);
        let mut length = own.ahead.min(events.len());
        for reach in &reaches {
            if period % reach.period != 0 {
                period = period.saturating_mul(reach.period / period.gcd(&reach.period));
            }
            widest = widest.max(reach.period);
            behind = behind.min(reach.behind);
            length = length.min(reach.ahead);
        }
        if length >= FEW_EVENTS && period <= behind.max(length / 2) {
            let gain = |reach: &Reach| reach.gain * (period / reach.period) as Value;
            let drifts: Vec<Value> = reaches.iter().map(|bound| gain(&own) - gain(bound)).collect();
            let before =
                || closest_before(times.get(first_slot + events.start - period), bounds, events.start, &drifts);
            let closest_before = (period <= behind).then(before).flatten();
            if closest_before.is_some() || period <= length / 2 {
                return Some(Laps { period, length, drifts, closest_before });
            }
        }
        if own.period == widest {
            own_view.narrow(usize::MAX);
        }
        for (view, reach) in views.iter_mut().zip(&mut reaches).filter(|(_, reach)| reach.period == widest) {
            view.narrow();
            *reach = view.reach()?;
        }
    }
}
