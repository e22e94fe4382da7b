//! Finds where a list repeats itself. It is given the steps from each item to the next.

use std::ops::Range;

/// The longest suffix that holds its period at least twice, as (period, length).
///
/// It is the failure function of Knuth, Morris and Pratt, from the end backwards.
pub fn periodic_suffix<T: PartialEq>(steps: &[T]) -> Option<(usize, usize)> {
    let from_end = |place: usize| &steps[steps.len() - 1 - place];
    let mut borders: Vec<u32> = vec![0; steps.len()];
    let mut border = 0;
    let mut longest = None;
    for place in 1..steps.len() {
        while border > 0 && from_end(border) != from_end(place) {
            border = borders[border - 1] as usize;
        }
        border += usize::from(from_end(border) == from_end(place));
        borders[place] = border as u32;
        let length = place + 1;
        if 2 * border >= length {
            longest = Some((length - border, length));
        }
    }
    longest
}

/// Stretches of at least `least` items that repeat those a period earlier, in their order, as (items, period).
pub(super) fn repeating<T: PartialEq>(steps: &[T], least: usize) -> Vec<(Range<usize>, usize)> {
    let mut found = Vec::new();
    let mut pending = vec![Range { start: 0, end: steps.len() + 1 }];
    while let Some(items) = pending.pop() {
        if items.len() <= least.max(4) {
            continue;
        }
        // What repeats for long enough to matter does so across the middle.
        let middle = items.start + items.len() / 2;
        let across = periodic_suffix(&steps[items.start..middle]).map(|(period, length)| {
            let further = (middle..items.end - 1).take_while(|&step| steps[step] == steps[step - period]).count();
            (middle - length + period..middle + further + 1, period)
        });
        match across.filter(|(stretch, _)| stretch.len() >= least) {
            Some((stretch, period)) => {
                pending.extend([items.start..stretch.start, stretch.end..items.end]);
                found.push((stretch, period));
            }
            None => pending.extend([items.start..middle, middle..items.end]),
        }
    }
    found.sort_by_key(|(stretch, _)| stretch.start);
    found
}
