use proptest::prelude::*;

use super::{Reader, Series, Value};

fn values(series: &Series) -> Vec<i64> {
    (0..series.len()).map(|index| series.get(index) as i64).collect()
}

fn series_of(values: &[i64]) -> Series {
    let mut series = Series::default();
    series.extend(values);
    series
}

/// Values that never fall, whose steps repeat within repeats.
fn rising() -> impl Strategy<Value = Vec<i64>> {
    let steps = prop::collection::vec(0..3i64, 1..4).prop_recursive(3, 12, 3, |inner| {
        let repeated = (inner, 1..12usize).prop_map(|(steps, laps)| steps.repeat(laps));
        prop::collection::vec(repeated, 1..4).prop_map(|parts| parts.concat())
    });
    steps.prop_map(|mut steps| {
        (1..steps.len()).for_each(|index| steps[index] += steps[index - 1]);
        steps
    })
}

proptest! {
    #[test]
    fn a_series_has_the_values_that_it_was_given(given in rising(), stride in 1..50usize) {
        let series = series_of(&given);
        prop_assert_eq!(&values(&series), &given);
        let mut reader = Reader::default();
        for index in (0..given.len()).step_by(stride) {
            prop_assert_eq!(reader.read(&series, index), Value::from(given[index]));
        }
    }

    #[test]
    fn a_part_has_the_values_of_the_whole(given in rising(), ends in any::<[prop::sample::Index; 2]>()) {
        let mut ends = ends.map(|end| end.index(given.len() + 1));
        ends.sort_unstable();
        let [start, end] = ends;
        let mut series = series_of(&given);
        prop_assert_eq!(values(&series.part(start..end)), &given[start..end]);
        series.truncate(end);
        prop_assert_eq!(values(&series), &given[..end]);
    }

    #[test]
    fn a_stretched_series_has_each_value_so_many_times(given in rising(), times in 1..20usize) {
        let expected: Vec<i64> = given.iter().flat_map(|&value| vec![3 * value - 1; times]).collect();
        prop_assert_eq!(values(&series_of(&given).scaled(3, -1).stretched(times)), expected);
    }

    #[test]
    fn a_series_in_parts_counts_through_each_new_value(given in rising(), parts in 1..40i64) {
        let mut expected: Vec<i64> = given.iter().flat_map(|&value| value * parts..(value + 1) * parts).collect();
        (1..expected.len()).for_each(|index| expected[index] = expected[index].max(expected[index - 1]));
        prop_assert_eq!(values(&series_of(&given).in_parts(parts as usize)), expected);
    }

    #[test]
    fn the_inverse_and_the_search_find_the_first_greater_value(given in rising()) {
        let series = series_of(&given);
        let bounds = 0..given[given.len() - 1];
        let expected: Vec<i64> = bounds.clone().map(|bound| given.partition_point(|&value| value <= bound) as i64).collect();
        prop_assert_eq!(&values(&series.inverse()), &expected);
        let found = bounds.map(|bound| series.first_reaching((bound + 1).into(), 0..given.len()) as i64);
        prop_assert_eq!(found.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn an_image_is_its_rows_in_turn(offsets in rising(), shapes in 1..4i64) {
        let rows: Vec<(i64, i64)> = offsets.iter().map(|&offset| (offset, offset % shapes)).collect();
        let row = |shape: i64| (0..40).map(|column| column * shape).collect::<Vec<i64>>();
        let expected = rows.iter().flat_map(|&(offset, shape)| row(shape).into_iter().map(move |value| value + offset));
        prop_assert_eq!(values(&Series::of_rows(&rows, 40, row)), expected.collect::<Vec<_>>());
    }
}

#[test]
fn rows_with_borders_take_no_more_memory_for_being_many() {
    let image = |side: i64| {
        let value = |pixel: i64| (pixel / side).clamp(1, side - 2) * side + (pixel % side).clamp(2, side - 3);
        series_of(&(0..side * side).map(value).collect::<Vec<_>>())
    };
    assert!(image(1000).size() <= 2 * image(100).size() && image(100).size() < 100);
}
