//! What the module of a block holds.

use askama::Template;

use crate::backend::{Cell, Signal};

/// The outputs by which a unit shows its work.
pub const STATES: [&str; 2] = ["busy", "blocked"];
pub const WEIGHT_STREAM: &str = "weights";

#[derive(Template, Default)]
#[template(path = "block.v")]
pub(super) struct BlockModule {
    pub module: String,
    pub summary: String,
    pub inputs: Vec<Signal>,
    pub outputs: Vec<Signal>,
    /// Present where a host loads some of its tables.
    pub load_width: Option<usize>,
    /// The outputs to the counters.
    pub monitors: Vec<Signal>,
    pub streams: Vec<Signal>,
    pub wires: Vec<Signal>,
    pub assignments: Vec<(String, String)>,
    /// Wires with bits that nothing reads, of which a linter would warn.
    pub partly_used: Vec<String>,
    pub cells: Vec<Cell>,
}

impl BlockModule {
    /// Gives a cell's output the wire `CELL_PORT`, which nothing has to read.
    pub fn add_spare_wire(&mut self, cell: &mut Cell, port: &str, width: usize) {
        let name = format!("{}_{port}", cell.name);
        cell.attach(port, &name);
        self.partly_used.push(name.clone());
        self.wires.push(Signal { name, width });
    }
}
