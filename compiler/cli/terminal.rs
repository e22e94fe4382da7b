//! All that the program prints: results on the standard output, and errors and progress on the standard error.

use std::fmt::Display;
use std::io::Write;

use super::bars;
use crate::error::{Error, Outcome, Result};
use crate::progress::{Extent, Listener, Task};

/// Prints a result. A reader that has gone away, such as `head`, is no reason to fail.
pub fn say(text: impl Display) {
    let _ = bars::suspend(|| writeln!(std::io::stdout(), "{text}"));
}

fn say_aside(text: impl Display) {
    let _ = bars::suspend(|| writeln!(std::io::stderr(), "{text}"));
}

/// Prints an error or a warning, and those that were gathered with it.
pub fn complain(error: &Error) {
    let mut text = String::new();
    // Unwrapped lines keep names and paths whole for copying and searching.
    let handler = miette::GraphicalReportHandler::new().with_wrap_lines(false);
    if handler.render_report(&mut text, error).is_ok() {
        say_aside(text.trim_end());
    }
    error.others().iter().for_each(complain);
}

/// Prints the report as `render` words it, and then the warnings. Gives the command's failure, if it has one.
pub fn show<T>(outcome: Outcome<T>, render: impl FnOnce(&T) -> String) -> Result<()> {
    let text = render(&outcome.report);
    if !text.is_empty() {
        say(text);
    }
    outcome.warnings.iter().for_each(complain);
    outcome.failure.map_or(Ok(()), Err)
}

pub struct Terminal;

impl Listener for Terminal {
    fn begin(&self, activity: &str, extent: Extent) -> Box<dyn Task> {
        bars::begin(activity, extent)
    }

    fn note(&self, line: &str) {
        say(line);
    }

    fn wait(&self, reason: &str) {
        say_aside(reason);
    }

    fn warn(&self, warning: &Error) {
        complain(warning);
    }
}
