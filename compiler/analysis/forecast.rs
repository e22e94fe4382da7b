//! Guesses how a sequence's times go on, by making its latest ones a repeat. A wrong guess costs only time.

use super::budget::Budget;
use super::laps::Bound;
use super::slack::Slack;
use crate::integer::series::{Reader, Repeat, Series, Value, periodic_suffix};

/// A period is taken to go on once it has held for so many steps, and twice.
const LEAST_EVIDENCE: usize = 6;
/// How many earlier repeats are looked through, and tried as the same place in an earlier lap of a longer period.
const MOST_REPEATS: usize = 1024;
const MOST_CANDIDATES: usize = 64;
/// How many new times are searched for a period at most, and what share of the frame's at any time.
const MOST_FRESH: usize = 512;
const SEARCHED_SHARE: usize = 8;
/// A period that is found by its repeats may be one of these multiples of the true one.
const FACTORS: [usize; 6] = [2, 3, 5, 7, 11, 13];
/// What a first look at a period takes from the budget.
const WORK_OF_A_CANDIDATE: usize = 4;

#[derive(PartialEq)]
pub enum Forecast {
    /// The times have gone on as forecast.
    Kept,
    /// There is another one, or none.
    Revised,
}

/// The repeat that the times end in.
pub fn open_repeat(times: &Series) -> Option<Repeat> {
    times.repeats().next_back().filter(|repeat| repeat.end == times.len())
}

/// Looks for a repeat at the end of the times, of which the last `fresh` are new, in a frame of `count`.
pub fn forecast(times: &mut Series, fresh: usize, count: usize, budget: &mut Budget) -> Forecast {
    let was_open = times.tail().len() == fresh;
    continue_last_repeat(times);
    if times.tail().is_empty() {
        return if was_open { Forecast::Kept } else { Forecast::Revised };
    }
    if let Some((period, start)) = long_period(times, budget).or_else(|| short_period(times, fresh, count, budget)) {
        let end = times.len();
        let gain = times.get(end - 1) - times.get(end - 1 - period);
        times.truncate(start);
        times.repeat(period, gain, end);
    }
    Forecast::Revised
}

fn continue_last_repeat(times: &mut Series) {
    let Some(Repeat { end, period, gain, .. }) = times.repeats().next_back() else { return };
    let mut reader = Reader::default();
    let continues = |&(earlier, &time): &(usize, &Value)| reader.read(times, earlier) + gain == time;
    let count = (end - period..).zip(times.tail()).take_while(continues).count();
    if count > 0 {
        times.absorb(count);
    }
}

/// A period among the latest times, and where its repeat can start.
fn short_period(times: &Series, fresh: usize, count: usize, budget: &mut Budget) -> Option<(usize, usize)> {
    let end = times.len();
    let listed = times.tail().len();
    // The whole tail is searched each time that it has doubled.
    let has_doubled = listed.leading_zeros() < listed.saturating_sub(fresh).leading_zeros();
    let searched =
        2 * LEAST_EVIDENCE + (2 * if has_doubled { listed } else { fresh.min(MOST_FRESH) }).min(count / SEARCHED_SHARE);
    let first = end.saturating_sub(searched);
    let mut reader = Reader::default();
    let mut previous = reader.read(times, first);
    let step = |slot: usize| {
        let time = reader.read(times, slot);
        time - std::mem::replace(&mut previous, time)
    };
    let steps: Vec<Value> = (first + 1..end).map(step).collect();
    budget.spend(steps.len() / 2);
    let (period, length) = periodic_suffix(&steps).filter(|&(_, length)| length >= LEAST_EVIDENCE)?;
    Some((period, (end - 1 - length + period).max(end - listed)))
}

/// A period that holds repeats itself, and where its repeat can start.
///
/// A repeat ends where the times break its law. If that happens in every row, the ends of like repeats are a row apart.
fn long_period(times: &Series, budget: &mut Budget) -> Option<(usize, usize)> {
    let mut repeats = times.repeats().rev();
    let last = repeats.next()?;
    let alike = repeats
        .take(MOST_REPEATS)
        .filter(|other| (other.period, other.gain) == (last.period, last.gain))
        .take(MOST_CANDIDATES);
    let mut period =
        alike.map(|other| last.end - other.end).find(|&period| holds(times, period, 2 * period, budget))?;
    let length = 2 * period;
    for factor in FACTORS {
        while period % factor == 0 && holds(times, period / factor, length, budget) {
            period /= factor;
        }
    }
    Some((period, times.len() - period))
}

/// Whether the last `length` times have this period.
fn holds(times: &Series, period: usize, length: usize, budget: &mut Budget) -> bool {
    budget.spend(WORK_OF_A_CANDIDATE);
    let end = times.len();
    let Some(first) = end.checked_sub(length) else { return false };
    let gain_at = |slot: usize| times.get(slot) - times.get(slot - period);
    let gain = gain_at(end - 1);
    let repeated = Bound::in_step(times, -(period as i64), gain);
    gain_at(first + period) == gain
        && Slack::new(times, 0, vec![repeated]).zero_up_to(first + period, first + period..end, budget) == end
}
