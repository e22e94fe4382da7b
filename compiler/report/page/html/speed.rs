//! What the benchmark says: the roofline, latency against load, and the scenarios.

use serde_json::Value;

use super::plot::{Axis, Plot};
use super::table::{Cell, Column, Table};
use super::units::{amount, microseconds, percent, prefixed, shown, tops};
use super::{Block, Fact, Section, row_class, sentence};
use crate::report::page::{Page, entries, items, text};
use crate::report::table::figure;

const HEIGHT: usize = 250;
/// With more layers on the roofline, only the slowest get their names.
const MOST_NAMED: usize = 8;

/// Its intensity and its rate, if a logarithmic axis can show them.
fn position(point: &Value) -> Option<[f64; 2]> {
    Some([point["intensity"].as_f64()?, point["effective_tops"].as_f64()?]).filter(|at| at.iter().all(|&at| at > 0.0))
}

fn roofline_plot(page: &Page, roofline: &Value) -> Option<Plot> {
    let (peak, ridge) = (roofline["peak_tops"].as_f64()?, roofline["ridge"].as_f64().filter(|&ridge| ridge > 0.0)?);
    let design = position(&roofline["design"])?;
    let layers: Vec<_> = entries(&roofline["layers"]).filter_map(|(name, at)| Some((name, position(at)?))).collect();
    let roof = [[design[0], peak.min(peak * design[0] / ridge)], [ridge, peak]];
    let values = |axis: usize| -> Vec<f64> {
        layers.iter().map(|layer| layer.1).chain([design]).chain(roof).map(|at| at[axis]).collect()
    };
    let intensity = |value: f64| if value < 1e3 { amount(value) } else { prefixed(value, "") };
    let axes = [Axis::logarithmic("operations a byte", &values(0), intensity), Axis::logarithmic("", &values(1), tops)];
    let mut plot = Plot::new("chart", "The design and its layers under the roofline", HEIGHT, axes);
    let ([left, right], [floor, _]) = (plot.x.range(), plot.y.range());
    let start = left.max(ridge * floor / peak);
    plot.draw("line roof", [[start, peak * start / ridge], [ridge, peak], [right, peak]], String::new());
    plot.rule(ridge, format!("ridge {}", amount(ridge)));
    let title =
        |name: &str, [intensity, rate]: [f64; 2]| format!("{name}: {} at {} op/B", tops(rate), amount(intensity));
    for is_slowest in [false, true] {
        for &(name, at) in layers.iter().filter(|layer| row_class(page, layer.0).is_empty() != is_slowest) {
            plot.mark(if is_slowest { "dot slowest" } else { "dot" }, at, title(name, at));
        }
    }
    plot.mark("dot whole", design, title("the design", design));
    for &(name, at) in layers.iter().filter(|layer| layers.len() <= MOST_NAMED || !row_class(page, layer.0).is_empty())
    {
        plot.label(at, name);
    }
    plot.explain("roof", "roof", "");
    plot.explain("dot whole", "the design", "");
    plot.explain("dot", "a layer", "");
    plot.explain("dot slowest", "the slowest", "");
    Some(plot)
}

pub fn roofline(page: &Page) -> Section {
    let roofline = &page.bench["roofline"];
    let Some(plot) = roofline_plot(page, roofline) else {
        let blocks = vec![Block::text("This network has no products to count, and so no roofline.")];
        return Section::new("roofline", "Roofline", blocks).half();
    };
    let [reached, allowed] = ["effective_tops", "attainable_tops"].map(|key| &roofline["design"][key]);
    let mut caption = format!(
        "With its input always offered, the design reaches {} of a peak of {}. At {} ({}), it is bound by {}.",
        shown(reached, tops),
        shown(&roofline["peak_tops"], tops),
        shown(&roofline["bandwidth_gb_s"], |rate| prefixed(rate * 1e9, "B/s")),
        text(&roofline["bandwidth_source"]),
        text(&roofline["design"]["bound"]),
    );
    if reached.as_f64() > allowed.as_f64().map(|allowed| allowed * 1.001) {
        caption += &format!(" It lies above the roof, as that bandwidth would hold it to {}.", shown(allowed, tops));
    }
    let columns = ["op/B", "Reached", "Its peak"].map(Column::number);
    let mut table =
        Table::new([Column::text("Layer")].into_iter().chain(columns).chain([Column::text("Bound").minor()]));
    for (name, point) in entries(&roofline["layers"]) {
        let figures = [
            shown(&point["intensity"], amount),
            shown(&point["effective_tops"], tops),
            shown(&point["peak_tops"], tops),
        ];
        let cells = [name.clone()].into_iter().chain(figures).chain([text(&point["bound"]).to_string()]);
        table.add(row_class(page, name), cells.map(Cell::from));
    }
    let blocks =
        vec![Block::Plot(plot.into()), Block::text(caption), Block::Folded("Each layer's place".to_string(), table)];
    Section::new("roofline", "Roofline", blocks).at(text(&roofline["level"])).half()
}

