//! A line on the terminal for each piece of work that has lasted for a while.

use std::sync::{LazyLock, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::progress::{Extent, Task};
use crate::tools::interrupt::Cleanup;

const TICK: Duration = Duration::from_millis(100);
/// Work that ends sooner is never shown. A search begins thousands of short pieces.
const DELAY: Duration = Duration::from_millis(400);

/// It draws on the standard error, and only if that is a terminal.
static SCREEN: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
/// The work that is under way, the oldest first.
static WORK: Mutex<Vec<Work>> = Mutex::new(Vec::new());

struct Work {
    /// Tells it from the others.
    number: u64,
    bar: ProgressBar,
    is_shown: bool,
}

fn work() -> MutexGuard<'static, Vec<Work>> {
    WORK.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The bars make way while `print` runs.
pub fn suspend<T>(print: impl FnOnce() -> T) -> T {
    SCREEN.suspend(print)
}

/// Clears the bars, and shows no more.
pub fn hide() {
    let _work = work();
    let _ = SCREEN.clear();
    SCREEN.set_draw_target(ProgressDrawTarget::hidden());
}

fn keep_drawing() {
    // The thread never ends, so only Ctrl-C runs this.
    let _clearing = Cleanup::new(hide);
    loop {
        std::thread::sleep(TICK);
        for work in work().iter_mut().filter(|work| work.bar.elapsed() >= DELAY) {
            if !work.is_shown {
                SCREEN.add(work.bar.clone());
                work.is_shown = true;
            }
            work.bar.tick();
        }
    }
}

struct Bar {
    number: u64,
    bar: ProgressBar,
}

impl Task for Bar {
    fn reach(&self, done: u64) {
        self.bar.set_position(done);
    }

    fn describe(&self, state: &str) {
        self.bar.set_message(state.to_string());
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        let mut work = work();
        work.retain(|work| work.number != self.number);
        self.bar.finish_and_clear();
        SCREEN.remove(&self.bar);
    }
}

pub fn begin(activity: &str, extent: Extent) -> Box<dyn Task> {
    static DRAWING: Once = Once::new();
    if !SCREEN.is_hidden() {
        DRAWING.call_once(|| drop(std::thread::spawn(keep_drawing)));
    }
    let (length, template) = match extent {
        Extent::Unknown => (0, "{spinner} {prefix} {elapsed} {msg}"),
        Extent::Frames(frames) => (frames, "{spinner} {prefix} {wide_bar} {human_pos}/{human_len} frames, {elapsed}"),
        Extent::Cycles(cycles) => (cycles, "{spinner} {prefix} {wide_bar} {human_pos} cycles, {eta} left"),
        Extent::Bytes(bytes) => (bytes, "{spinner} {prefix} {wide_bar} {bytes}, {eta} left"),
        Extent::Points(points) => (points, "{wide_bar} {pos}/{len} points, {elapsed} {msg}"),
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    let bar = ProgressBar::with_draw_target(Some(length), ProgressDrawTarget::hidden());
    let bar = bar.with_style(style).with_prefix(activity.to_string());
    let mut work = work();
    let number = work.last().map_or(0, |last| last.number + 1);
    work.push(Work { number, bar: bar.clone(), is_shown: false });
    Box::new(Bar { number, bar })
}
