//! The dataflow graph. Each column is a picture of its own, and the columns wrap like words in a text. So the graph
//! fits any width with no script. A branch keeps its track, below the main one, from column to column.

use askama::Template;

use super::units::prefixed;
use crate::report::built::{LayerFacts, PortFacts};
use crate::report::page::figures::Page;
use crate::report::page::streams::Stream;
use crate::report::wording::{counted, figure};

const WIDTH: usize = 192;
const TRACK: usize = 96;
/// The labels of the streams that enter a box stand ahead of it.
const BOX_LEFT: usize = 70;
const BOX_WIDTH: usize = 118;
/// Where a fork's pill ends, which leaves room for its branches to turn down.
const FORK_END: usize = 146;
/// From the top of a track to its stream, and on to where a branch joins a box.
const MIDDLE: usize = 40;
const JOIN: usize = 20;
/// The letters of a tensor's name that fit into a box.
const LONGEST_NAME: usize = 14;

#[derive(Clone)]
struct Node {
    class: &'static str,
    top: usize,
    name: String,
    lines: Vec<String>,
    /// Its cycles in percent of the interval.
    load: Option<f64>,
    /// Beneath its box: its device, its weights, and FIFOs between its own units.
    notes: String,
    title: String,
}

struct Wire {
    path: String,
    thickness: f64,
    title: String,
}

/// Where a stream ends.
struct Arrival {
    label_y: usize,
    arrow_y: usize,
    width: String,
    fifo: Option<String>,
}

#[derive(Default)]
struct Column {
    height: usize,
    nodes: Vec<Node>,
    wires: Vec<Wire>,
    arrivals: Vec<Arrival>,
}

#[derive(Template)]
#[template(path = "graph.html")]
pub struct Graph {
    columns: Vec<Column>,
}

/// A stream between two nodes. The nodes are the input ports, the layers and the output ports, in that order.
struct Edge<'a> {
    from: usize,
    to: usize,
    stream: &'a Stream,
}

fn depth(depth: usize) -> String {
    if depth < 10_000 { depth.to_string() } else { prefixed(depth as f64, "").replace('\u{a0}', "") }
}

/// Exported names tend to differ at their ends.
fn shortened(name: &str) -> String {
    let letters = name.chars().count();
    if letters <= LONGEST_NAME {
        return name.to_string();
    }
    "…".chars().chain(name.chars().skip(letters + 1 - LONGEST_NAME)).collect()
}

fn middle(track: usize) -> usize {
    track * TRACK + MIDDLE
}

impl Node {
    /// A port's box is lower than a layer's, by so much at either end.
    fn inset(&self) -> usize {
        if self.load.is_some() { 0 } else { 10 }
    }

    /// Several ports go by their tensors' names, and a single one by its `side`.
    fn of_ports(side: &str, ports: &[PortFacts]) -> Vec<Self> {
        let node = |port: &PortFacts| {
            let shape: Vec<String> = port.tensor.shape.iter().map(usize::to_string).collect();
            Self {
                class: "port",
                top: 0,
                name: if ports.len() > 1 { shortened(&port.tensor.name) } else { side.to_string() },
                lines: vec![shape.join("×"), port.datatype.clone()],
                load: None,
                notes: String::new(),
                title: port.tensor.name.clone(),
            }
        };
        ports.iter().map(node).collect()
    }

    fn of_layer(page: &Page, layer: &LayerFacts) -> Self {
        let is_own = |end: &Option<String>| end.as_ref() == Some(&layer.name);
        let written = page.streams.iter().filter(|stream| is_own(&stream.from));
        let (inner, outputs): (Vec<_>, Vec<_>) = written.partition(|stream| is_own(&stream.to));
        let inner: Vec<String> = inner.iter().filter_map(|stream| Some(depth(stream.fifo.as_ref()?.depth))).collect();
        let output = outputs.first().map_or(String::new(), |Stream { rows, channels, element_bits, .. }| match rows {
            1 => format!("{channels} of {element_bits} bit"),
            _ => format!("{rows}×{channels} of {element_bits} bit"),
        });
        let simd = layer.simd.map_or(String::new(), |simd| format!(" · SIMD {simd}"));
        let notes = [
            layer.pixels.filter(|&pixels| pixels > 1).map(|pixels| format!("{pixels} pixels at once")),
            (page.devices > 1).then(|| format!("device {}", layer.device)),
            layer.weights.map(|kind| format!("{kind} weights")),
            (!inner.is_empty()).then(|| format!("FIFO {} inside", inner.join(" + "))),
        ];
        Self {
            class: if layer.pe.is_none() { "fork" } else { page.answer.class_of(&layer.name) },
            top: 0,
            name: layer.name.clone(),
            lines: layer.pe.map_or(vec![], |pe| vec![output, format!("PE {pe}{simd}"), counted(layer.cycles, "cycle")]),
            load: layer.pe.map(|_| (100.0 * layer.cycles as f64 / page.answer.speed.cycles.interval_cycles).min(100.0)),
            notes: notes.into_iter().flatten().collect::<Vec<_>>().join(", "),
            title: layer.node.clone().unwrap_or_else(|| layer.name.clone()),
        }
    }
}

impl Column {
    fn wire(&mut self, stream: &Stream, path: String) {
        let title = format!(
            "{}: {} of {}, {} a frame",
            stream.name,
            counted(stream.lanes, "lane"),
            counted(stream.element_bits as usize, "bit"),
            counted(stream.beats_per_frame, "beat")
        );
        self.wires.push(Wire { path, thickness: 1.6 + (stream.width_bits as f64).log2().min(12.0) / 5.0, title });
    }