pub fn load(page: &Page) -> Section {
    let (random, hardware) = (&page.bench["latency_against_load"], &page.instrumentation);
    let curve = |points: &Value, key: &str, per_microsecond: f64| -> Vec<[f64; 2]> {
        items(points).filter_map(|at| Some([at["load"].as_f64()?, at[key].as_f64()? / per_microsecond])).collect()
    };
    let curves = [
        (["line tail", "dot tail"], "p99", random, curve(&random["points"], "p99_us", 1.0)),
        (["line median", "dot median"], "p50", random, curve(&random["points"], "p50_us", 1.0)),
        (
            ["line paced", "dot paced"],
            "evenly paced",
            hardware,
            curve(&hardware["load_sweep"], "latency_cycles", page.clock_mhz),
        ),
    ];
    let most = |axis: usize| curves.iter().flat_map(|curve| &curve.3).map(|at| at[axis]).fold(0.0, f64::max);
    let axes = [
        Axis::linear("load, as a share of the highest rate", most(0).max(1.0), percent),
        Axis::linear("", 1.08 * most(1), microseconds),
    ];
    let mut plot = Plot::new("chart", "Latency against load", HEIGHT, axes);
    for ([line, dot], label, report, points) in curves.iter().filter(|curve| !curve.3.is_empty()) {
        plot.draw(line, points.iter().copied(), String::new());
        for &[load, latency] in points {
            plot.mark(dot, [load, latency], format!("{label}: {} at {}", microseconds(latency), percent(load)));
        }
        plot.explain(dot, label, text(&report["level"]));
    }
    let mut caption =
        "For p50 and p99, frames arrive at random (Poisson), and their wait in the queue counts.".to_string();
    if !curves[2].3.is_empty() {
        caption += " The instrumentation paces its frames evenly.";
    }
    let unthrottled = items(&hardware["load_sweep"]).find(|point| point["load"].is_null());
    if let Some(cycles) = unthrottled.and_then(|point| point["latency_cycles"].as_f64()) {
        caption += &format!(" Unthrottled, they fill the buffers and take {}.", microseconds(cycles / page.clock_mhz));
    }
    Section::new("load", "Latency against load", vec![Block::Plot(plot.into()), Block::text(caption)]).half()
}

fn scenarios(bench: &Value) -> Table {
    let level_of = |side: &str| text(&bench["scenarios"]["offline"][side]["level"]);
    let latencies =
        ["Mean", "p50", "p90", "p99"].map(|title| Column::number(title).at(level_of("compute_only")).minor());
    let first = [Column::text("Scenario"), Column::number("Accelerator").at(level_of("compute_only"))];
    let last = Column::number("End to end").at(level_of("end_to_end"));
    let mut table = Table::new(first.into_iter().chain(latencies).chain([last]));
    for (name, scenario) in entries(&bench["scenarios"]) {
        let write =
            |value| if scenario["unit"] == "frames/s" { format!("{}/s", amount(value)) } else { microseconds(value) };
        let result = |side: &str| match &scenario[side] {
            Value::Null => Cell::default().noting("not run"),
            side => {
                let bound = side["latency_bound_us"].as_f64().map(|bound| format!("bound {}", microseconds(bound)));
                Cell::from(shown(&side["result"], write)).noting(bound.unwrap_or_default())
            }
        };
        let mut metric = text(&scenario["metric"]).to_string();
        let frames = scenario["frames_per_query"].as_f64().filter(|&frames| frames > 1.0);
        metric.extend(frames.map(|frames| format!(", {} frames a query", figure(frames))));
        let latencies = ["mean_us", "p50_us", "p90_us", "p99_us"]
            .map(|key| shown(&scenario["compute_only"][key], microseconds).into());
        let cells = [Cell::from(name.replace('_', " ")).noting(metric), result("compute_only")];
        table.add("", cells.into_iter().chain(latencies).chain([result("end_to_end")]));
    }
    table
}

pub fn benchmark(page: &Page) -> Section {
    let (bench, compute, accuracy) = (&page.bench, &page.bench["compute"], &page.bench["accuracy"]);
    let level = text(&compute["level"]);
    let mut facts = vec![
        Fact::new("Peak", shown(&compute["peak_tops"], tops), level)
            .noting(format!("MAC lanes: {}", shown(&compute["mac_lanes"], figure))),
        Fact::new("Effective", shown(&compute["effective_tops"], tops), level)
            .noting(format!("{} operations a frame", shown(&compute["operations"], figure))),
        Fact::new("Utilization", shown(&compute["utilization"], percent), level).noting("effective over peak"),
    ];
    facts.extend(accuracy["top_1"].as_f64().map(|share| {
        Fact::new("Top-1 accuracy", format!("{}%", figure(100.0 * share)), text(&accuracy["level"])).noting(format!(
            "{} of {} frames",
            shown(&accuracy["right"], figure),
            shown(&accuracy["frames"], figure)
        ))
    }));
    let clocks = format!(
        "The model has {} The accelerator is timed {} End to end is {}",
        sentence(text(&bench["precision"])),
        sentence(text(&bench["timing"]["compute_only"])),
        sentence(text(&bench["timing"]["end_to_end"]))
    );
    let mut blocks = vec![Block::Facts(facts), Block::Table(scenarios(bench)), Block::text(clocks)];
    if bench["host"].is_null() {
        blocks.push(Block::not_run("End to end, with the host's part: `pleat bench DIR`"));
    }
    if accuracy.is_null() {
        blocks.push(Block::not_run("The accuracy: `pleat bench DIR --input X.npy --labels L.npy`"));
    }
    Section::new("benchmark", "Benchmark", blocks)
}
