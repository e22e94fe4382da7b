//! How many beats wait in a FIFO.

use std::ops::Range;

use super::events::{Graph, Times};
use super::laps::Bound;
use super::slack::Slack;
use crate::integer::series::{Series, Value};

/// A sequence's times, and the slots of a frame's events among them.
type Frame<'a> = (&'a Series, Range<usize>);

/// The least number `d`, from `least` on, such that each write comes at least `delay` after the read `d` beats before it.
/// Reads that are not remembered count as long past.
fn most_waiting((writes, written): Frame, (reads, read): Frame, delay: Value, least: usize) -> usize {
    let waiting_at = |beat: usize| {
        let own_read = read.start + beat;
        let too_late = writes.get(written.start + beat) - delay + 1;
        own_read + 1 - reads.first_reaching(too_late, 0..own_read + 1)
    };
    let first_above = |most: usize, from: usize| {
        let room = Bound::in_step(reads, read.start as i64 - most as i64, delay);
        Slack::new(writes, written.start, vec![room])
            .first_negative(from.max(most.saturating_sub(read.start))..written.len())
    };
    let mut most = least;
    let mut checked = 0;
    while let Some(beat) = first_above(most, checked) {
        // A FIFO that is filling goes on so for long, and beats further on tell how far.
        let distances = std::iter::successors(Some(1), |distance| Some(2 * distance));
        most = waiting_at(beat);
        for later in distances.map(|distance| beat + distance).take_while(|&later| later < written.len()) {
            most = most.max(waiting_at(later));
        }
        checked = beat + 1;
    }
    most
}

impl Graph {
    /// The least depth at which each of a frame's beats on a link finds a free place: one whose beat left earlier.
    pub fn greatest_fill(&self, link: usize, times: &Times) -> usize {
        let [writes, reads] = self.frames_at(link, times);
        most_waiting(writes, reads, 1, 1)
    }

    /// The most beats that a link's FIFO holds at the end of a cycle, or `least` if that is more.
    pub fn highest_fill(&self, link: usize, times: &Times, least: usize) -> usize {
        let [writes, reads] = self.frames_at(link, times);
        most_waiting(writes, reads, 0, least)
    }

    fn frames_at<'a>(&self, link: usize, times: &'a Times) -> [Frame<'a>; 2] {
        let ends = self.ends[link].map(|end| end.expect("the link is within the graph"));
        ends.map(|end| (&times[end], self.sequences[end].slots()))
    }
}
