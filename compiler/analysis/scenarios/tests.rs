use super::*;
use crate::design::Performance;

/// A queue whose frames are `gaps` apart at least, in turn, ahead of a delay.
fn queue_and_delay(gaps: &[i64], delay: i64) -> Response {
    let performance = Performance {
        limiting_loop: None,
        interval_cycles: gaps.iter().sum::<i64>() as f64 / gaps.len() as f64,
        latency_cycles: delay,
        frames_to_measure: gaps.len() + 1,
        pattern_frames: gaps.len(),
        block_latencies: Vec::new(),
    };
    let end = |frame: usize| delay + gaps.iter().cycle().take(frame).sum::<i64>();
    Response::new(&performance, |arrivals| (0..arrivals.len()).map(|frame| arrivals[0] + end(frame)).collect())
}

fn queries(measured: usize) -> Queries {
    Queries { measured, warmup: 3, seed: 1 }
}

#[test]
fn percentiles_go_by_rank_and_leave_out_the_warm_up() {
    let ends = [5000.0].into_iter().chain((1..=200).rev().map(f64::from)).collect();
    let found = Trace { arrivals: vec![0.0; 201], ends, frames_per_query: 1, warmup_frames: 1 }.statistics();
    assert_eq!([found.mean, found.p50, found.p90, found.p99], [100.5, 100.0, 180.0, 198.0]);
}

#[test]
fn a_query_takes_one_latency_and_an_interval_for_each_further_frame() {
    let design = queue_and_delay(&[13, 14, 13], 50);
    let p99 = |frames: usize| Trace::stream(Route::bare(&design), frames, queries(5)).statistics().p99;
    assert_eq!([p99(1), p99(2), p99(3), p99(301)], [50.0, 63.0, 77.0, 4050.0]);
    assert_eq!(Trace::offline(Route::bare(&design), queries(301)).statistics().cycles_per_frame, 4051.0 / 301.0);
}

#[test]
fn stages_add_to_the_latency_and_the_slowest_sets_the_pace() {
    let design = queue_and_delay(&[10], 50);
    let route = Route { before: &[30.0, 4.0], design: &design, after: &[2.0, 7.0] };
    assert_eq!(Trace::stream(route, 1, queries(5)).statistics().p90, 93.0);
    assert_eq!(Trace::stream(route, 8, queries(5)).statistics().p90, 93.0 + 7.0 * 30.0);
}

/// Pollaczek and Khinchine: at a load ρ, frames wait ρ / (2 (1 − ρ)) service times on average.
#[test]
fn poisson_arrivals_wait_as_in_an_m_d_1_queue() {
    let design = queue_and_delay(&[1000], 3000);
    for (load, wait) in [(0.2, 125.0), (0.5, 500.0), (0.8, 2000.0)] {
        let found = Trace::server(Route::bare(&design), load, queries(200_000)).statistics();
        assert!(((found.mean - 3000.0) / wait - 1.0).abs() < 0.05, "{load}: {found:?}");
        assert!((found.cycles_per_frame * load / 1000.0 - 1.0).abs() < 0.01, "{load}: {found:?}");
    }
}

/// In that queue, a share (1 − ρ) e^ρ of the frames wait at most one service time, which is 99% at ρ = 0.135.
#[test]
fn the_server_rate_is_the_highest_within_the_bound() {
    let design = queue_and_delay(&[1000], 3000);
    let load = |bound: f64| highest_load(Route::bare(&design), bound, queries(50_000));
    assert!((load(4000.0).unwrap() - 0.135).abs() < 0.01);
    assert_eq!([load(2999.0), load(1e9)], [None, Some(1.0)]);
}
