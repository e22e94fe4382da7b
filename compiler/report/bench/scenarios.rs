//! The runs of the four scenarios, their results, and latency against load.

use indexmap::IndexMap;
use serde::Serialize;

use crate::analysis::formulas::frames_per_second;
use crate::analysis::scenarios::{Queries, Route, Statistics, Trace, highest_load};

/// Unless the user gives a bound, the server's is this many times the latency of a single stream.
const LATENCY_ALLOWANCE: f64 = 3.0;
const LOADS: [f64; 10] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95];

#[derive(Clone, Copy)]
pub struct Plan {
    pub queries: Queries,
    /// Of the multi-stream.
    pub frames_per_query: usize,
    pub latency_bound_us: Option<f64>,
}

/// The four scenarios on one route.
pub struct Runs {
    pub level: &'static str,
    clock_mhz: f64,
    single_stream: Trace,
    multi_stream: Trace,
    /// With its rate. There is none if no rate keeps the bound.
    server: Option<(Trace, f64)>,
    bound_us: f64,
    offline: Trace,
}

#[derive(Default, Serialize)]
pub struct Latencies {
    pub mean_us: Option<f64>,
    pub p50_us: Option<f64>,
    pub p90_us: Option<f64>,
    pub p99_us: Option<f64>,
}

impl Latencies {
    fn new(found: &Statistics, clock_mhz: f64) -> Self {
        let [mean_us, p50_us, p90_us, p99_us] =
            [found.mean, found.p50, found.p90, found.p99].map(|cycles| Some(cycles / clock_mhz));
        Self { mean_us, p50_us, p90_us, p99_us }
    }
}

#[derive(Default, Serialize)]
pub struct Outcome {
    pub level: &'static str,
    /// The scenario's metric.
    pub result: Option<f64>,
    #[serde(flatten)]
    pub latencies: Latencies,
    pub throughput_fps: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency_bound_us: Option<f64>,
}

impl Runs {
    pub fn new(route: Route, plan: Plan, clock_mhz: f64) -> Self {
        let single_stream = Trace::stream(route, 1, plan.queries);
        let bound_us = plan.latency_bound_us.unwrap_or(LATENCY_ALLOWANCE * single_stream.statistics().p90 / clock_mhz);
        // A bound that was copied from a report must not miss by its rounding.
        let server = highest_load(route, bound_us * clock_mhz + 1e-6, plan.queries).map(|load| {
            (Trace::server(route, load, plan.queries), load * frames_per_second(clock_mhz, route.interval()))
        });
        Self {
            level: "estimated",
            clock_mhz,
            single_stream,
            multi_stream: Trace::stream(route, plan.frames_per_query, plan.queries),
            server,
            bound_us,
            offline: Trace::offline(route, plan.queries),
        }
    }

    /// The one with the most frames first.
    pub fn traces(&mut self) -> impl Iterator<Item = &mut Trace> {
        let server = self.server.as_mut().map(|server| &mut server.0);
        [&mut self.multi_stream, &mut self.single_stream, &mut self.offline].into_iter().chain(server)
    }

    fn outcome(&self, trace: &Trace, metric: impl Fn(&Outcome) -> Option<f64>) -> Outcome {
        let found = trace.statistics();
        let outcome = Outcome {
            level: self.level,
            latencies: Latencies::new(&found, self.clock_mhz),
            throughput_fps: Some(frames_per_second(self.clock_mhz, found.cycles_per_frame)),
            ..Outcome::default()
        };
        Outcome { result: metric(&outcome), ..outcome }
    }

    fn outcomes(&self) -> [Outcome; 4] {
        let server = self.server.as_ref().map(|(trace, rate)| self.outcome(trace, |_| Some(*rate)));
        [
            self.outcome(&self.single_stream, |outcome| outcome.latencies.p90_us),
            self.outcome(&self.multi_stream, |outcome| outcome.latencies.p99_us),
            Outcome {
                latency_bound_us: Some(self.bound_us),
                ..server.unwrap_or(Outcome { level: "estimated", ..Outcome::default() })
            },
            self.outcome(&self.offline, |outcome| outcome.throughput_fps),
        ]
    }
}

#[derive(Serialize)]
pub struct Scenario {
    pub metric: &'static str,
    pub unit: &'static str,
    pub queries: usize,
    pub warmup_queries: usize,
    pub frames_per_query: usize,
    pub compute_only: Outcome,
    pub end_to_end: Option<Outcome>,
}

pub fn results(plan: Plan, compute_only: &Runs, end_to_end: Option<&Runs>) -> IndexMap<&'static str, Scenario> {
    let kinds = [
        ("single_stream", "p90 latency", "µs", 1),
        ("multi_stream", "p99 latency of a query", "µs", plan.frames_per_query),
        ("server", "highest rate with p99 within the bound", "frames/s", 1),
        ("offline", "throughput", "frames/s", 1),
    ];
    let mut end_to_end = end_to_end.into_iter().flat_map(Runs::outcomes);
    let Queries { measured: queries, warmup: warmup_queries, .. } = plan.queries;
    let scenario = |((name, metric, unit, frames_per_query), compute_only)| {
        let end_to_end = end_to_end.next();
        (name, Scenario { metric, unit, queries, warmup_queries, frames_per_query, compute_only, end_to_end })
    };
    kinds.into_iter().zip(compute_only.outcomes()).map(scenario).collect()
}

#[derive(Serialize)]
struct LoadPoint {
    load: f64,
    offered_fps: f64,
    #[serde(flatten)]
    latencies: Latencies,
}

#[derive(Serialize)]
pub struct Curve {
    level: &'static str,
    points: Vec<LoadPoint>,
}

impl Curve {
    pub fn new(route: Route, queries: Queries, clock_mhz: f64) -> Self {
        let point = |load: f64| LoadPoint {
            load,
            offered_fps: load * frames_per_second(clock_mhz, route.interval()),
            latencies: Latencies::new(&Trace::server(route, load, queries).statistics(), clock_mhz),
        };
        Self { level: "estimated", points: LOADS.map(point).into() }
    }
}