    fn enter(&mut self, stream: &Stream, track: usize, own_track: usize) {
        let y = middle(track);
        let end = BOX_LEFT - 6;
        let arrow_y = if track == own_track { y } else { middle(own_track) + JOIN };
        let turn = format!("M0 {y}H{}q5 0 5 -5V{}q0 -5 5 -5H{end}", end - 11, arrow_y + 5);
        self.wire(stream, if track == own_track { format!("M0 {y}H{end}") } else { turn });
        let width = format!("{} bit", figure(stream.width_bits as f64));
        self.arrivals.push(Arrival {
            label_y: y,
            arrow_y,
            width,
            fifo: stream.fifo.as_ref().map(|fifo| depth(fifo.depth)),
        });
    }

    fn leave(&mut self, stream: &Stream, track: usize, own_track: usize) {
        // It starts beneath the box, whatever that one's width, and turns down beside any box in its way.
        let own_y = middle(own_track);
        let y = middle(track);
        let start = format!("M{FORK_END} {own_y}");
        let turn = if track == own_track {
            String::new()
        } else if self.nodes.iter().any(|node| (own_y..y).contains(&node.top)) {
            format!("H{}q5 0 5 5V{}q0 5 2 5", WIDTH - 7, y - 5)
        } else {
            format!("C{} {own_y} {FORK_END} {y} {WIDTH} {y}", WIDTH - 6)
        };
        self.wire(stream, format!("{start}{turn}H{WIDTH}"));
    }
}

/// In the order of the nodes that they enter. Those that lead back are among them.
fn edges(page: &Page) -> Vec<Edge<'_>> {
    let first_layer = page.inputs.all().len();
    let first_output = first_layer + page.layers.len();
    let layer = |name: &Option<String>| {
        let index = page.layers.iter().position(|layer| Some(&layer.facts.name) == name.as_ref());
        index.map(|index| first_layer + index)
    };
    let mut edges = Vec::new();
    for stream in page.streams.iter().filter(|stream| stream.from != stream.to) {
        let port = stream.port.unwrap_or(0);
        let from = layer(&stream.from).unwrap_or(port);
        edges.push(Edge { from, to: layer(&stream.to).unwrap_or(first_output + port), stream });
    }
    edges.sort_by_key(|edge| edge.to);
    edges
}

impl Graph {
    /// Then a line parts the rows, which would look like further tracks.
    fn has_branches(&self) -> bool {
        self.columns.iter().any(|column| column.height > TRACK)
    }

    pub fn of(page: &Page) -> Self {
        let mut nodes = Node::of_ports("input", page.inputs.all());
        nodes.extend(page.layers.iter().map(|layer| Node::of_layer(page, &layer.facts)));
        nodes.extend(Node::of_ports("output", page.outputs.all()));
        let (ways_back, edges): (Vec<Edge>, Vec<Edge>) = edges(page).into_iter().partition(|edge| edge.from > edge.to);
        // A wire to the left would have to cross the rows into which the columns wrap, so both ends get a note.
        for Edge { from, to, .. } in ways_back {
            let ends = [(from, format!("back to {}", nodes[to].name)), (to, format!("from {}", nodes[from].name))];
            for (node, note) in ends {
                let notes = &mut nodes[node].notes;
                *notes += &if notes.is_empty() { note } else { format!(", {note}") };
            }
        }
        let mut ranks = vec![0; nodes.len()];
        for edge in &edges {
            ranks[edge.to] = ranks[edge.to].max(ranks[edge.from] + 1);
        }

        // The edge that runs on each track.
        let mut tracks: Vec<Option<&Edge>> = vec![None; page.inputs.all().len()];
        let mut columns = Vec::new();
        for rank in 0..=ranks.iter().copied().max().unwrap_or(0) {
            let mut column = Column::default();
            let entering = tracks.clone();
            let own_track = |number| entering.iter().position(|edge| edge.is_some_and(|edge| edge.to == number));
            for (track, edge) in entering.iter().enumerate().filter_map(|(track, edge)| Some((track, (*edge)?))) {
                match own_track(edge.to).filter(|_| ranks[edge.to] == rank) {
                    Some(own) => {
                        column.enter(edge.stream, track, own);
                        tracks[track] = None;
                    }
                    None => column.wire(edge.stream, format!("M0 {}H{WIDTH}", middle(track))),
                }
            }
            let mut branches = Vec::new();
            for number in (0..nodes.len()).filter(|&number| ranks[number] == rank) {
                // Nothing enters an input, and each begins a track of its own.
                let own = own_track(number).unwrap_or(number);
                column.nodes.push(Node { top: own * TRACK, ..nodes[number].clone() });
                let mut leaving = edges.iter().filter(|edge| edge.from == number);
                tracks[own] = leaving.next().inspect(|edge| column.leave(edge.stream, own, own));
                branches.extend(leaving.map(|edge| (edge, own)));
            }
            for (edge, own) in branches {
                // A branch that began behind an output's box would seem to come from it.
                let has_box = |track: usize| column.nodes.iter().any(|node| node.top == track * TRACK);
                let is_free = |&track: &usize| tracks[track].is_none() && !has_box(track);
                let free = (own..tracks.len()).find(is_free).unwrap_or(tracks.len());
                tracks.resize(tracks.len().max(free + 1), None);
                tracks[free] = Some(edge);
                column.leave(edge.stream, free, own);
            }
            let in_use = |tracks: &[Option<&Edge>]| tracks.iter().rposition(Option::is_some).map_or(1, |at| at + 1);
            // A track with a wire alone needs room for a FIFO's label, and not for a box.
            let wires = middle(in_use(&entering).max(in_use(&tracks)) - 1) + 28;
            let height = column.nodes.iter().map(|node| node.top + TRACK).fold(wires, usize::max);
            columns.push(Column { height, ..column });
        }
        Self { columns }
    }
}
