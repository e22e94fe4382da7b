//! Takes the records of points as they end, shows them, and keeps the table's files up to date.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::point::Point;
use super::record::{Record, Status};
use super::results::Results;
use crate::error::Result;
use crate::flow::say;

/// Writing a table with more rows takes longer than a quick point does, and so waits for the period.
const QUICKLY_WRITTEN_ROWS: usize = 500;
const WRITING_PERIOD: Duration = Duration::from_secs(2);

struct State {
    results: Results,
    written: Instant,
}

pub struct Progress {
    bar: ProgressBar,
    state: Mutex<State>,
    total: usize,
}

impl Progress {
    pub fn start(points: &[Point], mut results: Results) -> Result<Self> {
        results.records.extend(points.iter().filter_map(|point| Some((point.name(), point.finished()?))));
        results.write()?;
        let (total, done) = (points.len(), results.records.len());
        say(format!("Points: {total}, of which {done} finished earlier"));
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} points, {elapsed} {msg}");
        let bar = ProgressBar::new(total as u64).with_position(done as u64);
        bar.set_style(style.expect("the template is valid"));
        bar.enable_steady_tick(Duration::from_secs(1));
        Ok(Self { bar, state: Mutex::new(State { results, written: Instant::now() }), total })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Those of the points that have no record yet.
    pub fn open<'a>(&self, points: impl IntoIterator<Item = &'a Point>) -> Vec<&'a Point> {
        let state = self.state();
        points.into_iter().filter(|point| !state.results.records.contains_key(&point.name())).collect()
    }

    pub fn say(&self, line: String) {
        self.bar.suspend(|| say(line));
    }

    pub fn show_beside_bar(&self, text: String) {
        self.bar.set_message(text);
    }

    pub fn add(&self, point: &Point, record: Record) -> Result<()> {
        let mut state = self.state();
        let ending = if record.status == Status::Ok { "ok" } else { record.reason.as_deref().unwrap_or_default() };
        self.say(format!("[{}/{}] {}: {ending}", state.results.records.len() + 1, self.total, point.name()));
        self.bar.inc(1);
        state.results.records.insert(point.name(), record);
        if self.total <= QUICKLY_WRITTEN_ROWS || state.written.elapsed() > WRITING_PERIOD {
            state.results.write()?;
            state.written = Instant::now();
        }
        Ok(())
    }

    pub fn finish(self) -> Results {
        self.bar.finish_and_clear();
        self.state.into_inner().unwrap_or_else(PoisonError::into_inner).results
    }
}
