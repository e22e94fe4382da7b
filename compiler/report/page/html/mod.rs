//! The page as one HTML file, with no script and nothing to fetch. The templates escape all text.

mod board;
mod cycles;
mod graph;
mod plot;
mod power;
mod resources;
mod speed;
mod steps;
mod table;
mod units;

use askama::Template;

use super::Page;
use crate::report::fit::Usage;
use crate::report::table::figure;
use crate::report::wording::counted;
use graph::Graph;
use plot::Plot;
use table::Table;
use units::{amount, microseconds, percent, prefixed};

/// Sentences, with code between backticks.
#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for piece in self.0.split('`') %}\
              {% if loop.index % 2 == 0 %}<code>{{ piece }}</code>{% else %}{{ piece }}{% endif %}{% endfor %}"
)]
struct Prose(String);

/// A figure with a caption and its level.
struct Fact {
    label: &'static str,
    value: String,
    note: String,
    level: String,
}

impl Fact {
    fn new(label: &'static str, value: String, level: &str) -> Self {
        Self { label, value, note: String::new(), level: level.to_string() }
    }

    fn noting(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }
}

enum Block {
    Text(Prose),
    NotRun(Prose),
    Listing(String),
    Facts(Vec<Fact>),
    Table(Table),
    /// A table that opens on a click on its caption.
    Folded(String, Table),
    Graph(Graph),
    Plot(Box<Plot>),
    /// What the colours of the bars mean.
    States,
}

impl Block {
    fn text(text: impl Into<String>) -> Self {
        Self::Text(Prose(text.into()))
    }

    fn not_run(text: impl Into<String>) -> Self {
        Self::NotRun(Prose(text.into()))
    }
}

struct Section {
    id: &'static str,
    title: &'static str,
    /// Empty where each figure has its own.
    level: String,
    /// Whether it shares a wide screen with its neighbour.
    is_half: bool,
    blocks: Vec<Block>,
}

impl Section {
    fn new(id: &'static str, title: &'static str, blocks: Vec<Block>) -> Self {
        Self { id, title, level: String::new(), is_half: false, blocks }
    }

    fn at(self, level: &str) -> Self {
        Self { level: level.to_string(), ..self }
    }

    fn half(self) -> Self {
        Self { is_half: true, ..self }
    }
}

/// How much of one resource is in use.
struct Meter {
    name: &'static str,
    share: f64,
    label: String,
    title: String,
}

#[derive(Template)]
#[template(path = "page.html")]
struct Document<'a> {
    page: &'a Page,
    summary: String,
    device: String,
    rate: String,
    pace: [String; 2],
    timing: Option<String>,
    culprit: String,
    limit: Prose,
    meters: Vec<Meter>,
    next_step: Prose,
    sections: Vec<Section>,
}

fn row_class(page: &Page, layer: &str) -> &'static str {
    if page.answer.limit.layers.iter().any(|slowest| slowest == layer) { "slowest" } else { "" }
}

/// A clause of a report as a sentence.
fn sentence(clause: &str) -> String {
    if clause.is_empty() || clause.ends_with('.') { clause.to_string() } else { format!("{clause}.") }
}

fn meter((&name, &Usage { used, capacity }): (&&'static str, &Usage)) -> Meter {
    let label = if capacity > 0.0 { percent(used / capacity) } else { "none".to_string() };
    Meter { name, share: used / capacity.max(0.5), label, title: format!("{} of {}", figure(used), figure(capacity)) }
}

pub fn render(page: &Page) -> String {
    let (answer, speed) = (&page.answer, &page.answer.speed);
    let device = if page.devices > 1 { format!("{} × {}", page.devices, page.device) } else { page.device.clone() };
    let layers = page.layers.iter().filter(|layer| layer.pe.is_some()).count();
    let cycles = |count: f64| if count == 1.0 { "1 cycle".to_string() } else { format!("{} cycles", figure(count)) };
    let timing = answer.timing.as_ref().map(|timing| {
        let verb = if timing.met { "Meets" } else { "Misses" };
        format!("{verb} {} MHz: it reaches {} MHz", figure(page.clock_mhz), amount(timing.fmax_mhz))
    });
    let slowest = match &answer.limit.layers[..] {
        all @ [_, _, _, ..] if all.len() == layers => format!("all {layers} layers"),
        [first, _, _, ..] => format!("{first} and {} more", answer.limit.layers.len() - 1),
        few => few.join(" and "),
    };
    let (culprit, limit) = match answer.limit.kind.as_str() {
        "folding" | "limit" => (slowest, format!("{} The cause: {}", answer.limit.seen, sentence(&answer.limit.cause))),
        _ => (answer.limit.cause.clone(), format!("{} The slowest of the layers: {slowest}.", answer.limit.seen)),
    };
    let sections = [
        cycles::dataflow(page),
        cycles::by_layer(page),
        resources::by_layer(page),
        cycles::timeline(page),
        speed::roofline(page),
        speed::load(page),
        resources::levels(page),
        speed::benchmark(page),
        power::section(page),
        board::section(page),
        steps::section(page),
    ];
    let document = Document {
        page,
        summary: format!("{} on {device} at {} MHz", counted(layers, "layer"), figure(page.clock_mhz)),
        device,
        rate: match speed.throughput_fps {
            ..1e6 => amount(speed.throughput_fps),
            _ => prefixed(speed.throughput_fps, ""),
        },
        pace: [
            format!("Interval {} at {} MHz", cycles(speed.interval_cycles), amount(speed.clock_mhz)),
            format!("Latency {}, or {}", cycles(speed.latency_cycles), microseconds(speed.latency_us)),
        ],
        timing,
        culprit,
        limit: Prose(limit),
        meters: answer.fit.resources.iter().map(meter).collect(),
        // What was seen stands just above it.
        next_step: Prose(answer.next_step.strip_prefix(&answer.limit.seen).unwrap_or(&answer.next_step).to_string()),
        sections: sections.into(),
    };
    document.render().expect("the templates only format text")
}
