//! The distinct nets of a design that Yosys has flattened, and all the names of each.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexMap;
use serde::Deserialize;

use crate::backend::testbench::toggles::Select;
use crate::report::power::saif::{Instance, Switching};

/// A net's number, or a constant: "0", "1", "x" or "z".
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(untagged)]
enum Bit {
    Net(u32),
    Constant(char),
}

fn numbers(bits: &[Bit]) -> impl Iterator<Item = u32> {
    bits.iter().filter_map(|bit| if let Bit::Net(number) = bit { Some(*number) } else { None })
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Input,
    Output,
    Inout,
}

#[derive(Deserialize)]
struct Port {
    direction: Direction,
    bits: Vec<Bit>,
}

#[derive(Deserialize)]
struct Cell {
    #[serde(default)]
    port_directions: BTreeMap<String, Direction>,
    connections: BTreeMap<String, Vec<Bit>>,
}

#[derive(Deserialize)]
struct Attributes {
    /// The instances above a wire, and its own name, with spaces between.
    hdlname: Option<String>,
    single_bit_vector: Option<String>,
}

#[derive(Deserialize)]
struct Wire {
    bits: Vec<Bit>,
    #[serde(default)]
    offset: i64,
    #[serde(default)]
    upto: u8,
    attributes: Attributes,
}

impl Wire {
    fn index(&self, position: usize) -> i64 {
        self.offset + if self.upto == 0 { position } else { self.bits.len() - 1 - position } as i64
    }
}

#[derive(Deserialize)]
pub struct Module {
    ports: BTreeMap<String, Port>,
    cells: BTreeMap<String, Cell>,
    netnames: BTreeMap<String, Wire>,
}

#[derive(Deserialize)]
pub struct Listing {
    pub modules: HashMap<String, Module>,
}

#[derive(Clone, Copy)]
pub struct Driver {
    /// An index into the layers' names.
    pub layer: Option<usize>,
    pub is_register: bool,
}

/// By Yosys's number, in the order in which they are counted.
pub type Nets = IndexMap<u32, Driver>;

/// Yosys gives the `else` of an `else if` among generate blocks a scope such as `genblk1`. Simulators give it none.
fn without_unnamed_blocks(name: &str) -> String {
    let is_unnamed = |part: &&str| {
        let number = part.strip_prefix("genblk").and_then(|rest| rest.strip_suffix('.'));
        number.is_some_and(|number| number.parse::<u32>().is_ok())
    };
    name.split_inclusive('.').filter(|part| !is_unnamed(part)).collect()
}

/// A flattened cell is called `dense_0.name` or `$flatten\dense_0.$name`, with its device ahead if there are several.
fn layer_of(cell: &str, layers: &[&str]) -> Option<usize> {
    let (scopes, _) = cell.trim_start_matches("$flatten").rsplit_once('.')?;
    let mut outermost = scopes.split('.').take(2).map(|scope| scope.trim_start_matches('\\'));
    outermost.find_map(|scope| layers.iter().position(|layer| *layer == scope))
}

impl Module {
    fn clock(&self) -> Option<Bit> {
        self.ports.get("clk")?.bits.first().copied()
    }

    /// The wires that the Verilog declares. Yosys's own, and the variables of functions, have a `$`.
    fn declared(&self) -> impl Iterator<Item = (&String, &Wire)> {
        self.netnames.iter().filter(|(name, _)| !name.contains('$'))
    }

    /// Every net that something drives and something reads, but the clock.
    pub fn nets(&self, layers: &[&str]) -> Nets {
        let mut nets = Nets::new();
        let mut read = HashSet::new();
        for port in self.ports.values() {
            match port.direction {
                Direction::Output => read.extend(numbers(&port.bits)),
                _ => nets.extend(numbers(&port.bits).map(|net| (net, Driver { layer: None, is_register: false }))),
            }
        }
        for (name, cell) in &self.cells {
            for (pin, bits) in &cell.connections {
                if cell.port_directions.get(pin) == Some(&Direction::Output) {
                    // Yosys and every family call a flip-flop's output Q.
                    let driver = Driver { layer: layer_of(name, layers), is_register: pin == "Q" };
                    nets.extend(numbers(bits).map(|net| (net, driver)));
                } else {
                    read.extend(numbers(bits));
                }
            }
        }
        let clock = self.clock();
        nets.retain(|net, _| read.contains(net) && Some(Bit::Net(*net)) != clock);
        nets
    }

    /// Those of the `nets` that the Verilog names, and the parts of its wires that hold them in that order.
    pub fn named(&self, mut nets: Nets) -> (Nets, Vec<Select>) {
        let mut named = Nets::new();
        let mut selects = Vec::new();
        for (name, wire) in self.declared() {
            for (position, bit) in wire.bits.iter().enumerate() {
                let Bit::Net(net) = *bit else { continue };
                let Some(driver) = nets.swap_remove(&net) else { continue };
                named.insert(net, driver);
                selects.push(Select {
                    wire: without_unnamed_blocks(name),
                    index: (wire.bits.len() > 1).then(|| wire.index(position)),
                });
            }
        }
        (named, selects)
    }

    /// Each net under all its names. `counts` are in the order of the `nets`.
    pub fn switching(&self, nets: &Nets, counts: &[Switching], cycles: u64) -> Instance<'_> {
        let mut top = Instance::default();
        let clock = self.clock();
        let of_bit = |bit: Bit| match bit {
            _ if Some(bit) == clock => Some(Switching { toggles: 2 * cycles, high_cycles: cycles as f64 / 2.0 }),
            Bit::Net(net) => nets.get_index_of(&net).map(|index| counts[index]),
            Bit::Constant(level) => {
                level.to_digit(2).map(|level| Switching { toggles: 0, high_cycles: f64::from(level) * cycles as f64 })
            }
        };
        for (name, wire) in self.declared() {
            // A wire that synthesis derived from another can still bear that one's `hdlname`.
            let path = wire.attributes.hdlname.as_ref().filter(|path| path.replace(' ', ".") == *name).unwrap_or(name);
            let mut path: Vec<&str> = path.split(' ').collect();
            let own = without_unnamed_blocks(path.pop().unwrap_or_default());
            let is_vector = wire.bits.len() > 1 || wire.attributes.single_bit_vector.is_some();
            for (position, &bit) in wire.bits.iter().enumerate() {
                let name = if is_vector { format!("{own}[{}]", wire.index(position)) } else { own.clone() };
                of_bit(bit).into_iter().for_each(|switching| top.add(&path, name.clone(), switching));
            }
        }
        top
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_belongs_to_the_layer_that_holds_it() {
        let cells = [
            r"$flatten\conv_10.\window.$procdff$4",
            r"$flatten\device_1.\conv_1.$and$a.v:5$6",
            "conv_1.sum_LUT4_Z",
            "output_port.conv_1",
            "conv_1",
        ];
        assert_eq!(cells.map(|cell| layer_of(cell, &["conv_1", "conv_10"])), [Some(1), Some(0), Some(0), None, None]);
    }
}
